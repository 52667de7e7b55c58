"""Suggested selectors. In each page, `x` marks the examples and `y` the others that must be found."""

import pytest

from serrano_scrapy.dom.css import compile_css
from serrano_scrapy.dom.page import Page
from serrano_scrapy.infer.likeness import like
from serrano_scrapy.infer.names import NameKind, kind_of
from serrano_scrapy.infer.pages import Pages
from serrano_scrapy.infer.selectors import Sought, selector_for


def thrice(template, examples=2):
    return "".join(template.replace("@", "x" if n < examples else "y").replace("#", str(n + 1)) for n in range(3))


WIDENED = {
    "a.topic": f"<nav><a>Home</a></nav><ul>{thrice('<li><a class=topic @>T#</a>')}</ul>",
    "ul.menu a": f"<ul class=links><li><a>Home</a></ul><ul class=menu>{thrice('<li><a @>T#</a>')}</ul>",
    "td:nth-child(2)": f"<table><tr><th>A<th>B{thrice('<tr><td>a<td @>b<td>c')}</table>",
    "#prices td:nth-child(2)": f"<table><tr><td>a<td>b</table><table id=prices>{thrice('<tr><td>a<td @>b', 1)}</table>",
    ".price": thrice("<div class=card id=card-#><span class='css-1x2y3z mt-2 price' @>#</span><span>a</span></div>"),
    "[itemprop=name]": thrice("<div><span class='sc-bdVaJa kXyZab' itemprop=name @>#</span><span>a</span></div>"),
    "[class*='Card_title__']": thrice(
        "<div><div class=Card_title__3xYz1 @>#</div><div class=Card_by__a9Qz1></div></div>"
    ),
    "article h2": "<h2>News</h2>"
    + thrice("<article class=css-9k2j1h><h2 class='text-lg font-bold' @>#</h2></article>"),
    "li.item": "<ul><li class='item active new' x>a<li class=item y>b<li class='item odd' y>c<li class=advert>d</ul>",
    "tr:has(td)": f"<table><tr><th>A{thrice('<tr @><td>a')}</table>",
    "a.tag": "<p><a class=tag x>a</a><a class=tag x>b</a></p><p><a class=tag y>c</a><a>more</a></p>",
    ".results h3.name": (
        f"<div class=related><h3 class=name></h3></div><div class=results>{thrice('<div><h3 class=name @></h3></div>')}"
    ),
    "b.name": "<p><b class=name x>a</b><p><i><b class=name x>b</b></i><p><b class=name y>c</b><b>d</b>",
}
EXACT = {
    "a[rel=next]": "<a class=page>1</a><a class=page rel=next x>2</a>",
    "a:contains('Next')": "<p><a>Previous</a><a>1</a><a x>Next</a></p>",
    "button:contains('Load more')": "<button class=btn>Share</button><button class=btn x>Load more (12)</button>",
    "a.page:contains('Older')": "<p><a class=page x>Older</a></p>",
    "li.next a": "<ul><li class=next><a x>Next</a></ul><a>Next week</a>",
    "input[name=q]": "<form><input id=input-17 name=q x><input name=place></form>",
    "#total": "<b id=total class=sum x>1</b><b class=sum>2</b>",
    "dt:contains('Pages') + dd": "<dl><dt>Year<dd>1999<dt>Pages<dd x>12</dl>",
    "li.row:not(.advert)": "<ul><li class=row x><li class='row advert'><li class=row x></ul>",
    "ul.menu li:nth-child(2)": "<ol><li><li></ol><ul class=menu><li><li x><li></ul>",
    "h1, p.lead": "<h1 x>a</h1><p class=lead x>b<p>c",
}
IN_RECORDS = {
    "h2": thrice("<section><h2 @>a</h2><p>b</p></section>", 1),
    ".by": "<span class=by></span>" + thrice("<section><span class=by @>a</span><span>b</span></section>", 1),
    "p:nth-child(2)": thrice("<section><p>a<p @>b<p>c</section>", 1),
    ".css-7gk2a1": thrice("<section><span>a</span><span class=css-7gk2a1 @>b</span></section>", 1),
    "> a": thrice("<section><a @>a</a><p><a>b</a></p></section>", 1),
}


def check(html, expected, records=None, exact=False, sought=Sought.VALUE):
    page = Page.from_html(html, "http://shop.example/")
    within = compile_css(records)(page) if records else []
    pages, examples = Pages(page), compile_css("[x]")(page)
    assert selector_for(pages, examples if exact else like(pages, examples, within), within, sought) == expected
    found = [element for scope in within or [None] for element in compile_css(expected)(page, scope)]
    assert found == compile_css("[x], [y]")(page)


@pytest.mark.parametrize("expected", WIDENED)
def test_examples_widen_to_all_like_them(expected):
    check(WIDENED[expected], expected)


@pytest.mark.parametrize("expected", EXACT)
def test_exact(expected):
    check(EXACT[expected], expected, exact=True)


@pytest.mark.parametrize("expected", IN_RECORDS)
def test_within_records(expected):
    check(IN_RECORDS[expected], expected, "section")


def test_a_control_may_be_found_by_its_text():
    check("<p><a>Books</a><a x>Women's shoes</a>", r"a:contains('Women\'s shoes')", exact=True, sought=Sought.CONTROL)


def test_no_selector():
    page = Page.from_html("<p><b>a</b></p>" + "<i></i>" * 20, "http://shop.example/")
    paragraphs, italics = compile_css("p")(page), compile_css("i")(page)
    assert selector_for(Pages(page), []) is None
    assert selector_for(Pages(page), paragraphs, paragraphs) is None
    assert selector_for(Pages(page), [italics[n] for n in (1, 2, 5)]) is None


def test_a_long_table():
    html = "<table>" + "<tr><td>a<td x>b<td>c" * 2 + "<tr><td>a<td y>b<td>c" * 10_000
    check(html, "td:nth-child(2)")
    check(html, "td:nth-child(2)", "tr")


@pytest.mark.parametrize(
    ("kind", "names"),
    [
        (NameKind.MEANING, "title productTitle card__title result-row next price_color h2 col-name text name-last c1"),
        (NameKind.GENERATED, "css-1x2y3z sc-bdVaJa kXyZab Card_title__3xYz1 Card_title__aBcde jsx-123 _2fKx9"),
        (NameKind.NUMBERED, "post-17 product_204"),
        (NameKind.LOOK, "mt-2 col-md-4 text-gray-500 md:flex flex font-bold"),
        (NameKind.STATE, "active is-open odd tab--selected"),
    ],
)
def test_kinds_of_class_name(kind, names):
    assert [name for name in names.split() if kind_of(name) is not kind] == []
