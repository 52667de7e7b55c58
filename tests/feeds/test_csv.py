import csv
import io
import itertools
from dataclasses import dataclass

import pytest

from serrano_scrapy.feeds.csv import CsvExporter


def write(file, items, **options):
    exporter = CsvExporter(file, **options)
    exporter.start_exporting()
    for item in items:
        exporter.export_item(item)
    exporter.finish_exporting()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "items.csv"


@pytest.fixture(params=["file", "stream"])
def export(request, path):
    def run(*items, **options):
        with path.open("wb" if request.param == "file" else "w+b") as file:  # as a remote storage opens its file
            write(file, items, **options)
        data = path.read_bytes()
        return list(csv.reader(io.StringIO(data.decode(options.get("encoding", "utf-8")), newline="")))

    return run


@pytest.mark.parametrize(
    ("value", "cell"),
    [
        (None, ""),
        (True, "true"),
        (False, "false"),
        (-3, "-3"),
        (-1e-20, "-1e-20"),
        ({}, "{}"),
        (["é,b", 1, None, {"c": "=1"}], '["é,b", 1, null, {"c": "=1"}]'),
        ("\ud800", "\\ud800"),
        (b"=1", "'=1"),
        *[(text, text) for text in ("-12.5", "+1,000.50", "-.5e3", "-4%", "-", "a=b", 'a\r\n"b"\0')],
        *[(text, f"'{text}") for text in ("=1+1", "+A1", "-1-1", "@SUM(A1)", "\t1", "\rx", " =1", "＝1", "-1\n+A1")],
    ],
)
def test_cells(export, value, cell):
    assert export({"a": value}, {"late": 1}) == [["a", "late"], [cell, ""], ["", "1"]]


def test_no_column_is_lost_in_any_order(export):
    items = [{"b": {"x": 1, "y": {"z": 2}}}, {"b": 3, "=c": 4}, {"d.e": 5, "d": {"e": 6}}, {}]
    for order in itertools.permutations(items):
        header, *rows = export(*order, columns=["a", "b"])
        assert header[:2] == ["a", "b"]
        assert len(rows) == 4
        cells = {(name, cell) for row in rows for name, cell in zip(header, row, strict=True) if cell}
        assert cells == {("b.x", "1"), ("b.y.z", "2"), ("b", "3"), ("'=c", "4"), ("d.e", "5"), ("d.e (2)", "6")}


def test_a_feed_without_items(export):
    assert export() == []
    assert export(columns=["a"]) == [["a"]]


def test_chosen_fields_win(export):
    item = {"a": {"b": 1}, "c": {"d": 2}, "e": 3}
    assert export(item, columns=["e"], fields_to_export=["c", "a.b", "f"]) == [["c", "a.b", "f"], ['{"d": 2}', "1", ""]]
    assert export(item, fields_to_export={"e": "=E"}) == [["'=E"], ["3"]]


def test_scrapys_options(export):
    @dataclass
    class Item:
        tags: list

    options = {"include_headers_line": False, "join_multivalued": "|", "encoding": "utf-16", "delimiter": ";"}
    assert export(Item(["é", "b"]), {"late": 1}, **options) == [["é|b;"], [";1"]]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"", b"a,b\r\n1,2\r\n"),
        (b"b,c,a\r\nx,y,z\r\n", b"b,c,a\r\nx,y,z\r\n2,,1\r\n"),
        (b"b,a", b"b,a\r\n2,1\r\n"),
        (b'\xef\xbb\xbf"b"\n\xff', b"\xef\xbb\xbfb,a\r\n\xff,\r\n2,1\r\n"),
        (b"a\r\nx,y\r\n", b"a,,b\r\nx,y,\r\n1,,2\r\n"),
        pytest.param(b"a\r\n" + b"x" * 200_000, b"a,b\r\n" + b"x" * 200_000 + b",\r\n1,2\r\n", id="a long cell"),
    ],
)
def test_appending_follows_the_header(path, before, after):
    path.write_bytes(before)
    path.chmod(0o640)
    with path.open("ab") as file:
        write(file, [{"a": 1, "b": 2}])
    assert path.read_bytes() == after
    assert path.stat().st_mode & 0o777 == 0o640
    assert list(path.parent.iterdir()) == [path]
