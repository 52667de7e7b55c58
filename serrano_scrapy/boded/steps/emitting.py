"""The steps that emit items."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from serrano_scrapy.boded import attributes as kinds
from serrano_scrapy.boded import live
from serrano_scrapy.boded.attributes import attribute
from serrano_scrapy.boded.keys import Key
from serrano_scrapy.boded.outlook import Role
from serrano_scrapy.boded.output import BUILT_IN, Emitter
from serrano_scrapy.boded.run import ServiceRun
from serrano_scrapy.boded.scope import Scope
from serrano_scrapy.boded.steps.base import Names, Step
from serrano_scrapy.cleaning.locales import SCRIPT_LOCALE, Locale
from serrano_scrapy.dom.page import Page
from serrano_scrapy.errors import PageError, WrapperError
from serrano_scrapy.state.branch import KeyedItem
lazy from serrano_scrapy.serrano import Wrapper, finds

type _LazyWrapper = Wrapper  # a dataclass reads its annotations, which would set off the import


@dataclass(kw_only=True, eq=False)
class Emitting(Step):
    """What BODEDLET and SCRAPE share."""

    emits = True

    key: Key | None = attribute(None, key=kinds.KEY)
    variables: frozenset[str] = frozenset()  # of the whole script, which its items may have

    @property
    def own_fields(self) -> list[str] | None:
        """That its items have beside the variables. None if only a run can tell."""
        return []

    def complete(self, script: Names) -> None:
        self.variables = frozenset(script.public_variables)
        if self.key and (own := self.own_fields) is not None:
            self.key.check([*script.public_variables, *own])

    def keyed(self, run: ServiceRun, item: Any) -> Any:
        if self.key:
            with suppress(WrapperError):  # a required field is empty, which the pipeline reports
                item = run.host.finished(item)
                if key := self.key.of(item, self.variables):
                    run.harvest.keys[id(item)] = KeyedItem(item, key)
        return item


@dataclass(kw_only=True, eq=False)
class Bodedlet(Emitting):
    """Emits items."""

    code: str = attribute(code=kinds.NAME)
    emit: Emitter = field(init=False)

    @property
    def own_fields(self) -> list[str] | None:
        return [] if self.emit in BUILT_IN.values() else None

    def check(self, script: Names) -> None:
        self.emit = script.bodedlet(self.code)

    async def run(self, run: ServiceRun, scope: Scope) -> None:
        items = list(self.emit(run, scope))
        if items and self.emit not in BUILT_IN.values():
            run.finds.note_nodes(True)  # the user's own function has read the page
        run.harvest.items += [self.keyed(run, item) for item in items] if self.key else items


@dataclass(kw_only=True, eq=False)
class Scrape(Emitting):
    """Emits the result of a Serrano wrapper, merged over the variables."""

    file: str = attribute(wrapper=kinds.NAME)
    unit: str | None = attribute(None, unit=kinds.NAME)
    wrapper: _LazyWrapper = field(init=False)
    locale: Locale | None = field(init=False)

    @property
    def changes_page(self) -> bool:
        return any(unit.is_live for unit in self.wrapper.units())

    @property
    def needs_layout(self) -> bool:
        return any(unit.needs_layout for unit in self.wrapper.units())

    @property
    def role(self) -> Role:
        return Role.VALUE

    @property
    def own_fields(self) -> list[str] | None:
        columns = [unit.columns for unit in self.wrapper.units()]
        return [name for each in columns for name in each] if all(columns) else None

    def peek(self, page: Page, node: Any) -> list[Any]:
        unit = self.wrapper.select(page.url, self.unit)
        return [] if unit and finds.any_selector_matches(unit, page) is False else super().peek(page, node)

    def check(self, script: Names) -> None:
        self.wrapper, self.locale = script.wrapper(self.file), script.locale
        self.wrapper.check_names(self.unit)

    async def run(self, run: ServiceRun, scope: Scope) -> None:
        unit = self.wrapper.select(run.replica.page.url, self.unit)
        if not unit:
            raise PageError(f"{self.file} has no unit for this URL")
        context = {**run.script.arguments, **scope.variables, SCRIPT_LOCALE: self.locale}
        storage = await live.act(unit, run.replica, context, scope.element) if unit.is_live else None
        await run.follow_nodes(scope)
        records = unit.records(run.replica.page, context, storage, scope.element)
        run.tally(self).matches += len(records)
        found = finds.finds_anything(unit, run.replica.page, records, context)
        if not found and finds.is_rightly_empty(unit, run.replica.page):
            run.finds.note_nodes(True)
            return
        run.finds.note_nodes(found or bool(unit.required))  # whose absence is named better by the pipeline
        items = (self.keyed(run, run.host.pending(record, scope.public())) for record in records)
        run.harvest.items += items if found or unit.required else map(run.unless_nothing_is_found, items)
