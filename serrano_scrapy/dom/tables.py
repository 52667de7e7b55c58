"""A table as it is shown: which cell stands in each row and column, with spans resolved."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice, takewhile
from typing import NamedTuple

from serrano_scrapy.dom.layout import hides
from serrano_scrapy.dom.page import Element, Page
from serrano_scrapy.dom.reading import unconcealed_text
from serrano_scrapy.dom.text import wording
from serrano_scrapy.dom.tree import MAX_ELEMENTS
from serrano_scrapy.errors import PageError

MAX_COLSPAN = 1000  # HTML's own limit
MAX_PLACES = 2 * MAX_ELEMENTS

_TABLE_ROLES = ("table", "grid", "treegrid")
_CELL_ROLES = ("cell", "gridcell", "columnheader", "rowheader")
_SPAN = re.compile(r"\s*\+?([0-9]{1,9})")


class Cell(NamedTuple):
    element: Element
    row: Element  # in which it is shown, which need not be the one that holds it


class ColumnName(NamedTuple):
    number: int  # from 1
    heading: str  # that names this column alone; empty if none does


def is_table(element: Element) -> bool:
    return element.tag == "table" or element.get("role") in _TABLE_ROLES


def is_row(element: Element) -> bool:
    return element.tag == "tr" or element.get("role") == "row"


def is_cell(element: Element) -> bool:
    return element.tag in ("td", "th") or element.get("role") in _CELL_ROLES


def is_heading(cell: Element) -> bool:
    return cell.tag == "th" or cell.get("role") in ("columnheader", "rowheader")


def rows_below(cell: Element) -> list[Element]:
    """The later rows that a cell reaches into."""
    row, count = cell.getparent(), _span(cell, "rowspan")
    return [] if row is None or count == 1 else list(islice(row.itersiblings("tr"), count - 1 if count else None))


def _span(cell: Element, name: str) -> int:
    written = cell.get(name)
    found = written and _SPAN.match(written)
    return int(found[1]) if found else 1


def _parts(holder: Element, is_part: Callable[[Element], bool]) -> Iterator[Element]:
    """The outermost of a kind, such as the rows of a table, that the markup does not hide."""
    stack = [holder.iterchildren("*")]
    while stack:
        for child in stack[-1]:
            if hides(child):
                continue
            if is_part(child):
                yield child
            else:
                stack.append(child.iterchildren("*"))
                break
        else:
            stack.pop()


class Grid:
    """Get one from `grid_of`."""

    def __init__(self, page: Page, table: Element) -> None:
        self._page = page
        self.rows = _lay_out(table)  # each row's cells, by column from 0
        self._heading_rows = list(takewhile(self._holds_headings, self.rows))
        self.has_headings = bool(self._heading_rows)
        self._labels = set(filter(self._holds_headings, self.rows))  # headings may come again, and divide sections
        self._named: dict[str, list[int]] = {}

    def _holds_headings(self, row: Element) -> bool:
        parent, cells = row.getparent(), self.rows[row].values()
        if parent is not None and parent.tag == "thead":
            return True
        # A corner may be an empty TD, but a row of empty values has only its own heading.
        first, *others = dict.fromkeys(cells) or [row]
        if not others:
            return is_heading(first)
        return all(map(is_heading, others)) and (is_heading(first) or not self._text(first))

    def _text(self, cell: Element) -> str:
        return unconcealed_text(self._page, cell)

    def _headings(self) -> list[Element]:
        """Without a TH, the first row may still name the columns."""
        return self._heading_rows or list(islice(self.rows, 1))

    def headings_of(self, position: int) -> list[Element]:
        """From the top down."""
        cells = (self.rows[row].get(position) for row in self._headings())
        return list(dict.fromkeys(cell for cell in cells if cell is not None))

    def named(self, heading: str) -> list[int]:
        """The columns that stand under it. Under two headings, a column is also named by both together."""
        if heading not in self._named:
            wanted, found = wording(heading), dict[Element, list[int]]()
            for position in sorted({position for row in self._headings() for position in self.rows[row]}):
                cells = self.headings_of(position)
                texts = list(map(self._text, cells))
                for level, cell in enumerate(cells):
                    if wording(texts[level]) == wanted:
                        found.setdefault(cell, []).append(position)
                        break
                    if wording(" ".join(texts[level:])) == wanted:
                        found.setdefault(cells[-1], []).append(position)
                        break
            if len(found) > 1:
                numbers = " and ".join(str(positions[0] + 1) for positions in found.values())
                raise PageError(f"columns {numbers} are headed {heading!r}; give a number, or the heading above too")
            self._named[heading] = next(iter(found.values()), [])
        return self._named[heading]

    def cells(self, column: str, rows: Iterable[Element] | None = None) -> list[Cell]:
        """Under a heading, or else in the column of that number."""
        is_number = column.isdecimal() and len(column) < 10
        positions = self.named(column) if self._heading_rows or not is_number else []
        skipped = self._headings() if positions else []
        if not positions and is_number:
            positions = [int(column) - 1]
        return self.cells_at(positions, (row for row in (self.rows if rows is None else rows) if row not in skipped))

    def cells_at(self, positions: list[int], rows: Iterable[Element]) -> list[Cell]:
        found = []
        for row in rows:
            if row in self.rows and row not in self._labels:
                cells = dict.fromkeys(map(self.rows[row].get, positions))
                found += [Cell(cell, row) for cell in cells if cell is not None]
        return found

    def position(self, cell: Element, row: Element) -> int | None:
        return next((position for position, each in self.rows.get(row, {}).items() if each is cell), None)

    def is_heading_row(self, row: Element) -> bool:
        return row in self._heading_rows


def _lay_out(table: Element) -> dict[Element, dict[int, Element]]:
    rows: dict[Element, dict[int, Element]] = {row: {} for row in _parts(table, is_row)}
    places = 0
    for row, taken in rows.items():
        position = 0
        for cell in _parts(row, is_cell):
            while position in taken:
                position += 1
            width = min(_span(cell, "colspan") or 1, MAX_COLSPAN)
            for covered in (row, *rows_below(cell)):
                places += width
                if places > MAX_PLACES:
                    raise PageError(f"the table's spans make more cells than the limit of {MAX_PLACES:,}")
                if covered in rows:
                    rows[covered].update(dict.fromkeys(range(position, position + width), cell))
            position += width
    return rows


def grid_of(page: Page, table: Element) -> Grid:
    return page.remembered((Grid, table), lambda: Grid(page, table))


def table_around(element: Element) -> Element | None:
    table = next(filter(is_table, element.iterancestors()), None)
    return None if table is None else _owner(table)


def _owner(table: Element) -> Element:
    """A grid that scrolls may keep its headings in one TABLE and its rows in another."""
    outer = next((each for each in table.iterancestors() if is_table(each) or is_cell(each)), table)
    return outer if is_table(outer) else table


def column_cells(page: Page, within: Element, column: str) -> list[Cell]:
    """The cells of a column, by heading or by number from 1: of a table, some of its rows, or the tables inside."""
    if not is_table(within) and (table := table_around(within)) is not None:
        rows = [within] if is_row(within) else list(_parts(within, is_row)) if not is_cell(within) else []
        if rows and rows[0] in grid_of(page, table).rows:
            return grid_of(page, table).cells(column, rows)
    return [
        cell for table in _tables(within, nested=not column.isdecimal()) for cell in grid_of(page, table).cells(column)
    ]


def _tables(within: Element, nested: bool) -> list[Element]:
    """A heading may be that of a `nested` table, since the outer one may only lay out the page."""
    outer = [within] if is_table(within) else list(_parts(within, is_table))
    if not nested:
        return outer
    inner = (each for table in outer for each in table.iterdescendants("table"))
    return outer + [table for table in inner if _owner(table) is table]


def cells_under(page: Page, heading: Element) -> list[Cell]:
    """No cells unless it stands in a row of headings."""
    row = next(filter(is_row, heading.iterancestors()), None)
    table = None if row is None else table_around(row)
    if row is None or table is None or not (grid := grid_of(page, table)).is_heading_row(row):
        return []
    position = grid.position(heading, row)
    return [] if position is None else grid.cells_at([position], grid.rows)


def column_of(page: Page, element: Element) -> ColumnName | None:
    """The column of the cell that an element is, or is in."""
    cell = next(filter(is_cell, (element, *element.iterancestors())), None)
    row = None if cell is None else next(filter(is_row, cell.iterancestors()), None)
    table = None if row is None else table_around(row)
    if cell is None or row is None or table is None:
        return None
    grid = grid_of(page, table)
    if (position := grid.position(cell, row)) is None:
        return None
    texts = [unconcealed_text(page, each) for each in grid.headings_of(position)] if grid.has_headings else []
    for level in reversed(range(len(texts))):
        with suppress(PageError):
            if (heading := " ".join(texts[level:]).strip()) and grid.named(heading) == [position]:
                return ColumnName(position + 1, heading)
    return ColumnName(position + 1, "")
