"""Owns the browser and its tabs: lends them out, retires them before they bloat, and restarts what dies."""

import asyncio
from collections.abc import Callable, Collection, Coroutine
from contextlib import suppress
from typing import Any

from playwright.async_api import Error as PlaywrightError

from serrano_scrapy.browser.chromium import Chromium
from serrano_scrapy.browser.headroom import SAMPLE_SECONDS, Headroom
from serrano_scrapy.browser.launch import Launcher
from serrano_scrapy.browser.lost import BrowserLost
from serrano_scrapy.browser.options import BrowserOptions
from serrano_scrapy.browser.tab import Tab
from serrano_scrapy.errors import SetupError, Stopped

TABS_PER_BROWSER = 200


class Pool:
    def __init__(
        self, new_launcher: Callable[[], Launcher], options: BrowserOptions, count: Callable[[str], None]
    ) -> None:
        self._new_launcher = new_launcher
        self._options = options
        self._count = count
        self._browsers: list[Chromium] = []  # new tabs open in the last
        self._idle: list[Tab] = []  # the longest idle first
        self._lent = 0
        self._queue = asyncio.Lock()  # first come, first served
        self._returned = asyncio.Event()
        self._headroom = Headroom()
        self._closing: set[asyncio.Task[None]] = set()
        self._stopped = False

    async def take(self, trail: Collection[str] = ()) -> Tab:
        """A tab, and if possible the one that is furthest along `trail`."""
        async with self._queue:
            while not (tab := self._idle_tab(trail)) and not self._may_open():
                self._returned.clear()
                with suppress(TimeoutError):
                    async with asyncio.timeout(SAMPLE_SECONDS):
                        await self._returned.wait()
            self._lent += 1
        try:
            return tab or await self._new_tab()
        except BaseException:
            self._lent -= 1
            raise

    def _may_open(self) -> bool:
        return self._lent < self._options.max_tabs and self._headroom.allows(self._lent)

    def give_back(self, tab: Tab) -> None:
        self._lent -= 1
        self._returned.set()
        self._headroom.note_free_tab()
        tab.requests.detach()
        if tab.lost.done() or tab.is_worn or tab not in self._browsers[-1].tabs:
            self._retire(tab)
        else:
            self._idle.append(tab)

    async def check(self) -> None:
        await asyncio.gather(*(browser.check() for browser in self._browsers if not browser.is_dead))

    def stop(self) -> None:
        self._stopped = True
        for browser in self._browsers:
            browser.lose(Stopped())

    async def close(self) -> None:
        self.stop()
        await asyncio.gather(*(browser.close() for browser in self._browsers), *self._closing)

    def _idle_tab(self, trail: Collection[str]) -> Tab | None:
        if self._stopped:
            raise Stopped
        for tab in [tab for tab in self._idle if tab.lost.done()]:
            self._idle.remove(tab)
            self._retire(tab)
        if not self._idle:
            return None
        progress = {key: n for n, key in enumerate(trail)}
        tab = max(self._idle, key=lambda each: progress.get(each.state or "", -1))
        self._idle.remove(tab)
        return tab

    async def _new_tab(self) -> Tab:
        current = self._browsers[-1] if self._browsers else None
        if not current or current.is_dead or current.opened >= TABS_PER_BROWSER:
            launcher = self._new_launcher()
            if current and current.is_dead and not launcher.may_restart:
                raise SetupError("the browser died, and PLAYWRIGHT_RESTART_DISCONNECTED_BROWSER is off")
            self._browsers.append(current := Chromium(launcher, self._options))
            self._count("browser/launches")
        try:
            tab = await current.open_tab()
        except PlaywrightError as error:
            raise Stopped() if self._stopped else BrowserLost(error.message.partition("\n")[0]) from None
        self._count("browser/tabs")
        if self._stopped:
            raise Stopped
        return tab

    def _retire(self, tab: Tab) -> None:
        async def retire(browser: Chromium) -> None:
            await browser.close_tab(tab)
            if not browser.tabs and browser in self._browsers[:-1]:
                self._browsers.remove(browser)
                await browser.close()

        for browser in self._browsers:
            if tab in browser.tabs and not self._stopped:
                self._in_background(retire(browser))

    def _in_background(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.ensure_future(work)
        self._closing.add(task)
        task.add_done_callback(self._closing.discard)
