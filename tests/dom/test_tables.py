import pytest

from serrano_scrapy.dom import tables
from serrano_scrapy.dom.page import Page
from serrano_scrapy.dom.text import text_of
from serrano_scrapy.errors import PageError

SPANS = (
    "<table><tr><th>Year<th>Film[a]<th>Part:<tr><td rowspan=2>1<td>a<td>x<tr><td>b<td>y<tr><td>2<td colspan=2>c</table>"
)
LEVELS = (
    "<table><thead><tr><th rowspan=2>Team<th colspan=2>Home<th colspan=2>Away<tr><th>Won<th>Lost<th>Won<th>Lost"
    "<tbody><tr><th>a<td>1<td>2<td>3<td>4<tr><th colspan=5>Others<tr><th>b<td>5<td>6<td>7</table>"
)
ROLES = (
    "<div role=grid><div role=row><i role=columnheader>A</i><i role=columnheader>B</i></div>"
    "<div><div role=row><i role=gridcell>1</i><i role=gridcell>2</i></div></div></div>"
)

COLUMNS = [
    (SPANS, "year", "1 1 2"),
    (SPANS, "Film", "a b c"),
    (SPANS, "Part", "x y c"),
    (SPANS, "3", "x y c"),
    (SPANS, "4", ""),
    (SPANS, "Cast", ""),
    (SPANS * 2, "Year", "1 1 2 1 1 2"),
    (f"<table><tr><td>menu<td>{SPANS}</table>", "Year", "1 1 2"),
    (LEVELS, "Team", "a b"),
    (LEVELS, "Away Won", "3 7"),
    (LEVELS, "Away Lost", "4"),
    (LEVELS, "Home", "1 2 5 6"),
    (ROLES, "B", "2"),
    ("<div role=table><table><tr><th>A<th>B</table><table><tr><td>1<td>2</table></div>", "B", "2"),
    ("<table><tr><td><b>A</b><td><b>B</b><tr><td>1<td>2</table>", "B", "2"),
    ("<table><tr><td>1<td>2<tr><td>3<td>4</table>", "2", "2 4"),
    ("<table><tr><td><th>2023<th>1<tr><th>a<td>x<td>y</table>", "1", "y"),
    ("<table><tr><th>A<th>B<tr><td hidden>0<td>1<td>2<tr style='display: none'><td>3<td>4</table>", "B", "2"),
    ("<table><tbody><tr><td rowspan=0>1<td>a<tr><td>b<tbody><tr><td>2<td>c</table>", "1", "1 1 2"),
]


def page_of(html):
    return Page.from_html(html, "http://shop.example/")


def texts(page, within, column):
    return " ".join(text_of(cell.element) for cell in tables.column_cells(page, within, column))


@pytest.mark.parametrize(("html", "column", "expected"), COLUMNS, ids=range(len(COLUMNS)))
def test_a_column(html, column, expected):
    page = page_of(html)
    assert texts(page, page.root, column) == expected


def test_the_cell_of_one_row():
    page = page_of(SPANS)
    assert [texts(page, row, "Year") for row in page.root.iter("tr")] == ["", "1", "1", "2"]


def test_a_heading_of_two_columns_is_refused():
    page = page_of(LEVELS)
    with pytest.raises(PageError, match="columns 2 and 4 are headed 'Won'"):
        texts(page, page.root, "Won")


def test_a_cell_names_its_column():
    page = page_of(LEVELS)
    found = [tables.column_of(page, cell) for cell in page.root.find(".//tbody/tr")]
    assert found == list(enumerate(["Team", "Home Won", "Home Lost", "Away Won", "Away Lost"], 1))


def test_spans_have_a_limit(monkeypatch):
    monkeypatch.setattr(tables, "MAX_PLACES", 5000)
    page = page_of("<table>" + "<tr><td colspan=1000 rowspan=0>" * 9)
    with pytest.raises(PageError, match="limit of 5,000"):
        texts(page, page.root, "1")
