"""Answers a tab's requests during one move: from the network, recording them, or from an earlier recording.

The browser fetches next to nothing itself. Its requests go through Scrapy, so the user's middlewares and
settings hold for them, and a replay never reaches the server.
"""

import asyncio
from collections.abc import Awaitable, Callable

from serrano_scrapy.web.http import Ask, Cookies, Network, Reply

SAME_ANSWERS = 10  # in a row from one endpoint make a heartbeat of the timer that asks


def stay(url: str) -> Reply:
    """Makes a window keep the document that it has."""
    return Reply(url, 204, [], b"")


class Traffic:
    """A replay or a recording. None for an answer makes the request fail in the page."""

    def __init__(self, network: Network) -> None:
        self.network = network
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
        super().__init__(like.network)
        self.document = Reply("", 200, [], b"")
