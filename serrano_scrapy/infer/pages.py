"""The pages that examples come from. What is inferred holds on all of them."""

from collections.abc import Collection, Iterable, Sequence

from serrano_scrapy.dom.css import Css
from serrano_scrapy.dom.page import Element, Page


class Pages:
    """Pages of one kind, such as those of a listing."""

    def __init__(self, *pages: Page) -> None:
        self._pages = {page.root: page for page in pages}
        self._numbers = {root: number for number, root in enumerate(self._pages)}
        self.roots = list(self._pages)

    def of(self, element: Element) -> Page:
        return self._pages[element.getroottree().getroot()]

    def place(self, element: Element) -> tuple[int, int]:
        page = self.of(element)
        return self._numbers[page.root], page.index(element)

    def in_order(self, elements: Iterable[Element]) -> list[Element]:
        return sorted(set(elements), key=self.place)

    def search(self, css: Css, scopes: Sequence[Element] = ()) -> list[Element]:
        """What the selector finds in each scope, or else in each page."""
        if not scopes:
            return [element for page in self._pages.values() for element in css(page)]
        return [element for scope in scopes for element in css(self.of(scope), scope)]


def path_to(element: Element, tops: Collection[Element]) -> list[Element]:
    """The elements from just below the nearest of `tops` down to `element`."""
    path = [element]
    for ancestor in element.iterancestors():
        if ancestor in tops:
            break
        path.append(ancestor)
    return path[::-1]


def around(element: Element, boxes: Collection[Element]) -> Element | None:
    """The nearest of the boxes that is the element, or holds it."""
    return next((node for node in (element, *element.iterancestors()) if node in boxes), None)


def position(element: Element) -> int:
    """The n of ``:nth-child(n)``."""
    return 1 + sum(1 for _ in element.itersiblings("*", preceding=True))
