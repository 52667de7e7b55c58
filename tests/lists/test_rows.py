"""The rows that a FOREACH gets from a file."""

import csv
import io
from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from serrano_scrapy.errors import SourceError
from serrano_scrapy.project.lists.columns import FileRows
from tests.lists.support import reader, rows, workbook

FILES = {
    "plain.csv": 'id,Home town\n1,"Nîmes, Gard"\n2,Oslo\n',
    "spreadsheet.csv": "Towns;\r\n;\r\nID;HOME TOWN\r\n1;Nîmes, Gard\r\n;\r\n2; Oslo \r\n".encode("utf-8-sig"),
    "joined.tsv": "id\thome-town\n1\tNîmes, Gard\nid\thome-town\n2\tOslo",
    "book.xlsx": workbook([], [None, "id", "Home town"], [None, 1, "Nîmes, Gard"], [None, 2.0, "Oslo"]),
    "lines.jsonl": '{"id": "1", "home_town": "Nîmes, Gard"}\n{"id": "2", "x": 0, "HomeTown": "Oslo"}',
}


@pytest.mark.parametrize("name", FILES)
def test_every_kind_gives_the_same(name):
    assert rows(name, FILES[name], "home_town") == [["1", "Nîmes, Gard"], ["2", "Oslo"]]
    assert rows(name, FILES[name], main_column="home town") == [["Nîmes, Gard"], ["Oslo"]]
    assert rows(name, FILES[name]) == [["1"], ["2"]]


def test_a_line_of_text_is_whole():
    assert rows("a.txt", '#pan, "large"\r\n\r\n pot \rpot') == [['#pan, "large"'], ["pot"], ["pot"]]


def test_a_sheets_cells_are_as_a_person_reads_them():
    book = workbook(list("abcd"), [1234, datetime(2024, 3, 4), 1.5, True], formats={"A2": "00000"})
    assert rows("a.xlsx", book, *"bcd") == [["01234", "2024-03-04", "1.5", "TRUE"]]


def test_of_two_sheets_the_one_with_the_column_is_read():
    book = workbook(["town"], ["Ni\u0302mes\xa0Gard"], notes="Read me")
    assert rows("a.xlsx", book, main_column="town") == [["Nîmes Gard"]]
    with pytest.raises(SourceError, match="the sheets 'Notes' and 'Sheet' could be meant"):
        rows("a.xlsx", book)


def test_a_first_row_that_may_be_data_is_kept_or_named():
    assert rows("a.csv", "pan,1\npot,2") == [["pan"], ["pot"]]
    assert rows("a.csv", "pan\npot\npan") == [["pan"], ["pot"], ["pan"]]
    assert "a.csv:1: 'pan' was taken for a row" in FileRows(reader("pan\npot"), "a.csv", []).remark
    assert "'pan, big' was taken for the headings" in FileRows(reader("pan,big\npot,small"), "a.csv", []).remark


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,town\n1,Oslo", "no column 'city'; its headings are 'id', 'town'"),
        ("City,CITY\nOslo,Bergen", "could mean the columns 1 and 2"),
        ("id,city\n", "no row"),
    ],
)
def test_refusals(content, message):
    with pytest.raises(SourceError, match=message):
        rows("a.csv", content, "city")


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(
    st.sampled_from(",;\t"),
    st.lists(st.tuples(*[st.text('aé1 ,;"\n', max_size=5).map("<{}>".format)] * 2), min_size=1, max_size=5),
)
def test_what_a_csv_writer_wrote_is_read_back(delimiter, cells):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([("one", "two"), *cells])
    assert rows("a.csv", text.getvalue(), "two") == list(map(list, cells))
