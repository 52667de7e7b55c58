"""What a branch has asked of the server, so that nothing is asked twice."""

import asyncio
from collections import Counter
from dataclasses import dataclass, field

from serrano_scrapy.state.trail import Exchange, Store
from serrano_scrapy.web.http import SAFE_METHODS, Ask, Network, Reply


@dataclass
class Sent:
    """A branch's requests so far. A move that is made again, after a crash, sends none of them twice."""

    lineage: str
    counts: Counter[bytes] = field(default_factory=Counter)  # by request key, in the moves that are done
    replies: dict[tuple[bytes, int], asyncio.Future[Reply]] = field(default_factory=dict)  # of the move under way
    posts: list[Exchange] = field(default_factory=list)
    earlier_posts: list[Exchange] = field(default_factory=list)  # of a run in which the branch failed
    # When each event was first issued, by lineage. Made again at another time, a POST might not be known for the same.
    presents: dict[str, int | None] = field(default_factory=dict)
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
