"""Finds a table's headings, and a column by its name."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice

from serrano_scrapy.errors import SourceError
from serrano_scrapy.project.lists.formats import SAMPLE, Row
from serrano_scrapy.web.http import is_web

NUMBER = re.compile(r"[-+]?[\d.,]*\d")


def with_headings(rows: Iterator[Row], file: str, names: Sequence[str]) -> tuple[Row | None, Iterator[Row]]:
    """The row of headings, if there is one, and the rows below it. A title above it is left out."""
    sample = list(islice(rows, SAMPLE))
    is_named = not all(map(str.isdecimal, names))
    top = next((row for row in sample if is_named and has_headings(row, names)), None)
    if not top and sample:
        widest = max(map(width, sample))
        top = next(row for row in sample if width(row) * 2 > widest)
        if any(map(_is_data, top.cells)):
            return None, chain(_from(top, sample), rows)
    return top, _below(top, chain(_from(top, sample), rows), file) if top else rows


def has_headings(row: Row, names: Sequence[str]) -> bool:
    return {_key(name) for name in names if not name.isdecimal()} <= set(map(_key, row.cells))


def width(row: Row) -> int:
    return sum(map(bool, row.cells))


def _is_data(cell: str) -> bool:
    return is_web(cell) or bool(NUMBER.fullmatch(cell))


def _from(top: Row, sample: list[Row]) -> list[Row]:
    return sample[sample.index(top) :]


def _below(top: Row, rows: Iterator[Row], file: str) -> Iterator[Row]:
    headings = tuple(top.cells)
    for row in rows:
        if any(row.cells[len(headings) :]):
            cause = f"this row has more cells than line {top.line} has headings; is a separator in a cell not quoted?"
            raise SourceError(cause, file, row.line)
        if row is not top and (row.cells != top.cells or width(top) == 1):  # files that were joined repeat them
            yield Row(row.line, row.cells, headings)


def position_of(name: str, row: Row, file: str) -> int | None:
    """By its heading, else by its number from 1."""
    positions = _positions(name, tuple(row.headings))
    if len(positions) > 1:
        numbers = " and ".join(str(position + 1) for position in positions)
        raise SourceError(f"{name!r} could mean the columns {numbers}; name one by its number", file)
    if positions:
        return positions[0]
    return int(name) - 1 if name.isdecimal() and 0 < int(name) <= len(row.headings or row.cells) else None


@lru_cache(maxsize=256)
def _positions(name: str, headings: tuple[str, ...]) -> list[int]:
    alike = [position for position, heading in enumerate(headings) if _key(heading) == _key(name)]
    return [position for position in alike if headings[position] == name] or alike


def _key(heading: str) -> str:
    """A name in a script can hold no space, so first_name stands for "First name"."""
    return re.sub(r"[\s_-]+", "", unicodedata.normalize("NFKC", heading).casefold())


def no_column(name: str, row: Row, file: str) -> SourceError:
    headings = ", ".join(repr(each[:40]) for each in row.headings[:20] if each)
    found = f"its headings are {headings}" if headings else "it has no headings"
    return SourceError(f"there is no column {name!r}; {found}", file)
