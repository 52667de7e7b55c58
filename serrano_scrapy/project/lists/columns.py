"""The rows of a FOREACH's file."""

from collections.abc import Iterator, Sequence
from functools import partial
from io import BufferedReader
from itertools import chain, islice
from typing import Any
from unicodedata import normalize

from serrano_scrapy.errors import SourceError
from serrano_scrapy.project.lists.formats import SAMPLE, Layout, Row, open_rows
from serrano_scrapy.project.lists.spool import Spool
from serrano_scrapy.project.lists.tables import has_headings, no_column, position_of, width, with_headings


class FileRows(Spool):
    """Each is its first cell, or that in `main_column`, and then the cells in `columns`."""

    def __init__(self, data: BufferedReader, file: str, columns: Sequence[str], main_column: str | None = None) -> None:
        super().__init__()
        self.remark = ""
        self._file = file
        names = [main_column, *columns] if main_column else columns
        with open_rows(data, self._file, bool(names), partial(has_headings, names=names)) as (layout, rows):
            if layout is Layout.TABLE:
                rows = self._below_headings(rows, names)
            self.extend(self._cells(rows, layout, main_column, columns))
        if not len(self):
            raise SourceError("there is no row in this file", self._file)

    def _below_headings(self, rows: Iterator[Row], names: Sequence[str]) -> Iterator[Row]:
        """With no column named, only the user knows if the first row is data. So the crawl says what it assumed."""
        top, rows = with_headings(rows, self._file, names)
        if not top or names:
            return rows
        first = f"{self._file}:{top.line}: {', '.join(filter(None, top.cells))[:80]!r}"
        advice = "name a column, as in {{row.NAME}} or -a column=NAME"
        if width(top) > 1:
            self.remark = f"{first} was taken for the headings. If it is a row, put headings above it; if not, {advice}"
            return rows
        self.remark = f"{first} was taken for a row, as in a text file. If it is a heading, {advice}"
        return chain([top], rows)

    def _cells(
        self, rows: Iterator[Row], layout: Layout, main_column: str | None, columns: Sequence[str]
    ) -> Iterator[tuple[int, list[Any]]]:
        sample = list(islice(rows, SAMPLE))
        margin = min(map(_margin, sample), default=0) if layout is Layout.TABLE else 0
        names, missing = (main_column, *columns), {main_column, *columns} - {None}
        headings, positions = None, []
        for row in chain(sample, rows):
            if row.headings == ["sitemap"]:
                raise SourceError("FOREACH reads a sitemap, and only -a urls= an index of them", self._file, row.line)
            if not headings or row.headings != headings:
                headings = row.headings
                positions = [margin if name is None else position_of(name, row, self._file) for name in names]
                missing -= {name for name, position in zip(names, positions, strict=True) if position is not None}
            cells = ["" if at is None or at >= len(row.cells) else _tidy(row.cells[at]) for at in positions]
            if cells.count("") + cells.count(None) < len(cells):
                yield row.line, cells
        if missing and sample:
            raise no_column(min(filter(None, missing)), sample[0], self._file)


def _tidy(cell: Any) -> Any:
    """As if it had been typed, and not pasted from a web page or saved by macOS."""
    return normalize("NFC", cell).replace("\xa0", " ").strip() if isinstance(cell, str) else cell


def _margin(row: Row) -> int:
    """The empty columns to the left of a table."""
    return min(position for cells in (row.cells, row.headings) for position, cell in enumerate(cells) if cell)
