"""A snapshot of a replica's document, with what it takes to point at its elements."""

from dataclasses import dataclass, field
from functools import cached_property

from serrano_scrapy.dom.locator import Locator, Locators
from serrano_scrapy.dom.page import Element, Page
from serrano_scrapy.errors import PageError


@dataclass(eq=False)
class Snapshot:
    page: Page
    volatile: list[int] = field(default_factory=list)  # what changes by itself, as Page.digest takes it
    serial: str = ""  # under which the tab that took it knows its elements
    version: int = -1  # of the live DOM
    rotating: list[int] = field(default_factory=list)  # what a carousel changes: volatile until an event steers it
    plain_links: set[int] | None = None  # the positions of links that no script watches

    @cached_property
    def locators(self) -> Locators:
        return Locators(self.page, self.volatile)

    @property
    def has_frames(self) -> bool:
        return next(self.page.root.iter("iframe", "frame"), None) is not None

    def locator(self, element: Element) -> Locator:
        if not self.holds(element):
            raise PageError(f"the <{element.tag}> is no longer in the page")
        return self.locators.of(element) | {"serial": self.serial, "position": self.page.index(element)}

    def holds(self, element: Element) -> bool:
        return element.getroottree().getroot() is self.page.root

    def digest(self) -> str:
        return self._digest

    @cached_property
    def _digest(self) -> str:
        return self.page.digest(self.volatile)

    def digests(self) -> set[str]:
        """All by which the page may be known again, whether or not its carousels are being steered by then."""
        if not self.rotating:
            return {self.digest()}
        volatile, rotating = set(self.volatile), set(self.rotating)
        return {self.page.digest(volatile | rotating), self.page.digest(volatile - rotating)}

    def successor(self, element: Element, earlier: Snapshot) -> Element | None:
        """What stands for an element that the page has rendered anew: its like, else what is in its very place."""
        locator = earlier.locators.of(element)
        if (found := self.locators.find(locator)) is not None:
            return found
        found = self.locators.at(locator["path"])
        if found is None or found.tag != element.tag:
            return None
        parents = found.getparent(), element.getparent()
        sizes = {None if parent is None else len(parent) for parent in parents}
        return found if len(sizes) == 1 else None
