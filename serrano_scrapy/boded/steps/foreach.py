"""The step that runs other steps once for each node, number or row."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import repeat
from typing import Any

from lxml import etree

from serrano_scrapy.boded import attributes as kinds
from serrano_scrapy.boded.attributes import attribute
from serrano_scrapy.boded.expressions import Selector, Template
from serrano_scrapy.boded.nodes import is_listed_value
from serrano_scrapy.boded.outlook import Peeking, Role
from serrano_scrapy.boded.replica import AnyReplica
from serrano_scrapy.boded.run import ServiceRun
from serrano_scrapy.boded.scope import Scope
from serrano_scrapy.boded.series import BATCH, FileSeries, Numbers, Series, parts_of
from serrano_scrapy.boded.steps.base import Names
from serrano_scrapy.boded.steps.collecting import Collecting
from serrano_scrapy.dom.snapshot import Snapshot
from serrano_scrapy.errors import PageError
from serrano_scrapy.state.branch import Turn
from serrano_scrapy.web.http import without_fragment


@dataclass(kw_only=True, eq=False)
class Foreach(Collecting):
    """Runs its steps once for each node, number or row, each on its own replica unless `shared`."""

    holds_steps = True

    name: str = attribute("", name=kinds.NAME)
    selector: Selector | None = attribute(None, from_=kinds.XPATH, xpath=kinds.XPATH, css=kinds.CSS)
    numbers: Template | None = attribute(None, range=kinds.TEMPLATE)
    list_file: Template | None = attribute(None, file=kinds.TEMPLATE)
    serial: bool = attribute(False, serial=kinds.FLAG)
    shared: bool = attribute(False, shared=kinds.FLAG)
    columns: list[str] = field(default_factory=list)  # that steps name, as in {{row.city}}
    rows: FileSeries | None = None

    @property
    def changes_page(self) -> bool:
        return self.shared and super().changes_page

    @cached_property
    def needs_replicas(self) -> bool:
        """Steps that leave the page as it is can share it unasked."""
        return not self.shared and super().changes_page

    @property
    def role(self) -> Role | None:
        if not self.selector:
            return None
        return Role.VALUE if any(step.emits or step.role is Role.VALUE for step in self.steps) else Role.LINK

    @property
    def opening_steps(self) -> list[Peeking]:
        return [self]

    @property
    def can_peek(self) -> bool:
        return bool(self.selector and self.selector.stands_alone)

    @cached_property
    def _is_divisible(self) -> bool:
        """Whether other branches can take parts of it."""
        return not (self.selector or self.shared or self.into or self.is_collected)

    @cached_property
    def _forks_turns(self) -> bool:
        """A series in a series would pile up as many turns as their product."""
        inner = (step for each in self.steps for step in each.walk() if isinstance(step, Foreach))
        return self.needs_replicas or (self._is_divisible and any(not step.selector for step in inner))

    def why_it_forks(self) -> str:
        return 'acts on a replica in each turn; give it shared="true"' if self.needs_replicas else ""

    def check(self, script: Names) -> None:
        if sum(map(bool, (self.selector, self.numbers, self.list_file))) != 1:
            raise ValueError("FOREACH needs one of from, css, range and file")

    def complete(self, script: Names) -> None:
        super().complete(script)
        self.columns = script.columns_of(self.name, self.number)
        if self.list_file:
            self.rows = script.inputs.rows(self.list_file, self.columns)
        elif self.numbers and self.columns:
            raise ValueError(f"{self.name} is a number, which has no column {self.columns[0]!r}")
        elif self.numbers and (text := script.inputs.constant(self.numbers)) is not None:
            Numbers(text)

    async def run(self, run: ServiceRun, scope: Scope) -> None:
        if self.selector:
            nodes = await run.select(self, self.selector, scope)
            if not isinstance(nodes, list):
                raise PageError(f"FOREACH needs nodes, and {self.selector.source!r} gives one value")
            run.finds.note_nodes(bool(nodes))
            await self._take_turns(run, scope, map(self._values_of, nodes))
            return
        series = self._series(run, scope)
        positions = range(*run.task.part) if run.task.part and run.task.steps == self.number else range(len(series))
        run.finds.note_nodes(bool(positions))
        if self._is_divisible and len(positions) > BATCH:
            await self._divide(run, scope, positions)
        else:
            run.tally(self).matches += len(positions)
            await self._take_turns(run, scope, series.part(positions))

    def _series(self, run: ServiceRun, scope: Scope) -> Series:
        if not self.numbers:
            assert self.rows is not None
            return self.rows
        try:
            return Numbers(run.fill(self.numbers, scope))
        except ValueError as error:
            raise PageError(str(error)) from None

    def _values_of(self, node: Any) -> Sequence[Any]:
        """A JSON object in a list has its keys for columns."""
        fields: Any = None
        if is_listed_value(node):
            node = str(node)
            with suppress(ValueError):
                fields = self.columns and json.loads(node)
        if self.columns and not isinstance(fields, dict):
            raise PageError(f"{self.name} is no row of a file and no JSON object, so it has no {self.columns[0]!r}")
        return [node, *(fields.get(column) for column in self.columns)]

    async def _take_turns(self, run: ServiceRun, scope: Scope, turns: Iterable[Sequence[Any]]) -> None:
        names, read_from = [f"{self.name}.{column}" for column in self.columns], run.replica.snapshot
        # A list that lacks a turn must not pass for whole.
        run_steps = run.steps if self.into or self.is_collected else run.steps_or_failure
        with self.collecting(run, scope):
            for (node, *cells), place in zip(turns, self._places(run, scope), strict=False):
                if self.shared:
                    await run.follow_nodes(scope)
                    node = await _as_it_is_now(node, read_from, run.replica)
                inner = scope.inside(node, self.name)
                inner.nodes.update(zip(names, cells, strict=True))
                inner.turn = place
                await (run.fork_steps(self, inner) if self._forks_turns else run_steps(self.steps, inner))

    async def _divide(self, run: ServiceRun, scope: Scope, positions: range) -> None:
        """The ledger goes depth first, so it holds the turns of only as many parts as run at once."""
        for part, place in zip(parts_of(positions), self._places(run, scope), strict=False):
            await run.fork_steps(self, replace(scope, turn=place), part)

    def _places(self, run: ServiceRun, scope: Scope) -> Iterator[Turn]:
        """With `serial`, each waits for the last one that has forked."""
        after = scope.turn.after
        while self.serial:
            place, forks = run.next_turn(scope.turn, after), len(run.harvest.forks)
            yield place
            if len(run.harvest.forks) > forks:
                after = place.groups[-1]
        yield from repeat(scope.turn)


async def _as_it_is_now(node: Any, read_from: Snapshot, replica: AnyReplica) -> Any:
    """After earlier turns have changed the page. A node that is gone can still be read, but not acted on."""
    now = replica.snapshot
    if now is read_from or not etree.iselement(node) or not read_from.holds(node):
        return node
    if (followed := await replica.current(node)) is not node:
        return followed
    # The replica follows nodes through its last few snapshots only.
    same_document = without_fragment(now.page.url) == without_fragment(read_from.page.url)
    successor = now.successor(node, read_from) if same_document else None
    return node if successor is None else successor
