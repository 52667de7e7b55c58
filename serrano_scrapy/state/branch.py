"""A branch's replay state, and what running it gives."""

import json
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self, TypedDict

from serrano_scrapy.dom.bearings import Bearings
from serrano_scrapy.dom.locator import Locator
from serrano_scrapy.state.event import Event
from serrano_scrapy.state.trail import Exchange, Position

BLANK = "about:blank"  # where a script without a first URL starts


class PackedNode(TypedDict, total=False):
    """A FOREACH's node: a place in the branch's page, a copy as text or XML, or a plain value."""

    locator: Locator
    attribute: str | None
    text: str
    xml: str
    value: Any


class Caption(TypedDict):
    """The words of what a branch came from."""

    element: str  # of its event
    turn: str  # the node or value of the FOREACH around that


@dataclass
class Task:
    """What a script is to do with a branch's page."""

    steps: int = 0  # the number of the service or FOREACH that holds them
    service: str = ""
    variables: dict[str, Any] = field(default_factory=dict)
    nodes: dict[str, PackedNode] = field(default_factory=dict)  # of the FOREACHes above, by name
    node: PackedNode | None = None  # of the FOREACH whose turn this is
    part: list[int] | None = None  # of that FOREACH's numbers or rows, if it has these and not one turn: start, stop
    seen: str = ""  # marks of the pages higher up in the branch
    once: bool = False
    ever: bool = False  # `once` holds across crawls
    before: dict[str, str] | None = None  # what its steps would have found before the event
    looks_disabled: bool = False  # the event's element, so the event may rightly have no effect
    matched: bool | None = None  # whether any VAR has on this page; None before the first
    caption: Caption | None = None  # only with a trace
    recorded_from: list[int] | None = None  # in a recording: the parent's tape, and the place among its forks

    def dump(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value != DEFAULT_TASK[name]}

    @classmethod
    def load(cls, stored: dict[str, Any]) -> Self:
        return cls(**{name: value for name, value in stored.items() if name in DEFAULT_TASK})


DEFAULT_TASK = vars(Task())


@dataclass
class Branch:
    position: Position
    event: Event | None  # issued on a replica of `position`; None to go on from there as it is
    task: Task = field(default_factory=Task)
    line: int | None = None  # of the step or the URL that made it
    lineage: str = ""  # a hash of the events that led here
    parent: str | None = None  # the id of its entry
    depth: int = 0
    failed_runs: int = 0
    optional: bool = False
    is_next: bool = False  # it is the next page of a loop, which must not be skipped
    under: str | None = None  # the id of the nearest entry above it whose page BODED_SEEN is to remember
    blobs: dict[str, str] = field(default_factory=dict)  # the keys of its large variables, which are stored as null
    secrets: list[str] = field(default_factory=list)  # the names of those known so far
    done: list[str] = field(default_factory=list)  # the ids of its children from a run in which it then failed
    given: list[dict[str, str]] = field(default_factory=list)  # its items from that run, if they have no key
    posts: list[Exchange] = field(default_factory=list)  # that the server took in that run
    presents: dict[str, int | None] = field(default_factory=dict)  # see Sent

    @property
    def visits(self) -> str | None:
        """The URL, if the branch starts with a page load that needs no replica."""
        return self.event.visits if self.event else None

    @property
    def url(self) -> str:
        return self.visits or self.position.url

    @property
    def is_seed(self) -> bool:
        return not self.position.url

    @property
    def needs(self) -> tuple[str, ...]:
        return (*self.position.needs, *self.blobs.values(), *(post.body for post in self.posts))

    def dump(self) -> bytes:
        task = self.task.dump()
        if self.blobs:
            task["variables"] = self.task.variables | dict.fromkeys(self.blobs)
        stored = vars(self) | {"position": vars(self.position), "task": task}
        del stored["event"]
        return json.dumps(stored | {"action": self.event and self.event.dump()}).encode()

    @classmethod
    def load(cls, data: bytes) -> Self:
        stored = json.loads(data)
        stored.pop("format", None)  # format 1 had it in each branch
        event = stored.pop("action")
        parts = {
            "position": Position(**stored["position"]),
            "event": event and Event.load(event),
            "blobs": dict(stored["blobs"]),
            "task": Task.load(stored["task"]),
            "posts": [Exchange(*post) for post in stored["posts"]],
        }
        return cls(**stored | parts)


class Turn(NamedTuple):
    """A branch's place in the serial loops of its parent."""

    groups: tuple[str, ...] = ()
    after: str | None = None


class Fork(NamedTuple):
    branch: Branch
    turn: Turn = Turn()
    once: str | None = None
    bearings: Bearings | None = None  # of its element, in a repeating DO


@dataclass
class Tally:
    runs: int = 0
    matches: int = 0
    seconds: float = 0
    misses: int = 0  # texts in which a VAR found no value of the kind that it asks for
    missed_text: str = ""  # the first of them


@dataclass(frozen=True)
class Fault:
    place: str  # FILE:LINE
    url: str
    cause: str
    error: BaseException | None = None  # of Python, if there is one behind it

    def __str__(self) -> str:
        return f"{self.place}: {self.url}: {self.cause}"


class KeyedItem(NamedTuple):
    item: Any
    key: str


@dataclass
class Harvest:
    """Filled as the branch runs, so that it holds what came before a failure too."""

    items: list[Any] = field(default_factory=list)
    keys: dict[int, KeyedItem] = field(default_factory=dict)  # of the items that have one, by their id
    forks: list[Fork] = field(default_factory=list)
    failures: list[Fault] = field(default_factory=list)
    marks: set[str] = field(default_factory=set)  # remembered for the whole job, for its last lines
    steps: dict[int, Tally] = field(default_factory=dict)  # by the step's number in its script

    lacks_values: bool = False  # no VAR has matched, though something else has

    def clear(self) -> None:
        vars(self).update(vars(Harvest()))

    def fail(self, place: str, url: str, error: BaseException) -> None:
        self.failures.append(Fault(place, url, str(error), error.__cause__))
