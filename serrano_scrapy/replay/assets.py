"""Scripts and styles that HTTP lets every tab share, so that a crawl fetches them once."""

import asyncio
import re
from collections import OrderedDict
from collections.abc import Awaitable, Callable

from serrano_scrapy.web.http import Ask, Reply

MAX_BYTES = 64 << 20
UNSHARED = re.compile(r"no-store|no-cache|private|max-age=0\b", re.IGNORECASE)


class Assets:
    def __init__(self) -> None:
        self._replies: OrderedDict[str, Reply] = OrderedDict()
        self._fetching: dict[str, asyncio.Event] = {}
        self._size = 0

    def holds(self, reply: Reply) -> bool:
        return self._replies.get(reply.url) is reply

    async def fetch(self, ask: Ask, fetch: Callable[[Ask], Awaitable[Reply]]) -> Reply:
        if ask.url in self._fetching:
            await self._fetching[ask.url].wait()
        if ask.url in self._replies:
            self._replies.move_to_end(ask.url)
            return self._replies[ask.url]
        fetched = self._fetching.setdefault(ask.url, asyncio.Event())
        try:
            reply = await fetch(ask)
        finally:
            self._fetching.pop(ask.url, None)
            fetched.set()
        if _is_shareable(reply) and ask.url not in self._replies:
            self._replies[ask.url] = reply
            self._size += len(reply.body)
            while self._size > MAX_BYTES:
                self._size -= len(self._replies.popitem(last=False)[1].body)
        return reply


def _is_shareable(reply: Reply) -> bool:
    control = reply.header("Cache-Control")
    fresh = "max-age" in control or bool(reply.header("Last-Modified"))
    personal = reply.header("Set-Cookie") or "cookie" in reply.header("Vary").lower()
    # A cross-origin permission names one origin, and pages of another may ask too.
    personal = personal or reply.header("Access-Control-Allow-Origin") not in ("", "*")
    return reply.status == 200 and fresh and not personal and not UNSHARED.search(control)
