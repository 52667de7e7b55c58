"""Answers a tab's requests from the record of a move, so that the server hears nothing."""

import asyncio
from contextlib import suppress

from serrano_scrapy.browser.traffic import Traffic
from serrano_scrapy.replay.sources import Sources
from serrano_scrapy.state.trail import Move
from serrano_scrapy.web.http import Ask, Purpose, Reply

TURN_PATIENCE = 0.25  # seconds that a replayed reply waits for those that came before it


class Replay(Traffic):
    def __init__(self, sources: Sources, move: Move) -> None:
        super().__init__(sources.network)
        self.assets, self.store = sources.assets, sources.store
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
