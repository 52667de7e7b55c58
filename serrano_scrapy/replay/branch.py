"""A branch's replay state, and what running it gives."""

import json
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from serrano_scrapy.errors import SetupError
from serrano_scrapy.replay.trail import Action, Exchange, Position

FORMAT = 1  # of branches, moves and visitors in a stored job


@dataclass
class Branch:
    position: Position
    action: Action | None  # done on a replica of `position`; None to go on from there as it is
    task: dict[str, Any] = field(default_factory=dict)  # what its spider is to do with the page
    line: int | None = None  # of the step or the URL that made it
    lineage: str = ""  # a hash of the actions that led here
    depth: int = 0
    optional: bool = False
    blobs: list[str] = field(default_factory=list)  # that the task needs
    secrets: list[str] = field(default_factory=list)  # the names of those known so far
    done: list[str] = field(default_factory=list)  # the keys of what it gave in a run in which it then failed
    posts: list[Exchange] = field(default_factory=list)  # that the server took in that run

    @property
    def visits(self) -> str | None:
        """The URL, if the branch starts with a page load that needs no replica."""
        return self.action["value"] if self.action and self.action["type"] == "VISIT" else None

    @property
    def url(self) -> str:
        return self.visits or self.position.url

    @property
    def needs(self) -> tuple[str, ...]:
        return (*self.position.needs, *self.blobs, *(post.body for post in self.posts))

    def dump(self) -> bytes:
        return json.dumps({**vars(self), "position": vars(self.position), "format": FORMAT}).encode()

    @classmethod
    def load(cls, data: bytes) -> "Branch":
        fields = json.loads(data)
        if (found := fields.pop("format")) != FORMAT:
            raise SetupError(f"the job's branches have format {found}, and this release reads format {FORMAT}")
        posts = [Exchange(*post) for post in fields["posts"]]
        return cls(**fields | {"position": Position(**fields["position"]), "posts": posts})


def visit(url: str) -> Action:
    return {"type": "VISIT", "value": url}


class Turn(NamedTuple):
    """A branch's place in the serial loops of its parent."""

    groups: tuple[str, ...] = ()
    after: str | None = None


class Fork(NamedTuple):
    branch: Branch
    turn: Turn = Turn()
    once: str | None = None


@dataclass
class Tally:
    runs: int = 0
    matches: int = 0
    seconds: float = 0


@dataclass(frozen=True)
class Fault:
    place: str  # FILE:LINE
    url: str
    cause: str
    error: BaseException | None = None  # of Python, if there is one behind it

    def __str__(self) -> str:
        return f"{self.place}: {self.url}: {self.cause}"


@dataclass
class Harvest:
    """Filled as the branch runs, so that it holds what came before a failure too."""

    items: list[Any] = field(default_factory=list)
    forks: list[Fork] = field(default_factory=list)
    failures: list[Fault] = field(default_factory=list)
    marks: set[str] = field(default_factory=set)  # remembered for the whole job, for its last lines
    steps: dict[int, Tally] = field(default_factory=dict)  # by the step's number in its script

    def fail(self, place: str, url: str, error: BaseException) -> None:
        self.failures.append(Fault(place, url, str(error), error.__cause__))
