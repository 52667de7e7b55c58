"""Scripts and styles that HTTP lets every tab share, so that a crawl fetches them once while they are fresh."""

import asyncio
import time
from collections import OrderedDict
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from serrano_scrapy.web.caching import shared_seconds, variant
from serrano_scrapy.web.http import Ask, Reply

MAX_BYTES = 64 << 20


class Asset(NamedTuple):
    reply: Reply
    variant: dict[str, str]
    fresh_until: float

    def answers(self, ask: Ask) -> bool:
        return time.monotonic() < self.fresh_until and variant(ask, self.reply) == self.variant


class Assets:
    def __init__(self) -> None:
        self._by_url: OrderedDict[str, Asset] = OrderedDict()
        self._fetching: dict[str, asyncio.Event] = {}
        self._size = 0

    def holds(self, reply: Reply) -> bool:
        return reply.url in self._by_url and self._by_url[reply.url].reply is reply

    async def fetch(self, ask: Ask, fetch: Callable[[Ask], Awaitable[Reply]]) -> Reply:
        if ask.url in self._fetching:
            await self._fetching[ask.url].wait()
        if (asset := self._by_url.get(ask.url)) and asset.answers(ask):
            self._by_url.move_to_end(ask.url)
            return asset.reply
        fetched = self._fetching.setdefault(ask.url, asyncio.Event())
        try:
            reply = await fetch(ask)
        finally:
            self._fetching.pop(ask.url, None)
            fetched.set()
        if (seconds := shared_seconds(reply)) > 0:
            self._keep(ask.url, Asset(reply, variant(ask, reply), time.monotonic() + seconds))
        return reply

    def _keep(self, url: str, asset: Asset) -> None:
        if older := self._by_url.pop(url, None):
            self._size -= len(older.reply.body)
        self._by_url[url] = asset
        self._size += len(asset.reply.body)
        while self._size > MAX_BYTES:
            self._size -= len(self._by_url.popitem(last=False)[1].reply.body)
