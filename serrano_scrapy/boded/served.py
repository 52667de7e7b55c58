"""Finds out whether a page as it was served has all that a service seeks, for render="if-needed"."""

from collections.abc import Sequence
from typing import Any

from serrano_scrapy.boded.run import Runnable, ServiceRun
from serrano_scrapy.boded.scope import Scope
from serrano_scrapy.boded.steps import Bodedlet, Else, Foreach, Scrape, Step, Var
from serrano_scrapy.errors import PageError, Skipped
from serrano_scrapy.state.event import Event
lazy from serrano_scrapy.serrano import finds


class _Lacking(Exception):
    pass


class ServedRun(ServiceRun):
    """A dry run: it emits and forks nothing."""

    async def lacks_anything(self) -> bool:
        try:
            await self.start()
        except _Lacking:
            return True
        return bool(self.harvest.failures)

    async def steps(self, steps: Sequence[Runnable], scope: Scope) -> None:
        for step in steps:
            assert isinstance(step, Step)
            if step.ends_outlook or step.needs_layout or (isinstance(step, Foreach) and step.needs_replicas):
                raise _Lacking
            if isinstance(step, Bodedlet):
                continue
            tally = self.tally(step)
            matches, misses = tally.matches, tally.misses
            await super().steps([step], scope)
            has_missed = tally.matches == matches and step.role is not None and not isinstance(step, Else)
            if has_missed or tally.misses > misses or self._is_blank(step, scope):
                raise _Lacking

    def _is_blank(self, step: Step, scope: Scope) -> bool:
        """An element may be there, for a script to fill."""
        if isinstance(step, Var):
            value = scope.variables[step.name]
            return "" in value if isinstance(value, list) else value == ""
        if isinstance(step, Scrape):
            unit = step.wrapper.select(self.replica.page.url, step.unit)
            return not unit or finds.lacks_anything(unit, self.replica.page, scope.element)
        return False

    async def fork_event(self, step: Runnable, scope: Scope, event: Event, *rest: Any) -> None:
        try:
            if not (await self.replica.pin(event)).visits:
                raise _Lacking
        except Skipped:
            pass
        except PageError:
            raise _Lacking from None

    async def fork_steps(self, step: Runnable, scope: Scope, *rest: Any) -> None:
        """Of a range or a file, whose later turns are like those that have been tried."""
