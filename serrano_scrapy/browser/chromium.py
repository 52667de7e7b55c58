"""One running browser: opens and closes tabs, and hands each paused request to the tab that made it."""

import asyncio
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any

from playwright.async_api import Browser
from playwright.async_api import Error as PlaywrightError

from serrano_scrapy.browser.aborting import is_aborted
from serrano_scrapy.browser.answers import REFUSE, Command
from serrano_scrapy.browser.launch import Launcher
from serrano_scrapy.browser.lost import BrowserLost
from serrano_scrapy.browser.memory import MemoryGuard
from serrano_scrapy.browser.options import BrowserOptions
from serrano_scrapy.browser.scripts import BARRIER_PATH, init_script
from serrano_scrapy.browser.tab import Tab
from serrano_scrapy.browser.tasks import droppable
from serrano_scrapy.errors import SetupError

CLOSE_PATIENCE = 3.0
ANSWER_PATIENCE = 30.0


class Chromium:
    """A single DevTools session sees the requests of all its windows, frames and workers."""

    def __init__(self, launcher: Launcher, options: BrowserOptions) -> None:
        self.tabs: set[Tab] = set()
        self.opened = 0
        self.is_dead = False
        self._launcher = launcher
        self._options = options
        self._frames: dict[str, tuple[Tab, bool]] = {}  # by id: the tab, and whether the frame is a window
        self._browser: Browser | None = None
        self._ended: asyncio.Future[None] = asyncio.Future()
        self._memory = MemoryGuard(options.memory)
        self.started = asyncio.ensure_future(self._start())

    async def _start(self) -> None:
        self._browser = await self._launcher.launch()
        self._browser.on("disconnected", lambda _: self._died())
        self._session = await self._while_alive(self._browser.new_browser_cdp_session())
        self._session.on("Fetch.requestPaused", self._paused)
        await self._while_alive(self._session.send("Fetch.enable", {"patterns": [{"urlPattern": "http*"}]}))
        if self._options.memory and not self._launcher.is_remote:
            watching = droppable(self._memory.watch(self._session))
            self._ended.add_done_callback(lambda _: watching.cancel())

    async def _while_alive[T](self, call: Coroutine[Any, Any, T]) -> T:
        """Playwright never answers some calls that were under way when the browser died."""
        task = droppable(call)
        ends: set[asyncio.Future[Any]] = {task, self._ended}
        await asyncio.wait(ends, timeout=ANSWER_PATIENCE, return_when=asyncio.FIRST_COMPLETED)
        if task.cancel():
            raise PlaywrightError("the browser did not answer")
        return task.result()

    def lose(self, error: Exception) -> None:
        if not self._ended.done():
            self._ended.set_result(None)
        for tab in self.tabs:
            tab.lose(error)

    def _died(self) -> None:
        self.is_dead = True
        self.lose(BrowserLost("the browser died"))

    async def check(self) -> None:
        """A browser that is frozen, or whose Playwright driver was killed, does not say so."""
        try:
            await asyncio.shield(self.started)
            await self._while_alive(self._session.send("Browser.getVersion"))
        except PlaywrightError:
            self._died()

    async def open_tab(self) -> Tab:
        self.opened += 1
        await asyncio.shield(self.started)
        assert self._browser
        fixed: dict[str, Any] = {"service_workers": "block", "accept_downloads": False}
        try:
            context = await self._while_alive(self._browser.new_context(**self._options.context | fixed))
        except TypeError as error:
            raise SetupError(f"PLAYWRIGHT_CONTEXTS: {error}") from None
        tab = Tab(context, self._session, self._options)
        self.tabs.add(tab)
        # Before the tab's own listener, which takes a crash for bad luck and has the move made again.
        context.on("page", lambda page: page.on("crash", lambda _: self._crashed(tab)))
        try:
            await self._while_alive(context.add_init_script(init_script(self._options)))
            await self._while_alive(tab.open())
        except PlaywrightError:
            await self.close_tab(tab)
            raise
        self._frames[tab.window.target_id] = tab, True
        return tab

    def _crashed(self, tab: Tab) -> None:
        if cause := self._memory.cause_of_crash():
            tab.lose(cause)

    async def close_tab(self, tab: Tab) -> None:
        self.tabs.discard(tab)
        self._frames = {frame: owner for frame, owner in self._frames.items() if owner[0] is not tab}
        with suppress(PlaywrightError, TimeoutError):
            await asyncio.wait_for(tab.context.close(), CLOSE_PATIENCE)

    async def close(self) -> None:
        with suppress(Exception):
            await self.started
        if self._browser:
            with suppress(PlaywrightError, TimeoutError):
                await asyncio.wait_for(self._browser.close(), CLOSE_PATIENCE)
        await self._launcher.close()

    async def _paused(self, event: dict[str, Any]) -> None:
        async def send(command: Command) -> None:
            with suppress(PlaywrightError):  # the page has dropped the request
                await self._session.send(command[0], {"requestId": event["requestId"], **command[1]})

        frame_id = event["frameId"]
        owner = self._frames.get(frame_id) or await self._find(frame_id)
        if not owner:
            # A remote browser has other clients. In our own, the request is of a frame that is gone.
            remote = self._launcher.is_remote
            return await send(
                ("Fetch.continueRequest", {}) if remote else ("Fetch.failRequest", {"errorReason": "Aborted"})
            )
        tab, is_window = owner
        is_window = is_window and event["resourceType"] == "Document" and not tab.windows.is_opener(frame_id)
        if not is_window and await self._is_aborted(event, tab):
            return await send(REFUSE)
        return await tab.requests.handle(event, send, is_window, is_window and tab.windows.may_be_checkpoint(frame_id))

    async def _is_aborted(self, event: dict[str, Any], tab: Tab) -> bool:
        if not (rule := self._options.abort_rule) or event["request"]["url"].endswith(BARRIER_PATH):
            return False
        try:
            return await is_aborted(rule, event)
        except SetupError as error:
            tab.lose(error)
            return True

    async def _find(self, frame_id: str) -> tuple[Tab, bool] | None:
        """Pop-ups, workers and frames in processes of their own are targets; other frames are in a window's tree."""
        with suppress(PlaywrightError):
            target = (await self._session.send("Target.getTargetInfo", {"targetId": frame_id}))["targetInfo"]
            for tab in self.tabs:
                if tab.context_id == target.get("browserContextId"):
                    self._frames[frame_id] = tab, target["type"] == "page"
            return self._frames.get(frame_id)

        async def list_frames(tab: Tab) -> None:
            with suppress(PlaywrightError):
                for window in tab.windows:
                    async for each in window.frame_ids():
                        self._frames.setdefault(each, (tab, False))
                        if frame_id in self._frames:
                            return

        listings = {asyncio.ensure_future(list_frames(tab)) for tab in self.tabs if tab.requests.traffic}
        while listings and frame_id not in self._frames:
            done, listings = await asyncio.wait(listings, timeout=CLOSE_PATIENCE, return_when=asyncio.FIRST_COMPLETED)
            if not done:
                break
        return self._frames.get(frame_id)
