"""A replica that has no browser and no network: it answers from a tape, and refuses what the tape does not hold."""

from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import replace
from typing import Any

from serrano_scrapy.boded.replica import AfterRound, Blame, Impression
from serrano_scrapy.dom.links import link_around
from serrano_scrapy.dom.locator import Locator
from serrano_scrapy.dom.page import Element, Page
from serrano_scrapy.dom.snapshot import Snapshot
from serrano_scrapy.errors import PageError, Skipped
from serrano_scrapy.state.event import Event, visit
from serrano_scrapy.state.trail import JsonReply, Position
from serrano_scrapy.upkeep.fixture import Tape, TapedCall, TapedEvent
from serrano_scrapy.web.documents import Download
from serrano_scrapy.web.http import is_web

# A tape knows only how deep in frames it is.
_SOME_FRAME = Locator(tag="iframe", attributes={}, text="", up=0, around="", path=[], alike=False)


class Playback:
    lineage = ""
    stayed = False
    page_before: Page | None = None
    was_cut_short = False
    download: Download | None = None

    def __init__(self, tape: Tape) -> None:
        self.frames: list[Locator] = [_SOME_FRAME] * tape.depth
        self.calls_made = 0
        self._tape = tape
        self._shown = {tape.depth: 0}  # the page at each depth of frames
        self._snapshots = {page: Snapshot(page) for page in tape.pages}
        self._forks = {fork.event for fork in tape.forks}

    @property
    def page(self) -> Page:
        return self._tape.page(self._shown[len(self.frames)])

    @property
    def snapshot(self) -> Snapshot:
        return self._snapshots[self.page]

    @property
    def left_out(self) -> TapedEvent | None:
        """The first recorded event that has not been issued."""
        return next((call.event for call in self._tape.calls[self.calls_made :] if call.event), None)

    @property
    def is_in_doubt(self) -> bool:
        return self._upcoming("second look") is not None

    async def look_twice(self, look: Callable[[], Awaitable[Impression]], blame: Blame) -> None:
        self._advance("second look")
        await look()

    async def pin(self, event: Event) -> Event:
        kind, element = event.type, event.element
        if self._tape.taped(event) not in self._forks:  # else the browser took it as it is
            link = link_around(element) if kind == "ONCLICK" and element is not None else None
            url = str(event.value) if kind == "URL" else self.page.url if kind == "ONLOAD" else None
            url = url if link is None else self.page.absolute(link.get("href", ""))
            if url and is_web(url):
                return visit(url)
            if url and (link is None or not url.lower().startswith("javascript:")):
                raise Skipped(url)
        return replace(event, target=None if element is None else self.locator(element))

    async def act(self, event: Event) -> None:
        self._advance("act", self._tape.taped(event))

    async def evaluate(self, code: Event) -> Any:
        await self.act(code)
        return self._tape.calls[self.calls_made - 1].result

    async def repeat(
        self,
        next_event: Callable[[], Awaitable[Event | None]],
        limit: int | None,
        stepwise: bool,
        after_round: AfterRound,
    ) -> AsyncIterator[None]:
        self._advance("repeat", TapedEvent("repeat", value=f"max={limit or 'none'}"))
        while call := self._upcoming("ask", "round", "second look"):
            self._show(call)
            if call.name == "round":
                yield
            elif call.name == "ask":
                event = await next_event()
                self._expect(call.event, self._tape.taped(event) if event else None)
        self._advance("end")

    async def wait(self, is_met: Callable[[], Awaitable[bool]], seconds: float | None) -> bool:
        if await is_met():
            return True
        if call := self._upcoming("wait"):
            self._show(call)
        return await is_met()

    async def enter_frame(self, element: Element) -> None:
        self._advance("enter", self._tape.event("FRAME", element))

    async def leave_frame(self, depth: int) -> None:
        self._advance("leave")

    async def current(self, element: Element) -> Element:
        (page, position), shown = self._tape.place(element), self._shown[len(self.frames)]
        if page is None or page == shown:
            return element
        if (followed := self._tape.follows.get(f"{page} {position} {shown}")) is not None:
            return self._tape.element(shown, followed)
        found = self.snapshot.successor(element, self._snapshots[self._tape.page(page)])
        return element if found is None else found

    async def screenshot(self) -> bytes:
        raise PageError("a fixture holds no pictures")

    async def json_replies(self, matches: Callable[[str], object]) -> AsyncIterator[JsonReply]:
        known = [each for each in self._tape.fetched if each.calls <= self.calls_made and matches(each.url)]
        known.sort(key=lambda each: (-each.calls, each.rank))
        # A reply is on the tape once for each call after which it was read.
        for mark, each in {each.mark or str(number): each for number, each in enumerate(known)}.items():
            yield JsonReply(mark, each.url, each.data, each.failure)

    async def position(self, event: Event | None, with_page: bool = False) -> Position:
        if call := self._upcoming("fork"):
            self._show(call)
        return Position(self.page.url)

    def locator(self, element: Element) -> Locator | None:
        return self.snapshot.locator(element) if self.snapshot.holds(element) else None

    def find(self, locator: Locator) -> Element:
        # A clock in the element's record has moved on between the two snapshots, but its place is the same.
        for element in (self.snapshot.locators.find(locator), self.snapshot.locators.at(locator["path"])):
            if element is not None:
                return element
        raise PageError(f"the recorded page has no such <{locator['tag']}>")

    def _upcoming(self, *names: str) -> TapedCall | None:
        return next((call for call in self._tape.calls[self.calls_made :][:1] if call.name in names), None)

    def _advance(self, name: str, event: TapedEvent | None = None) -> None:
        call = self._upcoming(name)
        if not call:
            raise self._unrecorded(self.left_out, event)
        self._expect(call.event, event)
        self._show(call)

    def _expect(self, recorded: TapedEvent | None, event: TapedEvent | None) -> None:
        if not (recorded.fits(event) if recorded and event else recorded is event):
            raise self._unrecorded(recorded, event)

    def _unrecorded(self, recorded: TapedEvent | None, event: TapedEvent | None) -> PageError:
        was, now = self._tape.describe(recorded), self._tape.describe(event)
        return PageError(f"the step now issues {now}; recorded: {was if was != now else 'another element or value'}")

    def _show(self, call: TapedCall) -> None:
        self.calls_made += 1
        self.frames, self._shown[call.depth] = [_SOME_FRAME] * call.depth, call.page
        if call.error:
            raise PageError(call.error)
