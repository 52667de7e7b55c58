"""The words by which a trace names a branch."""

import json
from typing import Any

from serrano_scrapy.dom.forms import input_type
from serrano_scrapy.dom.page import Element
from serrano_scrapy.dom.reading import FIELDS
from serrano_scrapy.dom.text import text_of
from serrano_scrapy.dom.xpath_nodes import is_node
from serrano_scrapy.state.branch import Caption

MAX_LENGTH = 1000  # far more than is shown, so that no secret in the shown part is cut in two
_NAMING = ("aria-label", "title", "alt", "placeholder", "name", "id")


def caption_of(element: Element | None, node: Any) -> Caption:
    """For an event on `element`, in the turn of the FOREACH that is at `node`."""
    return Caption(element=_words(element)[:MAX_LENGTH], turn=_words(node)[:MAX_LENGTH])


def _words(node: Any) -> str:
    if node is None or isinstance(node, str):
        return str(node or "")
    if not is_node(node):
        return json.dumps(node, ensure_ascii=False)
    if not isinstance(node.tag, str):  # a comment
        return ""
    names = (each.get(name) for each in (node, *node.iterdescendants("img")) for name in _NAMING)
    return _shown(node) or next(filter(None, names), "")


def _shown(element: Element) -> str:
    """Never what a field holds."""
    if element.tag == "input" and input_type(element) in ("submit", "button", "reset"):
        return element.get("value", "")
    return "" if element.tag in FIELDS else text_of(element)
