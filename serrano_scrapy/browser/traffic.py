"""Answers a tab's requests during one move: from the network, recording them, or from an earlier recording.

The browser fetches next to nothing itself. Its requests go through Scrapy, so the user's middlewares and
settings hold for them, and a replay never reaches the server.
"""

import asyncio
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from urllib.parse import urljoin

from serrano_scrapy.browser.assets import Assets
from serrano_scrapy.browser.tasks import droppable
from serrano_scrapy.errors import PageError, Skipped
from serrano_scrapy.replay.documents import Download, Kind, kind_of
from serrano_scrapy.replay.http import SAFE_METHODS, Ask, Cookies, Network, Purpose, Reply, require_web
from serrano_scrapy.replay.trail import Exchange, Move, Store

MAX_RECORDED_BYTES = 256 << 20
MAX_LOADS_OF_ONE_URL = 3  # in one move; a page that goes on reloading itself is read as it is
SAME_ANSWERS = 10  # in a row from one endpoint make a heartbeat of the timer that asks
TURN_PATIENCE = 0.25  # seconds that a replayed reply waits for those that came before it


class HttpStatusError(PageError):
    def __init__(self, reply: Reply, is_page: bool = False) -> None:
        super().__init__(f"HTTP {reply.status} from {reply.url}")
        self.status, self.is_page = reply.status, is_page


def stay(url: str) -> Reply:
    """Makes a window keep the document that it has."""
    return Reply(url, 204, [], b"")


class Traffic:
    """What the two kinds share. None for an answer makes the request fail in the page."""

    def __init__(self, network: Network, assets: Assets, store: Store) -> None:
        self.network, self.assets, self.store = network, assets, store
        self.credit = 0.0  # seconds spent in queues and retries, which are not the page's doing
        self.alarm: asyncio.Future[Exception] = asyncio.Future()
        self.document: Reply | None = None  # the answer to the next navigation, already at hand
        self._last_answers: dict[str, tuple[bytes, int]] = {}  # by endpoint, and how often in a row

    def is_same_answer(self, ask: Ask, reply: Reply) -> bool:
        body, times = self._last_answers.get(ask.endpoint, (None, 0))
        self._last_answers[ask.endpoint] = reply.body, (times := times + 1 if body == reply.body else 1)
        return times >= SAME_ANSWERS

    def fail(self, error: Exception) -> None:
        if not self.alarm.done():
            self.alarm.set_result(error)

    async def answer(self, ask: Ask) -> Reply | None:
        raise NotImplementedError

    async def answer_window(self, ask: Ask, cookies: Callable[[], Awaitable[Cookies]] | None) -> Reply:
        """`cookies` reads the tab's; it is given if this document may be a checkpoint."""
        document, self.document = self.document, None
        return document or await self.answer(ask) or stay(ask.url)


class Blank(Traffic):
    """Gives an empty page at any URL."""

    def __init__(self, like: Traffic) -> None:
        super().__init__(like.network, like.assets, like.store)
        self.document = Reply("", 200, [], b"")


class Replay(Traffic):
    def __init__(self, network: Network, assets: Assets, store: Store, move: Move) -> None:
        super().__init__(network, assets, store)
        self._exchanges = move.exchanges[0 if move.parent else 1 :]
        self._unused = dict(enumerate(self._exchanges))
        self._delivered = [asyncio.Event() for _ in self._exchanges]

    async def answer(self, ask: Ask) -> Reply | None:
        index = self._match(ask)
        if index is None:
            shareable = ask.purpose in (Purpose.CODE, Purpose.EXTRA) and ask.method == "GET"
            return await self.assets.fetch(ask, self.network.fetch) if shareable else None
        exchange = self._exchanges[index]
        reply = await self.store.reply(exchange)
        await self._turn_of(index)
        return reply if exchange.status else None

    def _match(self, ask: Ask) -> int | None:
        key = self.store.hash(ask.key)
        index = next((n for n, each in self._unused.items() if each.key == key), None)
        if index is None and (ask.purpose is not Purpose.EXTRA):
            # Something that is not seeded, such as a worker's clock, went into the query or the body.
            index = next((n for n, each in self._unused.items() if each.endpoint == ask.endpoint), None)
        if index is not None:
            del self._unused[index]
        return index

    async def _turn_of(self, index: int) -> None:
        """A page may show replies in the order in which they came, so that order is kept."""
        if self._exchanges[index].purpose == Purpose.DATA.value:
            earlier = next((n for n in range(index - 1, -1, -1) if self._exchanges[n].purpose == "data"), None)
            if earlier is not None and not self._delivered[earlier].is_set():
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._delivered[earlier].wait(), TURN_PATIENCE)
        self._delivered[index].set()


@dataclass
class Sent:
    """A branch's requests so far. A move that is made again, after a crash, sends none of them twice."""

    lineage: str
    counts: Counter[bytes] = field(default_factory=Counter)  # by request key, in the moves that are done
    replies: dict[tuple[bytes, int], asyncio.Future[Reply]] = field(default_factory=dict)  # of the move under way
    posts: list[Exchange] = field(default_factory=list)
    earlier_posts: list[Exchange] = field(default_factory=list)  # of a run in which the branch failed
    recorded_bytes: int = 0

    async def fetch(self, ask: Ask, network: Network, store: Store) -> Reply:
        if ask.method in SAFE_METHODS:
            return await network.fetch(ask)
        earlier = next((each for each in self.earlier_posts if each.key == store.hash(ask.key)), None)
        if earlier:
            self.earlier_posts.remove(earlier)
        reply = await (store.reply(earlier) if earlier else network.fetch(ask))
        if reply.status < 400:
            self.posts.append(exchange_of(ask, reply, store))
        return reply


def exchange_of(ask: Ask, reply: Reply | None, store: Store) -> Exchange:
    reply = reply or Reply(ask.url, 0, [], b"")
    body = store.put(reply.body)
    return Exchange(store.hash(ask.key), ask.endpoint, ask.purpose.value, reply.url, reply.status, reply.headers, body)


class Recording(Traffic):
    def __init__(self, network: Network, assets: Assets, store: Store, sent: Sent, paced: bool) -> None:
        super().__init__(network, assets, store)
        self.exchanges: list[Exchange] = []
        self.checkpoint: tuple[Cookies, str] | None = None  # the cookies and referer of the latest document
        self.download: Download | None = None
        self.unrendered: Reply | None = None  # the window went to a document that is read as sent
        self.suspects: dict[str, Reply] = {}  # error replies that are a failure only if the page trips over them
        self.failed_frames: dict[str, str] = {}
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
        return reply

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
            if self.network.is_failure(reply):
                raise HttpStatusError(reply, is_page=True)
        except (PageError, Skipped) as error:
            self.fail(error)
            return stay(ask.url)
        finally:
            found = await jar if jar else []
        if not reply.location and reply.status != 204:
            reply = self._arrive(ask, reply, found if jar else None)
        self._record(self.exchanges, ask, reply)
        return reply

    def _arrive(self, ask: Ask, reply: Reply, cookies: Cookies | None) -> Reply:
        kind = kind_of(reply)
        if kind is Kind.HTML:
            if cookies is not None:
                self.exchanges = []
                self.checkpoint = cookies, ask.headers.get("Referer", "")
            return reply
        if kind is Kind.DOWNLOAD:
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
            ask.lineage = f"{self._sent.lineage} {occurrence}"
        if (ask.key, occurrence) not in self._sent.replies:
            sending = droppable(self._sent.fetch(ask, self.network, self.store))
            self._sent.replies[ask.key, occurrence] = sending
        began, served = time.monotonic(), 0.0
        try:
            reply = await asyncio.shield(self._sent.replies[ask.key, occurrence])
            served = reply.seconds
            return reply
        finally:
            self.credit += max(time.monotonic() - began - served - 0.05, 0)

    def _judge(self, ask: Ask, reply: Reply) -> None:
        if ask.purpose is Purpose.FRAME and kind_of(reply) is Kind.DOWNLOAD and reply.status == 200:
            self.download = Download.of(reply)
        elif reply.status >= 500 or reply.status in (408, 429):
            self._lacks(ask, HttpStatusError(reply))
        if self.network.is_failure(reply) and ask.purpose is Purpose.FRAME:
            self._lacks(ask, HttpStatusError(reply))
        elif self.network.is_failure(reply) and ask.purpose is Purpose.DATA:
            self.suspects[ask.url] = reply

    def _lacks(self, ask: Ask, error: Exception) -> None:
        if ask.purpose is Purpose.FRAME:
            self.failed_frames[ask.url] = str(error)
        elif ask.purpose is not Purpose.EXTRA and self.network.is_own(ask):
            self.fail(error)

    def _record(self, exchanges: list[Exchange], ask: Ask, reply: Reply | None) -> None:
        exchanges.append(exchange_of(ask, reply, self.store))
        self._sent.recorded_bytes += len(reply.body) if reply else 0
        if self._sent.recorded_bytes > MAX_RECORDED_BYTES:
            self.fail(PageError(f"the page's replies are over the limit of {MAX_RECORDED_BYTES >> 20} MB recorded"))
