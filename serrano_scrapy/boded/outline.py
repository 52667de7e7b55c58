"""The page's tree, cut down to the elements that hold a value of the ``rows`` BODEDLET."""

from collections.abc import Iterable
from typing import TypeAlias

from serrano_scrapy.dom.tree import Element

Record: TypeAlias = dict[int, list[Element]]  # The elements of each field.

_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6", "dt", "th", "caption", "legend", "summary"})


class Part:
    """An element with values in it. Its own value, if it holds others too, is a first child with no tag."""

    __slots__ = ("children", "element", "fields", "own", "records", "role", "tag")

    def __init__(self, element: Element, tag: str, own: int = 0) -> None:
        self.element = element
        self.tag = tag
        self.own = own  # The fields that matched the element itself, as bits.
        self.fields = own  # Those, and the fields inside it.
        self.children: list[Part] = []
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
    classes = element.get("class", "").split(maxsplit=1)
    return element.tag, classes[0] if classes else ""


def is_several(fields: int) -> bool:
    return fields & (fields - 1) != 0


def merge(records: Iterable[Record]) -> Record:
    merged: Record = {}
    for record in records:
        for field, elements in record.items():
            merged.setdefault(field, []).extend(elements)
    return merged


def outline(fields: dict[int, list[Element]]) -> Part:
    """The part that holds all the elements of `fields`."""
    parts: dict[Element, Part] = {}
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
    for part in parts.values():
        if len(part.children) > 1 and is_several(part.fields):  # Each field added its own children, in order.
            part.children = [parts[child] for child in part.element if child in parts]
        if part.own and part.children:
            part.children.insert(0, Part(part.element, "", part.own))
            part.own = 0
    if len(roots) == 1:
        return roots[0]
    top = Part(roots[0].element, "")  # A list that no page holds, such as a variable's, has a root of its own.
    top.children, top.fields = roots, sum(fields)
    return top
