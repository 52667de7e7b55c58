"""What the crawler and the page script say to each other. page/main.js has the calls.

page/messages.d.ts is made from these classes, by `python -m tests.support.declarations`.
"""

from typing import Any, NotRequired, TypedDict

from serrano_scrapy.dom.locator import Locator
from serrano_scrapy.state.event import CodeInput, EventValue, Upload
from serrano_scrapy.state.trail import Move, Take

type OriginStorage = dict[str, Any]  # as page/state/storage.js reads it


# To the page


class EventOrder(TypedDict):
    """An event to ready, as `Event` and `Move` describe it."""

    type: str
    value: EventValue
    target: Locator | None
    repeats: bool
    stepwise: bool
    file: Upload | None
    code: CodeInput | None
    seed: str
    present: int | None
    replayed: bool
    loadedNothing: bool
    take: Take | None
    retried: NotRequired[bool]  # the input missed, and the move goes on
    simulate: NotRequired[bool]  # it has missed too often, so the page script is to imitate it


def event_order(move: Move, replayed: bool) -> EventOrder:
    assert move.event
    return {
        "type": move.event.type,
        "value": move.event.value,
        "target": move.event.target,
        "repeats": move.event.repeats,
        "stepwise": move.event.stepwise,
        "file": move.event.file,
        "code": move.event.code,
        "seed": move.seed,
        "present": move.present,
        "replayed": replayed,
        "loadedNothing": move.loaded_nothing,
        "take": move.take,
    }


class SnapshotOrder(TypedDict):
    serial: str  # under which the page keeps the snapshot's elements
    layout: bool  # say what is hidden
    known: int | None  # not if the DOM is still at this version
    lazily: bool  # not if the next round of a repeating event can do without


class SettleOrder(TypedDict):
    origins: list[str]  # that have storage
    stay: bool  # the navigation that the page announced is not coming
    snapshot: SnapshotOrder | None
    take: bool
    framed: bool  # the tab shows several documents
    now: float | None  # the time since the move began that they have all reached; None lets each run on by itself


class RecordedReply(TypedDict):
    key: str  # the request's method and URL
    url: str
    status: int
    statusText: str
    headers: list[tuple[str, str]]
    body: str  # base64


class RecordedMove(TypedDict):
    event: EventOrder
    replies: list[RecordedReply]


# From the page


class Readied(TypedDict, total=False):
    """The trusted input that an event needs, or what became of it without."""

    point: list[float]
    clicks: int
    move: bool  # the pointer travels to the point before it presses
    away: bool  # and leaves the page first
    wheel: list[float]  # right and down
    drag: list[float]  # from the point, likewise
    text: str
    key: str
    scrolled: bool
    gone: bool  # the element of a repeating event is no longer shown
    refusal: str


class CodeOutcome(TypedDict, total=False):
    """Empty if the code has led to another document."""

    pending: bool
    json: str | None
    error: str


class SnapshotNews(TypedDict):
    dump: Any  # a Dump of dom/page.py, which dump.js writes
    volatile: list[int]  # see Snapshot
    rotating: list[int]


class NextRound(TypedDict):
    target: Locator | None


class RepeatNews(TypedDict):
    grew: bool
    textChanged: bool
    again: NextRound | None


class StorageNews(TypedDict):
    origin: str
    now: OriginStorage
    born: NotRequired[OriginStorage]  # as the document found it


class DownloadNews(TypedDict):
    url: str
    name: str
    type: NotRequired[str]
    body: NotRequired[str]  # base64, of a file that the page made itself


class News(TypedDict, total=False):
    """What a document reports when it has run as far as it can."""

    missed: bool  # the input landed elsewhere
    busy: bool  # anything happened
    leaving: bool
    closed: bool
    elsewhere: bool  # it has sent another frame away
    windows: int  # how many it has opened
    refused: str | None  # a URL that is not of the web
    download: DownloadNews | None
    next: float  # it has stopped before a timer that is due then, on the scale of SettleOrder's `now`
    paused: bool  # it has a poll that only real time will continue
    channels: list[str]  # its sockets, streams and workers, which may change it at any time
    usedChannel: bool  # the move set off messages on a socket or stream
    rejected: bool  # a request of the move failed in the page's eyes
    farAhead: bool  # the page's date is so far ahead that events will soon have to wait for the present
    url: str
    version: int  # of the DOM
    workers: bool
    loaded: bool  # the move brought scripts, styles or frames
    storage: StorageNews | None
    repeat: RepeatNews | None
    snapshot: SnapshotNews
    take: Take | None
    same: bool  # the moves that it replayed went as at first


class Remark(TypedDict, total=False):
    """What a document says unasked, through the console."""

    errorReply: str | None  # the URL of one that it has just got
    origin: str  # whose storage it uses
    left: OriginStorage  # as it leaves it
    packing: bool  # the window is about to leave, and has yet to tell of its storage
