"""Turns each kind of file into rows, one at a time."""

import csv
import gzip
import io
import json
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, time
from enum import Enum
from itertools import chain, dropwhile, islice
from pathlib import PurePath
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from lxml import etree
from w3lib.encoding import read_bom
lazy from openpyxl import load_workbook

from serrano_scrapy.errors import SourceError
from serrano_scrapy.web.http import is_web

SAMPLE = 1000  # the rows that a file's layout is read from
DELIMITERS = "\t;,|"  # the first wins a tie, since commas are in numbers too
INVISIBLE = "\ufeff\u200b\x1a"
GZIP, ZIP = b"\x1f\x8b", b"PK\x03\x04"


class Layout(Enum):
    LINES = "lines"
    TABLE = "table"  # its headings, if it has any, are among its rows
    RECORDS = "records"  # each row brings its own headings


class Row(NamedTuple):
    line: int
    cells: Sequence[Any]
    headings: Sequence[str] = ()


@contextmanager
def open_rows(
    data: io.BufferedReader, name: str, has_columns: bool, is_sought: Callable[[Row], bool]
) -> Iterator[tuple[Layout, Iterator[Row]]]:
    """Blank rows are left out. `has_columns`: text is a table, whatever the file is called.

    Of a workbook, the sheet is read that has a row which `is_sought`.
    """
    path = urlsplit(name).path if is_web(name) else name
    suffix = PurePath(path.lower().removesuffix(".gz")).suffix
    try:
        if data.peek().startswith(GZIP):
            data = io.BufferedReader(gzip.GzipFile(fileobj=data))
        if suffix in (".xls", ".ods", ".numbers"):
            raise SourceError(f"a {suffix} file cannot be read; save it as .xlsx or CSV", name)
        if suffix == ".xlsx" or data.peek().startswith(ZIP):
            yield Layout.TABLE, _sheet(data, name, is_sought)
        elif suffix == ".xml" or data.peek().lstrip(b"\xef\xbb\xbf \t\r\n").startswith(
            (b"<?xml", b"<urlset", b"<sitem")
        ):
            yield Layout.RECORDS, _sitemap(data, name)
        elif suffix in (".jsonl", ".ndjson", ".json"):
            yield Layout.RECORDS, _json_rows(_lines(data, name), name)
        elif suffix in (".csv", ".tsv") or has_columns:
            yield Layout.TABLE, _filled(_delimited(_lines(data, name), name))
        else:
            yield Layout.LINES, _filled(Row(number, [line]) for number, line in enumerate(_lines(data, name), 1))
    except (OSError, EOFError, zlib.error) as error:
        raise SourceError(f"cannot be read: {error}", name) from None


def _filled(rows: Iterable[Row]) -> Iterator[Row]:
    for row in rows:
        if any(cells := [cell.strip().strip(INVISIBLE).strip() for cell in row.cells]):
            yield Row(row.line, cells)


def _lines(data: io.BufferedReader, name: str) -> Iterator[str]:
    encoding, mark = read_bom(data.peek())
    data.read(len(mark or b""))
    with io.TextIOWrapper(data, encoding or "utf-8", errors="surrogateescape") as text:
        try:
            for number, line in enumerate(text, 1):
                if "\0" in line or not (line.isascii() or _is_unicode(line)):
                    raise SourceError("this is not UTF-8; save the file as UTF-8", name, number)
                yield line
        except UnicodeDecodeError:
            raise SourceError(f"this is not {encoding}, as its byte-order mark says", name) from None


def _is_unicode(line: str) -> bool:
    return line.encode(errors="ignore").decode() == line


def _delimited(lines: Iterator[str], name: str) -> Iterator[Row]:
    sample = list(islice(lines, SAMPLE))
    declared = sample[0].strip('"\r\n') if sample else ""
    if declared.lower().startswith("sep=") and len(declared) > len("sep="):  # as Excel reads it
        delimiter, sample[0] = declared[len("sep=")], "\n"
    else:
        delimiter = _delimiter(sample)
    reader = csv.reader(chain(sample, lines), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise SourceError(f"this row's quotes are not as CSV has them: {error}", name, line) from None


def _delimiter(sample: list[str]) -> str:
    """The one that splits the most rows. csv.Sniffer gives up at a title, and at a single column."""

    def rows_split(delimiter: str) -> int:
        try:
            widths = [len(cells) for cells in csv.reader(sample, delimiter=delimiter, skipinitialspace=True) if cells]
        except csv.Error:
            return 0
        below_title = list(dropwhile(lambda width: width == 1, widths))
        split = sum(width > 1 for width in below_title)
        return split if split * 2 > len(below_title) and (split > 1 or widths[0] > 1) else 0

    best = max(DELIMITERS, key=rows_split)
    return best if rows_split(best) else "\0"


def _json_rows(lines: Iterator[str], name: str) -> Iterator[Row]:
    """One value on each line, or one array, whose rows have their positions for lines."""
    for number, line in enumerate(lines, 1):
        if not (text := line.strip().strip(INVISIBLE)):
            continue
        is_array = text.startswith("[")
        try:
            value = json.loads(line + "".join(lines) if is_array else text)
        except (ValueError, RecursionError) as error:
            cause = f"this is neither JSON Lines nor one array: {getattr(error, 'msg', error)}"
            raise SourceError(cause, name, number + getattr(error, "lineno", 1) - 1) from None
        for position, each in enumerate(value, 1) if is_array else [(number, value)]:
            yield Row(position, list(each.values()), list(each)) if isinstance(each, dict) else Row(position, [each])


def _sheet(data: io.BufferedReader, name: str, is_sought: Callable[[Row], bool]) -> Iterator[Row]:
    """The one visible sheet that has what is sought."""

    def rows(sheet: Any) -> Iterator[Row]:
        sheet.reset_dimensions()  # many programs write a wrong size
        lines = enumerate(sheet.iter_rows(), 1)
        return _filled(
            Row(number, [_shown(each.value, each.number_format) for each in cells]) for number, cells in lines
        )

    try:
        book = load_workbook(data, read_only=True, data_only=True)
        sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        fitting = [sheet for sheet in sheets if len(sheets) > 1 and any(map(is_sought, islice(rows(sheet), SAMPLE)))]
        if len(fitting) < 2:
            yield from rows((fitting or sheets)[0])
    except Exception as error:  # openpyxl lets the errors of its parts through
        raise SourceError(f"this is not an .xlsx workbook: {error}", name) from None
    if len(fitting) > 1:
        titles = " and ".join(repr(sheet.title) for sheet in fitting)
        raise SourceError(
            f"the sheets {titles} could be meant; name a column that only one has, or hide the others", name
        )


def _shown(value: object, number_format: str | None) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).upper()
        case int() | float() if value == int(value):
            is_padded = number_format and set(number_format) == {"0"}  # as postcodes are
            return str(int(value)).zfill(len(number_format or "") if is_padded else 0)
        case datetime():
            return value.date().isoformat() if value.time() == time() else value.isoformat()
    return str(value)


def _sitemap(data: io.BufferedReader, name: str) -> Iterator[Row]:
    """A page's row has the heading "url", and that of a sitemap in an index has "sitemap"."""
    head = data.peek()
    skipped = data.read(len(head) - len(head.lstrip(b"\xef\xbb\xbf \t\r\n"))).count(b"\n")
    entries = etree.iterparse(data, tag=("{*}url", "{*}sitemap"), resolve_entities=False)
    try:
        for _, entry in entries:
            parent, location = entry.getparent(), entry.find("{*}loc")
            if location is not None:
                text = "".join(location.itertext()).strip()
                yield Row(location.sourceline + skipped, [text], [etree.QName(entry).localname])
            entry.clear()
            while parent is not None and entry.getprevious() is not None:
                del parent[0]
    except etree.XMLSyntaxError as error:
        raise SourceError(f"this is not a sitemap: {error.msg}", name, (error.lineno or 1) + skipped) from None
