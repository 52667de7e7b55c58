"""What the text gives on one page."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from serrano_scrapy.dom.page import Element, Page
from serrano_scrapy.dom.snapshot import Snapshot
from serrano_scrapy.errors import WrapperError
from serrano_scrapy.infer.pages import Pages
from serrano_scrapy.playground.errors import Problem
from serrano_scrapy.replicas.replica import Replica
from serrano_scrapy.serrano import Record
from serrano_scrapy.state.branch import Branch
from serrano_scrapy.web.http import digest


class Mark(NamedTuple):
    """The elements that a step matched. `field` is empty for a step that reads no value."""

    line: int | None
    field: str
    elements: list[Element]
    step: int = -1  # Its number in a script.


class Exit(NamedTuple):
    """An EVENT that the page's service issued. `key` names it in a route, whatever the text says."""

    key: str
    step: int
    element: Element | None
    branch: Branch
    variables: dict[str, Any]


class Crumb(NamedTuple):
    key: str
    label: str
    service: str


@dataclass
class Scene:
    crumbs: list[Crumb]  # The way here, from the first page on.
    lines: tuple[int, int] | None = None  # Of the page's service.
    earlier: list[Scene] = field(default_factory=list)  # On the way here, with the same service.
    columns: list[str] = field(default_factory=list)  # That the text has anywhere.
    items: list[Any] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    exits: list[Exit] = field(default_factory=list)
    is_cut: bool = False  # A repeating DO may not have come to its end.
    snapshot: Snapshot = field(init=False)
    key: str = field(init=False)  # Equal for scenes that look alike and number their elements alike.
    end: Branch | None = field(init=False)  # Goes on from here. None if no browser shows the page.

    @property
    def page(self) -> Page:
        return self.snapshot.page

    @property
    def pages(self) -> Pages:
        return Pages(*(scene.page for scene in (*self.earlier, self)))

    @property
    def route(self) -> list[str]:
        return [crumb.key for crumb in self.crumbs[1:]]

    @property
    def service(self) -> str:
        return self.crumbs[-1].service

    async def end_at(self, replica: Replica) -> None:
        self.snapshot = snapshot = replica.snapshot
        self.end = Branch(await replica.position(None), None, lineage=replica.lineage) if replica.is_rendered else None
        facts = replica.lineage, self.page.url, snapshot.digest(), len(self.page.elements), self.end is None
        self.key = digest(ascii(facts).encode())

    def matches(self, step: int) -> list[Element]:
        """Of a script's step, on this page and the earlier ones."""
        return [
            element
            for scene in (*self.earlier, self)
            for mark in scene.marks
            if mark.step == step
            for element in mark.elements
            if scene.snapshot.holds(element)
        ]

    def item_of(self, record: Record, fields: dict[str, Any], line: int | None = None) -> dict[str, Any] | None:
        """The item as the pipeline would finish it. Faults go to `line`, or else to their own."""

        def note(error: WrapperError) -> None:
            self.problems.append(Problem(line, str(error)) if line else Problem(error.line, error.cause))

        try:
            return fields | record.fields(note)
        except WrapperError as error:
            note(error)
            return None
