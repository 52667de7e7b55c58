"""What a unit's waits and actions need from a page. A browser provides it, and so does a private copy."""

from typing import Protocol

from serrano_scrapy.dom.css import Css
from serrano_scrapy.dom.page import Element, Page


class Live(Protocol):
    """A page that can be acted on. Elements of earlier snapshots stay valid as arguments.

    It may also have ``current(element) -> Element``, which gives the same node in the newest snapshot, or the
    element itself if the node is gone. Stored elements then follow the page, as they do in a browser.
    Without it they read as they were when selected.
    """

    def page(self) -> Page:
        """The newest snapshot. It is asked for again after each effect."""

    def wait(self, selector: Css, seconds: float | None) -> bool:
        """Whether the selector matched in time. None is no limit."""

    def click(self, element: Element) -> None:
        """Clicks the element."""

    def fill(self, element: Element, value: str | list[str]) -> None:
        """jQuery's ``val(value)``. A list picks options, or ticks a box whose value is in it."""

    def change(self, element: Element, operation: str, *arguments: str) -> None:
        """Runs the jQuery method of that name.

        ``attr`` takes a name and a value, and ``remove`` and ``empty`` nothing. ``text``, ``html``, ``removeAttr``,
        ``addClass``, ``removeClass``, ``append``, ``prepend``, ``before``, ``after`` and ``replaceWith`` take one
        string.
        """
