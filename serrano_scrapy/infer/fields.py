"""The fields that have been picked, and what one more click makes of them. It knows neither language."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

from serrano_scrapy.dom.page import Element
from serrano_scrapy.dom.reading import FIELDS
from serrano_scrapy.dom.tables import is_cell
from serrano_scrapy.dom.text import text_of
from serrano_scrapy.infer.captions import label_of
from serrano_scrapy.infer.forms import link_of
from serrano_scrapy.infer.likeness import column_name, like, marks, shape
from serrano_scrapy.infer.naming import name_for, unused
from serrano_scrapy.infer.pages import Pages, path_to
from serrano_scrapy.infer.records import Records


@dataclass(frozen=True)
class PickedField:
    """A field as the elements that it reads. One that is not `in_records` is of the page, and goes into every item."""

    name: str
    elements: list[Element]
    in_records: bool = False
    form: str = "text"  # or url, html, number, date, shown, or alt (of an image)


class Picks:
    def __init__(
        self, pages: Pages, records: Records, fields: Iterable[PickedField], taken: Collection[str] = ()
    ) -> None:
        """`taken`: names that are in use elsewhere."""
        self.pages, self.records, self._taken = pages, records, taken
        self.fields = {field.name: field for field in fields}

    def field_with(self, element: Element) -> PickedField | None:
        return next((field for field in self.fields.values() if element in field.elements), None)

    def field_like(self, element: Element) -> PickedField | None:
        """The field that the element is one more example of."""
        filled = (field for field in self.fields.values() if field.elements)
        return next((field for field in filled if self._is_example(element, field)), None)

    def _is_example(self, element: Element, field: PickedField) -> bool:
        first = field.elements[0]
        if field.in_records and self.records.hold([element, first]):
            return element in self.records.spread(self.pages, field.elements)
        if len(_labels([first, element])) > 1 and not column_name(self.pages, element).rstrip("0123456789"):
            return False  # They are two properties of one thing.
        if column_name(self.pages, first) != column_name(self.pages, element):
            return False
        if field.in_records and first.tag == element.tag and marks(first) and marks(first) == marks(element):
            return True
        is_twin = _outline(first) == _outline(element) and shape(first) == shape(element)
        return is_twin or element in like(self.pages, field.elements) or first in like(self.pages, [element])

    def add(self, element: Element, alone: bool = False) -> PickedField:
        """A new field: of each record if the element is in one, unless it is to stay `alone`."""
        form = "url" if element.tag == "img" else "shown" if element.tag == "select" else "text"
        field = PickedField("", [element], form=form)
        if not alone and self.records:
            self._enlarge_records(element)
            field = self._spread(field) if self.records.hold([element]) else field
        has_one_label = len(_labels(field.elements[:10])) == 1
        name = name_for(self.pages.of(element), element, "title" if element.tag == "a" else "text", has_one_label)
        return self.put(replace(field, name=self.new_name(name)))

    def new_name(self, name: str) -> str:
        return unused(name, [*self._taken, *self.fields])

    def put(self, field: PickedField) -> PickedField:
        self.fields[field.name] = field
        return field

    def widen(self, field: PickedField, element: Element) -> PickedField:
        """To all that is like its elements and this one. The records follow."""
        field = replace(field, elements=self.pages.in_order([*field.elements, element]))
        if self.records.hold(field.elements):
            return self.put(self._spread(field))
        field = self.put(replace(field, elements=like(self.pages, field.elements), in_records=False))
        self._adopt(Records.around(self.pages, field.elements))
        return self.fields[field.name]

    def adopt_links(self, links: list[Element]) -> list[Element]:
        """Gives the link of each record. Where there are no records yet, the links are those."""
        if not self.records:
            self.records = Records(links)
            return links
        inside = [link for link in links if self.records.hold([link])]
        spread = self.records.spread(self.pages, inside) if inside else []
        return spread if len(set(map(self.records.box_of, spread))) == len(spread) else []

    def in_form(self, field: PickedField, form: str) -> PickedField:
        """`link` is the URL of the link that goes with each value."""
        if form != "link":
            return replace(field, form=form)
        links = [link for link in map(link_of, field.elements) if link is not None]
        return replace(field, elements=list(dict.fromkeys(links)), form="url")

    def odd_ones(self, field: PickedField, element: Element) -> tuple[list[Element], bool]:
        """The matches that differ from most as this one does, if it does, and whether their records do."""
        traits = {each: _traits(each) for each in field.elements}
        counts = Counter(trait for own in traits.values() for trait in own)
        rare = [trait for trait in traits[element] if 2 * counts[trait] < len(traits) and not self._is_own_id(trait)]
        if not rare:
            return [], False
        depth, _ = trait = min(rare, key=lambda trait: (counts[trait], trait))
        box = self.records.box_of(element)
        is_of_record = box is element or (box is not None and depth < len(path_to(box, ())))
        return [each for each in traits if trait in traits[each]], is_of_record

    def _is_own_id(self, trait: tuple[int, str]) -> bool:
        """Each record may have an id of its own."""
        return trait[1].startswith("=") and trait[0] >= len(path_to(self.records.boxes[0], ())) - 1

    def leave_out_values(self, field: PickedField, values: Collection[Element]) -> None:
        self.put(replace(field, elements=[each for each in field.elements if each not in values]))

    def leave_out_records(self, values: Collection[Element]) -> None:
        dropped = set(map(self.records.box_of, values))
        for field in self._listed():
            self.leave_out_values(field, {each for each in field.elements if self.records.box_of(each) in dropped})
        self.records = Records([box for box in self.records.boxes if box not in dropped])

    def _listed(self) -> list[PickedField]:
        return [field for field in self.fields.values() if field.in_records and field.elements]

    def _spread(self, field: PickedField) -> PickedField:
        return replace(field, elements=self.records.spread(self.pages, field.elements), in_records=True)

    def _enlarge_records(self, element: Element) -> None:
        """A list of links or tags is a part of each record, as the first value from the rest of one shows."""
        boxes = self.records.boxes
        if self.records.hold([element]) and not self.records.offset_of(element):
            return
        are_bare = all(field.elements[0] in boxes for field in self._listed())
        for values in (boxes, like(self.pages, [element])):
            wider = Records.around(self.pages, values)
            is_earlier = wider and self.pages.place(wider.boxes[0]) < self.pages.place(boxes[0])
            if is_earlier and wider.hold([element]) and (are_bare or len(wider.boxes) == len(boxes)):
                self._adopt(wider)
                return

    def _adopt(self, records: Records) -> None:
        """If they hold all that the present records do. Single values that they hold become columns too."""
        if records and all(records.hold(field.elements) for field in self._listed()):
            self.records = records
            for field in list(self.fields.values()):
                if records.hold(field.elements):
                    self.put(self._spread(field))


def meant_value(element: Element) -> Element:
    """A link that is all of a cell stands for the cell, since other rows may have the text without a link."""
    text = text_of(element)
    for node in element.iterancestors():
        if not text or text_of(node) != text or element.tag in FIELDS:
            break
        if is_cell(node):
            return node
    return element


def _labels(values: Iterable[Element]) -> set[str]:
    return {text_of(label) for label in map(label_of, values) if label is not None}


def _outline(element: Element) -> list[tuple[str, frozenset[str]]]:
    return [(node.tag, marks(node)) for node in path_to(element, ())]


def _traits(element: Element) -> set[tuple[int, str]]:
    """What it and each of its ancestors is called, by depth, and whether it lacks the digits of a price or date."""
    outline = _outline(element)
    named = {(depth, mark) for depth, (tag, own) in enumerate(outline) for mark in (tag, *own)}
    has_digits = any(map(str.isdigit, text_of(element)))
    return named if has_digits else named | {(len(outline), "no digits")}
