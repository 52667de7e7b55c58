"""A run of steps that knows, for each branch that it forks, the event behind it."""

from typing import Any, NamedTuple

from serrano_scrapy.boded.run import Runnable, Scope, ServiceRun
from serrano_scrapy.dom.xpath_nodes import is_node
from serrano_scrapy.state.branch import Branch, Task
from serrano_scrapy.state.event import Event
from serrano_scrapy.upkeep.fixture import Tape, TapedEvent


class Forked(NamedTuple):
    event: TapedEvent
    branch: Branch


class NotingRun(ServiceRun):
    def __init__(self, tape: Tape, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.tape = tape
        self._forked: dict[int, Forked] = {}

    @property
    def forks(self) -> list[Forked]:
        return [self._forked[id(fork.branch)] for fork in self.harvest.forks]

    async def fork_event(
        self, step: Runnable, scope: Scope, event: Event, task: Task, optional: bool, with_page: bool
    ) -> None:
        before = len(self.harvest.forks)
        await super().fork_event(step, scope, event, task, optional, with_page)
        for fork in self.harvest.forks[before:]:
            url = fork.branch.visits
            self._note(TapedEvent("URL", value=url) if url else self.tape.taped(event))

    async def fork_steps(self, step: Runnable, scope: Scope, part: range | None = None) -> None:
        await super().fork_steps(step, scope, part)
        value = f"{part.start + 1}..{part.stop}" if part else None if is_node(scope.node) else scope.node
        self._note(self.tape.event("FOREACH", scope.element, value))

    def _note(self, event: TapedEvent) -> None:
        branch = self.harvest.forks[-1].branch
        self._forked[id(branch)] = Forked(event, branch)
