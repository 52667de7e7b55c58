"""Whether a unit finds anything on a page."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from serrano_scrapy.cleaning.literals import Json
from serrano_scrapy.dom.css import compile_css
from serrano_scrapy.dom.page import Element, Page
from serrano_scrapy.dom.text import text_of
from serrano_scrapy.errors import WrapperError
from serrano_scrapy.serrano.unit import Record, Unit

BEFORE_RECORDS = ("wait", "actions")  # the `field` of selectors that are used before the records are read


def any_selector_matches(unit: Unit, page: Page, within: Element | None = None) -> bool | None:
    """None if the unit has no selector that stands by itself."""
    verdict = None
    for used in unit.selectors:
        if used.field == "each" or (not unit.each and used.field not in BEFORE_RECORDS):
            if compile_css(used.text)(page, within):
                return True
            verdict = False
    return verdict


def finds_anything(unit: Unit, page: Page, records: Sequence[Record], context: Mapping[str, object]) -> bool:
    if unit.each:
        return bool(records)
    matches = any_selector_matches(unit, page, records[0].element)
    if matches or (matches is None and not unit.searches):
        return True
    # It may read the page in another way. Then a blank page gives another result.
    blank = unit.records(Page.from_html("", page.url), context)
    return _result(records[0]) != _result(blank[0])


def lacks_anything(unit: Unit, page: Page, within: Element | None = None) -> bool:
    """Whether a selector finds nothing, or only blank elements, where a script could still fill them."""
    found = (compile_css(used.text)(page, within) for used in unit.selectors)
    return unit.is_live or not unit.selectors or any(all(map(_is_blank, elements)) for elements in found)


def _is_blank(element: Element) -> bool:
    return not text_of(element) and element.tag not in ("img", "meta", "link", "input", "a", "source")


def is_rightly_empty(unit: Unit, page: Page) -> bool:
    return unit.empty if isinstance(unit.empty, bool) else bool(unit.empty(page))


def _result(record: Record) -> Json:
    with suppress(WrapperError):  # a required field is empty
        return record.evaluate(lambda error: None)
    return None
