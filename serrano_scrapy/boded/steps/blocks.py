"""The steps that run other steps on a part of the page."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from serrano_scrapy.boded import attributes as kinds
from serrano_scrapy.boded.attributes import attribute
from serrano_scrapy.boded.expressions import Selector, owner
from serrano_scrapy.boded.run import ServiceRun
from serrano_scrapy.boded.scope import Scope
from serrano_scrapy.boded.steps.base import Step
from serrano_scrapy.errors import PageError

if TYPE_CHECKING:
    pass


@dataclass(kw_only=True, eq=False)
class Foreach(Step):
    """Runs its steps once for each node, each on its own replica."""

    holds_steps = True

    name: str = attribute("", name=kinds.NAME)
    selector: Selector = attribute(from_=kinds.XPATH, xpath=kinds.XPATH, css=kinds.CSS)
    serial: bool = attribute(False, serial=kinds.FLAG)

    @property
    def changes_page(self) -> bool:
        return False  # its replicas change

    async def run(self, run: ServiceRun, scope: Scope) -> None:
        nodes = await run.select(self, self.selector, scope)
        if not isinstance(nodes, list):
            raise PageError(f"FOREACH needs nodes, and {self.selector.source!r} gives one value")
        # Steps that leave the page as it is can share it.
        needs_replicas, after = super().changes_page, scope.turn.after
        for node in nodes:
            inner, forks = scope.inside(node, self.name), len(run.harvest.forks)
            if self.serial:
                inner.turn = run.next_turn(scope.turn, after)
            if needs_replicas:
                await run.fork_steps(self, inner)
            else:
                await run.steps_or_failure(self.steps, inner)
            if self.serial and len(run.harvest.forks) > forks:
                after = inner.turn.groups[-1]


@dataclass(kw_only=True, eq=False)
class Frame(Step):
    """Runs its steps in a frame's document."""

    holds_steps = True

    selector: Selector = attribute(xpath=kinds.XPATH, css=kinds.CSS)

    async def run(self, run: ServiceRun, scope: Scope) -> None:
        found = await run.select(self, self.selector, scope)
        if not found or not isinstance(found, list):
            raise PageError(f"FRAME found no frame at {self.selector.source!r}")
        depth = len(run.replica.frames)
        await run.replica.enter_frame(owner(found[0]))
        try:
            # The steps after the frame see the variables that were set in it.
            await run.steps(self.steps, replace(scope, node=None, lists={}))
        except PageError:
            run.replica.frames = run.replica.frames[:depth]
            raise
        await run.replica.leave_frame(depth)
