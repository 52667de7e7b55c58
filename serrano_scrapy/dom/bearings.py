"""Says which row of a list an element belongs to, in a way that holds while the list scrolls."""

from typing import NamedTuple

from serrano_scrapy.dom.locator import Locators
from serrano_scrapy.dom.page import Element


class Bearings(NamedTuple):
    text: str = ""
    surroundings: str = ""  # the text of the nearest element around it that has more
    is_in_record: bool = False  # that element is its row, and not the list
    attributes: str = ""


def bearings(element: Element, locators: Locators) -> Bearings:
    text, around = locators.text(element), locators.around(element)
    pictures = [] if text else [picture.get("src") for picture in element.iter("img")]
    return Bearings(
        text,
        surroundings="" if around is None else locators.text(around),
        is_in_record=around is not None and not _has_peer(element, around),
        attributes=repr((locators.attributes(element), pictures)),
    )


def _has_peer(element: Element, within: Element) -> bool:
    """Whether there is another of its kind, as there is of a row in its list."""
    classes, line = _classes(element), {element, *element.iterancestors()}
    return any(
        (classes & _classes(other) or classes == _classes(other)) and element not in other.iterancestors()
        for other in within.iter(element.tag)
        if other not in line
    )


def _classes(element: Element) -> set[str]:
    return set(element.get("class", "").split())
