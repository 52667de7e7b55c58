"""A tab's window, and those that it has opened."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import suppress

from playwright.async_api import BrowserContext, Page
from playwright.async_api import Error as PlaywrightError

from serrano_scrapy.browser.frames import LiveFrame, Window
from serrano_scrapy.browser.lost import BrowserLost
from serrano_scrapy.dom.locator import Locator

POPUP_DOCUMENTS = 4  # a pop-up is replayed from its opener, which it may talk to, for this many documents


class Windows:
    def __init__(self, context: BrowserContext, lose: Callable[[Exception], None]) -> None:
        self._context, self._lose = context, lose
        self._open: list[Window] = []  # in the order of their opening
        self._popups: asyncio.Queue[Page] = asyncio.Queue()
        self._popup_documents = 0

    async def start(self) -> None:
        await self._adopt(await self._context.new_page())
        self._context.on("page", lambda page: self._popups.put_nowait(page))

    @property
    def current(self) -> Window:
        """The branch's."""
        return self._open[-1]

    def __iter__(self) -> Iterator[Window]:
        return iter(self._open)

    def is_opener(self, target_id: str) -> bool:
        return any(window.target_id == target_id for window in self._open[:-1])

    def is_popup(self, page: Page) -> bool:
        return page is not self._open[0].page

    def may_be_checkpoint(self, target_id: str) -> bool:
        """Asked once for each document that a window loads."""
        in_popup = target_id != self._open[0].target_id
        self._popup_documents += in_popup
        return not in_popup or self._popup_documents > POPUP_DOCUMENTS

    def frames(self) -> list[LiveFrame]:
        return [LiveFrame(frame) for frame in self.current.page.frames if frame.parent_frame and frame.url]

    async def document(self, frames: list[Locator]) -> LiveFrame:
        document: LiveFrame = self.current
        for locator in frames:
            document = await document.enter(locator)
        return document

    async def follow(self, announced: int, patience: float) -> bool:
        """Makes the newest open window the branch's. Says whether any has opened or closed."""
        before, opened = self.current, announced > 0 or not self._popups.empty()
        with suppress(TimeoutError):
            while announced > 0 or not self._popups.empty():
                page = await asyncio.wait_for(self._popups.get(), patience)
                announced -= 1
                with suppress(PlaywrightError):
                    await self._adopt(page)
        while len(self._open) > 1 and self.current.page.is_closed():
            self._open.pop()
        if self.current.page.is_closed():
            raise BrowserLost("the page closed itself")
        return opened or self.current is not before

    @property
    def has_openers(self) -> bool:
        return len(self._open) > 1

    async def close_openers(self) -> None:
        """The pop-up is a checkpoint now, and a replica of it would have no opener either."""
        while self.has_openers:
            await self._open.pop(0).page.close()
        self._popup_documents = 0

    async def close_popups(self) -> bool:
        """Says whether there were any."""
        popups = list(filter(self.is_popup, self._context.pages))
        for page in popups:
            await page.close()
        del self._open[1:]
        self._popups, self._popup_documents = asyncio.Queue(), 0
        return bool(popups)

    async def _adopt(self, page: Page) -> None:
        page.on("crash", lambda _: self._lose(BrowserLost("the page crashed")))
        self._open.append(await Window.of(page))
