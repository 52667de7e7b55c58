"""Finds the text that stands next to a label on the screen."""

from bisect import bisect_left

from serrano_scrapy.dom.layout import Box
from serrano_scrapy.dom.page import Element, Page
from serrano_scrapy.dom.reading import is_concealed, unconcealed_text
from serrano_scrapy.dom.text import BLOCKS

_MAX_GAP = 4  # down to a value, in heights of the label


def nearest_text(page: Page, within: Element, line: list[Element], aligned: bool) -> Element | None:
    """The nearest text to the right or below, unless only the other of the two looks unlike the label.

    `line` is the label's elements, from the innermost.
    """
    boxes = page.boxes or {}
    own = next((each for each in line[0].iter("*") if each in boxes), None)
    if own is None:
        return None
    label, box = line[-1], boxes[own]
    near = [each for each in _neighbours(page, box, boxes) if label not in (each, *each.iterancestors())]
    near = [each for each in near if is_concealed(each) or not unconcealed_text(page, each).endswith(":")]
    right = sorted((each for each in near if _is_right(boxes[each], box)), key=lambda each: boxes[each].left)
    below = [each for each in near if _is_below(boxes[each], box, aligned)]
    first = None
    for around in label.iterancestors():
        for side in right, below:
            nearest = next((each for each in side if around in each.iterancestors()), None)
            if nearest is not None and _look(nearest, boxes) != _look(own, boxes):
                return _whole_value(nearest, label)
            first = nearest if first is None else first
        # Only a class shows that a text which looks alike is another label, and the value further out.
        if around is within or (first is not None and not own.get("class")):
            break
    return None if first is None else _whole_value(first, label)


def _neighbours(page: Page, box: Box, boxes: dict[Element, Box]) -> list[Element]:
    """The texts on the label's line, and on the few below it."""
    ordered = page.remembered(Box, lambda: sorted(boxes, key=lambda each: boxes[each].top))
    reach = _MAX_GAP * (box.bottom - box.top)
    start, end = (
        bisect_left(ordered, top, key=lambda each: boxes[each].top) for top in (box.top - reach, box.bottom + reach)
    )
    return ordered[start:end]


def _is_right(value: Box, label: Box) -> bool:
    return value.left >= label.right - 1 and value.top < (label.top + label.bottom) / 2 < value.bottom


def _is_below(value: Box, label: Box, aligned: bool) -> bool:
    overlaps = abs(value.left - label.left) <= 1 if aligned else value.left < label.right and value.right > label.left
    return overlaps and value.top > (label.top + label.bottom) / 2


def _look(element: Element, boxes: dict[Element, Box]) -> tuple[str, str | None, int]:
    return element.tag, element.get("class"), boxes[element].font


def _whole_value(part: Element, label: Element) -> Element:
    """A price may be several inline elements."""
    around_label = set(label.iterancestors())
    for parent in part.iterancestors():
        if parent in around_label or part.tag in BLOCKS or (parent.tag in BLOCKS and not (parent.text or "").strip()):
            break
        part = parent
    return part
