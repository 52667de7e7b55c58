"""What a branch has asked of the server, so that nothing is asked twice."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from serrano_scrapy.errors import PageError
from serrano_scrapy.state.sessions import Renewals
from serrano_scrapy.state.trail import Exchange, Store
from serrano_scrapy.web.http import SAFE_METHODS, Ask, Network, Reply


@dataclass
class Sent:
    """A branch's requests so far. A move that is made again, after a crash, sends none of them twice."""

    lineage: str
    counts: Counter[bytes] = field(default_factory=Counter)  # by request key, in the moves that are done
    replies: dict[tuple[bytes, int], asyncio.Future[Reply]] = field(default_factory=dict)  # of the move under way
    readings: set[asyncio.Future[Reply]] = field(default_factory=set)  # fetches that are under way, but for writes
    posts: list[Exchange] = field(default_factory=list)
    earlier_posts: list[Exchange] = field(default_factory=list)  # of a run in which the branch failed
    # When each event was first issued, by lineage. Made again at another time, a POST might not be known for the same.
    presents: dict[str, int | None] = field(default_factory=dict)
    recorded_bytes: int = 0
    attempt: str = ""  # keeps a branch that runs again from getting the same replies from the HTTP cache
    has_doubtful_write: bool = False  # one that failed, and that the server may have acted on
    renewals: Renewals = field(default_factory=Renewals)
    before_write: Callable[[], Awaitable[None]] | None = None
    may_post_to: Callable[[str], bool] | None = None  # while recorded moves are made again

    def abandon(self) -> None:
        """The page is done with. Its long polls would hold places in the downloader until the server answers."""
        self.replies = {key: reply for key, reply in self.replies.items() if reply not in self.readings}
        for reading in self.readings:
            reading.cancel()

    def cache_mark(self, occurrence: int) -> str:
        return f"{self.lineage} {occurrence}{self.attempt}"

    async def fetch(self, ask: Ask, network: Network, store: Store) -> Reply:
        reply = await (network.fetch(ask) if ask.method in SAFE_METHODS else self._write(ask, network, store))
        if reply.header("Set-Cookie"):
            pairs = (pair.strip().partition("=") for pair in ask.headers.get("Cookie", "").split(";"))
            self.renewals.note({name: value for name, _, value in pairs}, network.cookies_after([], reply))
        return reply

    async def _write(self, ask: Ask, network: Network, store: Store) -> Reply:
        if earlier := next((each for each in self.earlier_posts if each.key == store.hash(ask.key)), None):
            self.earlier_posts.remove(earlier)
            self.posts.append(earlier)
            return await store.reply(earlier)
        if self.may_post_to and not self.may_post_to(ask.url):
            raise PageError(f"a replica that needs a live session of its own would repeat the {ask.endpoint}")
        if self.before_write:
            await self.before_write()
        status = 0
        try:
            reply = await network.fetch(ask)
            status = reply.status
        finally:
            self.has_doubtful_write |= status not in (401, 403) and not 0 < status < 400
        if status < 400:
            self.posts.append(exchange_of(ask, reply, store))
        return reply


def exchange_of(ask: Ask, reply: Reply | None, store: Store) -> Exchange:
    reply = reply or Reply(ask.url, 0, [], b"")
    body = store.put(reply.body)
    return Exchange(store.hash(ask.key), ask.endpoint, ask.purpose.value, reply.url, reply.status, reply.headers, body)
