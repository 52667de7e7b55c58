"""A kept tab with a context of its own. It loads a checkpoint, issues events and waits for the steady state."""

import asyncio
import json
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any

from playwright.async_api import BrowserContext, CDPSession, ConsoleMessage, Dialog, WebError
from playwright.async_api import Error as PlaywrightError

from serrano_scrapy.browser.frames import DocumentGone, LiveFrame, Window
from serrano_scrapy.browser.inputs import leave_page, send_input
from serrano_scrapy.browser.interception import Interception
from serrano_scrapy.browser.lost import BrowserLost
from serrano_scrapy.browser.messages import News, Readied, RecordedMove, Remark, SnapshotOrder, event_order
from serrano_scrapy.browser.options import BrowserOptions
from serrano_scrapy.browser.scripts import NEWS_MARK
from serrano_scrapy.browser.settling import Settling, Steady
from serrano_scrapy.browser.tasks import droppable
from serrano_scrapy.browser.traffic import Blank, Traffic
from serrano_scrapy.browser.windows import Windows
from serrano_scrapy.dom.locator import Locator
from serrano_scrapy.errors import PageError
from serrano_scrapy.state.trail import Move, Visitor
from serrano_scrapy.web.http import Cookies, Reply, origin_of, without_fragment

CLICK_TRIES = 3
LONG_REPLAY = 3  # moves
DOCUMENTS_BETWEEN_COLLECTIONS = 20
DOCUMENTS_PER_TAB = 120
COOKIE_FIELDS = ("name", "value", "domain", "path", "secure", "httpOnly", "sameSite", "expires", "partitionKey")


class Tab:
    def __init__(self, context: BrowserContext, browser: CDPSession, options: BrowserOptions) -> None:
        self.context = context
        self.context_id = ""
        self.windows = Windows(context, self.lose)
        self.requests = Interception(self, options)
        self.state: str | None = None  # the trail that the tab stands at the end of
        self.is_tried = False  # clicks have been tried since, so it is good for reading and for more trials only
        self.storage: dict[str, Any] = {}  # of each origin that has any
        self.documents = 0
        self._is_fresh = True
        self.tripped_over = ""  # the URL of an error reply at which the page's code threw
        self.on_script_error: Callable[[str], None] | None = None
        self.lost: asyncio.Future[Exception] = asyncio.Future()
        self._browser = browser
        self._options = options
        self._url = "about:blank"
        self._error_reply: str | None = None  # the URL of one that the page has just got

    async def open(self) -> None:
        await self.windows.start()
        target = await self._browser.send("Target.getTargetInfo", {"targetId": self.window.target_id})
        self.context_id = target["targetInfo"]["browserContextId"]
        if not self._options.paints:
            await self.window.shrink()
        self.context.on("dialog", _accept)
        self.context.on("console", self._hear)
        self.context.on("weberror", self._threw)

    @property
    def window(self) -> Window:
        return self.windows.current

    def lose(self, error: Exception) -> None:
        if not self.lost.done():
            self.lost.set_result(error)

    async def supervise[T](self, work: Coroutine[Any, Any, T], traffic: Traffic | None = None) -> T:
        """Runs `work` until it ends, the page runs out of time, a needed request fails or the tab is lost."""
        if traffic:
            self.requests.traffic = traffic
        task = droppable(work)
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

    @property
    def is_worn(self) -> bool:
        return self.documents >= DOCUMENTS_PER_TAB

    def count_document(self) -> None:
        """Left to itself, a renderer keeps a hundred dead documents before it collects them."""
        self.documents += 1
        if self.documents % DOCUMENTS_BETWEEN_COLLECTIONS == 0:
            self._collecting = droppable(self.window.session.send("HeapProfiler.collectGarbage"))

    async def cookies(self) -> Cookies:
        found = await self._browser.send("Storage.getCookies", {"browserContextId": self.context_id})
        return [{key: cookie[key] for key in COOKIE_FIELDS if key in cookie} for cookie in found["cookies"]]

    async def set_cookies(self, cookies: Cookies) -> None:
        await self._browser.send("Storage.setCookies", {"cookies": cookies, "browserContextId": self.context_id})

    async def visitor(self) -> Visitor:
        return Visitor(await self.cookies(), dict(self.storage))

    async def load(self, document: Reply, referer: str, visitor: Visitor, snapshot: SnapshotOrder | None) -> Steady:
        """Forgets the branch that had the tab, and shows `document` to `visitor`."""
        traffic = self.requests.traffic
        assert traffic
        self.requests.detach()
        if not self._is_fresh or visitor.cookies or visitor.storage:
            await self._reset(visitor, traffic)
        if "#" in document.url and without_fragment(document.url) == without_fragment(self._url):
            await self._navigate("about:blank")  # else the document would only scroll
        self._is_fresh = self.is_tried = False
        await self.window.pose_as(traffic.network.identity)
        self.requests.traffic, traffic.document = traffic, document
        await self._navigate(document.url, referer)
        return await self._settle(self._settling(), snapshot)

    async def perform(self, move: Move, snapshot: SnapshotOrder | None, replayed: bool = False) -> Steady:
        event, order = move.event, event_order(move, replayed)
        assert event
        settling = self._settling()
        steady = settling.steady
        steady.frames = event.frames
        document = await self.windows.document(steady.frames)
        self.requests.asked_for_document.clear()
        if len(self.window.page.frames) > 1:
            others = [each for each in (self.window, *self.windows.frames()) if each.frame is not document.frame]
            await asyncio.gather(*(each.call("join", order) for each in others), return_exceptions=True)
        scrolls = event.type == "ONSCROLL"
        revealed = scrolls and await document.reveal()
        for tries_left in range(CLICK_TRIES, -1, -1):
            with suppress(DocumentGone):
                wanted: Readied = await document.call("prepare", order) or Readied()
                if "refusal" in wanted:
                    raise PageError(wanted["refusal"])
                steady.scrolled, steady.gone = wanted.get("scrolled") or revealed, wanted.get("gone", False)
                if scrolls and not steady.scrolled:
                    steady.scrolled = await document.scroll_around(order)
                await send_input(self.window, document, wanted)
            if not (await self._settle(settling, snapshot, document)).news.get("missed"):
                break
            order["retried"], order["simulate"] = True, tries_left == 1
        return steady

    async def try_link(self, link: Locator, url: str) -> bool:
        """Whether a click does nothing but load `url`. The server hears nothing of it. See page/moves/trial.js."""
        traffic, self.requests.traffic = self.requests.traffic, None
        wanted: Readied | None = await self.window.call_as_user("beginTrial", link)
        if wanted is None or "refusal" in wanted:
            self.requests.traffic = traffic
            return False
        self.is_tried = True
        await send_input(self.window, self.window, wanted)
        return bool(await self.window.call("endTrial", url))

    async def replay_in_page(self, moves: list[RecordedMove]) -> bool:
        """Whether they went as at first. See page/moves/shortcut.js."""
        with suppress(PlaywrightError, PageError):
            if len(moves) >= LONG_REPLAY:
                await leave_page(self.window)  # else each move ends in a layout, to find what the pointer is over now
            news: News = await self.window.call_as_user("replay", moves, list(self.storage)) or News()
            self._settling().note(news)
            return "same" in news
        return False

    async def ask(self, frames: list[Locator], method: str, *arguments: Any) -> Any:
        return await (await self.windows.document(frames)).call(method, *arguments)

    def _settling(self) -> Settling:
        return Settling(self.windows, self.requests, self.storage, self._options.timeout)

    async def _settle(
        self, settling: Settling, snapshot: SnapshotOrder | None, acted_on: LiveFrame | None = None
    ) -> Steady:
        steady = await settling.run(snapshot, acted_on)
        self._url = steady.window_url or self._url
        return steady

    async def _navigate(self, url: str, referer: str = "") -> None:
        source = {"referrer": referer, "referrerPolicy": "unsafeUrl"} if referer else {}
        answer = await self.window.session.send("Page.navigate", {"url": url, **source})
        if answer.get("errorText"):
            raise PageError(f"the browser could not show {url}: {answer['errorText']}")
        self._url = url

    async def _reset(self, visitor: Visitor, traffic: Traffic) -> None:
        if await self.windows.close_popups():
            self._url = self.window.page.url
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
        await self._browser.send("Storage.clearCookies", {"browserContextId": self.context_id})
        if visitor.cookies:
            await self.set_cookies(visitor.cookies)

    def _hear(self, message: ConsoleMessage) -> None:
        if message.type == "debug" and message.text.startswith(NEWS_MARK):
            remark: Remark = json.loads(message.text.removeprefix(NEWS_MARK))
            self._error_reply = remark.get("errorReply", self._error_reply)
            if "packing" in remark:
                (self.requests.packed.clear if remark["packing"] else self.requests.packed.set)()
            if remark.get("origin", "null") != "null":
                self.storage[remark["origin"]] = self.storage.get(remark["origin"], {}) | remark.get("left", {})

    def _threw(self, thrown: WebError) -> None:
        if self.on_script_error:
            self.on_script_error(": ".join(filter(None, (thrown.error.name, thrown.error.message))))
        self.tripped_over = self.tripped_over or self._error_reply or ""


async def _accept(dialog: Dialog) -> None:
    with suppress(PlaywrightError):
        await dialog.accept(dialog.default_value)
