"""A run of steps that knows, for each branch that it forks, the event behind it."""

from typing import Any, NamedTuple

from serrano_scrapy.boded.expressions import owner
from serrano_scrapy.boded.run import Run, Scope
from serrano_scrapy.boded.steps import Event as EventStep
from serrano_scrapy.boded.steps import Foreach
from serrano_scrapy.dom.page import Element
from serrano_scrapy.replay.branch import Branch
from serrano_scrapy.upkeep.fixture import Event, Tape


class Forked(NamedTuple):
    event: Event
    branch: Branch


class NotingRun(Run):
    def __init__(self, tape: Tape, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.tape = tape
        self._forked: dict[int, Forked] = {}

    @property
    def forks(self) -> list[Forked]:
        return [self._forked[id(fork.branch)] for fork in self.harvest.forks]

    async def fork_event(self, step: EventStep, scope: Scope, kind: str, element: Element | None, value: Any) -> None:
        before = len(self.harvest.forks)
        await super().fork_event(step, scope, kind, element, value)
        for fork in self.harvest.forks[before:]:
            url = fork.branch.visits
            self._note(Event("URL", value=url) if url else self.tape.event(kind, element, value))

    async def fork_steps(self, step: Foreach, scope: Scope) -> None:
        await super().fork_steps(step, scope)
        self._note(self.tape.event("FOREACH", owner(scope.node)))

    def _note(self, event: Event) -> None:
        branch = self.harvest.forks[-1].branch
        self._forked[id(branch)] = Forked(event, branch)
