"""Times Serrano beside the same extraction hand-written with parsel: ``python -m benchmarks.extraction``."""

import gc
import random
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from parsel import Selector

from serrano_scrapy.dom.page import Page
from serrano_scrapy.serrano import compile_unit, scrape

URL = "https://shop.example/"
WORDS = ["amber", "birch", "cedar", "delta", "ember", "fjord", "grove", "heath", "ivory", "juniper"]

CARDS = {
    "each": ".card",
    "result": {
        "name": [["=h2 a"], [">!trim"]],
        "link": [["$a.title"], [">!attr", "href"]],
        "price": [["=.price"], [">!match", ["!regexp", r"[\d.]+"]], [">!first"], [">!+", 0]],
        "tags": [["~.tags li"], [">!prop", "textContent"]],
        "sku": [">!attr", "data-sku"],
    },
}
TABLE = {
    "each": "tbody > tr",
    "result": {
        "name": ["=td.name"],
        "town": ["=td:nth-child(2)"],
        "count": [["=td.count"], [">!+", 0]],
        "link": [["$a"], [">!attr", "href"]],
    },
}


def cards_with_parsel(page: Selector) -> list[dict[str, Any]]:
    return [
        {
            "name": card.css("h2 a::text").get("").strip(),
            "link": card.css("a.title::attr(href)").get(),
            "price": float(card.css(".price::text").re_first(r"[\d.]+", "nan")),
            "tags": card.css(".tags li::text").getall(),
            "sku": card.attrib["data-sku"],
        }
        for card in page.css(".card")
    ]


def table_with_parsel(page: Selector) -> list[dict[str, Any]]:
    return [
        {
            "name": row.css("td.name::text").get(),
            "town": row.css("td:nth-child(2)::text").get(),
            "count": float(row.css("td.count::text").get("nan")),
            "link": row.css("a::attr(href)").get(),
        }
        for row in page.css("tbody > tr")
    ]


def cards_page(rng: random.Random, count: int) -> str:
    def card(number: int) -> str:
        tags = "".join(f"<li>{tag}</li>" for tag in rng.sample(WORDS, rng.randint(0, 3)))
        return (
            f'<div class="card in-stock" data-sku="S{number}"><img src="/{number}.jpg" alt="">'
            f'<h2><a class="title" href="/item/{number}"> {" ".join(rng.sample(WORDS, 2))} </a></h2>'
            f'<p>Only <span class="price">{rng.uniform(1, 500):.2f} EUR</span></p><ul class="tags">{tags}</ul></div>\n'
        )

    return f"<!doctype html><title>Shop</title><main>{''.join(map(card, range(count)))}</main>"


def table_page(rng: random.Random, count: int) -> str:
    body = "".join(
        f'<tr><td class="name">{rng.choice(WORDS)}</td><td>{rng.choice(WORDS)}</td>'
        f'<td class="count">{rng.randrange(1000)}</td><td><a href="/row/{number}">more</a></td></tr>\n'
        for number in range(count)
    )
    return f"<!doctype html><title>Table</title><table><tbody>{body}</tbody></table>"


def race(label: str, product: Callable[[], Any], peer: Callable[[], Any], calls: int) -> tuple[str, float, float]:
    """The least CPU time for one call of each side, over rounds that take turns."""
    if product() != peer():
        raise AssertionError(f"{label}: the two sides give different values")
    times: dict[Callable[[], Any], list[float]] = {product: [], peer: []}
    for side in [product, peer] * 3:
        gc.collect()
        start = time.process_time()
        for _ in range(calls):
            side()
        times[side].append((time.process_time() - start) / calls)
    return label, min(times[product]), min(times[peer])


def _with_parsing(extract: Callable[[Selector], Any], html: str) -> Any:
    return extract(Selector(html))


def rows(seed: int) -> list[tuple[str, float, float]]:
    """For each piece of work: its label, Serrano's seconds and parsel's."""
    rng, results = random.Random(seed), []
    for noun, unit, make, extract, counts in (
        ("cards", CARDS, cards_page, cards_with_parsel, (20, 2000)),
        ("table rows", TABLE, table_page, table_with_parsel, (1000, 10_000)),
    ):
        for count in counts:
            html, calls = make(rng, count), max(1, 1000 // count)
            parsed = partial(scrape, compile_unit(unit), Page.from_html(html, URL)), partial(extract, Selector(html))
            whole = partial(scrape, unit, html, URL), partial(_with_parsing, extract, html)
            results.append(race(f"{count:,} {noun}, parsed", *parsed, calls))
            results.append(race(f"{count:,} {noun}, with parsing", *whole, calls))
    return results


if __name__ == "__main__":
    for label, ours, theirs in rows(seed=1):
        print(f"{label:32} Serrano {ours * 1000:8.2f} ms   parsel {theirs * 1000:8.2f} ms   {theirs / ours:.1f}x")
