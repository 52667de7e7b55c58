"""A run of steps that notes what each of them read, and which visit each item and fork belongs to."""

from collections import Counter
from collections.abc import Container, Sequence
from typing import Any

from serrano_scrapy.boded.run import Runnable, ServiceRun
from serrano_scrapy.boded.scope import Scope
from serrano_scrapy.boded.steps import Do, Foreach, Step, Var
from serrano_scrapy.state.branch import Branch
from serrano_scrapy.state.event import Event
from serrano_scrapy.tuning.choice import way_of
from serrano_scrapy.tuning.edits import Variant
from serrano_scrapy.tuning.recorder import Recorder
from serrano_scrapy.tuning.survey import Issued, Pass, Visit, Way
from serrano_scrapy.upkeep.items import plain


class SurveyRun(ServiceRun):
    def __init__(self, recorder: Recorder, variant: Variant, sampled: Container[Way], *arguments: Any) -> None:
        """Of the forks that `variant` has inlined, only the `sampled` run."""
        super().__init__(*arguments)
        self._recorder, visit = recorder, Visit(recorder.way)
        self.visits = [visit]  # with those of the inlined forks
        self._variant, self._sampled = variant, sampled
        self._visit = visit
        self._pass = visit.steps = Pass(self.replica.page)
        self._forks: Counter[tuple[Way, int]] = Counter()
        self._forked: set[Way] = set()
        self._owners: dict[int, tuple[Any, Visit]] = {}  # by the id of an item, which is held so that it stays its own
        self._loops = {id(step.steps): step for step in self.script.steps if isinstance(step, Foreach)}

    async def steps(self, steps: Sequence[Runnable], scope: Scope) -> None:
        if not (loop := self._loops.get(id(steps))) or (loop.number == self.task.steps and not self.task.part):
            await self._noting(steps, scope)
            return
        outer, self._pass = self._pass, Pass(self.replica.page, scope.element)
        outer.turns.setdefault(loop.number, []).append(self._pass)
        try:
            await (self._inlined(loop, steps, scope) if self._is_inlined(loop) else self._noting(steps, scope))
        finally:
            self._pass = outer

    async def _noting(self, steps: Sequence[Runnable], scope: Scope) -> None:
        for position, step in enumerate(steps):
            if isinstance(step, Do) and self._is_inlined(step) and self._visit.way[-2:-1] != (self._origin(step),):
                await self._inlined(step, steps[position:], scope)
                return
            await super().steps([step], scope)
            if isinstance(step, Var):
                self._pass.values[step.number] = scope.variables[step.name]

    def _is_inlined(self, step: Step) -> bool:
        return self._origin(step) in self._variant.inlines

    def _origin(self, step: Runnable) -> int | None:
        return self._variant.origins[step.number]

    async def _inlined(self, step: Step, steps: Sequence[Runnable], scope: Scope) -> None:
        if (way := self._next_way(step, scope)) not in self._sampled:
            return
        parent, first = self._visit, len(self.harvest.items)
        self._visit = Visit(way, self.task.service, self.replica.page.url)
        self.visits.append(self._visit)
        self._recorder.way = way
        try:
            await self._noting(steps, scope)
        finally:
            for item in self.harvest.items[first:]:
                self._owners.setdefault(id(item), (item, self._visit))
            self._visit, self._recorder.way = parent, parent.way

    def _next_way(self, step: Runnable, scope: Scope) -> Way:
        here = self._visit.way
        if (origin := self._origin(step)) is None:  # a service that only leads to the first page
            return here
        way = (*here, origin, self._forks[here, origin])
        self._forks[here, origin] += 1
        self._visit.children[way] = scope.public()
        return way

    async def fork_event(self, step: Runnable, scope: Scope, event: Event, *rest: Any) -> None:
        before = len(self.harvest.forks)
        await super().fork_event(step, scope, event, *rest)
        for fork in self.harvest.forks[before:]:
            way = self._next_way(step, scope)
            self._name_fork(fork.branch, way)
            self._pass.issued[step.number] = Issued(way, event.element, dict(scope.variables))
            self._pass.page = self.replica.page

    async def fork_steps(self, step: Runnable, scope: Scope, part: range | None = None) -> None:
        await super().fork_steps(step, scope, part)
        self._name_fork(self.harvest.forks[-1].branch, self._next_way(step, scope))

    def _name_fork(self, branch: Branch, way: Way) -> None:
        branch.task.recorded_from = list(way)
        self._forked.add(way)

    def conclude(self) -> None:
        """A repeating DO has by now dropped the items and forks that an earlier round had."""
        own = self.visits[0]
        for way in self._forked - {way_of(fork.branch) for fork in self.harvest.forks}:
            for visit in self.visits:
                visit.children.pop(way, None)
        for item in self.harvest.items:
            _, visit = self._owners.get(id(item), (item, own))
            items, errors = plain([item])
            visit.items += items
            visit.failures += map(str, errors)
