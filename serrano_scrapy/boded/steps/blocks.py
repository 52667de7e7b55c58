"""The steps that run other steps on a condition, or in a frame."""

from dataclasses import dataclass, replace

from serrano_scrapy.boded import attributes as kinds
from serrano_scrapy.boded.attributes import attribute
from serrano_scrapy.boded.expressions import Selector, owner
from serrano_scrapy.boded.run import ServiceRun
from serrano_scrapy.boded.scope import Scope
from serrano_scrapy.boded.steps.base import Step
from serrano_scrapy.errors import PageError


@dataclass(kw_only=True, eq=False)
class If(Step):
    """Runs its steps if there is a match, or the expression is true."""

    holds_steps = True

    selector: Selector = attribute(xpath=kinds.XPATH, css=kinds.CSS)

    async def run(self, run: ServiceRun, scope: Scope) -> None:
        found = await run.select(self, self.selector, scope)
        if held := bool(found):
            run.finds.found |= self.selector.reads_page  # the script knows this kind of page
            await run.steps(self.steps, scope)
        scope.condition_held = held


@dataclass(kw_only=True, eq=False)
class Else(Step):
    """Runs its steps if the IF before it did not."""

    holds_steps = True

    async def run(self, run: ServiceRun, scope: Scope) -> None:
        if not scope.condition_held:
            await run.steps(self.steps, scope)


@dataclass(kw_only=True, eq=False)
class Frame(Step):
    """Runs its steps in a frame's document."""

    holds_steps = True

    selector: Selector = attribute(xpath=kinds.XPATH, css=kinds.CSS)

    @property
    def ends_outlook(self) -> bool:
        return True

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
