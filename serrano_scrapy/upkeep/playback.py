"""A replica that has no browser and no network: it answers from a tape, and refuses what the tape does not hold."""

from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any

from serrano_scrapy.browser.view import View
from serrano_scrapy.dom.links import link_around
from serrano_scrapy.dom.locator import Locator
from serrano_scrapy.dom.page import Element, Page
from serrano_scrapy.errors import PageError, Skipped
from serrano_scrapy.replay.branch import visit
from serrano_scrapy.replay.http import is_web
from serrano_scrapy.replay.trail import Action, Happening, Position
from serrano_scrapy.upkeep.fixture import Event, Move, Tape


class Playback:
    lineage = ""

    def __init__(self, tape: Tape) -> None:
        self.frames: list[Locator] = [{}] * tape.depth
        self.moves_made = 0
        self._tape = tape
        self._shown = {tape.depth: 0}  # the page at each depth of frames
        self._views = {page: View(page) for page in tape.pages}
        self._forks = {fork.event for fork in tape.forks}

    @property
    def page(self) -> Page:
        return self._tape.page(self._shown[len(self.frames)])

    @property
    def view(self) -> View:
        return self._views[self.page]

    @property
    def left_out(self) -> Event | None:
        """The first recorded event that has not been issued."""
        return next((move.event for move in self._tape.moves[self.moves_made :] if move.event), None)

    async def action(self, kind: str, element: Element | None, value: Any = None) -> Action:
        if self._tape.event(kind, element, value) not in self._forks:  # else the browser took it as it is
            link = link_around(element) if kind == "ONCLICK" and element is not None else None
            url = value if kind == "URL" else self.page.url if kind == "ONLOAD" else None
            url = url if link is None else self.page.absolute(link.get("href", ""))
            if url and is_web(url):
                return visit(url)
            if url and (link is None or not url.lower().startswith("javascript:")):
                raise Skipped(url)
        return {"type": kind, "target": None if element is None else self.locator(element), "value": value}

    async def act(self, kind: str, element: Element | None, value: Any = None) -> None:
        self._advance("act", self._tape.event(kind, element, value))

    async def repeat(
        self, next_event: Callable[[], Awaitable[Happening | None]], limit: int | None, stepwise: bool
    ) -> AsyncIterator[None]:
        self._advance("repeat", Event("repeat", value=f"max={limit or 'none'}"))
        while move := self._upcoming("ask", "round"):
            self._show(move)
            if move.name == "round":
                yield
            else:
                event = await next_event()
                self._expect(move.event, self._tape.event(*event) if event else None)
        self._advance("end")

    async def wait(self, is_met: Callable[[], Awaitable[bool]], seconds: float | None) -> bool:
        if await is_met():
            return True
        if move := self._upcoming("wait"):
            self._show(move)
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
        found = self.view.successor(element, self._views[self._tape.page(page)])
        return element if found is None else found

    async def fetched_json(self, matches: Callable[[str], object]) -> Any:
        known = [each for each in self._tape.fetched if each.moves <= self.moves_made and matches(each.url)]
        return max(known, key=lambda each: (each.moves, -each.rank)).data if known else None

    async def position(self, action: Action | None, with_page: bool = False) -> Position:
        if move := self._upcoming("fork"):
            self._show(move)
        return Position(self.page.url)

    def locator(self, element: Element) -> Locator | None:
        return self.view.locator(element) if self.view.holds(element) else None

    def find(self, locator: Locator) -> Element:
        # A clock in the element's record has moved on between the two snapshots, but its place is the same.
        for element in (self.view.locators.find(locator), self.view.locators.at(locator["path"])):
            if element is not None:
                return element
        raise PageError(f"the recorded page has no such <{locator['tag']}>")

    def _upcoming(self, *names: str) -> Move | None:
        return next((move for move in self._tape.moves[self.moves_made :][:1] if move.name in names), None)

    def _advance(self, name: str, event: Event | None = None) -> None:
        move = self._upcoming(name)
        if not move:
            raise self._unrecorded(self.left_out, event)
        self._expect(move.event, event)
        self._show(move)

    def _expect(self, recorded: Event | None, event: Event | None) -> None:
        if not (recorded.fits(event) if recorded and event else recorded is event):
            raise self._unrecorded(recorded, event)

    def _unrecorded(self, recorded: Event | None, event: Event | None) -> PageError:
        was, now = self._tape.describe(recorded), self._tape.describe(event)
        return PageError(f"the step now issues {now}; recorded: {was if was != now else 'another element or value'}")

    def _show(self, move: Move) -> None:
        self.moves_made += 1
        self.frames, self._shown[move.depth] = [{}] * move.depth, move.page
        if move.error:
            raise PageError(move.error)
