"""Walks a tree as it is shown: a host shows its shadow root, and a slot what the host's own children put in it.

Selectors see the tree as tree.py holds it, so that ``x-card > p`` finds what the page's markup says.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from lxml import etree

from serrano_scrapy.dom.tree import SHADOW_END, Element

_NAMED = etree.XPath(f"processing-instruction('{SHADOW_END}')/following-sibling::*[@slot = $name]")


class Words(NamedTuple):
    """A text node."""

    owner: Element
    text: str


class Edge(NamedTuple):
    """Where an element starts or ends."""

    element: Element
    is_start: bool


def is_shadow_end(node: Element) -> bool:
    return isinstance(node, etree._ProcessingInstruction) and node.target == SHADOW_END


def has_shadows(element: Element) -> bool:
    """Whether it could be shown in another order than the tree's."""
    unusual = element.iter("slot", etree.PI)
    first = next(unusual, None)
    return first is not None and any(node.tag == "slot" or is_shadow_end(node) for node in (first, *unusual))


def walk(top: Element, is_left_out: Callable[[Element], bool]) -> Iterator[Words | Edge]:
    """What is inside `top`, without comments."""
    stack = [(top, iter(_shown_children(top)))]
    while stack:
        for child in stack[-1][1]:
            if isinstance(child, Words):
                yield child
            elif not is_left_out(child):
                yield Edge(child, True)
                stack.append((child, iter(_shown_children(child))))
                break
        else:
            element, _ = stack.pop()
            if stack:
                yield Edge(element, False)


def _shown_children(element: Element) -> list[Element | Words]:
    return (element.tag == "slot" and _assigned(element)) or _sides(element)[0]


def _sides(element: Element) -> tuple[list[Element | Words], list[Element | Words] | None]:
    """Of a host, the children of its shadow root and its own. Of another element, its children and None."""
    sides: list[list[Element | Words]] = [[Words(element, element.text)] if element.text else []]
    for child in element:
        if isinstance(child.tag, str):
            sides[-1].append(child)
        elif is_shadow_end(child):
            sides.append([])
        if child.tail:
            sides[-1].append(Words(element, child.tail))
    return sides[0], sides[1] if len(sides) > 1 else None


def _assigned(slot: Element) -> list[Element | Words]:
    child = slot
    for host in slot.iterancestors():
        if not any(map(is_shadow_end, child.itersiblings(etree.PI))):
            child = host
        elif name := slot.get("name"):
            named = _NAMED(host, name=name)
            return [node for node in named if isinstance(node, Element)] if isinstance(named, list) else []
        else:
            return [node for node in _sides(host)[1] or () if isinstance(node, Words) or not node.get("slot")]
    return []
