"""One tab's side of the DevTools Fetch domain: turns paused requests into asks, and replies into answers."""

import asyncio
import json
import re
from base64 import b64decode, b64encode
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from serrano_scrapy.browser.scripts import BARRIER_PATH, SAME_ANSWER
from serrano_scrapy.browser.traffic import Traffic
from serrano_scrapy.errors import PageError, Skipped
from serrano_scrapy.web.documents import DocumentKind, content_type, kind_of, with_open_roots
from serrano_scrapy.web.http import STAMP, Ask, Cookies, Purpose, Reply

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
# The body is handed over whole and decoded, and a refresh is the crawler's to follow.
DROPPED_HEADERS = {
    "content-length",
    "content-encoding",
    "transfer-encoding",
    "connection",
    "refresh",
    "alt-svc",
    "link",
}
CODE_TRAITS = (  # what the page script has to know of the page's code
    ("imports", re.compile(rb"import\s*\(")),
    ("tells-input", re.compile(rb"isTrusted(?!\s*:\s*0)")),  # React names it only to copy it to its own events
    ("tells-input", re.compile(rb""":(?:hover|active|focus[-a-z]*)["'`]\s*\)""")),
)
TIMING_FOR_ALL = ("Timing-Allow-Origin", "*")
EVENT_STREAM = "text/event-stream"

Command = tuple[str, dict[str, Any]]
REFUSE: Command = ("Fetch.failRequest", {"errorReason": "Failed"})


class Interception:
    def __init__(self, cookies: Callable[[], Awaitable[Cookies]], images: bool) -> None:
        self.traffic: Traffic | None = None
        self.page_url = ""
        self.open: dict[asyncio.Future[None], Purpose] = {}
        self.window_answered = asyncio.Event()
        self.asked_for_document = asyncio.Event()  # in this move
        self.stayed = False  # a navigation ended without a new document
        self._cookies = cookies
        self._images = images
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

    async def handle(
        self, event: dict[str, Any], send: Callable[[Command], Awaitable[None]], window: bool, checkpoint: bool
    ) -> None:
        kind, traffic = event["resourceType"], self.traffic
        purpose = Purpose.EXTRA if kind in PICTURES and self._images else PURPOSES.get(kind)
        if not traffic or not purpose:
            return await send(REFUSE)
        ask = _ask(event["request"], Purpose.PAGE if window else purpose, self.page_url)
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
        reply = await traffic.answer_window(ask, self._cookies if checkpoint else None)
        self.stayed = reply.status == 204
        if not self.stayed and not reply.location:
            self.page_url, self._loaded_urls = ask.page_url, []
        return _fulfil(_as_document(reply, traffic))

    async def _part(self, ask: Ask, traffic: Traffic) -> Command:
        streams = ask.method == "GET" and ask.purpose is Purpose.DATA
        if streams and ask.headers.get("Accept", ask.headers.get("accept", "")).startswith(EVENT_STREAM):
            return _stream(ask, traffic)
        reply = None
        with suppress(PageError, Skipped):
            reply = await traffic.answer(ask)
        if ask.purpose is not Purpose.DATA:
            self._loaded_urls.append(ask.url)
        if not reply:
            return REFUSE
        if streams and reply.media_type == EVENT_STREAM:
            return _stream(ask, traffic)
        if ask.purpose in (Purpose.CODE, Purpose.DATA) and (notes := _code_notes(reply)):
            reply = replace(reply, headers=[*reply.headers, *notes, TIMING_FOR_ALL])
        if ask.purpose is Purpose.DATA and traffic.is_same_answer(ask, reply):
            # Pragma is one of the few headers that a page may read from any origin.
            headers = [pair for pair in reply.headers if pair[0].lower() != "pragma"]
            reply = replace(reply, headers=[*headers, ("Pragma", SAME_ANSWER)])
        return _fulfil(_as_document(reply, traffic) if ask.purpose is Purpose.FRAME else reply)

    async def _barrier(self, ask: Ask) -> Command:
        """See loadsEnded in page/loads.js."""
        await self.wait_for(Purpose.CODE, Purpose.EXTRA, Purpose.FRAME)
        urls, self._loaded_urls = self._loaded_urls, []
        return _fulfil(Reply(ask.url, 200, [], json.dumps(urls).encode()))


def _ask(request: dict[str, Any], purpose: Purpose, page_url: str) -> Ask:
    body = b"".join(b64decode(entry.get("bytes", "")) for entry in request.get("postDataEntries", ()))
    url = request["url"]
    page_url = url + request.get("urlFragment", "") if purpose is Purpose.PAGE else page_url
    return Ask(url, purpose, request["method"], request["headers"], body, page_url)


def _as_document(reply: Reply, traffic: Traffic) -> Reply:
    if reply.location or reply.status == 204:
        return reply
    kind = kind_of(reply)
    if kind is DocumentKind.DOWNLOAD:
        return replace(reply, status=204, headers=[], body=b"")
    headers = [("Server-Timing", f'serrano;desc="{reply.header(STAMP)}"'), *_code_notes(reply), TIMING_FOR_ALL]
    if kind is DocumentKind.HTML:
        headers.append(("Content-Type", content_type(reply, traffic.network)))
        reply = replace(reply, body=with_open_roots(reply.body))
    kept = [pair for pair in reply.headers if kind is not DocumentKind.HTML or pair[0].lower() != "content-type"]
    return replace(reply, headers=kept + headers)


def _code_notes(code: Reply) -> list[tuple[str, str]]:
    """For page/loads.js. As headers, they stay with a script in the browser's cache."""
    traits = (name for name, pattern in CODE_TRAITS if pattern.search(code.body))
    return [("Server-Timing", f"serrano-code;desc={trait}") for trait in traits]


def passed_headers(reply: Reply) -> list[tuple[str, str]]:
    return [pair for pair in reply.headers if pair[0].lower() not in DROPPED_HEADERS]


def status_text(reply: Reply) -> str:
    return "OK" if reply.status == 200 else str(reply.status)


def _fulfil(reply: Reply) -> Command:
    lines = (f"{name}: {value}" for name, value in passed_headers(reply))
    return "Fetch.fulfillRequest", {
        "responseCode": reply.status,
        "responsePhrase": status_text(reply),
        "binaryResponseHeaders": b64encode("\0".join(lines).encode("latin-1", "replace")).decode(),
        "body": b64encode(reply.body).decode(),
    }


def _stream(ask: Ask, traffic: Traffic) -> Command:
    headers = traffic.network.stream_headers(ask)
    return "Fetch.continueRequest", {"headers": [{"name": name, "value": value} for name, value in headers.items()]}
