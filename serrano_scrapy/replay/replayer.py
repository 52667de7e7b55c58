"""Brings a tab to the end of a trail.

Real input and requests cost about 10 ms a move, so a detail on page n of a listing would cost n times that. Runs of
clicks are therefore imitated inside the page, where it cannot tell: its code never asks whether an event is trusted,
and each move has to end in the same DOM, URL, requests and random state as it did at first. A real event always
follows, so pointer, focus and selection are the browser's own. After any difference, all is replayed with real input.
"""

from base64 import b64encode
from collections.abc import Callable
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING

from serrano_scrapy.browser.answers import passed_headers, status_text
from serrano_scrapy.browser.lost import BrowserLost
from serrano_scrapy.browser.messages import News, RecordedMove, RecordedReply, event_order
from serrano_scrapy.errors import PageError
from serrano_scrapy.replay.readable import readable_headers
from serrano_scrapy.replay.replay import Replay
from serrano_scrapy.replay.sources import Sources
from serrano_scrapy.state.trail import Exchange, Move, Take
from serrano_scrapy.web.http import REDIRECTS, Reply, origin_of

if TYPE_CHECKING:
    from serrano_scrapy.browser.tab import Tab

Trail = list[tuple[str, Move]]

MOVES_AT_ONCE = 50  # they share one BODED_TIMEOUT


class Replayer:
    def __init__(self, tab: Tab, sources: Sources, discerning: set[str], count: Callable[[str], None]) -> None:
        """`discerning` holds the origins whose pages have told a shortcut from the real thing."""
        self._tab, self._sources, self._store = tab, sources, sources.store
        self._discerning, self._count = discerning, count

    async def catch_up(self, trail: Trail, click_follows: bool) -> None:
        self._count("replays")
        keys, moves = [key for key, _ in trail], [move for _, move in trail]
        left = moves[keys.index(self._tab.state) + 1 :] if self._tab.state in keys else moves
        origin = origin_of(moves[0].exchanges[0].url)
        imitated = [origin not in self._discerning and _is_imitable(move, origin) for move in left]
        imitated[-1] &= click_follows
        self._tab.state = None
        if not any(imitated):
            await self._all_for_real(left)
        elif not await self._with_shortcuts(left, imitated, origin):
            self._discerning.add(origin)
            self._count("replays/repeated")
            await self._all_for_real(moves)
        self._tab.state = keys[-1]

    async def _all_for_real(self, moves: list[Move]) -> News:
        """Gives the page's last news."""
        return [await self._for_real(move) for move in moves][-1]

    async def _with_shortcuts(self, moves: list[Move], imitated: list[bool], origin: str) -> bool:
        """Whether the page came out the same."""
        try:
            for is_imitated, group in groupby(zip(moves, imitated, strict=True), itemgetter(1)):
                run = [move for move, _ in group]
                if is_imitated and not await self._in_page(run, origin):
                    return False
                if not is_imitated and _outcome((await self._all_for_real(run)).get("take")) != _outcome(run[-1].take):
                    return False
            return True
        except BrowserLost:
            raise
        except PageError:
            if self._tab.lost.done():
                raise
            return False

    async def _for_real(self, move: Move) -> News:
        tab = self._tab
        if move.event:
            try:
                steady = await tab.supervise(tab.perform(move, None, replayed=True), self._traffic(move))
            except BrowserLost:
                raise
            except PageError as error:
                raise PageError(f"in a replay: {error}") from None
        else:
            tab.count_document()
            document, visitor = await self._store.reply(move.exchanges[0]), await self._store.visitor(move.visitor)
            steady = await tab.supervise(tab.load(document, move.referer, visitor, None), self._traffic(move))
        return steady.news

    async def _in_page(self, moves: list[Move], origin: str) -> bool:
        self._count("replays/shortcuts")
        described: list[RecordedMove] = [
            {"event": event_order(move, replayed=True), "replies": await self._replies(move, origin)} for move in moves
        ]
        for first in range(0, len(described), MOVES_AT_ONCE):
            replaying = self._tab.replay_in_page(described[first : first + MOVES_AT_ONCE])
            if not await self._tab.supervise(replaying, self._traffic(Move([]))):
                return False
        return True

    async def _replies(self, move: Move, origin: str) -> list[RecordedReply]:
        methods = ((each.method, each) for each in move.exchanges)
        return [
            _as_seen(method, await self._store.reply(each), origin) for method, each in methods if method != "OPTIONS"
        ]

    def _traffic(self, move: Move) -> Replay:
        return Replay(self._sources, move)


def _outcome(take: Take | None) -> int | None:
    return take["outcome"] if take else None


def _is_imitable(move: Move, origin: str) -> bool:
    is_plain = move.loaded_nothing and move.take and move.take["imitable"]
    # In the page, a request finds its reply by method and URL alone.
    is_clear = len({each.key for each in move.exchanges}) == len({(each.endpoint, each.url) for each in move.exchanges})
    # Only the browser can deny a reply. One that it denied must not get into the page at all.
    is_readable = all(readable_headers(each.url, each.headers, origin) is not None for each in move.exchanges)
    return bool(is_plain) and is_clear and is_readable and all(map(_needs_no_network, move.exchanges))


def _needs_no_network(exchange: Exchange) -> bool:
    """Only the browser's network code can set a cookie or follow a redirect."""
    sets_cookie = any(name.lower() == "set-cookie" for name, _ in exchange.headers)
    return 200 <= exchange.status < 600 and exchange.status not in REDIRECTS and not sets_cookie


def _as_seen(method: str, reply: Reply, origin: str) -> RecordedReply:
    """As much of a reply as the browser shows to a page of `origin`."""
    return {
        "key": f"{method} {reply.url}",
        "url": reply.url,
        "status": reply.status,
        "statusText": status_text(reply),
        "headers": readable_headers(reply.url, passed_headers(reply), origin) or [],
        "body": b64encode(reply.body).decode(),
    }
