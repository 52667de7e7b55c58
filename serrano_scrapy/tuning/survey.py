"""What a script did on a sample of its pages, and how two such runs differ."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any, NamedTuple

from serrano_scrapy.boded.script import Script
from serrano_scrapy.boded.steps import Step
from serrano_scrapy.cleaning.literals import Json
from serrano_scrapy.dom.page import Element, Page
from serrano_scrapy.upkeep.words import brief, counted

# Names a branch in every form of a script: the seed's number, then for each fork on the way there the number of
# its step in the script as written, and its place among that step's forks.
type Way = tuple[int, ...]


class DataReply(NamedTuple):
    """JSON that a page got from its own origin, by GET."""

    url: str
    data: Json


class Issued(NamedTuple):
    """An EVENT that has forked."""

    way: Way
    element: Element | None
    variables: dict[str, Any]


@dataclass(eq=False)
class Pass:
    """One run through the steps of a service or a FOREACH. The keys are steps' numbers."""

    page: Page
    element: Element | None = None
    values: dict[int, Json] = field(default_factory=dict)
    turns: dict[int, list[Pass]] = field(default_factory=dict)
    issued: dict[int, Issued] = field(default_factory=dict)

    def walk(self) -> Iterator[Pass]:
        yield self
        for turns in self.turns.values():
            for turn in turns:
                yield from turn.walk()


@dataclass(eq=False)
class Visit:
    """One branch of the sample."""

    way: Way
    service: str = ""
    url: str = ""
    items: list[Json] = field(default_factory=list)
    children: dict[Way, dict[str, Any]] = field(default_factory=dict)  # with the fields that they inherit
    failures: list[str] = field(default_factory=list)
    is_load: bool = False  # it began with a page load, and not with an event in the browser
    is_rendered: bool = False
    # Only of the script as written:
    steps: Pass | None = None
    served: Page | None = None
    replies: list[DataReply] = field(default_factory=list)  # since its parent forked it

    def difference(self, other: Visit) -> str:
        """Values are compared as JSON text, so types and the order of fields count."""
        if other.failures and not self.failures:
            return f"it fails: {other.failures[0]}"
        if self.failures and not other.failures:
            return f"it hides the failure {self.failures[0]}"
        if len(self.items) != len(other.items):
            return f"{self.url} gives {counted(len(other.items), 'item')} in place of {len(self.items)}"
        if self.children.keys() != other.children.keys():
            return f"{self.url} leads to other pages"
        pairs = [*zip(self.items, other.items, strict=True)]
        pairs += [(fields, other.children[way]) for way, fields in self.children.items()]
        for old, new in pairs:
            assert isinstance(old, dict) and isinstance(new, dict)
            for was, now in zip_longest(old.items(), new.items(), fillvalue=("a field", None)):
                if json.dumps(was) != json.dumps(now):
                    return f"on {self.url}, {was[0]} is {brief(now[1])} in place of {brief(was[1])}"
        return ""


@dataclass
class Survey:
    script: Script
    visits: dict[Way, Visit] = field(default_factory=dict)  # in the order in which they ran
    seconds: float = 0
    browser_work: int = 0  # pages rendered, replays and clicks tried
    runs_ahead: bool = False  # a page's date has got far ahead of the present
    has_tried_links: bool = False
    difference: str = ""  # the first, from the survey that it is compared with

    def of(self, service: str) -> list[Visit]:
        return [visit for visit in self.visits.values() if visit.service == service]

    def passes(self, service: str) -> list[Pass]:
        return [each for visit in self.of(service) if visit.steps for each in visit.steps.walk()]

    def service_of(self, step: Step) -> str:
        return next(name for name, service in self.script.services.items() if step in service.walk())

    def issued(self, step: Step) -> list[tuple[Pass, Issued, Visit]]:
        """The step's forks that were sampled, and whose service has run."""
        found = []
        for each in self.passes(self.service_of(step)):
            issued = each.issued.get(step.number)
            if issued and (child := self.visits.get(issued.way)) and child.steps:
                found.append((each, issued, child))
        return found

    @property
    def item_count(self) -> int:
        return sum(len(visit.items) for visit in self.visits.values())
