"""The time at which an event starts: that at which its first request will be let through the domain's delay."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from scrapy.crawler import Crawler

ASKING_SECONDS = 0.25  # for an event's request to join the queue, where the next event has to count it


class EventTimes:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._latest: dict[str, asyncio.Future[None]] = {}  # by host: done when its latest event has had time to ask

    @asynccontextmanager
    async def present(self, host: str) -> AsyncIterator[int]:
        """In milliseconds since 1970. The event is issued inside the block."""
        slot = self._crawler.engine.downloader.slots.get(host)
        if not (slot and slot.delay):
            yield round(time.time() * 1000)
            return
        earlier, asked = self._latest.get(host), asyncio.Future[None]()
        self._latest[host] = asked

        def let_next_go() -> None:
            asked.cancel()
            if self._latest.get(host) is asked:
                del self._latest[host]

        try:
            if earlier:
                await asyncio.wait([earlier])
            asyncio.get_running_loop().call_later(ASKING_SECONDS, let_next_go)
            first_free = max(slot.lastseen + slot.delay - time.monotonic(), 0)
            yield round((time.time() + first_free + slot.delay * len(slot.queue)) * 1000)
        finally:
            let_next_go()
