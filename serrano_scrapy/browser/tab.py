"""A kept tab with a context of its own. It loads a checkpoint, issues events and waits for the steady state."""

import asyncio
import json
import time
from collections.abc import Coroutine
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

from playwright.async_api import BrowserContext, CDPSession, ConsoleMessage, Dialog, Page
from playwright.async_api import Error as PlaywrightError

from serrano_scrapy.browser.documents import Document, DocumentGone, Window
from serrano_scrapy.browser.inputs import send_input
from serrano_scrapy.browser.interception import Interception
from serrano_scrapy.browser.lost import BrowserLost
from serrano_scrapy.browser.options import BrowserOptions
from serrano_scrapy.browser.scripts import NEWS_MARK
from serrano_scrapy.browser.traffic import Traffic
from serrano_scrapy.dom.locator import Locator
from serrano_scrapy.errors import PageError
from serrano_scrapy.replay.http import Cookies, Purpose, Reply, origin_of, require_web, without_fragment
from serrano_scrapy.replay.trail import Action, Visitor, seed_of

T = TypeVar("T")

CLICK_TRIES = 3
DOCUMENTS_BETWEEN_COLLECTIONS = 20
DOCUMENTS_PER_TAB = 120
MAX_FRAME_ROUNDS = 20  # frames that keep each other busy for longer are endless work
NAVIGATION_PATIENCE = 3.0  # seconds for a navigation or a window that the page announced to show up
POPUP_DOCUMENTS = 4  # a pop-up is replayed from its opener, which it may talk to, for this many documents
COOKIE_FIELDS = ("name", "value", "domain", "path", "secure", "httpOnly", "sameSite", "expires", "partitionKey")


@dataclass
class Steady:
    """What the page reported of one move."""

    news: dict[str, Any] = field(default_factory=dict)  # of the branch's document; see settle in page/api.js
    frames: list[Locator] = field(default_factory=list)  # empty if the window has moved on
    born: dict[str, Any] = field(default_factory=dict)  # storage as the documents found it, by origin
    download: dict[str, str] | None = None
    scrolled: bool = False
    gone: bool = False  # the element of a repeating event is no longer shown


class Tab:
    def __init__(self, context: BrowserContext, browser: CDPSession, options: BrowserOptions) -> None:
        self.context = context
        self.context_id = ""
        self.windows: list[Window] = []  # the branch's is the last
        self.requests = Interception(self.cookies, options.images)
        self.state: str | None = None  # the trail that the tab stands at the end of
        self.storage: dict[str, Any] = {}  # of each origin that has any
        self.documents = 0
        self._is_fresh = True
        self.tripped_over = ""  # the URL of an error reply at which the page's code threw
        self.popup_documents = 0
        self.lost: asyncio.Future[Exception] = asyncio.Future()
        self._browser = browser
        self._options = options
        self._popups: asyncio.Queue[Page] = asyncio.Queue()
        self._url = "about:blank"
        self._error_reply: str | None = None  # the URL of one that the page has just got

    async def open(self) -> None:
        await self._adopt(await self.context.new_page())
        target = await self._browser.send("Target.getTargetInfo", {"targetId": self.window.target_id})
        self.context_id = target["targetInfo"]["browserContextId"]
        self.context.on("page", lambda page: self._popups.put_nowait(page))
        self.context.on("dialog", _accept)
        self.context.on("console", self._hear)
        self.context.on("weberror", lambda _: self._threw())

    @property
    def window(self) -> Window:
        return self.windows[-1]

    def lose(self, error: Exception) -> None:
        if not self.lost.done():
            self.lost.set_result(error)

    async def supervise(self, work: Coroutine[Any, Any, T], traffic: Traffic | None = None) -> T:
        """Runs `work` until it ends, the page runs out of time, a needed request fails or the tab is lost."""
        if traffic:
            self.requests.traffic = traffic
        task = asyncio.ensure_future(work)
        ends: set[asyncio.Future[Any]] = {task, self.lost, *([traffic.alarm] if traffic else [])}
        deadline = time.monotonic() + self._options.timeout

        def left() -> float:
            return deadline + (traffic.credit if traffic else 0) - time.monotonic()

        try:
            while not any(end.done() for end in ends) and left() > 0:
                await asyncio.wait(ends, timeout=left(), return_when=asyncio.FIRST_COMPLETED)
                # An open request has a time-out and retries of its own, and may earn the page more time.
                for request in list(self.requests.open):
                    if not any(end.done() for end in ends) and left() <= 0:
                        await asyncio.wait({request, *ends}, return_when=asyncio.FIRST_COMPLETED)
            if self.lost.done():
                raise self.lost.result()
            if traffic and traffic.alarm.done():
                raise traffic.alarm.result()
            if not task.done():
                self.lose(PageError(f"the page was not steady after {self._options.timeout:g} s (BODED_TIMEOUT)"))
                raise self.lost.result()
            return task.result()
        except (PlaywrightError, DocumentGone) as error:
            self.lose(BrowserLost(str(error).partition("\n")[0] or "the page went away"))
            raise self.lost.result() from None
        finally:
            task.cancel()
            task.add_done_callback(lambda done: done.cancelled() or done.exception())

    @property
    def is_worn(self) -> bool:
        return self.documents >= DOCUMENTS_PER_TAB

    def count_document(self) -> None:
        """Left to itself, a renderer keeps a hundred dead documents before it collects them."""
        self.documents += 1
        if self.documents % DOCUMENTS_BETWEEN_COLLECTIONS == 0:
            self._collecting = asyncio.ensure_future(self.window.session.send("HeapProfiler.collectGarbage"))
            self._collecting.add_done_callback(lambda done: done.cancelled() or done.exception())

    async def cookies(self) -> Cookies:
        found = await self._browser.send("Storage.getCookies", {"browserContextId": self.context_id})
        return [{key: cookie[key] for key in COOKIE_FIELDS if key in cookie} for cookie in found["cookies"]]

    async def visitor(self) -> Visitor:
        return Visitor(await self.cookies(), dict(self.storage))

    async def load(self, document: Reply, referer: str, visitor: Visitor, look: dict[str, Any] | None) -> Steady:
        """Forgets the branch that had the tab, and shows `document` to `visitor`."""
        traffic = self.requests.traffic
        assert traffic
        self.requests.detach()
        if not self._is_fresh or visitor.cookies or visitor.storage:
            await self._reset(visitor, traffic)
        if "#" in document.url and without_fragment(document.url) == without_fragment(self._url):
            await self._navigate("about:blank")  # else the document would only scroll
        self._is_fresh = False
        self.requests.traffic, traffic.document = traffic, document
        await self._navigate(document.url, referer)
        return await self._settle(Steady(), look)

    async def perform(self, action: Action, look: dict[str, Any] | None) -> Steady:
        steady = Steady(frames=action.get("frames", []))
        document = await self._document(steady.frames)
        self.requests.asked_for_document.clear()
        if len(self.window.page.frames) > 1:
            others = [each for each in (self.window, *self._frames()) if each.frame is not document.frame]
            await asyncio.gather(*(each.call("join", action) for each in others), return_exceptions=True)
        seed: str | None = seed_of(action)
        for tries_left in range(CLICK_TRIES, -1, -1):
            with suppress(DocumentGone):
                wanted = await document.call("prepare", action | {"simulate": not tries_left}, seed) or {}
                if "refusal" in wanted:
                    raise PageError(wanted["refusal"])
                steady.scrolled, steady.gone = wanted.get("scrolled", False), wanted.get("gone", False)
                await send_input(self.window, document, wanted)
            if not (await self._settle(steady, look, document)).news.get("missed"):
                break
            seed = None
        return steady

    async def ask(self, frames: list[Locator], method: str, *arguments: Any) -> Any:
        return await (await self._document(frames)).call(method, *arguments)

    async def close_openers(self) -> None:
        """The pop-up is a checkpoint now, and a replica of it would have no opener either."""
        while len(self.windows) > 1:
            await self.windows.pop(0).page.close()
        self.popup_documents = 0

    async def _settle(self, steady: Steady, look: dict[str, Any] | None, acted_on: Document | None = None) -> Steady:
        requests, window, rounds = self.requests, self.window, 0
        page_url = requests.page_url
        if acted_on and acted_on is not window:
            steady.news = await self._settle_one(acted_on, steady)
            if steady.news.get("missed"):
                return steady
        while True:
            plain = not steady.frames and len(self.window.page.frames) == 1
            steady.news = news = await self._settle_one(self.window, steady, look if plain else None, bool(acted_on))
            if news.get("missed"):
                return steady
            frames = await asyncio.gather(*(self._settle_frame(frame, steady) for frame in self._frames()))
            rounds += 1
            awaited = (Purpose.PAGE, Purpose.FRAME, *([Purpose.DATA, Purpose.CODE] if news.get("workers") else []))
            unsteady = [
                await self._follow_windows(sum(each.get("windows", 0) for each in (news, *frames))),
                await requests.wait_for(*awaited),
                rounds < MAX_FRAME_ROUNDS and any(each.get("busy") for each in frames),
            ]
            if not any(unsteady):
                break
        self._url = news["url"]
        if self.window is not window or requests.page_url != page_url:
            steady.frames = []
        if look and (steady.frames or frames or not plain):
            steady.news = news | {"repeat": None} | await self.ask(steady.frames, "look", look)
        return steady

    async def _settle_frame(self, frame: Document, steady: Steady) -> dict[str, Any]:
        """An advert that never comes to rest does not fail a branch that is in no frame."""
        with suppress(TimeoutError):
            async with asyncio.timeout(None if steady.frames else self._options.timeout / 3):
                return await self._settle_one(frame, steady)
        return {}

    async def _settle_one(
        self, document: Document, steady: Steady, look: Any = None, take: bool = False
    ) -> dict[str, Any]:
        """Follows one window or frame through its navigations until it is steady."""
        requests, windows, stay, left_at = self.requests, 0, False, None
        while not (document.frame.is_detached() or document.frame.page.is_closed()):
            requests.window_answered.clear()
            try:
                request = {"origins": list(self.storage), "stay": stay, "look": look, "take": take}
                news: dict[str, Any] = await document.call("settle", request) or {"url": document.frame.url}
            except DocumentGone:
                continue
            except PlaywrightError:
                if len(self.windows) > 1 and document.frame.page is not self.windows[0].page:
                    await document.frame.page.close()  # a pop-up that closed itself
                    break
                raise
            self._note(news, steady)
            if news.get("closed") and document is self.window:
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

    def _note(self, news: dict[str, Any], steady: Steady) -> None:
        if news.get("refused"):
            require_web(news["refused"])
        steady.download = news.get("download") or steady.download
        if (storage := news.get("storage")) and storage["origin"] != "null":
            self.storage[storage["origin"]] = storage["now"]
            if "born" in storage:
                steady.born.setdefault(storage["origin"], storage["born"])

    async def _follow_windows(self, announced: int) -> bool:
        """Makes the newest open window the branch's. Says whether any has opened or closed."""
        before, opened = self.window, announced > 0 or not self._popups.empty()
        with suppress(TimeoutError):
            while announced > 0 or not self._popups.empty():
                page = await asyncio.wait_for(self._popups.get(), NAVIGATION_PATIENCE + self._options.timeout / 10)
                announced -= 1
                with suppress(PlaywrightError):
                    await self._adopt(page)
        while len(self.windows) > 1 and self.window.page.is_closed():
            self.windows.pop()
        if self.window.page.is_closed():
            raise BrowserLost("the page closed itself")
        return opened or self.window is not before

    async def _adopt(self, page: Page) -> None:
        page.on("crash", lambda _: self.lose(BrowserLost("the page crashed")))
        self.windows.append(await Window.of(page))

    def _frames(self) -> list[Document]:
        return [Document(frame) for frame in self.window.page.frames if frame.parent_frame and frame.url]

    async def _document(self, frames: list[Locator]) -> Document:
        document: Document = self.window
        for locator in frames:
            document = await document.enter(locator)
        return document

    async def _navigate(self, url: str, referer: str = "") -> None:
        source = {"referrer": referer, "referrerPolicy": "unsafeUrl"} if referer else {}
        answer = await self.window.session.send("Page.navigate", {"url": url, **source})
        if answer.get("errorText"):
            raise PageError(f"the browser could not show {url}: {answer['errorText']}")
        self._url = url

    async def _reset(self, visitor: Visitor, traffic: Traffic) -> None:
        if len(self.context.pages) > 1:
            for page in self.context.pages:
                if page is not self.windows[0].page:
                    await page.close()
            del self.windows[1:]
            self._url = self.window.page.url
        self._popups, self.popup_documents = asyncio.Queue(), 0
        stale = {*self.storage, *visitor.storage}
        here = origin_of(self._url)
        with suppress(DocumentGone):
            stale.discard(
                await self.window.call("retire", here, visitor.storage.get(here, {}) if here in stale else None)
            )
        # Only a document of an origin can write its storage.
        for origin in stale:
            self.requests.traffic = Blank(traffic)
            await self._navigate(origin)
            await self.window.call("retire", origin, visitor.storage.get(origin, {}))
        self.storage = dict(visitor.storage)
        context = {"browserContextId": self.context_id}
        await self._browser.send("Storage.clearCookies", context)
        if visitor.cookies:
            await self._browser.send("Storage.setCookies", {"cookies": visitor.cookies, **context})

    def _hear(self, message: ConsoleMessage) -> None:
        if message.type == "debug" and message.text.startswith(NEWS_MARK):
            news = json.loads(message.text.removeprefix(NEWS_MARK))
            self._error_reply = news.get("errorReply", self._error_reply)
            if news.get("origin", "null") != "null":
                self.storage[news["origin"]] = self.storage.get(news["origin"], {}) | news.get("left", {})

    def _threw(self) -> None:
        self.tripped_over = self.tripped_over or self._error_reply or ""


class Blank(Traffic):
    """Gives an empty page at any URL."""

    def __init__(self, like: Traffic) -> None:
        super().__init__(like.network, like.assets, like.store)
        self.document = Reply("", 200, [], b"")


async def _accept(dialog: Dialog) -> None:
    with suppress(PlaywrightError):
        await dialog.accept(dialog.default_value)
