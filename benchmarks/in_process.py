"""Extracts the table with no crawl around it, and prints the seconds that took. Arguments: SIDE URL FEED."""

import asyncio
import gc
import sys
import time
from collections.abc import Callable
from http.client import HTTPConnection
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from urllib.parse import urlsplit

from parsel import Selector

from benchmarks.extraction import TABLE, URL, table_with_parsel
from benchmarks.feeds import write_items
from serrano_scrapy import scrape
from serrano_scrapy.boded.run import ServiceRun
from serrano_scrapy.boded.script import Script
from serrano_scrapy.dom.page import Page
from serrano_scrapy.state.branch import Harvest

SCRIPT = Path(__file__).with_name("scripts") / "table.xml"


def with_rows(html: str) -> list[Any]:
    script, harvest = Script(SCRIPT.read_text(), SCRIPT.name), Harvest()
    replica: Any = SimpleNamespace(page=Page.from_html(html, URL))  # these steps only read, and need no host
    asyncio.run(ServiceRun(script, script.service("Table").task, replica, replica, harvest).start())
    return [item | {"count": float(item["count"])} for item in harvest.items]


SIDES: dict[str, Callable[[str], Any]] = {
    "scrape": lambda html: scrape(TABLE, html, URL),
    "rows": with_rows,
    "parsel": lambda html: table_with_parsel(Selector(html)),
}


def main(side: str, url: str, feed: str) -> None:
    connection = HTTPConnection(urlsplit(url).netloc)
    connection.request("GET", "/")
    html, times = connection.getresponse().read().decode(), []
    for _ in range(3):  # the first call also imports and compiles
        gc.collect()
        began = time.perf_counter()
        items = SIDES[side](html)
        times.append(time.perf_counter() - began)
    write_items(feed, items)
    print(min(times))


if __name__ == "__main__":
    main(*sys.argv[1:])
