"""Notes what each selector matches during a recording, and lets a mender put another in its place."""

from collections import ChainMap
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from serrano_scrapy.boded.expressions import Selector, owner
from serrano_scrapy.boded.run import Runnable, Scope
from serrano_scrapy.boded.steps import Do, EventStep, Foreach, Issuing, Step, Var, Wait
from serrano_scrapy.dom.css import compile_css
from serrano_scrapy.dom.page import Element, Page
from serrano_scrapy.dom.xpath import XPathError, compile_xpath
from serrano_scrapy.upkeep.fixture import Sight, Tape
from serrano_scrapy.upkeep.forks import NotingRun
from serrano_scrapy.upkeep.mender import Find, Mender, Use
from serrano_scrapy.upkeep.rewrite import path_in
from serrano_scrapy.upkeep.tap import Tap


class Watch:
    def __init__(self, mender: Mender | None) -> None:
        self.mender = mender
        self.has_replaced = False  # a selector, in the branch under way
        self.tape = Tape("")
        self.tap: Tap
        self.places: dict[str, str] = {}

    def source(self, use: Use, page: Page, scopes: Sequence[Element], find: Find, may_propose: bool = True) -> str:
        """The selector to use on this page, in these records if there are any."""
        self.places[use.key] = f"{use.file}:{use.line}"
        source = self.mender.choose(use, page, scopes, find, may_propose) if self.mender else use.source
        self.has_replaced |= source != use.source
        sights, number = self.tape.sights.setdefault(use.key, []), self.tape.number(page)
        if not sights or sights[-1].page != number:
            sights.append(Sight(number))
        sight, known = sights[-1], set(sights[-1].scopes)
        new = [scope for scope in scopes if page.index(scope) not in known]
        sight.scopes += map(page.index, new)
        found = [each for scope in (new if scopes else [None]) for each in find(source, scope)]
        sight.found = sorted({*sight.found, *map(page.index, found)})
        return source


class WatchedRun(NotingRun):
    def __init__(self, watch: Watch, *arguments: Any) -> None:
        super().__init__(watch.tape, *arguments)
        self._watch = watch
        self._service = self.task.service
        self._waiting: Do | None = None  # for its element, in a second look
        self._records: dict[Element, list[Element]] = {}  # all nodes of the FOREACH that each is one of
        self._chosen: dict[tuple[int, Page, Element | None], str] = {}

    async def select(self, step: Runnable, selector: Selector, scope: Scope) -> Any:
        assert isinstance(step, Step)
        is_css = selector.is_css
        if (source := self._source(step, selector, scope, is_css)) != selector.source:
            selector = Selector(compile_css(source) if is_css else compile_xpath(source))
        if selector.reads_file:
            self.tape.files[str(self._watch.tap.calls_made)] = await self.host.file()
        if selector.takes_screenshot:
            self.tape.files[f"screenshot {self._watch.tap.calls_made}"] = await self.host.screenshot()
        found = await super().select(step, selector, scope)
        if isinstance(step, Foreach):
            nodes = _elements(found, self.replica.page)
            self._records |= dict.fromkeys(nodes, nodes)
        return found

    def _source(self, step: Step, selector: Selector, scope: Scope, is_css: bool) -> str:
        page, names = self.replica.page, ChainMap(scope.nodes, scope.variables, self.script.given)
        node = scope.element if is_css else scope.node
        here = _elements([node], page)
        if (node is not None and not here) or not (is_css or path_in(selector.source)):
            return selector.source
        scopes = self._records.get(here[0], here) if here else []

        def find(source: str, within: Element | None) -> list[Element]:
            if is_css:
                return compile_css(source)(page, within)
            with suppress(XPathError):
                path = path_in(source)
                return _elements(compile_xpath(path.text)(page, within, names), page) if path else []
            return []

        key = step.number, page, scopes[0] if scopes else None
        if key not in self._chosen or isinstance(step, Wait | Do):
            name = step.name if isinstance(step, Var | Foreach) else step.service if isinstance(step, EventStep) else ""
            label = " ".join(filter(None, (step.tag, name)))
            is_control = isinstance(step, Issuing)
            use = Use(self._service, label, selector.source, self.script.file, step.line, is_css, is_control)
            self._chosen[key] = self._watch.source(use, page, scopes, find, self._is_due(step))
        return self._chosen[key]

    def _is_due(self, step: Step) -> bool:
        """Whether the step should have a match by now, so that another selector may be sought."""
        tap = self._watch.tap
        if self.script.shows_empty_sign(self._service, self.replica.page):
            return False
        if isinstance(step, Wait):
            return tap.is_overdue
        if not (isinstance(step, Do) and self.replica.is_in_doubt):
            return True
        has_waited = self._waiting is step and not tap.is_looking
        self._waiting = step if tap.is_looking else None
        return has_waited


def _elements(found: Any, page: Page) -> list[Element]:
    """Those of the page that the nodes are, or belong to."""
    nodes = found if isinstance(found, list) else []
    owners = [owner(node) for node in nodes if hasattr(node, "getparent") and (node.getparent() is not None)]
    return [each for each in owners if isinstance(each.tag, str) and each.getroottree().getroot() is page.root]
