"""The body of a reply that stays open."""

import asyncio
from collections.abc import AsyncIterator, Callable

STAYS_OPEN = "X-Serrano-Stays-Open"  # marks such a reply, also in a recording


class Stream:
    """Its chunks are as they were sent, so they may be packed."""

    def __init__(self, chunks: list[bytes], close: Callable[[], None]) -> None:
        self.is_closed = False
        self.whole: asyncio.Future[bytes | None] = asyncio.Future()  # None if the server did not bring it to an end
        self._chunks, self._close = chunks, close
        self._changed = asyncio.Event()
        self.whole.add_done_callback(lambda _: self._changed.set())

    def close(self) -> None:
        """The page has gone, or wants no more."""
        if not (self.is_closed or self.whole.done()):
            self.is_closed = True
            self._close()

    def add(self, chunk: bytes) -> None:
        self._chunks.append(chunk)
        self._changed.set()

    async def __aiter__(self) -> AsyncIterator[bytes]:
        given = 0
        while given < len(self._chunks) or not self.whole.done():
            if given == len(self._chunks):
                self._changed.clear()
                await self._changed.wait()
            else:
                given += 1
                yield self._chunks[given - 1]
