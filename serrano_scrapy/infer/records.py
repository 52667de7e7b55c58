"""The records that values stand in."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import islice, pairwise

from serrano_scrapy.dom.page import Element
from serrano_scrapy.dom.tables import is_cell
from serrano_scrapy.dom.text import text_of
from serrano_scrapy.infer.likeness import are_built_alike, like, marks
from serrano_scrapy.infer.names import NameKind, classes, kind_of
from serrano_scrapy.infer.pages import Pages, around

_LONGEST_RUN = 6


class Records:
    """Boxes, one for each item. Where they stand apart, as terms do, each has the siblings up to the next one too."""

    def __init__(self, boxes: Sequence[Element] = ()) -> None:
        self.boxes = list(boxes)

    def __bool__(self) -> bool:
        return bool(self.boxes)

    @classmethod
    def around(cls, pages: Pages, values: Sequence[Element]) -> Records:
        """The widest boxes that hold one value each, and those like them that have none."""
        lines = [[value, *value.iterancestors()] for value in values]
        shares = Counter(node for line in lines for node in line)
        apart = [[node for node in line if shares[node] == 1] for line in lines]
        # On a page or in a row of its own, a value shares nothing for longer than the others do.
        depth = max((len(line) - len(own) for line, own in zip(lines, apart, strict=True)), default=0)
        if not depth:
            return cls()
        boxes = [line[-depth - 1] if len(line) > depth else own[-1] for line, own in zip(lines, apart, strict=True)]
        known, holders = set(boxes), set(map(Element.getparent, boxes))
        if known == set(values):
            return cls(boxes)
        boxes = [box for box in like(pages, boxes) if box in known or _belongs_to(box, boxes[0], holders)]
        return cls(unwrapped(boxes, values))

    @cached_property
    def runs(self) -> dict[Element, tuple[Element, int]]:
        """For each element that a record consists of: the record's box, and how many siblings further it stands."""
        gaps = [
            _gap(first, second) for first, second in pairwise(self.boxes) if first.getparent() is second.getparent()
        ]
        length = min(gaps, default=1)
        return {
            part: (box, offset)
            for box in self.boxes
            for offset, part in enumerate([box, *islice(box.itersiblings("*"), length - 1)])
        }

    def parts(self, offset: int) -> list[Element]:
        return [part for part, (_, own) in self.runs.items() if own == offset]

    def part_of(self, element: Element) -> Element | None:
        return around(element, self.runs)

    def box_of(self, element: Element) -> Element | None:
        return None if (part := self.part_of(element)) is None else self.runs[part][0]

    def offset_of(self, element: Element) -> int:
        return 0 if (part := self.part_of(element)) is None else self.runs[part][1]

    def hold(self, elements: Sequence[Element]) -> bool:
        return bool(elements) and all(self.part_of(element) is not None for element in elements)

    def spread(self, pages: Pages, examples: Sequence[Element]) -> list[Element]:
        """The examples, and what stands for them in each of the other records."""
        parts = self.parts(self.offset_of(examples[0]))
        if examples[0] in self.runs:
            return [part for part in parts if not self.runs[part][1] or _is_same_kind(part, examples[0])]
        return like(pages, examples, parts)


def unwrapped(boxes: list[Element], values: Collection[Element] = ()) -> list[Element]:
    while boxes and all(map(_only_wraps, boxes)) and boxes[0][0] not in values:
        boxes = [box[0] for box in boxes]
    return boxes


def _only_wraps(box: Element) -> bool:
    """As a grid's column does a card, whose name says more."""
    has_only_child = len(box) == 1 and box.tag == box[0].tag == "div" and text_of(box) == text_of(box[0])
    return has_only_child and not any(kind_of(name) is NameKind.MEANING for name in classes(box))


def _is_same_kind(part: Element, example: Element) -> bool:
    return part.tag == example.tag and marks(part) >= marks(example)


def is_filled(box: Element) -> bool:
    """A row of headings, or of one cell across the table, is no record."""
    cells = list(filter(is_cell, box))
    is_across = len(cells) == 1 and cells[0].get("colspan", "1") != "1"
    return box.tag != "tr" or (box.find("td") is not None and not is_across)


def _belongs_to(box: Element, example: Element, holders: Collection[Element | None]) -> bool:
    """For a box without a value. `holders` are the parents of those with one."""
    if box.tag == "tr":
        return is_filled(box) and box.getparent() in holders
    return bool(marks(example)) or are_built_alike(box, example)


def _gap(first: Element, second: Element) -> int:
    between = list(islice(first.itersiblings("*"), _LONGEST_RUN))
    return between.index(second) + 1 if second in between else 1
