"""The nodes that XPath gives, on their way back into libxml2 and into document order."""

import json
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from lxml import etree

from serrano_scrapy.dom.names import storable
from serrano_scrapy.dom.page import Element, Page

if TYPE_CHECKING:

    class TreeText(str):
        """A text node or an attribute, as XPath gives it. lxml's stubs say too little of it."""

        is_attribute: bool
        is_text: bool
        is_tail: bool
        attrname: str

        def getparent(self) -> Element | None: ...

else:
    TreeText = etree._ElementUnicodeResult

# From here on libxml2 prints a whole number with an exponent, which would spoil an ID.
_LARGE = 2**31 - 1
LISTED = "*/@value"  # the path from a list's holder to its values


def is_node(value: object) -> bool:
    """Whether `value` is an element, or a string that is an attribute or text in a tree."""
    return etree.iselement(value) or (hasattr(value, "getparent") and value.getparent() is not None)


def to_variable(page: Page, value: Any) -> tuple[Any, str]:
    """What lxml accepts for `value`, and the path from there: it takes no nodes but elements."""
    if etree.iselement(value):
        return [value], ""
    if is_node(value):
        if value.is_attribute:
            return [value.getparent()], f"@*[name()='{value.attrname}']"
        return [value.getparent()], "following-sibling::node()[1]" if value.is_tail else "text()[1]"
    if value is None:
        return [], ""
    if isinstance(value, list | tuple):
        if all(map(etree.iselement, value)):
            return list(value), ""
        holder = page.root.makeelement("list")
        for item in value:
            if item is not None:
                etree.SubElement(holder, "item", value=_string(item))
        return [holder], LISTED
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, float) or (isinstance(value, int) and abs(value) < _LARGE):
        return value, ""
    return _string(value), ""


def _string(value: Any) -> str:
    if etree.iselement(value):
        value = value.xpath("string()")
    return storable(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str))


def merge(page: Page, groups: Iterable[list[Any]]) -> list[Any] | None:
    """The union of node lists, in document order. None if some node is not an element, text or attribute of the page.

    libxml2 takes quadratic time for this.
    """
    filled = [group for group in groups if group]
    if len(filled) < 2:
        return filled[0] if filled else []
    try:
        placed = {_place(page, node): node for group in filled for node in group}
    except ValueError:
        return None
    return [placed[place] for place in sorted(placed)]


def _place(page: Page, node: Element | TreeText) -> tuple[int, ...]:
    if not isinstance(node, str):
        return (page.index(node),)
    if (owner := node.getparent()) is None:
        raise ValueError("the text is not in the page")
    if node.is_attribute:
        return page.index(owner), 0, list(owner.keys()).index(node.attrname)
    if node.is_text:
        return page.index(owner), 1
    # A tail follows the last element inside its owner, and the tails of those further in.
    return page.index(_last_inside(owner)), 2, -page.index(owner)


def _last_inside(element: Element) -> Element:
    while (last := next(element.iterchildren("*", reversed=True), None)) is not None:
        element = last
    return element
