"""Stands between the steps and a real replica, and writes what passes onto a tape."""

from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any

from serrano_scrapy.boded.replica import AfterRound, AnyReplica, Blame, Impression
from serrano_scrapy.dom.locator import Locator
from serrano_scrapy.dom.page import Element, Page
from serrano_scrapy.errors import PageError
from serrano_scrapy.state.event import Event
from serrano_scrapy.state.trail import JsonReply, Position
from serrano_scrapy.upkeep.fixture import Fetched, Tape, TapedCall, TapedEvent


class Tap:
    """`playback.Playback` answers the same calls from the tape."""

    def __init__(self, replica: AnyReplica, tape: Tape, layout: bool, max_rounds: int) -> None:
        self.is_overdue = False  # a wait has run out of time, and is asking once more
        self.is_looking = False  # a second look is under way
        self.defers_blame = False  # for the page that the branch came to: a selector may be at fault, not a request
        self.deferred: PageError | None = None
        self._replica, self._tape, self._max_rounds = replica, tape, max_rounds
        tape.depth, tape.layout = len(replica.frames), layout
        tape.number(replica.page)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._replica, name)

    @property
    def page(self) -> Page:
        self._tape.number(self._replica.page)
        return self._replica.page

    @property
    def frames(self) -> list[Locator]:
        return self._replica.frames

    @frames.setter
    def frames(self, frames: list[Locator]) -> None:
        self._replica.frames = frames

    @property
    def calls_made(self) -> int:
        return len(self._tape.calls)

    def rewind(self) -> None:
        """The tape is to start where the steps do: after any second look at the page that the branch came to."""
        self._tape.calls.clear()
        self._tape.pages[:] = [self._replica.page]

    async def act(self, event: Event) -> None:
        await self._call("act", self._tape.taped(event), self._replica.act(event))

    async def evaluate(self, code: Event) -> Any:
        result = await self._call("act", self._tape.taped(code), self._replica.evaluate(code))
        self._tape.calls[-1].result = result
        return result

    async def repeat(
        self,
        next_event: Callable[[], Awaitable[Event | None]],
        limit: int | None,
        stepwise: bool,
        after_round: AfterRound,
    ) -> AsyncIterator[None]:
        async def noted_event() -> Event | None:
            call, event = self._note("ask"), await next_event()
            call.event = self._tape.taped(event) if event else None
            return event

        self._note("repeat", TapedEvent("repeat", value=f"max={limit or 'none'}"))
        try:
            async for _ in self._replica.repeat(
                noted_event, min(limit or self._max_rounds, self._max_rounds), stepwise, after_round
            ):
                self._note("round")
                yield
        except PageError as error:
            self._note("end", error=str(error))
            raise
        self._note("end")

    async def wait(self, is_met: Callable[[], Awaitable[bool]], seconds: float | None) -> bool:
        before, kept = self.page, len(self._tape.pages)
        met = await self._replica.wait(is_met, seconds)
        # The snapshots in between are of no use.
        self._tape.forget_pages(kept)
        if self.page is not before:
            self._note("wait")
        self.is_overdue = not met
        try:
            return await is_met() or met
        finally:
            self.is_overdue = False

    async def look_twice(self, look: Callable[[], Awaitable[Impression]], blame: Blame) -> None:
        before, kept, error = self.page, len(self._tape.pages), ""
        self.is_looking = True
        try:
            await self._replica.look_twice(look, blame)
        except PageError as raised:
            if self.defers_blame and not self._tape.group:
                self.deferred = raised
                return
            error = str(raised)
            raise
        finally:
            self.is_looking = False
            self._tape.forget_pages(kept)
            if self.page is not before or error:
                self._note("second look", error=error)

    async def enter_frame(self, element: Element) -> None:
        await self._call("enter", self._tape.event("FRAME", element), self._replica.enter_frame(element))

    async def leave_frame(self, depth: int) -> None:
        await self._call("leave", None, self._replica.leave_frame(depth))

    async def current(self, element: Element) -> Element:
        found = await self._replica.current(element)
        page, position = self._tape.place(element)
        if found is not element and page is not None:
            self._tape.follows[f"{page} {position} {self._tape.number(self.page)}"] = self.page.index(found)
        return found

    async def json_replies(self, matches: Callable[[str], object]) -> AsyncIterator[JsonReply]:
        rank = 0

        def counted(url: str) -> object:
            nonlocal rank
            rank += 1
            return matches(url)

        async for reply in self._replica.json_replies(counted):
            entry = Fetched(reply.url, self.calls_made, rank, reply.data, reply.mark, reply.failure)
            if entry not in self._tape.fetched:
                self._tape.fetched.append(entry)
            yield reply

    async def position(self, event: Event | None, with_page: bool = False) -> Position:
        before, position = self.page, await self._replica.position(event, with_page)
        if self.page is not before:
            self._note("fork")
        return position

    async def _call[T](self, name: str, event: TapedEvent | None, work: Awaitable[T]) -> T:
        try:
            result = await work
        except PageError as error:
            self._note(name, event, str(error))
            raise
        self._note(name, event)
        return result

    def _note(self, name: str, event: TapedEvent | None = None, error: str = "") -> TapedCall:
        page = self._tape.number(self.page) if self.has_page else 0
        self._tape.calls.append(call := TapedCall(name, page, len(self.frames), event, error))
        return call
