"""How a field is to be found, so that it gives its elements and no others."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from serrano_scrapy.dom.css import compile_css
from serrano_scrapy.dom.labels import labelled
from serrano_scrapy.dom.page import Element
from serrano_scrapy.dom.text import text_of
from serrano_scrapy.infer.captions import label_of
from serrano_scrapy.infer.fields import PickedField
from serrano_scrapy.infer.forms import source_of
from serrano_scrapy.infer.likeness import cells_in, column_name
from serrano_scrapy.infer.names import tests_for
from serrano_scrapy.infer.pages import Pages
from serrano_scrapy.infer.records import Records
from serrano_scrapy.infer.selectors import Sought, selector_for


class Inexact(Exception):
    """Every selector would find less or more than was shown."""


@dataclass(frozen=True)
class Reading:
    """With none of `css`, `column` and `label`, the record itself is read."""

    css: str = ""
    column: str = ""
    label: str = ""
    attribute: str = ""  # that is read in place of the text
    is_list: bool = False


def exact_selector(
    pages: Pages, wanted: Sequence[Element], records: Sequence[Element] = (), sought: Sought = Sought.VALUE
) -> str:
    if not (found := selector_for(pages, wanted, records, sought)):
        raise Inexact
    return found


def reading_of(pages: Pages, field: PickedField, records: Records, by_caption: bool = True) -> Reading:
    """`by_caption`: the language has `column` and `label`."""
    elements, records = field.elements, records if field.in_records else Records()
    if not elements:
        raise Inexact
    if not field.in_records:
        pages = Pages(pages.of(elements[-1]))
        elements = [element for element in elements if pages.roots[0] is element.getroottree().getroot()]
    attribute = _attribute(field)
    is_list = max(Counter(map(records.box_of, elements)).values()) > 1
    reading = Reading(attribute=attribute, is_list=is_list)
    if records and set(elements) == set(records.boxes):
        return reading
    column = column_name(pages, elements[0]) if by_caption and not attribute else ""
    if column and set(cells_in(pages, records.boxes, column)) == set(elements):
        css = selector_for(pages, elements, records.boxes) if column.isdecimal() else None
        return replace(reading, css=css) if css and "-child" not in css else replace(reading, column=column)
    if by_caption and not attribute and (label := _label(pages, elements, records)):
        return replace(reading, label=label)
    return replace(reading, css=_css(pages, elements, records))


def _label(pages: Pages, elements: list[Element], records: Records) -> str:
    """One that the markup gives the values, and nothing else."""
    if (label := label_of(elements[0])) is None or records.offset_of(elements[0]):
        return ""
    text = text_of(label).rstrip(": ")
    found = [each.value for scope in records.boxes or pages.roots for each in labelled(pages.of(scope), scope, text)]
    return text if found == elements and not any(map(str.isdigit, text)) else ""


def _attribute(field: PickedField) -> str:
    first = field.elements[0]
    if field.form == "url" and first.tag == "img":
        if not (source := source_of(field.elements)):
            raise Inexact
        return "" if source == "src" else source
    return "alt" if field.form == "alt" else ""


def _css(pages: Pages, elements: list[Element], records: Records) -> str:
    if not (offset := records.offset_of(elements[0])):
        return exact_selector(pages, elements, records.boxes)
    parts, part = records.parts(offset), records.part_of(elements[0])
    assert part is not None
    way = "+ " + "* + " * (offset - 1) + part.tag
    inside = "" if part is elements[0] else " " + exact_selector(pages, elements, parts)
    for test in (*tests_for(part), ""):
        if pages.search(compile_css(way + test + inside), records.boxes) == elements:
            return way + test + inside
    raise Inexact
