"""Tries a control on the following pages, to see whether it pages, and which selector does so on all of them."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from serrano_scrapy.dom.css import compile_css
from serrano_scrapy.dom.page import Element, Page
from serrano_scrapy.dom.text import text_of
from serrano_scrapy.errors import PageError, Skipped
from serrano_scrapy.infer.controls import leads_away
from serrano_scrapy.infer.lists import main_records
from serrano_scrapy.infer.pagers import Pager, outlines_of, words_of
from serrano_scrapy.infer.pages import Pages, around
from serrano_scrapy.infer.readings import exact_selector
from serrano_scrapy.infer.selectors import Sought, selector_for
from serrano_scrapy.playground.errors import Refused
from serrano_scrapy.playground.picture import panes_of
from serrano_scrapy.playground.scene import Scene
from serrano_scrapy.playground.stage import Stage
from serrano_scrapy.replicas.replica import Replica
from serrano_scrapy.state.event import Event
from serrano_scrapy.web.http import HttpStatusError, without_fragment

MAX_PAGES, MAX_SECONDS = 12, 15
PAGES_BEFORE_LAST = 4  # Where the pager has a link to its last page, the trial goes there after so many.


@dataclass
class Paging:
    css: str = ""
    pages: list[Page] = field(default_factory=list)
    grows: bool = False  # Each click adds to the page, and does not replace it.
    clicks: int = 0  # How many of the service's last clicks each page needs.
    has_ended: bool = False
    ends_in_404: bool = False


async def try_paging(stage: Stage, scene: Scene, control: Element, clicks: Sequence[str]) -> Paging:
    """`clicks` are the selectors of those that came last before it. Raises Refused if it does not page."""
    assert scene.end
    async with stage.replica(scene.end) as replica:
        try:
            return await _Trial(replica, Pager.of(control), clicks).run()
        except (PageError, Skipped) as error:
            raise Refused(f"It fails on the way: {error}.") from None


class Scrolling(NamedTuple):
    pane: str | None = None  # The selector of what scrolls, if that is not the page.
    recycles: bool = False  # The list drops the records that are out of view.
    added: frozenset[str] = frozenset()  # The texts of the records that came.


async def try_scrolling(stage: Stage, scene: Scene) -> Scrolling | None:
    """How the page's list gets more records by scrolling, if it does."""
    assert scene.end
    async with stage.replica(scene.end) as replica:
        pages, boxes = Pages(replica.page), main_records(replica.page).boxes
        if not (records := selector_for(pages, boxes)):
            return None
        pane = around(boxes[0], await panes_of(replica))
        await replica.act(Event("ONSCROLL", None, pane))
        before, after = (frozenset(map(text_of, each)) for each in (boxes, compile_css(records)(replica.page)))
    if after <= before:
        return None
    return Scrolling(None if pane is None else exact_selector(pages, [pane]), bool(before - after), after - before)


class _Trial:
    def __init__(self, replica: Replica, pager: Pager, clicks: Sequence[str]) -> None:
        self._replica, self._pager, self._clicks = replica, pager, clicks
        self._paging = Paging(pages=[replica.page])
        self._words = set(words_of(replica.page))
        self._visited = {self._identity()}
        self._list: str | None = None  # The selector of the records, if the second page has them too.
        self._wanted: list[Element] = []  # The controls that lead on.
        self._harmless: list[Element] = []  # Those of the last page, if a crawl would stop by itself after them.

    async def run(self) -> Paging:
        paging, deadline = self._paging, time.monotonic() + MAX_SECONDS
        await self._to_second_page()
        while not paging.grows and not paging.has_ended:
            page = self._replica.page
            controls = self._pager.controls(page)
            if controls and (len(paging.pages) >= MAX_PAGES or time.monotonic() > deadline):
                self._wanted += controls
                break
            last = self._pager.to_last_page(page) if len(paging.pages) == PAGES_BEFORE_LAST else None
            paging.has_ended = not controls or not await self._goes_forward(controls, last)
        if paging.has_ended and self._pager.to_last_page(paging.pages[-1]) is not None:
            raise Refused(f"It stops after {len(paging.pages)} pages, though the pager has higher numbers.")
        pages, sought = Pages(*paging.pages), Sought.CONTROL if paging.grows else Sought.PAGER
        css = selector_for(pages, self._wanted, sought=sought)
        if not css and self._harmless:
            css = selector_for(pages, self._wanted + self._harmless, sought=sought)
        elif css:
            paging.ends_in_404 = False
        if not css:
            raise Refused(f"No selector leads forward on each of {len(paging.pages)} pages, and stops on the last.")
        paging.css = css
        return paging

    async def _to_second_page(self) -> None:
        paging, first = self._paging, self._replica.page
        if not (controls := self._pager.controls(first)):
            raise Refused("It leads to no further page.")
        self._wanted += controls
        await self._click(controls[0])
        before, after = words_of(first), words_of(self._replica.page)
        is_same_document = without_fragment(first.url) == without_fragment(self._replica.page.url)
        if 2 * (before - after).total() < (after - before).total() and (is_same_document or not before - after):
            paging.grows = True
            return
        await self._repeat_needed_clicks(first)
        if not self._note_page():
            raise Refused("It brings nothing new.")
        css = selector_for(Pages(first), main_records(first).boxes)
        self._list = css if css and compile_css(css)(self._replica.page) else None

    async def _repeat_needed_clicks(self, first: Page) -> None:
        """Those after which the second page has more of what the first showed."""
        outlines = outlines_of(first)
        lacking = outlines - outlines_of(self._replica.page)
        for count in range(len(self._clicks), 0, -1) if lacking else ():
            if await self._repeat(self._clicks[-count:]):
                self._paging.clicks = count if outlines - outlines_of(self._replica.page) < lacking else 0
                return

    async def _repeat(self, clicks: Sequence[str]) -> bool:
        """Never one that leaves the page or sends a form."""
        for css in clicks:
            control = next(iter(compile_css(css)(self._replica.page)), None)
            if control is None or leads_away(control) or next(control.iterancestors("form"), None) is not None:
                return False
            await self._replica.act(Event("ONCLICK", None, control))
        return True

    async def _goes_forward(self, controls: list[Element], shortcut: Element | None) -> bool:
        paging, replica = self._paging, self._replica
        try:
            await self._click(controls[0] if shortcut is None else shortcut)
        except HttpStatusError as error:
            if error.status not in (404, 410):
                raise
            self._harmless, paging.ends_in_404 = controls, True
            return False
        await self._repeat(self._clicks[len(self._clicks) - paging.clicks :])
        if self._identity() in self._visited:
            self._harmless = controls
            return False
        if (self._list and not compile_css(self._list)(replica.page)) or not self._note_page():
            return False
        self._wanted += controls
        return True

    async def _click(self, control: Element) -> None:
        await self._replica.perform(await self._replica.pin(Event("ONCLICK", None, control)))

    def _note_page(self) -> bool:
        """Says whether it has anything that no page before it had."""
        words = set(words_of(self._replica.page))
        if words <= self._words:
            return False
        self._words |= words
        self._visited.add(self._identity())
        self._paging.pages.append(self._replica.page)
        return True

    def _identity(self) -> tuple[str, str]:
        """By which a crawl knows that a loop has come round."""
        return without_fragment(self._replica.page.url), self._replica.snapshot.digest()
