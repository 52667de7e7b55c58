"""What a click on a value does to the fields, whichever language they are written in."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from serrano_scrapy.dom.css import compile_css
from serrano_scrapy.dom.links import link_around
from serrano_scrapy.dom.page import Element, Page
from serrano_scrapy.dom.suggest import like, suggest
from serrano_scrapy.playground.errors import Refused
from serrano_scrapy.playground.naming import name_for, unused


@dataclass(frozen=True)
class Column:
    """A field as what it matches. `form` is text, url or html."""

    name: str
    elements: list[Element]
    form: str = "text"
    many: bool = False


def pick(
    page: Page, columns: list[Column], element: Element, taken: Collection[str], scope: str = "", form: str = ""
) -> list[Column]:
    """The columns to write, the clicked one first.

    `scope` is one, all, or own for a new field in any case. `form` may also be "both": text and link.
    """
    known = next((column for column in columns if element in column.elements), None)
    twin = known or next((c for c in columns if scope != "own" and _are_alike(page, c.elements, element)), None)
    if twin is None:
        column = _new_column(page, columns, element, taken, scope)
    elif scope == "one":
        column = replace(twin, elements=[element], many=False)
    elif known and scope != "all":
        column = known
    else:
        column = replace(twin, elements=like(page, [*twin.elements, element]), many=True)
    changed = [_in_form(column, form) if form and form != "both" else column]
    if form == "both":
        changed.append(replace(_in_form(column, "url"), name=unused("url", taken)))
    if twin and column.many and not twin.many:
        # The other values that were picked from the same record become columns too.
        records = records_of(column.elements)
        singles = (each for each in columns if each is not twin and not each.many and each.elements)
        changed += [_across(page, each, records) for each in singles if holds(records, each.elements)]
    return changed


def _new_column(page: Page, columns: list[Column], element: Element, taken: Collection[str], scope: str) -> Column:
    name = unused(name_for(element, "text" if element.tag != "a" else "link"), taken)
    column = Column(name, [element], "url" if element.tag == "img" else "text")
    records = common_records(columns)
    if scope != "one" and holds(records, [element]):
        return _across(page, column, records)
    return replace(column, elements=like(page, [element]), many=True) if scope == "all" else column


def _are_alike(page: Page, examples: list[Element], element: Element) -> bool:
    if not examples or not (element in like(page, examples) or examples[0] in like(page, [element])):
        return False
    # Values that each stand after a label of their own are different properties of one thing.
    selectors = {suggest(page, [each], exact=True) or "" for each in (examples[0], element)}
    return not all(") + " in selector for selector in selectors)


def _across(page: Page, column: Column, records: list[Element]) -> Column:
    elements = records if column.elements[0] in records else like(page, column.elements, records)
    return replace(column, elements=elements, many=True)


def _in_form(column: Column, form: str) -> Column:
    links = [link for link in map(link_of, column.elements) if link is not None] if form == "url" else []
    return replace(column, elements=links or column.elements, form=form)


def link_of(element: Element) -> Element | None:
    """The element whose URL goes with a value."""
    return element if element.get("src") else link_around(element)


def records_of(elements: Sequence[Element]) -> list[Element]:
    """Around each of several elements, the widest box that holds no other of them."""
    if len(elements) < 2:
        return []
    lines = [[element, *element.iterancestors()] for element in elements]
    shares = Counter(node for line in lines for node in line)
    climb = min(sum(shares[node] == 1 for node in line) for line in lines)
    return [line[max(climb - 1, 0)] for line in lines]


def common_records(columns: Iterable[Column]) -> list[Element]:
    """The records that the columns are of: the outermost that any suggests."""
    found = [records for column in columns if column.many and (records := records_of(column.elements))]
    return min(found, key=lambda records: (len(list(records[0].iterancestors())), -len(records)), default=[])


def holds(records: Iterable[Element], elements: Sequence[Element]) -> bool:
    """Whether each element is one of the records, or inside one."""
    known = set(records)
    return bool(elements) and all(e in known or not known.isdisjoint(e.iterancestors()) for e in elements)


def selector_for(
    page: Page, elements: Sequence[Element], within: Sequence[Element] | None = None, by_text: bool = False
) -> str:
    found = suggest(page, elements, within, exact=True, by_text=by_text) or suggest(page, elements, within)
    if not found:
        raise Refused("No selector finds just that. Try the element around it.")
    return found


def relative(page: Page, elements: list[Element], records: list[Element]) -> tuple[str, bool]:
    """A selector for use in each record, and whether any record has several matches. Empty for the record itself."""
    if set(elements) <= set(records):
        return "", False
    selector = selector_for(page, elements, records)
    return selector, any(len(compile_css(selector)(page, record)) > 1 for record in records)


def found_in(page: Page, selector: str, records: Sequence[Element | None], first: bool = False) -> list[Element]:
    """Undoes `relative`."""
    if not selector:
        return [record for record in records if record is not None]
    css = compile_css(selector)
    return [element for record in records for element in css(page, record)[: 1 if first else None]]
