"""Which of a page's replies `response` may read."""

import asyncio

import pytest

from serrano_scrapy.state.trail import Exchange, Move, Store
from serrano_scrapy.web.http import Purpose


@pytest.mark.parametrize(
    ("replies", "latest_first"),
    [
        ([("a?1", 200, "1"), ("a?2", 200, "2")], [2, 1]),
        ([("a?1", 200, "1"), ("a?2", 500, "2")], ["HTTP 500", 1]),
        ([("a?1", 200, "1"), ("a?2", 0, "")], ["none came", 1]),
        ([("a?1", 200, "1"), ("a?2", 302, "")], ["HTTP 302", 1]),
        ([("a?1", 200, "1"), ("a?2", 200, "<p>Slow down")], ["it is no JSON", 1]),
        ([("a?1", 200, "1"), ("a?2", 429, ""), ("a?2", 200, "2")], [2, 1]),
        ([("a?1", 200, "1"), ("a?2", 302, ""), ("a/new", 200, "2")], [2, 1]),
        ([("a?1", 200, "1"), ("a/help", 200, "<p>"), ("a/ping", 204, ""), ("b", 500, "")], [1]),
    ],
)
def test_a_failed_reply_stands_between(replies, latest_first):
    store, key = Store(), None
    for url, status, body in replies:
        exchange = Exchange(url, url.partition("?")[0], Purpose.DATA.value, url, status, [], store.put(body.encode()))
        key = store.put_move(Move([exchange], key))

    async def read():
        return [reply.failure or reply.data async for reply in store.json_replies(key, lambda url: "a" in url)]

    assert asyncio.run(read()) == latest_first
