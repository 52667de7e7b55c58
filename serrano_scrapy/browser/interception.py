"""One tab's side of the DevTools Fetch domain: turns paused requests into asks, and replies into answers."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, Protocol

from serrano_scrapy.browser import answers
from serrano_scrapy.browser.answers import REFUSE, Command, fulfil
from serrano_scrapy.browser.asks import Asks
from serrano_scrapy.browser.options import BrowserOptions
from serrano_scrapy.browser.relay import Relay
from serrano_scrapy.browser.scripts import BARRIER_PATH, OPEN_ANSWER, SAME_ANSWER
from serrano_scrapy.browser.traffic import Traffic, stay
from serrano_scrapy.errors import PageError, Skipped
from serrano_scrapy.web.cookies import cookies_after
from serrano_scrapy.web.http import Ask, Cookies, Purpose, Reply
from serrano_scrapy.web.streams import STAYS_OPEN

PURPOSES = {
    "Document": Purpose.FRAME,
    "XHR": Purpose.DATA,
    "Fetch": Purpose.DATA,
    "EventSource": Purpose.DATA,
    "Preflight": Purpose.DATA,
    "Other": Purpose.CODE,  # a worker's script
    "Script": Purpose.CODE,
    "Stylesheet": Purpose.EXTRA,
    "Ping": Purpose.EXTRA,
}
PICTURES = {"Image", "Font"}
EVENT_STREAM = "text/event-stream"
PACKING_PATIENCE = 10.0  # seconds for a document that is leaving to tell of its storage


class Jar(Protocol):
    async def cookies(self) -> Cookies: ...

    async def set_cookies(self, cookies: Cookies) -> None: ...


class Interception:
    def __init__(self, jar: Jar, options: BrowserOptions) -> None:
        self.traffic: Traffic | None = None
        self.page_url = ""
        self.document = stay("")  # the window's, as it was sent
        self.open: dict[asyncio.Future[None], Purpose] = {}
        self.window_answered = asyncio.Event()
        self.asked_for_document = asyncio.Event()  # in this move
        self.stayed = False  # a navigation ended without a new document
        self.checkpoints = 0
        self.packed = asyncio.Event()  # see Remark
        self.packed.set()
        self._jar, self._options = jar, options
        self._asks = Asks()
        self._relays: list[Relay] = []
        self._loaded_urls: list[str] = []

    async def wait_for(self, *purposes: Purpose) -> bool:
        """Until no request for these purposes is open. Says whether one was."""
        waited = False
        while waiting := [done for done, purpose in self.open.items() if purpose in purposes]:
            await asyncio.wait(waiting)
            waited = True
        return waited

    def detach(self) -> None:
        self.traffic, self.stayed = None, False
        self.open, self._loaded_urls = {}, []
        self.packed.set()
        self._asks = Asks()
        self._close_streams()

    def _close_streams(self) -> None:
        while self._relays:
            self._relays.pop().close()

    async def handle(
        self, event: dict[str, Any], send: Callable[[Command], Awaitable[None]], window: bool, checkpoint: bool
    ) -> None:
        kind, traffic = event["resourceType"], self.traffic
        purpose = Purpose.EXTRA if kind in PICTURES and self._options.images else PURPOSES.get(kind)
        if not traffic or not purpose:
            return await send(REFUSE)
        ask = self._asks.of(event, Purpose.PAGE if window else purpose, self.page_url)
        if ask.url.endswith(BARRIER_PATH):
            return await send(await self._barrier(ask))
        if kind == "Document":
            self.asked_for_document.set()
        done: asyncio.Future[None] = asyncio.Future()
        open_requests = self.open
        open_requests[done] = ask.purpose
        try:
            if window:
                command = await self._window(ask, traffic, checkpoint)
            else:
                command = await self._part(ask, traffic)
            self._asks.note_answer(event, ask, command[1].get("responseCode", 0))
            await send(command)
        except Exception as error:
            traffic.fail(error)
            await send(REFUSE)
        finally:
            del open_requests[done]
            done.set_result(None)
            if window:
                self.window_answered.set()
        return None

    async def _window(self, ask: Ask, traffic: Traffic, checkpoint: bool) -> Command:
        reply = await traffic.answer_window(ask, self._jar.cookies if checkpoint else None)
        if not self.packed.is_set():
            with suppress(TimeoutError):
                await asyncio.wait_for(self.packed.wait(), PACKING_PATIENCE)
            self.packed.set()
        self.stayed = reply.status == 204
        if not self.stayed and not reply.location:
            self.page_url, self._loaded_urls = ask.page_url, []
            self.document = reply
            self.checkpoints += checkpoint
            self._close_streams()
        return fulfil(answers.as_document(reply))

    async def _part(self, ask: Ask, traffic: Traffic) -> Command:
        streams = ask.method == "GET" and ask.purpose is Purpose.DATA
        if streams and ask.headers.get("Accept", ask.headers.get("accept", "")).startswith(EVENT_STREAM):
            return answers.let_through(traffic.network.stream_headers(ask))
        reply = None
        with suppress(PageError, Skipped):
            reply = await traffic.answer(ask)
        if ask.purpose is not Purpose.DATA:
            self._loaded_urls.append(ask.url)
        if not reply:
            return REFUSE
        if ask.purpose is Purpose.FRAME:
            return fulfil(answers.as_document(reply))
        if ask.purpose is Purpose.EXTRA:
            return fulfil(answers.as_asset(reply))
        if ask.purpose is Purpose.CODE:
            return fulfil(answers.as_asset(answers.with_code_notes(reply)))
        if reply.header(STAYS_OPEN) or (streams and reply.media_type == EVENT_STREAM and not reply.body):
            return await self._open_stream(ask, answers.with_pragma(reply, OPEN_ANSWER), traffic)
        if traffic.is_same_answer(ask, reply):
            reply = answers.with_pragma(reply, SAME_ANSWER)
        return fulfil(answers.with_code_notes(reply))

    async def _open_stream(self, ask: Ask, reply: Reply, traffic: Traffic) -> Command:
        """A replay has no stream at hand. The browser then opens a GET anew, and a POST gives what it had brought."""
        stream = reply.stream
        if stream and (self._options.is_remote or not self.traffic):
            stream.close()
        if not stream or stream.is_closed:
            return answers.let_through(traffic.network.stream_headers(ask)) if ask.method == "GET" else fulfil(reply)
        self._relays.append(relay := Relay(ask, reply, stream))
        if cookies := cookies_after([], reply):
            await self._jar.set_cookies(cookies)
        return answers.let_through({}, url=await relay.start(), method="GET", postData="")

    async def _barrier(self, ask: Ask) -> Command:
        """See loadsEnded in page/loads.js."""
        await self.wait_for(Purpose.CODE, Purpose.EXTRA, Purpose.FRAME)
        urls, self._loaded_urls = self._loaded_urls, []
        return fulfil(Reply(ask.url, 200, [], json.dumps(urls).encode()))
