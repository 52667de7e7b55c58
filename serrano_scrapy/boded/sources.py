"""Where a VAR's value comes from. A new source is one class here."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from serrano_scrapy.boded.code import Code
from serrano_scrapy.boded.expressions import Selector, anchor, owner
from serrano_scrapy.boded.run import Runnable, ServiceRun
from serrano_scrapy.boded.scope import Scope
from serrano_scrapy.cleaning.json_paths import JsonPath
from serrano_scrapy.cleaning.literals import Json, data_of, page_data
from serrano_scrapy.cleaning.patterns import Pattern
from serrano_scrapy.dom.labels import labelled
from serrano_scrapy.dom.page import Element, Page
from serrano_scrapy.dom.reading import TreeNode
from serrano_scrapy.dom.tables import column_cells
from serrano_scrapy.dom.text import squash
from serrano_scrapy.dom.xpath_nodes import is_node
from serrano_scrapy.errors import PageError


class Nodes(NamedTuple):
    """A list that the page shows."""

    nodes: Sequence[TreeNode]
    places: list[Element]  # by which `rows` finds each one's record


class Data(NamedTuple):
    value: Json
    places: list[Element] | None = None  # of a list's items, if each comes from an element of its own


class Source:
    async def read(self, step: Runnable, run: ServiceRun, scope: Scope) -> Nodes | Data:
        """Tells the run whether it found anything."""
        raise NotImplementedError


@dataclass
class Selected(Source):
    """What a selector gives: nodes, or a value that XPath computes."""

    selector: Selector
    keeps_space: bool

    async def read(self, step: Runnable, run: ServiceRun, scope: Scope) -> Nodes | Data:
        found = await run.select(step, self.selector, scope)
        if isinstance(found, list):
            run.finds.note_variable(bool(found))
            return Nodes(found, list(map(anchor, found))) if not found or is_node(found[0]) else Data(found)
        run.finds.note_computed(found, self.selector)
        is_raw = isinstance(found, str) and not self.keeps_space and not self.selector.gives_node_text
        return Data(squash(found) if is_raw else found)


@dataclass
class Within(Source):
    """Looks into the selector's matches, or without one into the FOREACH's element or the page."""

    selector: Selector | None

    def find(self, page: Page, starts: Sequence[TreeNode]) -> Nodes | Data:
        raise NotImplementedError

    def default_start(self, page: Page, element: Element | None) -> list[TreeNode]:
        return [page.root if element is None else element]

    async def read(self, step: Runnable, run: ServiceRun, scope: Scope) -> Nodes | Data:
        page, tally = run.replica.page, run.tally(step)
        before = tally.matches
        starts = (
            await run.select(step, self.selector, scope) if self.selector else self.default_start(page, scope.element)
        )
        found = self.find(page, starts if isinstance(starts, list) else [str(starts)])
        count = len(found.nodes) if isinstance(found, Nodes) else _is_find(found.value)
        tally.matches = before + count
        run.finds.note_variable(bool(count))
        return found


@dataclass
class InColumn(Within):
    column: str

    def find(self, page: Page, starts: Sequence[TreeNode]) -> Nodes:
        cells = dict.fromkeys(cell for start in _elements(starts) for cell in column_cells(page, start, self.column))
        return Nodes([cell.element for cell in cells], [cell.row for cell in cells])


@dataclass
class BesideLabel(Within):
    label: str

    def find(self, page: Page, starts: Sequence[TreeNode]) -> Nodes:
        found = dict.fromkeys(each for start in _elements(starts) for each in labelled(page, start, self.label))
        return Nodes([each.value for each in found], [each.place for each in found])


@dataclass
class JsonInPage(Within):
    """Of the nodes that a selector gives, or of a page that is JSON."""

    path: JsonPath
    take: str

    def default_start(self, page: Page, element: Element | None) -> list[TreeNode]:
        return list(page_data(page))

    def find(self, page: Page, starts: Sequence[TreeNode]) -> Data:
        found = [(value, node) for node in starts if (value := self.path.first_in(data_of(page, node))) is not None]
        if len(found) < 2 and self.take != "all":
            return Data(found[0][0] if found else None)
        values = [item for value, _ in found for item in _as_list(value)]
        has_places = all(is_node(node) and not isinstance(value, list) for value, node in found)
        return Data(values, [anchor(node) for _, node in found] if has_places else None)


@dataclass
class Evaluated(Source):
    """What code gives in the page."""

    code: Code
    path: JsonPath | None

    async def read(self, step: Runnable, run: ServiceRun, scope: Scope) -> Data:
        data = await run.replica.evaluate(self.code.event(run, scope, reads=True))
        return _noted(self.path.search(data) if self.path else data, step, run)


@dataclass
class Replies(Source):
    """The JSON that the page fetched."""

    url: Pattern
    path: JsonPath | None
    take: str

    async def read(self, step: Runnable, run: ServiceRun, scope: Scope) -> Data:
        value = await (self._all(step, run, scope) if self.take == "all" else self._latest(run))
        return _noted(value, step, run)

    def _search(self, data: Json) -> Json:
        return self.path.search(data) if self.path else data

    async def _latest(self, run: ServiceRun) -> Json:
        async for reply in run.replica.json_replies(self.url.is_in):
            if reply.failure:
                break
            value = self._search(reply.data)
            # An API's last page says that the next is null, and the page before must not answer for it.
            if value is not None or (self.path and self.path.is_null_in(reply.data)):
                return value
        return None

    async def _all(self, step: Runnable, run: ServiceRun, scope: Scope) -> list[Json]:
        # As a variable, the mark goes on to the branches below. As a list, it does not make their forks differ.
        name = f"_read by step {step.number}"
        read_before = scope.variables.get(name, [])
        newest: list[str] = []
        values: list[Json] = []
        async for reply in run.replica.json_replies(self.url.is_in):
            if [reply.mark] == read_before:
                break
            if reply.failure:
                raise PageError(f"the reply from {reply.url} is missing: {reply.failure}")
            newest = newest or [reply.mark]
            if (value := self._search(reply.data)) is not None:
                values.append(value)
        scope.variables[name] = newest or read_before
        return [item for value in reversed(values) for item in _as_list(value)]


def _noted(value: Json, step: Runnable, run: ServiceRun) -> Data:
    run.tally(step).matches += value is not None
    run.finds.note_variable(_is_find(value))
    return Data(value)


def _is_find(value: Json) -> bool:
    return value not in (None, "", [])


def _as_list(value: Json) -> list[Json]:
    return value if isinstance(value, list) else [value]


def _elements(nodes: Sequence[TreeNode]) -> list[Element]:
    return [owner(node) for node in nodes if is_node(node)]
