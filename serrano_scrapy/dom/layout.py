"""What a browser says of where text is drawn, and what the markup alone says of it."""

import re
from typing import NamedTuple

from lxml import etree

from serrano_scrapy.dom.forms import input_type
from serrano_scrapy.dom.tree import Element

_DECLARATION = re.compile(r"(?:^|;)\s*([\w-]+)\s*:\s*([^;!]*)(!\s*important)?", re.IGNORECASE)
_MAY_BE_MOVED = etree.XPath("/descendant::*[contains(@style, 'position')]")


class Box(NamedTuple):
    """The rectangle around an element's own text, in pixels."""

    left: int
    top: int
    right: int
    bottom: int
    font: int  # equal for the texts of one page that have the same weight, size and colour


def is_styled(root: Element) -> bool:
    """Whether the page has a style sheet, or takes an element out of the flow."""
    if any((style.text or "").strip() for style in root.iter("style")):
        return True
    if any("stylesheet" in link.get("rel", "").lower().split() for link in root.iter("link")):
        return True
    moved = _MAY_BE_MOVED(root)
    assert isinstance(moved, list)
    return any(isinstance(each, Element) and inline_style(each, "position") in ("absolute", "fixed") for each in moved)


def hides(element: Element) -> bool:
    """Whether its own markup takes it off the screen, with all that it holds."""
    if element.tag in ("head", "script", "style") or element.get("hidden") is not None:
        return True
    if element.tag == "input" and input_type(element) == "hidden":
        return True
    return inline_style(element, "display") == "none"


def inline_style(element: Element, name: str) -> str:
    if not (style := element.get("style")):
        return ""
    declared = [
        (value, bool(important)) for key, value, important in _DECLARATION.findall(style) if key.lower() == name
    ]
    # The last declaration wins, unless an earlier one is important.
    declared.sort(key=lambda each: each[1])
    return declared[-1][0].strip().lower() if declared else ""
