"""What the steps need of a page that can be acted on and forked: a real replica, or a fixture's tape."""

from collections.abc import AsyncIterator, Awaitable, Callable
from enum import Enum, auto
from typing import Any, NamedTuple, Protocol

from serrano_scrapy.dom.locator import Locator
from serrano_scrapy.dom.page import Element, Page
from serrano_scrapy.dom.snapshot import Snapshot
from serrano_scrapy.state.event import Event
from serrano_scrapy.state.trail import JsonReply, Position
from serrano_scrapy.web.documents import Download


class Impression(NamedTuple):
    """Of a page that may still be changing."""

    is_unfinished: bool
    stale: int = 0  # how many values are as they were before the event
    first_seen: frozenset[tuple[str, str]] = frozenset()  # the outlook of the values that were missing before it


class Blame(Enum):
    """Which failed requests fail a page that stays unfinished."""

    ANY = auto()
    OWN = auto()  # those to its own site
    NONE = auto()
    LATER = auto()  # it is scrolling on, so it is too early to wait or to blame


# Looks twice after a round of a repeating event. It gets the page before, if known, and whether anything scrolled.
type AfterRound = Callable[[Page | None, bool], Awaitable[None]]


class AnyReplica(Protocol):
    frames: list[Locator]
    download: Download | None
    page_before: Page | None  # the branch's own event, if that may differ from what its parent saw
    stayed: bool  # the last event led to a URL that gave no page
    was_cut_short: bool  # the last repeating event reached its limit, and could have gone on

    @property
    def page(self) -> Page: ...

    @property
    def snapshot(self) -> Snapshot: ...

    @property
    def lineage(self) -> str: ...

    @property
    def is_in_doubt(self) -> bool:
        """Something could still change the page, or a request has failed."""

    async def look_twice(self, look: Callable[[], Awaitable[Impression]], blame: Blame) -> None: ...

    async def pin(self, event: Event) -> Event: ...

    async def act(self, event: Event) -> None: ...

    async def evaluate(self, code: Event) -> Any:
        """Acts, and gives the result."""

    def repeat(
        self,
        next_event: Callable[[], Awaitable[Event | None]],
        limit: int | None,
        stepwise: bool,
        after_round: AfterRound,
    ) -> AsyncIterator[None]: ...

    async def wait(self, is_met: Callable[[], Awaitable[bool]], seconds: float | None) -> bool: ...

    async def enter_frame(self, element: Element) -> None: ...

    async def leave_frame(self, depth: int) -> None: ...

    async def current(self, element: Element) -> Element: ...

    async def screenshot(self) -> bytes: ...

    def json_replies(self, matches: Callable[[str], object]) -> AsyncIterator[JsonReply]: ...

    async def position(self, event: Event | None, with_page: bool = False) -> Position: ...

    def locator(self, element: Element) -> Locator | None: ...

    def find(self, locator: Locator) -> Element: ...
