"""Notices a reply that stays open, and hands it to the page while Scrapy goes on downloading it.

A reply that ends in good time is not touched, so that it can be retried, recorded and replayed as a whole.
"""

import asyncio
import re
import time
from dataclasses import dataclass, field
from typing import Any

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import StopDownload
from scrapy.http import Headers, Response
from scrapy.utils.reactor import is_reactor_installed

from serrano_scrapy.net.wire import WIRE
from serrano_scrapy.web.streams import STAYS_OPEN, Stream

STREAM_TYPE = re.compile(rb"event-stream|ndjson|jsonl|json-seq|stream\+json")
BRIEF_PATIENCE = 0.1  # seconds of silence, where a stream is expected
LONGEST_LIFE = 86400

type Download = asyncio.Future[Request | Response]


@dataclass
class _Watch:
    request: Request
    download: Download
    stays_open: asyncio.Future[None] = field(default_factory=asyncio.Future)
    headers: Headers = field(default_factory=Headers)
    chunks: list[bytes] = field(default_factory=list)
    heard_at: float = 0
    timer: asyncio.TimerHandle | None = None
    stream: Stream | None = None

    @property
    def media_type(self) -> bytes:
        return (self.headers.get("Content-Type") or b"").partition(b";")[0]

    @property
    def kind(self) -> tuple[str, str, bytes]:
        return self.request.method, self.request.url.partition("?")[0], self.media_type


class Streams:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._watches: dict[Request, _Watch] = {}
        self._endless: set[tuple[str, str, bytes]] = set()  # the kinds of replies that were last seen to stay open
        self._listens = False

    async def watch(self, request: Request, download: Download) -> tuple[Request | Response, Stream | None]:
        """What the download gives, or else a response with what has come so far, and the stream."""
        if not self._listens:  # other crawls pay nothing for these signals
            self._listens = True
            self._crawler.signals.connect(self._headers_came, signals.headers_received)
            self._crawler.signals.connect(self._bytes_came, signals.bytes_received)
        watch = self._watches[request] = _Watch(request, download)
        download.add_done_callback(lambda _: self._ended(watch))
        try:
            await watch.stays_open
        except asyncio.CancelledError:
            request.meta["dont_retry"] = True
            _time_out_in(0, request)
            raise
        if download.done():
            return download.result(), None
        self._keep_open(watch)
        watch.headers[STAYS_OPEN] = "1"
        so_far = b"" if "Content-Encoding" in watch.headers else b"".join(watch.chunks)
        return Response(request.url, headers=watch.headers, body=so_far), watch.stream  # no signal tells the status

    def _headers_came(self, headers: Headers, request: Request) -> None:
        if not (watch := self._watches.get(request)):
            return
        watch.headers, watch.heard_at = headers, time.monotonic()
        is_get = request.method == "GET"
        if is_get and watch.media_type == b"application/json" and "Content-Length" in headers:
            return  # it has stalled if it does not end, and can be tried again
        is_expected = watch.kind in self._endless or (is_get and watch.media_type == b"text/event-stream")
        patience = BRIEF_PATIENCE if is_expected else request.meta["download_timeout"] / 3
        self._check(watch, patience, deadline=watch.heard_at + 2 * patience)

    def _check(self, watch: _Watch, patience: float, deadline: float) -> None:
        if (left := min(watch.heard_at + patience, deadline) - time.monotonic()) > 0:
            watch.timer = asyncio.get_running_loop().call_later(left, self._check, watch, patience, deadline)
        elif not watch.stays_open.done():
            watch.stays_open.set_result(None)

    def _bytes_came(self, data: bytes, request: Request) -> None:
        if not (watch := self._watches.get(request)):
            return
        if watch.stream and watch.stream.is_closed:
            raise StopDownload(fail=True)
        watch.heard_at = time.monotonic()
        if watch.stream:
            watch.stream.add(data)
        else:
            watch.chunks.append(data)

    def _keep_open(self, watch: _Watch) -> None:
        watch.stream = Stream(watch.chunks, lambda: _time_out_in(0, watch.request))
        watch.request.meta["dont_retry"] = True
        self._endless.add(watch.kind)
        self._make_room(1)
        # A third party's reply that has merely stalled must not hold the page up for ever.
        if watch.request.meta[WIRE].is_own or STREAM_TYPE.search(watch.media_type):
            _time_out_in(LONGEST_LIFE, watch.request)

    def _ended(self, watch: _Watch) -> None:
        del self._watches[watch.request]
        if watch.timer:
            watch.timer.cancel()
        if not watch.stays_open.done():
            watch.stays_open.set_result(None)
        result = None if watch.download.cancelled() or watch.download.exception() else watch.download.result()
        if watch.stream:
            self._make_room(-1)
            body = result.body if isinstance(result, Response) and result.status < 300 else None
            watch.stream.whole.set_result(None if watch.stream.is_closed else body)
            if watch.stream.whole.result() is not None:
                self._endless.discard(watch.kind)

    def _make_room(self, requests: int) -> None:
        """An open stream does not count toward CONCURRENT_REQUESTS, or it could keep its own page's children out."""
        downloader = self._crawler.engine.downloader
        if downloader.total_concurrency:
            downloader.total_concurrency += requests


def _time_out_in(seconds: float, request: Request) -> None:
    """Scrapy has no call to lengthen a download, or to end one that is silent. But its time-out is the reactor's."""
    if is_reactor_installed():
        from twisted.internet import reactor

        clock: Any = reactor
        for call in clock.getDelayedCalls():
            if any(argument is request for argument in call.args):
                call.reset(seconds)
