"""What the text gives on one page."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from serrano_scrapy.dom.page import Element, Page
from serrano_scrapy.errors import WrapperError
from serrano_scrapy.playground.errors import Problem
from serrano_scrapy.replicas.replica import Replica
from serrano_scrapy.serrano import Record
from serrano_scrapy.state.branch import Branch
from serrano_scrapy.state.trail import Position
from serrano_scrapy.web.http import digest


class Mark(NamedTuple):
    """The elements that a line matched. `field` is empty for a step that reads no value."""

    line: int | None
    field: str
    elements: list[Element]


class Exit(NamedTuple):
    """An EVENT that the page's service issued. `turn` names it in a route, whatever the text says."""

    turn: str
    element: Element | None
    branch: Branch
    variables: dict[str, Any]


class Crumb(NamedTuple):
    turn: str
    label: str
    service: str


@dataclass
class Scene:
    crumbs: list[Crumb]  # The way here, from the first page on.
    lines: tuple[int, int] | None = None  # Of the page's service.
    items: list[Any] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    exits: list[Exit] = field(default_factory=list)
    page: Page = field(init=False)
    key: str = field(init=False)  # Equal for scenes that look alike and number their elements alike.
    position: Position | None = field(init=False)  # None if no window shows the page.

    @property
    def route(self) -> list[str]:
        return [crumb.turn for crumb in self.crumbs[1:]]

    @property
    def service(self) -> str:
        return self.crumbs[-1].service

    async def end_at(self, replica: Replica) -> None:
        self.page = page = replica.page
        self.position = await replica.position(None) if replica.is_rendered and not replica.frames else None
        facts = replica.lineage, page.url, replica.snapshot.digest(), len(page.elements), self.position is None
        self.key = digest(ascii(facts).encode())

    def mark(self, line: int | None, name: str, elements: list[Element]) -> None:
        self.marks.append(Mark(line, name, elements))

    def item_of(self, record: Record, fields: dict[str, Any], line: int | None = None) -> dict[str, Any] | None:
        """The item as the pipeline would finish it. Faults go to `line`, or else to their own."""

        def note(error: WrapperError) -> None:
            self.problems.append(Problem(line, str(error)) if line else Problem(error.line, error.cause))

        try:
            return fields | record.fields(note)
        except WrapperError as error:
            note(error)
            return None
