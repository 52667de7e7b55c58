"""The page's tree, cut down to the elements that hold a value of the ``rows`` BODEDLET."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from serrano_scrapy.dom.tree import Element

type Record = dict[int, list[Element]]  # The elements of each field.

_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6", "dt", "th", "caption", "legend", "summary"})


class Tail(NamedTuple):
    """The text after a node. It stands in for an element with no tag, since lxml gives it no place of its own."""

    after: Element
    tag: str = ""

    def getparent(self) -> Element | None:
        return self.after.getparent()

    def iterancestors(self, *tags: str) -> Iterator[Element]:
        return self.after.iterancestors(*tags)

    def get(self, name: str) -> None:
        return None


class Part:
    """An element with values in it. Its own value, if it holds others too, is a first child with no tag."""

    __slots__ = ("children", "element", "fields", "own", "passed", "records", "role", "tag")

    def __init__(self, element: Element, tag: str, own: int = 0) -> None:
        self.element = element
        self.tag = tag
        self.own = own  # The fields that matched the element itself, as bits.
        self.fields = own  # Those, and the fields inside it.
        self.children: list[Part] = []
        self.passed: tuple[Element, ...] = ()  # The nodes without a value between it and the part before.
        self.role = 0  # The fields that it and the siblings like it hold between them.
        self.records: list[Record] = []

    def gather(self) -> Record:
        """All values in the part, as one record."""
        record: Record = {}
        stack = [self]
        while stack:
            part = stack.pop()
            own = part.own
            while own:
                field = own & -own
                record.setdefault(field, []).append(part.element)
                own ^= field
            stack += part.children[::-1]
        return record

    def heading(self) -> str:
        """The tag of the heading that the part is, or holds alone; else an empty string."""
        part = self
        while part.tag not in _HEADINGS and len(part.children) == 1:
            part = part.children[0]
        return part.tag if part.tag in _HEADINGS else ""


def look_of(element: Element) -> tuple[str, str]:
    """What records of one kind share. Later classes tend to vary, as in ``card sold``."""
    classes = (element.get("class") or "").split(maxsplit=1)
    return element.tag, classes[0] if classes else ""


def is_several(fields: int) -> bool:
    return fields & (fields - 1) != 0


def repeated_fields(runs: Iterable[list[Part]]) -> int:
    """The fields that several siblings hold."""
    repeating = 0
    for run in runs:
        seen = 0
        for part in run:
            repeating |= seen & part.fields
            seen |= part.fields
    return repeating


def merge(records: Iterable[Record]) -> Record:
    merged: Record = {}
    for record in records:
        for field, elements in record.items():
            merged.setdefault(field, []).extend(elements)
    return merged


def outline(fields: dict[int, list[Element]]) -> Part:
    """The part that holds all the elements of `fields`."""
    parts: dict[Any, Part] = {}
    roots = []
    for field, elements in fields.items():
        for element in elements:
            child, node = None, element
            while True:
                part = parts.get(node)
                is_new = part is None
                if part is None:
                    part = parts[node] = Part(node, node.tag)
                if child is not None:
                    part.children.append(child)
                if part.fields & field:
                    break
                part.fields |= field
                parent = node.getparent()
                if parent is None:
                    roots += [part] * is_new
                    break
                child, node = part if is_new else None, parent
            parts[element].own |= field
    tails = {node.after: part for node, part in parts.items() if isinstance(node, Tail)}
    for part in parts.values():
        if len(part.children) + bool(part.own) > 1:
            part.children = list(_children(part.element, parts, tails))
        if part.own and part.children:
            part.children.insert(0, Part(part.element, "", part.own))
            part.own = 0
    if len(roots) == 1:
        return roots[0]
    top = Part(roots[0].element, "")  # A list that no page holds, such as a variable's, has a root of its own.
    top.children, top.fields = roots, sum(fields)
    return top


def _children(element: Element, parts: dict[Element, Part], tails: dict[Element, Part]) -> Iterator[Part]:
    """The parts directly in `element`, in the page's order."""
    passed = []
    for node in element:
        if node not in parts:
            passed.append(node)
        for part in (parts.get(node), tails.get(node)):
            if part:
                part.passed, passed = tuple(passed), []
                yield part
