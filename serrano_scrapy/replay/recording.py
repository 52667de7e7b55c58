"""Answers a tab's requests from the network during one move, and writes down what they got."""

import asyncio
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from urllib.parse import urljoin

from serrano_scrapy.browser.tasks import droppable
from serrano_scrapy.browser.traffic import Traffic, stay
from serrano_scrapy.errors import PageError, Skipped
from serrano_scrapy.replay.failures import Failures, may_move_on
from serrano_scrapy.replay.readable import allows_credentials
from serrano_scrapy.replay.sent import Sent, exchange_of
from serrano_scrapy.replay.sources import Sources
from serrano_scrapy.state.trail import Exchange
from serrano_scrapy.web.documents import DocumentKind, Download, kind_of
from serrano_scrapy.web.http import SAFE_METHODS, Ask, Cookies, HttpStatusError, Purpose, Reply, origin_of, require_web
from serrano_scrapy.web.streams import STAYS_OPEN

MAX_RECORDED_BYTES = 256 << 20
MAX_LOADS_OF_ONE_URL = 3  # in one move; a page that goes on reloading itself is read as it is


class Recording(Traffic):
    def __init__(self, sources: Sources, sent: Sent, paced: bool) -> None:
        super().__init__(sources.network)
        self.assets, self.store = sources.assets, sources.store
        self.exchanges: list[Exchange] = []
        self.checkpoint: tuple[Cookies, str] | None = None  # the cookies and referer of the latest document
        self.download: Download | None = None
        self.unrendered: Reply | None = None  # the window went to a document that is read as sent
        self.as_sent = False  # a page is read so too
        self.stayed = False  # the window was sent to a URL that gave no page
        self.failures = Failures(sources.network)
        self.failed_frames: dict[str, str] = {}
        self.withheld = False  # CORS kept a reply from the page, because its request had cookies
        self.counts: Counter[bytes] = Counter()
        self._sent = sent
        self._pace_next = paced

    async def answer(self, ask: Ask) -> Reply | None:
        exchanges = self.exchanges  # a late reply belongs to the document that asked
        reply = None
        try:
            if ask.purpose in (Purpose.CODE, Purpose.EXTRA) and ask.method == "GET":
                reply = await self.assets.fetch(ask, self.fetch)
                if self.assets.holds(reply):
                    return reply
            else:
                reply = await self.fetch(ask)
            self._judge(ask, reply)
        except (PageError, Skipped) as error:
            self._lacks(ask, error)
        self._record(exchanges, ask, reply)
        if reply and reply.stream:
            reply.stream.whole.add_done_callback(partial(self._stream_ended, exchanges, len(exchanges) - 1, ask, reply))
        return reply

    def _stream_ended(
        self, exchanges: list[Exchange], index: int, ask: Ask, reply: Reply, whole: asyncio.Future[bytes | None]
    ) -> None:
        """One that was only slow is replayed like any other reply."""
        if (body := whole.result()) is not None:
            ended = replace(reply, headers=reply.headers_but(STAYS_OPEN), body=body)
            exchanges[index] = exchange_of(ask, ended, self.store)
        elif reply.stream and not reply.stream.is_closed and reply.media_type != "text/event-stream":
            self._lacks(ask, PageError(f"the reply from {ask.url} was cut short"))

    async def answer_window(self, ask: Ask, cookies: Callable[[], Awaitable[Cookies]] | None) -> Reply:
        if self.document:
            reply, self.document = self.document, None
            self.counts[ask.key] += 1
            self._record(self.exchanges, ask, reply)
            return reply
        if self.counts[ask.key] >= MAX_LOADS_OF_ONE_URL:
            return stay(ask.url)
        jar = asyncio.ensure_future(cookies()) if cookies else None
        try:
            reply = replace(await self.fetch(ask), url=ask.page_url)
            require_web(urljoin(ask.url, reply.location))
            if self.network.is_failure(reply) and not may_move_on(reply):
                raise HttpStatusError(reply, is_page=True)
        except (PageError, Skipped) as error:
            self.fail(error)
            return stay(ask.url)
        finally:
            found = await jar if jar else []
        self.stayed = reply.status == 204 or (not reply.location and kind_of(reply) is DocumentKind.DOWNLOAD)
        if not reply.location and reply.status != 204:
            reply = self._arrive(ask, reply, found if jar else None)
        self._record(self.exchanges, ask, reply)
        return reply

    def _arrive(self, ask: Ask, reply: Reply, cookies: Cookies | None) -> Reply:
        kind = kind_of(reply)
        if kind is DocumentKind.HTML and not self.as_sent:
            if cookies is not None:
                self.exchanges = []
                self.failures.forget_reads()
                self.checkpoint = cookies, ask.headers.get("Referer", "")
            return reply
        if kind is DocumentKind.DOWNLOAD:
            self.download = Download.of(reply)
        else:
            self.unrendered = reply
        return replace(stay(ask.url), headers=[pair for pair in reply.headers if pair[0].lower() == "set-cookie"])

    async def fetch(self, ask: Ask) -> Reply:
        # An event costs one turn of the domain's delay, as a page does. What the page then loads rides with it.
        if ask.purpose is Purpose.PAGE or (self._pace_next and ask.purpose in (Purpose.DATA, Purpose.FRAME)):
            ask.paced = ask.purpose is Purpose.PAGE or self.network.is_own(ask)
            self._pace_next &= not ask.paced
        occurrence = self._sent.counts[ask.key] + self.counts[ask.key]
        self.counts[ask.key] += 1
        if ask.purpose not in (Purpose.CODE, Purpose.EXTRA):
            ask.lineage = self._sent.cache_mark(occurrence)
        if (ask.key, occurrence) not in self._sent.replies:
            sending = droppable(self._sent.fetch(ask, self.network, self.store))
            self._sent.replies[ask.key, occurrence] = sending
            if ask.purpose is Purpose.DATA and ask.method in SAFE_METHODS:
                self._sent.readings.add(sending)
                sending.add_done_callback(self._sent.readings.discard)
        began, served = time.monotonic(), 0.0
        try:
            reply = await asyncio.shield(self._sent.replies[ask.key, occurrence])
            served = reply.seconds
            return reply
        finally:
            self.credit += max(time.monotonic() - began - served - 0.05, 0)

    def failure_texts(self) -> list[str]:
        return [*(str(each.error) for each in self.failures.by_key.values()), *self.failed_frames.values()]

    def _judge(self, ask: Ask, reply: Reply) -> None:
        if ask.purpose in (Purpose.DATA, Purpose.CODE):
            self.failures.note_reply(ask, reply)
        elif ask.purpose is Purpose.FRAME and kind_of(reply) is DocumentKind.DOWNLOAD and reply.status == 200:
            self.download = Download.of(reply)
        elif reply.status >= 500 or self.network.is_failure(reply):
            self._lacks(ask, HttpStatusError(reply))

    def _lacks(self, ask: Ask, error: PageError | Skipped) -> None:
        if ask.purpose is Purpose.FRAME:
            self.failed_frames[ask.url] = str(error)
        elif ask.purpose is not Purpose.EXTRA:
            self.failures.note_error(ask, error)

    def _record(self, exchanges: list[Exchange], ask: Ask, reply: Reply | None) -> None:
        exchanges.append(exchange_of(ask, reply, self.store))
        if reply and "Cookie" in ask.headers and origin_of(ask.url) != (origin := origin_of(ask.page_url)):
            self.withheld |= not allows_credentials(reply.headers, origin)
        self._sent.recorded_bytes += len(reply.body) if reply else 0
        if self._sent.recorded_bytes > MAX_RECORDED_BYTES:
            self.fail(PageError(f"the page's replies are over the limit of {MAX_RECORDED_BYTES >> 20} MB recorded"))
