"""Clicks on values. Each case clicks on texts of one page, and the readings must also hold on the other pages."""

import pytest

from serrano_scrapy.dom.css import compile_css
from serrano_scrapy.dom.page import Page
from serrano_scrapy.dom.text import text_of
from serrano_scrapy.infer.fields import Picks
from serrano_scrapy.infer.likeness import cells_in
from serrano_scrapy.infer.pages import Pages
from serrano_scrapy.infer.readings import Inexact, exact_selector, reading_of
from serrano_scrapy.infer.records import Records
from serrano_scrapy.playground.gestures import Gesture
from serrano_scrapy.playground.picking import pick


def parsed(html):
    return Page.from_html(html, "http://shop.example/")


def clicked(html, *clicks):
    """A click is a text, or a text and a scope."""
    page = parsed(html)
    picks = Picks(Pages(page), Records(), ())
    for text, scope in (click if isinstance(click, tuple) else (click, "") for click in clicks):
        first = next(each for each in page.elements if text_of(each) == text)
        element = [each for each in first.iter("*") if text_of(each) == text][-1]
        pick(picks, element, Gesture("pick", scope=scope))
    return picks


def rows(picks, html):
    """What the selectors that were inferred give on a page."""
    page = parsed(html)
    readings = [reading_of(picks.pages, field, picks.records) for field in picks.fields.values()]

    def value(reading, box):
        found = compile_css(reading.css)(page, box) if reading.css else [box]
        if reading.column:
            found = cells_in(Pages(page), [box], reading.column)
        texts = list(map(text_of, found))
        return texts if reading.is_list else next(iter(texts), None)

    boxes = compile_css(exact_selector(picks.pages, picks.records.boxes))(page)
    return [tuple(value(reading, box) for reading in readings) for box in boxes]


def cards(*insides):
    return "<h1>Seeds</h1><main>" + "".join(f"<div class=css-k4rd01>{each}</div>" for each in insides) + "</main>"


def table(headings, *lines):
    head = "<thead><tr>" + "".join(f"<th>{each}" for each in headings.split()) + "</thead>" if headings else ""
    return f"<table>{head}" + "".join(f"<tr>{line}" for line in lines) + "</table>"


def seed(name, price=None, before="", instead=""):
    cost = f"<span class=css-pr1c3x>{price}</span>" if price else instead
    return f"{before}<h3>{name}</h3>{cost}"


@pytest.mark.parametrize(
    "unpriced",
    [
        seed("Dill"),
        seed("Dill", before="<span class=css-b4dg3z>Fresh</span>"),
        seed("Dill", instead="<span class=css-g0n3zz>None left</span>"),
    ],
)
def test_a_price_is_never_what_stands_in_its_place(unpriced):
    first = cards(seed("Kale", "€3"), seed("Leek"), seed("Okra", "€4"))
    second = cards(unpriced, seed("Pea", "€2"))
    assert rows(clicked(first, "Kale", "Leek", "€3"), second) == [("Dill", None), ("Pea", "€2")]
    both = cards(seed("Kale", "€3"), unpriced, seed("Okra", "€4"))
    assert rows(clicked(both, "€3", "€4", "Kale"), both) == [("€3", "Kale"), (None, "Dill"), ("€4", "Okra")]


def test_a_reduced_price_is_a_price():
    plain = "<h3>{}</h3><p class=css-p4r4aa><span class=css-n0rm4l>{}</span></p>".format
    reduced = "<h3>Leek</h3><p class=css-p4r4aa><s>€9</s><span class=css-r3d0cd>€5</span></p>"
    html = cards(plain("Kale", "€3"), reduced, "<h3>Dill</h3>", plain("Okra", "€4"))
    assert [price for _, price in rows(clicked(html, "Kale", "Leek", "€3"), html)] == ["€3", "€5", None, "€4"]


@pytest.mark.parametrize(
    ("inside", "clicks"),
    [
        ("<b>N{0}</b>", ("N0", "N1")),
        *(("<b>N{0}</b><i>{0}</i>", clicks) for clicks in [("N0", "N1"), ("N0", "N2"), (("N0", "all"),)]),
    ],
)
def test_cards_in_rows_of_a_grid(inside, clicks):
    card = f"<div class=col><div class=card>{inside}</div></div>".format
    html = "".join(f"<div class=row>{card(n)}{card(n + 1)}</div>" for n in range(0, 8, 2))
    assert rows(clicked(html, *clicks), html) == [(f"N{n}",) for n in range(8)]


@pytest.mark.parametrize("clicks", [("a0", "b0"), ("a0", "a1"), (("a0", "all"),)])
def test_a_column_runs_through_like_tables(clicks):
    html = "".join("<h2>Part</h2>" + table("Key Size", f"<td>a{n}<td>1", f"<td>b{n}<td>2") for n in range(4))
    html += table("Who When", "<td>Ann<td>May", "<td>Bob<td>June")
    assert rows(clicked(html, *clicks), html) == [(f"{key}{n}",) for n in range(4) for key in "ab"]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["<td><a href=/1>Oak</a><td>8", "<td><a href=/2>Elm</a><td>9", "<td>Yew<td>7"], "Oak 8,Elm 9,Yew 7"),
        (["<td rowspan=2>Oak<td>8", "<td>6", "<td>Elm<td>9"], "Oak 8,Oak 6,Elm 9"),
        (["<th>Oak<td>8", "<th>Elm<td>9", "<th>Yew<td>7"], "Oak 8,Elm 9,Yew 7"),
    ],
)
def test_columns_are_as_they_are_shown(lines, expected):
    html = table("Tree Age", *lines)
    picks = clicked(html, "Oak", "Elm", "8")
    assert rows(picks, html) == [tuple(row.split()) for row in expected.split(",")]
    assert [reading_of(picks.pages, field, picks.records).column for field in picks.fields.values()] == ["Tree", "Age"]
    assert list(picks.fields) == ["tree", "age"]


def test_properties_of_one_thing_are_fields_of_their_own_and_go_by_label():
    picks = clicked("<dl><dt>Height<dd>2 m<dt>Width<dd>1 m</dl>", "2 m", "1 m")
    labels = {name: reading_of(picks.pages, field, picks.records).label for name, field in picks.fields.items()}
    assert labels == {"height": "Height", "width": "Width"}


@pytest.mark.parametrize("clicks", [("Ash", "Box", "tall"), ("tall", ("tall", "all"), "Ash")])
def test_records_without_a_box(clicks):
    html = "<dl><dt>Ash<dd>tall<dt>Box<dd>low<dt>Fir<dd>green</dl>"
    assert list(map(sorted, rows(clicked(html, *clicks), html))) == [["Ash", "tall"], ["Box", "low"], ["Fir", "green"]]


def test_several_values_in_a_record():
    html = cards("<h3>Kale</h3><a class=tag>x</a><a class=tag>y</a>", "<h3>Pea</h3>", "<h3>Oat</h3><a class=tag>z</a>")
    assert rows(clicked(html, "Kale", "Pea", "x"), html) == [("Kale", ["x", "y"]), ("Pea", []), ("Oat", ["z"])]
    assert rows(clicked(html, "x", "y", "Kale"), html) == [(["x", "y"], "Kale"), ([], "Pea"), (["z"], "Oat")]


def test_a_value_is_told_by_the_words_beside_it():
    fact = "<div class=fact><i>{}</i><b>{}</b></div>".format
    html = cards("<h3>A</h3>" + fact("Beds", 2) + fact("Baths", 1), "<h3>B</h3>" + fact("Baths", 3))
    assert rows(clicked(html, "A", "B", "1"), html) == [("A", "1"), ("B", "3")]


def test_a_click_on_a_wrong_match_removes_it_and_its_likes():
    entry = "<li class='hit {}'><b>{}</b><i>{}</i>".format
    html = "".join(entry("paid" * (n in (1, 4)), f"N{n}", "ask" if n == 2 else f"€{n}") for n in range(6))
    assert rows(clicked(html, "N0", "N2", "€0", "N1", "ask"), html) == [
        ("N0", "€0"),
        ("N2", None),
        ("N3", "€3"),
        ("N5", "€5"),
    ]
    assert len(rows(clicked(html, "N0", "N2", "N3"), html)) == 6  # Nothing sets that one apart.
    assert len(rows(clicked(html, "N0", "N2", "€0", ("ask", "no-record")), html)) == 5


def test_no_selector_is_better_than_a_wrong_one():
    html = "<ul>" + "".join(f"<li>{n}" for n in range(5))
    with pytest.raises(Inexact):
        rows(clicked(html, "0", "1", ("2", "no-record")), html)
