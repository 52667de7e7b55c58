"""A recorded crawl: for each branch, the snapshots that its steps saw and what they made of them."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from serrano_scrapy.dom.links import link_around
from serrano_scrapy.dom.page import Element, Page
from serrano_scrapy.dom.text import text_of
from serrano_scrapy.errors import SetupError
from serrano_scrapy.state.event import Event
from serrano_scrapy.state.spellings import HIDDEN
from serrano_scrapy.upkeep.words import brief

ANY_FILE = "any"  # among a tape's files, if an event brought one


class Damaged(SetupError):
    def __init__(self, cause: str, place: str = "the fixture") -> None:
        super().__init__(f"{place} is damaged ({cause}); record it again")


@dataclass(frozen=True)
class TapedEvent:
    """`page` is a position in the tape's pages, and `element` one in that page."""

    kind: str
    page: int | None = None
    element: int | None = None
    value: str = ""

    def fits(self, other: TapedEvent) -> bool:
        """A secret in this event's value stands for any text."""
        if (self.kind, self.page, self.element) != (other.kind, other.page, other.element):
            return False
        if HIDDEN not in self.value:
            return self.value == other.value
        return bool(re.fullmatch(".*".join(map(re.escape, self.value.split(HIDDEN))), other.value, re.DOTALL))


@dataclass
class TapedCall:
    """Something that the steps asked of the browser, and the page that they had afterwards."""

    name: str
    page: int
    depth: int = 0  # in frames
    event: TapedEvent | None = None
    error: str = ""
    result: Any = None  # of code


@dataclass
class TapedFork:
    event: TapedEvent
    service: str
    tape: int | None = None  # None if it fell outside the page limit, or its steps did not run


@dataclass
class Fetched:
    url: str
    calls: int  # that had been made when it was read
    rank: int  # among the page's replies then, from the latest
    data: Any
    mark: str = ""
    failure: str = ""


@dataclass
class Sight:
    """What one selector matched on one page, and in which records it searched."""

    page: int
    scopes: list[int] = field(default_factory=list)
    found: list[int] = field(default_factory=list)


@dataclass
class Tape:
    """One branch."""

    url: str  # that was asked for
    group: str = ""  # its service, or its unit
    is_seed: bool = False
    items: list[dict[str, Any]] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)  # their causes
    forks: list[TapedFork] = field(default_factory=list)
    calls: list[TapedCall] = field(default_factory=list)
    depth: int = 0
    layout: bool = False  # its pages say what is hidden
    follows: dict[str, int] = field(default_factory=dict)  # "page element later-page" to the same element there
    fetched: list[Fetched] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)  # the paths that functions gave, by the number of calls made
    sights: dict[str, list[Sight]] = field(default_factory=dict)  # by the selector's key
    pages: list[Page] = field(default_factory=list)

    def number(self, page: Page) -> int:
        if page not in self.pages:
            self.pages.append(page)
        return self.pages.index(page)

    def forget_pages(self, kept: int) -> None:
        del self.pages[kept:]
        self.follows = {key: found for key, found in self.follows.items() if int(key.split()[-1]) < kept}
        self.sights = {key: [each for each in seen if each.page < kept] for key, seen in self.sights.items()}

    def place(self, element: Element | None) -> tuple[int, int] | tuple[None, None]:
        root = None if element is None else element.getroottree().getroot()
        for number, page in enumerate(self.pages):
            if page.root is root and element is not None and isinstance(element.tag, str):
                return number, page.index(element)
        return None, None

    def page(self, number: int) -> Page:
        if not 0 <= number < len(self.pages):
            raise Damaged(f"{self.url} has no snapshot {number}")
        return self.pages[number]

    def element(self, page: int, position: int) -> Element:
        if not 0 <= position < len(self.page(page).elements):
            raise Damaged(f"{self.url} has no element {position}")
        return self.pages[page].elements[position]

    def event(self, kind: str, element: Element | None = None, value: Any = None) -> TapedEvent:
        link = link_around(element) if kind == "ONCLICK" and element is not None else None
        text = value if isinstance(value, str) else "" if value is None else json.dumps(value)
        page, position = self.place(element if link is None else link)
        return TapedEvent(kind, page, position, text)

    def taped(self, event: Event) -> TapedEvent:
        return self.event(event.type, event.element, event.value)

    def describe(self, event: TapedEvent | None) -> str:
        if not event:
            return "nothing"
        if event.kind == "URL":
            return f"the link {event.value}"
        if event.page is None or event.element is None:
            return f"{event.kind} {event.value}".strip()
        # Not the value: it may be a password that the script has in it.
        element = self.element(event.page, event.element)
        label = text_of(element) or element.get("name") or element.get("id")
        return f"{event.kind} on <{element.tag}>" + (f" {brief(label)}" if label else "")


@dataclass
class Fixture:
    time: float
    limit: int  # of pages, and of the rounds of one repeating DO
    arguments: dict[str, str] = field(default_factory=dict)
    secret_arguments: list[str] = field(default_factory=list)
    start: str = ""  # the INIT's url, as the script has it
    failures: list[str] = field(default_factory=list)  # as the crawl named them
    tapes: list[Tape] = field(default_factory=list)

    @property
    def item_count(self) -> int:
        return sum(len(tape.items) for tape in self.tapes)
