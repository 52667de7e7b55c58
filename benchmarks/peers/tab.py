"""What the peers that use a browser share."""

from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from typing import Any

from parsel import Selector
from playwright.async_api import Page

from benchmarks.settings import PLAYWRIGHT_LAUNCH_OPTIONS

LAUNCH_OPTIONS: dict[str, Any] = {
    **PLAYWRIGHT_LAUNCH_OPTIONS,
    "args": ["--disable-gpu", "--disable-quic", "--blink-settings=imagesEnabled=false"],
}


class Tab:
    def __init__(self, page: Page, html: str | None = None) -> None:
        self.page, self.html = page, html

    async def click(self, target: str, until: str) -> None:
        self.html = None
        await self.page.click(target)
        await self.page.wait_for_selector(until)

    async def read(self) -> Selector:
        return Selector(self.html or await self.page.content())


@dataclass(frozen=True)
class Visit:
    """Load `path`, wait for the selector `ready` if there is one, and let `callback` yield items and visits."""

    path: str
    ready: str
    callback: Callable[[Tab], AsyncIterator[Any]]
