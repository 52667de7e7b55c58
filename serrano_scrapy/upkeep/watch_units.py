"""Serrano wrappers under a watch. A unit is mended by reading its file again with the new selectors in it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from scrapy.settings import BaseSettings

from serrano_scrapy.dom.css import Css, compile_css
from serrano_scrapy.dom.page import Element, Page
from serrano_scrapy.project.files import parse_wrapper, read_text
from serrano_scrapy.serrano import Live, Record, Unit, UsedSelector, Wrapper
from serrano_scrapy.upkeep.mender import Use
from serrano_scrapy.upkeep.places import group_of
from serrano_scrapy.upkeep.rewrite import Proposal, rewritten
from serrano_scrapy.upkeep.watch import Watch

SCRIPT = ("wait", "actions")  # the `field` of selectors that are used before the records are read


class WatchedWrapper(Wrapper):
    def __init__(self, wrapper: Wrapper, watch: Watch, settings: BaseSettings, names_group: bool = False) -> None:
        vars(self).update(vars(wrapper))
        self.watch, self.names_group = watch, names_group
        self._wrapper, self._settings = wrapper, settings
        self._mended: dict[frozenset[Proposal], Wrapper] = {frozenset(): wrapper}

    def select(self, url: str, unit: str | None = None, action: str | None = None) -> Unit | None:
        chosen = self._wrapper.select(url, unit, action)
        return WatchedUnit(chosen, group_of(chosen, self._wrapper), self, (url, unit, action)) if chosen else None

    def mended(self, changes: frozenset[Proposal], arguments: tuple[Any, ...]) -> Unit:
        if changes not in self._mended:
            file = str(self._wrapper.file)
            text, _ = rewritten(read_text(Path(file)), changes)
            self._mended[changes] = parse_wrapper(text, file, self._settings)
        unit = self._mended[changes].select(*arguments)
        assert unit
        return unit


class WatchedUnit(Unit):
    def __init__(self, unit: Unit, group: str, wrapper: WatchedWrapper, arguments: tuple[Any, ...]) -> None:
        vars(self).update(vars(unit))
        self._unit, self._group, self._wrapper, self._arguments = unit, group, wrapper, arguments
        self._changes: set[Proposal] = set()

    def act(self, live: Live, context: Mapping[str, Any] | None = None, within: Element | None = None) -> Any:
        self._begin()
        for used in self._unit.selectors:
            if used.field == "actions":
                self.selector(used, live.page(), [])
        return self._mended().act(_WatchedLive(live, self), context, within)

    def records(
        self, page: Page, context: Any = None, storage: Any = None, within: Element | None = None
    ) -> list[Record]:
        self._begin()
        is_here = within is not None and within.getroottree().getroot() is page.root
        scopes = [within] if within is not None and is_here else []
        for used in self._unit.selectors if is_here or within is None else ():
            # The selector of `each` is noted before those of the fields.
            if self._unit.each and used.field == "each" and used.text == self._unit.each[0].value:
                if not (scopes := compile_css(self.selector(used, page, scopes))(page, within)):
                    break
            elif used.field not in SCRIPT:
                self.selector(used, page, scopes)
        return self._mended().records(page, context, storage, within)

    def selector(self, used: UsedSelector, page: Page, scopes: Sequence[Element], may_propose: bool = True) -> str:
        file = str(self._unit.file)
        label = used.field if used.field in (*SCRIPT, "each") else f"field {used.field}"
        use = Use(f"{Path(file).name} {self._group}", label, used.text, file, used.line or 1, True, label == "actions")
        source = self._wrapper.watch.source(
            use, page, scopes, lambda source, within: compile_css(source)(page, within), may_propose
        )
        if source != used.text:
            self._changes.add(Proposal(file, use.line, used.text, source))
        return source

    def _begin(self) -> None:
        if self._wrapper.names_group:
            self._wrapper.watch.tape.group = self._group

    def _mended(self) -> Unit:
        return self._wrapper.mended(frozenset(self._changes), self._arguments)


class _WatchedLive:
    def __init__(self, live: Live, unit: WatchedUnit) -> None:
        self._live, self._unit = live, unit

    def __getattr__(self, name: str) -> Any:
        return getattr(self._live, name)

    def wait(self, selector: Css, seconds: float | None) -> bool:
        waits = (each for each in self._unit.selectors if each.field == "wait" and each.text == selector.source)
        if not (used := next(waits, None)):
            return self._live.wait(selector, seconds)
        known = self._unit.selector(used, self._live.page(), [], may_propose=False)
        met = self._live.wait(compile_css(known), seconds)
        source = self._unit.selector(used, self._live.page(), [])
        return met or bool(compile_css(source)(self._live.page()))
