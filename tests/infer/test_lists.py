"""What is offered with no click: the main list, its types, its pager, and JSON-LD."""

import json

import jmespath
import pytest

from serrano_scrapy.dom.page import Page
from serrano_scrapy.dom.text import text_of
from serrano_scrapy.infer.forms import type_of
from serrano_scrapy.infer.linked_data import linked_data
from serrano_scrapy.infer.lists import columns_of, count_strays, main_records
from serrano_scrapy.infer.pagers import Pager, paging_controls
from serrano_scrapy.infer.pages import Pages
from serrano_scrapy.infer.selectors import Sought, selector_for

MENU = "<nav><ul>" + "".join(f"<li><a href=/{n}>A long entry of the menu, {n}</a>" for n in range(30)) + "</ul></nav>"


def parsed(html):
    return Page.from_html(html, "http://shop.example/")


def repeated(template, count=4):
    return "".join(template.replace("#", str(n)) for n in range(1, count + 1))


CARD = "<div class=col><div class=card><h3><a href=/p#>Pot #</a></h3><b>€#.50</b><button>Buy</button></div></div>"
POST = "<article><h2>Post #</h2><p>by <i class=author>A#</i> on <time datetime=2024-05-0#>Monday #</time></article>"
LISTS = {
    "title price:number url:url": (repeated(f"<div class=row>{CARD.replace('#', '#1')}{CARD}</div>", 2), 4),
    "title author date:date": (repeated(POST), 4),
    "part stock:number": ("<table><tr><th>Part<th>Stock" + repeated("<tr><td>P#<td>#") + "</table>", 4),
    "title url:url": ("<ul>" + repeated("<li><a href=/#>Entry #</a>") + "</ul>", 4),
    "title body": ("".join(f"<li><h2>Day {n}</h2><div class=body>{f'<p>Rain {n}' * n}</div>" for n in range(1, 5)), 4),
    "term meaning": ("<dl>" + repeated("<dt class=term>Word #<dd class=meaning>Sense #") + "</dl>", 4),
}


@pytest.mark.parametrize("columns", LISTS)
def test_the_main_list(columns):
    html, count = LISTS[columns]
    page = parsed(f"{MENU}<main><h1>All</h1>{html}</main>")
    picks = columns_of(Pages(page), main_records(page))
    assert " ".join(f"{each.name}:{each.form}".removesuffix(":text") for each in picks.fields.values()) == columns
    assert {len(picks.records.boxes), *(len(each.elements) for each in picks.fields.values())} == {count}


def test_a_record_outside_the_list_is_noticed():
    entry = "<h2 class=name>Post #</h2><i class=by>Author #</i>"
    for featured, count in ("", 0), (f"<aside>{entry}</aside>", 1):
        page = parsed(f"{featured}<ol>{repeated(f'<li>{entry}')}</ol>")
        assert count_strays(columns_of(Pages(page), main_records(page))) == count


@pytest.mark.parametrize("html", ["", MENU, MENU + repeated("<p>Paragraph # of a long story.", 9)])
def test_a_page_without_a_list(html):
    assert not main_records(parsed(html))


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        ("1|20|1,300", "number"),
        ("$1,299.00|$5", "number"),
        ("4,50 €|12 €", "number"),
        ("2024-05-01|3 May 2024|Sept. 9, 2023", "date"),
        *((texts, None) for texts in ("007|12", "3.9|3.10", "$5|€5", "5|many", "01/02/2024", "2 kg", "9780262033848")),
    ],
)
def test_a_type_is_offered_only_where_it_loses_nothing(texts, expected):
    assert type_of(list(parsed("<p>" + texts.replace("|", "<p>")).root.iter("p"))) == expected


def numbers(other, present, around="<div class=pages>{}</div>"):
    return lambda page: around.format("".join((present if n == page else other).format(n) for n in (1, 2, 3)))


def two_ways(back, forth, around="<div class=pages>{}</div>"):
    return lambda page: around.format(back * (page > 1) + forth * (page < 3))


PAGERS = {
    ".now + a": numbers("<a href=?p={0}>{0}</a>", "<span class=now>{}</span>"),
    "li.active + li a": numbers("<li><a href=#>{}</a>", "<li class=active><a href=#>{}</a>", "<ul>{}</ul>"),
    "li:has(a[aria-current]) + li a": numbers("<li><a href=#>{}</a>", "<li><a aria-current=page>{}</a>", "<ul>{}</ul>"),
    "button[disabled] + button": numbers("<button>{}</button>", "<button disabled>{}</button>"),
    "button.kXyZab + button": numbers("<button class=fGhIjk>{}</button>", "<button class=kXyZab>{}</button>"),
    "ul.pages a:contains('Next'):not(li.disabled *)": lambda page: (
        f"<ul class=pages><li class='{'disabled' * (page == 3)}'><a href=#>Next</a></ul>"
    ),
    ".here + a:not(.all)": numbers("<a href=#>{}</a>", "<span class=here>{}</span>", "<p>{}<a class=all>All</a></p>"),
    ".pages a:contains('Next')": two_ways("<a href=#>Back</a>", "<a href=#>Next</a>"),
    ".pages a:has(svg)": two_ways("<a href=#><i></i></a>", "<a href=#><svg></svg></a>"),
    ".pages a:contains('⟩')": two_ways("<a href=#>⟨</a>", "<a href=#>⟫</a><a href=#>⟩</a>"),
    "a[rel=next]": two_ways("<a href=# rel=prev>One</a>", "<a href=# rel=next>Two</a>"),
}


@pytest.mark.parametrize("expected", PAGERS)
def test_a_pager_goes_forward_on_each_page_and_stops_on_the_last(expected):
    pages = [parsed(PAGERS[expected](page)) for page in (1, 2, 3)]
    pager = Pager.of(paging_controls(pages[0], ())[0])
    controls = [pager.controls(page) for page in pages]
    assert list(map(len, controls)) == [1, 1, 0]
    assert text_of(controls[1][0]) in ("3", text_of(controls[0][0]))
    assert selector_for(Pages(*pages), [*controls[0], *controls[1]], sought=Sought.PAGER) == expected


@pytest.mark.parametrize("wrap", [lambda thing: thing, lambda thing: {"@graph": [{"@type": "WebSite"}, thing]}])
def test_json_ld(wrap):
    data = wrap({"@type": "Product", "name": "Hoe", "offers": {"priceCurrency": "EUR"}, "review": [{"by": "Al"}]})
    found = linked_data(parsed(f"<script type=application/ld+json>{json.dumps(data)}</script>"))
    values = {name: jmespath.search(path, data) for name, path in found.paths.items()}
    assert values == {"name": "Hoe", "offers_price_currency": "EUR", "review_by": ["Al"]}
