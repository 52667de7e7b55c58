"""A page's history: a checkpoint and the moves since, each with the replies that it got.

Every part is a blob named by its hash, and a move names the one before. So a branch holds one key however
long its history, and siblings share all of it.
"""

import json
from collections import OrderedDict
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self, TypedDict

from serrano_scrapy.dom.locator import Locator
from serrano_scrapy.state.event import Event
from serrano_scrapy.state.vault import OpenVault
from serrano_scrapy.web.http import Cookies, Purpose, Reply

CACHE_BYTES = 8 << 20


@dataclass(frozen=True, slots=True)
class Blob:
    """Stored by content hash, for as long as an entry or another stored blob needs it."""

    data: bytes
    needs: tuple[str, ...] = ()


@dataclass
class Visitor:
    """What a browser carries from page to page."""

    cookies: Cookies = field(default_factory=list)
    storage: dict[str, Any] = field(default_factory=dict)  # by origin, as browser/page/storage.js reads it


@dataclass
class Position:
    """Where a branch starts from."""

    url: str = ""
    trail: str | None = None
    visitor: str | None = None
    frames: list[Locator] = field(default_factory=list)  # from the window down to the branch's document

    @property
    def needs(self) -> tuple[str, ...]:
        return tuple(key for key in (self.trail, self.visitor) if key)


class Exchange(NamedTuple):
    """One request and its reply."""

    key: str
    endpoint: str
    purpose: str
    url: str
    status: int  # 0: there was no reply
    headers: list[tuple[str, str]]
    body: str  # a blob's key

    @property
    def method(self) -> str:
        return self.endpoint.partition(" ")[0]


class Press(TypedDict):
    """Where a click came down."""

    path: list[int]
    place: dict[str, float]


class Take(TypedDict):
    """How a move went, by which the page script imitates it and checks the outcome."""

    outcome: int  # a hash of the URL, the requests, the random numbers drawn and perhaps the DOM
    withDom: bool
    imitable: bool
    readsFocus: bool
    press: Press | None
    layout: bool  # the page made use of it


class JsonReply(NamedTuple):
    mark: str  # tells it from all others
    url: str
    data: Any = None
    failure: str = ""  # why there is no data


@dataclass
class Move:
    """An event after the move `parent`, or a checkpoint: a document loaded by `visitor`."""

    exchanges: list[Exchange]  # in the order of their replies; a checkpoint's first is its document
    parent: str | None = None
    event: Event | None = None
    visitor: str | None = None
    referer: str = ""
    rendered: bool = True  # false for a checkpoint that no browser has loaded yet
    loaded_nothing: bool = False  # the event brought no code, style or frame
    channels: list[str] = field(default_factory=list)  # that were open at its end; see web/channels.py
    live: bool = False  # the answer to the last event has come over one
    take: Take | None = None
    seed: str = ""  # of the page's random numbers from the event on
    present: int | None = None  # when the event was issued, in milliseconds; None leaves the page's date alone

    def dump(self) -> bytes:
        stored = {name: getattr(self, name) for name in ("exchanges", "parent", "visitor", "referer", "rendered")}
        stored |= {"channels": self.channels, "live": self.live} if self.channels or self.live else {}
        notes = {"loadedNothing": self.loaded_nothing, "take": self.take, "seed": self.seed, "present": self.present}
        return json.dumps(stored | {"action": self.event and self.event.dump() | notes}).encode()

    @classmethod
    def load(cls, data: bytes) -> Self:
        stored = json.loads(data)
        event = stored.pop("action")
        move = cls(**stored | {"exchanges": [Exchange(*exchange) for exchange in stored["exchanges"]]})
        if event:
            move.event, move.loaded_nothing, move.take = Event.load(event), event["loadedNothing"], event["take"]
            move.seed, move.present = event.get("seed") or _implied_seed(move.event), event.get("present")
        return move


def _implied_seed(event: Event) -> str:
    """Of a move that release 0.2 stored, which names none."""
    return json.dumps([event.type, event.target and event.target["path"]])


class BlobCache:
    """The blobs that this process read last."""

    def __init__(self, read: Callable[[str], Awaitable[Blob]]) -> None:
        self._read = read
        self._recent: OrderedDict[str, bytes] = OrderedDict()
        self._size = 0

    async def get(self, key: str) -> bytes:
        if key in self._recent:
            self._recent.move_to_end(key)
            return self._recent[key]
        data = (await self._read(key)).data
        if key not in self._recent:
            self._recent[key] = data
            self._size += len(data)
        while self._size > CACHE_BYTES:
            self._size -= len(self._recent.popitem(last=False)[1])
        return data


class Store:
    """One branch's view of the blobs: those that it made, over those that the job holds."""

    is_second_try = False  # the branch has come to nothing once, and takes up what the server has renewed

    def __init__(self, cache: BlobCache | None = None, vault: OpenVault | None = None) -> None:
        self.made: dict[str, Blob] = {}
        self._cache = cache
        self._vault = vault or OpenVault()

    def hash(self, request: bytes) -> str:
        """The key of an exchange."""
        return self._vault.request_name(request)

    def put(self, data: bytes, needs: tuple[str, ...] = ()) -> str:
        key = self._vault.name(data)
        self.made.setdefault(key, Blob(data, needs))
        return key

    async def get(self, key: str) -> bytes:
        return self.made[key].data if key in self.made or not self._cache else await self._cache.get(key)

    def renewed(self, cookies: Cookies) -> Cookies:
        return cookies

    def put_visitor(self, visitor: Visitor) -> str | None:
        return self.put(json.dumps(vars(visitor)).encode()) if visitor.cookies or visitor.storage else None

    async def visitor(self, key: str | None) -> Visitor:
        return Visitor(**json.loads(await self.get(key))) if key else Visitor()

    def put_move(self, move: Move) -> str:
        needs = {move.parent, move.visitor, *(exchange.body for exchange in move.exchanges)}
        return self.put(move.dump(), tuple(key for key in needs if key))

    async def move(self, key: str) -> Move:
        return Move.load(await self.get(key))

    async def moves(self, key: str | None) -> list[tuple[str, Move]]:
        """From the checkpoint up to the move `key`."""
        chain = []
        while key:
            chain.append((key, move := await self.move(key)))
            key = move.parent
        return chain[::-1]

    async def reply(self, exchange: Exchange) -> Reply:
        return Reply(exchange.url, exchange.status, exchange.headers, await self.get(exchange.body))

    async def json_replies(self, key: str | None, matches: Callable[[str], object]) -> AsyncIterator[JsonReply]:
        """Of the fetches and XHRs whose URLs match, in the trail that ends at `key`, from the latest back."""
        answered: set[str] = set()  # a failure that the page has made good is none
        garbled: dict[str, JsonReply] = {}  # by endpoint. Only an earlier reply shows that it should have been JSON.
        while key:
            move = await self.move(key)
            for position, exchange in reversed(list(enumerate(move.exchanges))):
                is_data = exchange.purpose == Purpose.DATA.value and not exchange.endpoint.startswith("OPTIONS")
                if not is_data or not matches(exchange.url):
                    continue
                reply = JsonReply(f"{key[:16]} {position}", exchange.url)
                if exchange.status // 100 != 2:
                    was_followed = exchange.status // 100 == 3 and bool(answered)
                    if exchange.key not in answered and not was_followed:
                        yield reply._replace(failure=f"HTTP {exchange.status}" if exchange.status else "none came")
                elif body := await self.get(exchange.body):
                    try:
                        reply = reply._replace(data=json.loads(body))
                    except ValueError, RecursionError:
                        if exchange.key not in answered:
                            garbled[exchange.endpoint] = reply._replace(failure="it is no JSON")
                        continue
                    if exchange.endpoint in garbled:
                        yield garbled.pop(exchange.endpoint)
                    answered.add(exchange.key)
                    yield reply
            key = move.parent
