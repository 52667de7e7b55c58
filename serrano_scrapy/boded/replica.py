"""What the steps need of a page that can be acted on and forked: a real replica, or a fixture's tape."""

from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any, Protocol

from serrano_scrapy.dom.locator import Locator
from serrano_scrapy.dom.page import Element, Page
from serrano_scrapy.dom.snapshot import Snapshot
from serrano_scrapy.state.event import Event
from serrano_scrapy.state.trail import Position
from serrano_scrapy.web.documents import Download


class AnyReplica(Protocol):
    frames: list[Locator]
    download: Download | None

    @property
    def page(self) -> Page: ...

    @property
    def snapshot(self) -> Snapshot: ...

    @property
    def lineage(self) -> str: ...

    async def pin(self, event: Event) -> Event: ...

    async def act(self, event: Event) -> None: ...

    def repeat(
        self, next_event: Callable[[], Awaitable[Event | None]], limit: int | None, stepwise: bool
    ) -> AsyncIterator[None]: ...

    async def wait(self, is_met: Callable[[], Awaitable[bool]], seconds: float | None) -> bool: ...

    async def enter_frame(self, element: Element) -> None: ...

    async def leave_frame(self, depth: int) -> None: ...

    async def current(self, element: Element) -> Element: ...

    async def fetched_json(self, matches: Callable[[str], object]) -> Any: ...

    async def position(self, event: Event | None, with_page: bool = False) -> Position: ...

    def locator(self, element: Element) -> Locator | None: ...

    def find(self, locator: Locator) -> Element: ...
