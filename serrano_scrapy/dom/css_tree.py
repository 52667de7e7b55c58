"""The moves through a tree that selectors and jQuery's methods share. They skip comments."""

from collections.abc import Iterable, Iterator

from lxml import etree

from serrano_scrapy.dom import slots
from serrano_scrapy.dom.page import Element
from serrano_scrapy.dom.text import is_silent


def text_content(element: Element) -> str:
    """All the text nodes inside an element, joined. Shadow roots and slots read as they are shown."""
    if not len(element) and element.tag != "slot":
        return element.text or ""
    if slots.has_shadows(element):
        return "".join(part.text for part in slots.walk(element, is_silent) if isinstance(part, slots.Words))
    return etree.tostring(element, method="text", encoding="unicode", with_tail=False)


def next_element(element: Element) -> Element | None:
    node = element.getnext()
    while node is not None and not isinstance(node.tag, str):
        node = node.getnext()
    return node


def previous_element(element: Element) -> Element | None:
    node = element.getprevious()
    while node is not None and not isinstance(node.tag, str):
        node = node.getprevious()
    return node


def until_seen(walks: Iterable[Iterable[Element]]) -> list[Element]:
    """Joins walks along one axis. Where one meets an earlier walk, the rest of it is known already."""
    seen: dict[Element, None] = {}
    for walk in walks:
        for element in walk:
            if element in seen:
                break
            seen[element] = None
    return list(seen)


def in_order(elements: Iterable[Element]) -> list[Element]:
    """The elements in document order, each once.

    It needs no index of the page, so it holds on a changed tree and costs little for close neighbours.
    """
    wanted = dict.fromkeys(elements)
    if len(wanted) < 2:
        return list(wanted)
    branches: dict[Element | None, list[Element]] = {}
    linked: set[Element] = set()
    for element in wanted:
        node: Element | None = element
        while node is not None and node not in linked:
            linked.add(node)
            parent = node.getparent()
            branches.setdefault(parent, []).append(node)
            node = parent
    ordered, stack = [], branches[None][::-1]
    while stack:
        element = stack.pop()
        if element in wanted:
            ordered.append(element)
        if children := branches.get(element):
            stack += reversed(_sorted_siblings(children)) if len(children) > 1 else children
    return ordered


def _sorted_siblings(siblings: list[Element]) -> list[Element]:
    """Looks outwards from one of them, so that the rest of a large family is not visited."""
    start, missing = siblings[0], set(siblings[1:])
    before: list[Element] = []
    after: list[Element] = []
    sides: list[tuple[Iterator[Element], list[Element]]] = [
        (start.itersiblings(), after),
        (start.itersiblings(preceding=True), before),
    ]
    while missing:
        for walk, side in sides:
            if (node := next(walk, None)) in missing:
                missing.remove(node)
                side.append(node)
    return [*reversed(before), start, *after]
