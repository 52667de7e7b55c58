"""Waits until a tab's window and frames are steady. Each document's own part is page/moves/steady.js."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Frame

from serrano_scrapy.browser.frames import DocumentGone, LiveFrame
from serrano_scrapy.browser.interception import Interception
from serrano_scrapy.browser.messages import DownloadNews, News, SettleOrder, SnapshotOrder
from serrano_scrapy.browser.windows import Windows
from serrano_scrapy.dom.locator import Locator
from serrano_scrapy.web.http import Purpose, require_web

MAX_FRAME_ROUNDS = 20  # frames that keep each other busy for longer are endless work
MAX_CLOCK_STEPS = 150  # each costs calls into every frame; after so many, each runs its timers by itself
NAVIGATION_PATIENCE = 3.0  # seconds for a navigation or a window that the page announced to show up


@dataclass
class Steady:
    """What the page reported of one move."""

    news: News = field(default_factory=News)  # of the branch's document
    frames: list[Locator] = field(default_factory=list)  # empty if the window has moved on
    born: dict[str, Any] = field(default_factory=dict)  # storage as the documents found it, by origin
    window_url: str = ""
    download: DownloadNews | None = None
    channels: list[str] = field(default_factory=list)  # what could still change the window or its frames
    scrolled: bool = False
    gone: bool = False  # the element of a repeating event is no longer shown


class Settling:
    """Of one move. What the documents tell of their storage goes into `storage`."""

    def __init__(self, windows: Windows, requests: Interception, storage: dict[str, Any], timeout: float) -> None:
        self.steady = Steady()
        self._windows, self._requests, self._storage, self._timeout = windows, requests, storage, timeout
        self._page_url = requests.page_url  # before the event, whose navigation may be answered before `run`
        self._now: float | None = 0  # see SettleOrder
        self._steps = 0
        self._checkpoint = requests.checkpoints
        self._restless: set[Frame] = set()

    async def run(self, snapshot: SnapshotOrder | None, acted_on: LiveFrame | None = None) -> Steady:
        steady, requests, window, rounds = self.steady, self._requests, self._windows.current, 0
        if acted_on and acted_on is not window:
            steady.news = await self._settle_one(acted_on)
            if steady.news.get("missed"):
                return steady
        while True:
            plain = not steady.frames and not self._is_framed
            news = await self._settle_one(self._windows.current, snapshot if plain else None, bool(acted_on))
            steady.news = news
            if news.get("missed"):
                return steady
            frames = await asyncio.gather(*(self._settle_frame(frame) for frame in self._frames()))
            rounds += 1
            awaited = (Purpose.PAGE, Purpose.FRAME, *([Purpose.DATA, Purpose.CODE] if news.get("workers") else []))
            opened = sum(each.get("windows", 0) for each in (news, *frames))
            unsteady = [
                await self._windows.follow(opened, NAVIGATION_PATIENCE + self._timeout / 10),
                await requests.wait_for(*awaited),
                rounds < MAX_FRAME_ROUNDS and any(each.get("busy") for each in frames),
            ]
            if any(unsteady):
                continue
            if not (due := [each["next"] for each in (news, *frames) if "next" in each]):
                break
            await self._advance(min(due))
            rounds = 0
        steady.window_url = news["url"]
        # Frames that the branch is not in are mostly adverts, which would make every page seem restless.
        shown = (news, *frames) if steady.frames else (news,)
        steady.channels = sorted({channel for each in shown for channel in each.get("channels", ())})
        steady.channels += ["a paused poll"] if any(each.get("paused") for each in shown) else []
        if self._windows.current is not window or requests.page_url != self._page_url:
            steady.frames = []
        elif acted_on and steady.frames and await acted_on.is_removed(steady.frames[-1]):
            steady.frames = steady.frames[:-1]  # as a consent dialog does
        if snapshot and (steady.frames or frames or not plain):
            document = await self._windows.document(steady.frames)
            news["repeat"] = None
            news.update(await document.call("snapshot", snapshot))
        return steady

    @property
    def _is_framed(self) -> bool:
        return len(self._windows.current.page.frames) > 1

    def _frames(self) -> list[LiveFrame]:
        return [each for each in self._windows.frames() if each.frame not in self._restless]

    async def _advance(self, now: float) -> None:
        """All clocks move before any timer runs, or a message might reach a document that is still in the past."""
        self._steps += 1
        self._now = now if self._steps < MAX_CLOCK_STEPS else None
        documents = self._windows.current, *self._frames()
        await asyncio.gather(*(each.call("advance", now) for each in documents), return_exceptions=True)

    async def _settle_frame(self, frame: LiveFrame) -> News:
        """An advert that never comes to rest does not fail a branch that is in no frame."""
        with suppress(TimeoutError):
            async with asyncio.timeout(None if self.steady.frames else self._timeout / 3):
                return await self._settle_one(frame)
        self._restless.add(frame.frame)
        return {}

    async def _settle_one(self, document: LiveFrame, snapshot: SnapshotOrder | None = None, take: bool = False) -> News:
        """Follows one window or frame through its navigations until it is steady, or has to wait for the others."""
        requests, windows, stay, left_at = self._requests, 0, False, None
        while not (document.frame.is_detached() or document.frame.page.is_closed()):
            requests.window_answered.clear()
            try:
                order: SettleOrder = {
                    "origins": list(self._storage),
                    "stay": stay,
                    "snapshot": snapshot,
                    "take": take,
                    "framed": self._is_framed,
                    "now": self._now,
                }
                news: News = await document.call("settle", order) or News(url=document.frame.url)
            except DocumentGone:
                continue
            except PlaywrightError:
                if self._windows.is_popup(document.frame.page):
                    await document.frame.page.close()  # a pop-up that closed itself
                    break
                raise
            self.note(news)
            if news.get("closed") and document is self._windows.current:
                await document.frame.page.close()
                break
            if news.get("elsewhere"):
                with suppress(TimeoutError):
                    await asyncio.wait_for(requests.asked_for_document.wait(), NAVIGATION_PATIENCE / 3)
            windows += news.get("windows", 0)
            if not news.get("leaving"):
                return news | {"windows": windows, "busy": news.get("busy") or left_at is not None}
            left_at = left_at or time.monotonic()
            if not requests.stayed:
                with suppress(TimeoutError):
                    await asyncio.wait_for(requests.window_answered.wait(), 0.02)
                if await requests.wait_for(Purpose.PAGE, Purpose.FRAME):
                    left_at = time.monotonic()
            stay = requests.stayed or time.monotonic() - left_at > NAVIGATION_PATIENCE
            requests.stayed = False
        return {"busy": True}

    def note(self, news: News) -> None:
        steady = self.steady
        if refused := news.get("refused"):
            require_web(refused)
        steady.download = news.get("download") or steady.download
        if self._checkpoint != self._requests.checkpoints:
            self._checkpoint = self._requests.checkpoints
            steady.born.clear()  # a replay starts from what the earlier documents have left
        if (storage := news.get("storage")) and storage["origin"] != "null":
            self._storage[storage["origin"]] = storage["now"]
            if "born" in storage:
                steady.born.setdefault(storage["origin"], storage["born"])
