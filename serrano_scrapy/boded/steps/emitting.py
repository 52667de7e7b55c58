"""The steps that emit items."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from serrano_scrapy.boded import attributes as kinds
from serrano_scrapy.boded import live
from serrano_scrapy.boded.attributes import attribute
from serrano_scrapy.boded.output import Emitter
from serrano_scrapy.boded.run import ServiceRun
from serrano_scrapy.boded.scope import Scope
from serrano_scrapy.boded.steps.base import Names, Step
from serrano_scrapy.errors import PageError

if TYPE_CHECKING:
    from serrano_scrapy.serrano import Wrapper


@dataclass(kw_only=True, eq=False)
class Bodedlet(Step):
    """Emits items."""

    emits = True

    code: str = attribute(code=kinds.NAME)
    emit: Emitter = field(init=False)

    def check(self, script: Names) -> None:
        self.emit = script.bodedlet(self.code)

    async def run(self, run: ServiceRun, scope: Scope) -> None:
        run.harvest.items += self.emit(run, scope)


@dataclass(kw_only=True, eq=False)
class Scrape(Step):
    """Emits the result of a Serrano wrapper, merged over the variables."""

    emits = True

    file: str = attribute(wrapper=kinds.NAME)
    unit: str | None = attribute(None, unit=kinds.NAME)
    wrapper: Wrapper = field(init=False)

    @property
    def changes_page(self) -> bool:
        return any(unit.is_live for unit in self.wrapper.units())

    @property
    def needs_layout(self) -> bool:
        return any(unit.needs_layout for unit in self.wrapper.units())

    def check(self, script: Names) -> None:
        self.wrapper = script.wrapper(self.file)
        self.wrapper.check_names(self.unit)

    async def run(self, run: ServiceRun, scope: Scope) -> None:
        unit = self.wrapper.select(run.replica.page.url, self.unit)
        if not unit:
            raise PageError(f"{self.file} has no unit for this URL")
        context = {**run.script.arguments, **scope.variables}
        storage = await live.act(unit, run.replica, context, scope.element) if unit.is_live else None
        await run.follow_nodes(scope)
        records = unit.records(run.replica.page, context, storage, scope.element)
        run.tally(self).matches += len(records)
        run.harvest.items += [run.host.pending(record, scope.public()) for record in records]
