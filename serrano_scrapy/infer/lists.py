"""Finds the list that a page is about, and its columns, with no example."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from math import sqrt

from serrano_scrapy.dom.page import Element, Page
from serrano_scrapy.dom.reading import is_seen
from serrano_scrapy.dom.tables import is_cell
from serrano_scrapy.dom.text import squash, text_of
from serrano_scrapy.infer.controls import is_control
from serrano_scrapy.infer.fields import PickedField, Picks
from serrano_scrapy.infer.forms import link_of, type_of
from serrano_scrapy.infer.likeness import Marks, holds_several_values, like, marks
from serrano_scrapy.infer.names import classes
from serrano_scrapy.infer.pages import Pages, path_to, position
from serrano_scrapy.infer.readings import Inexact, reading_of
from serrano_scrapy.infer.records import Records, is_filled, unwrapped

_FEWEST_RECORDS = 3
_MOST_CANDIDATES = 100
_SAMPLED_RECORDS = 40
_MOST_COLUMNS = 40
_LEAST_SHARE = 0.25  # of the page's text, less that of its surroundings
_USUAL = 0.6  # What this share of the records has is a part of their kind.
_SILENT = {"head", "script", "style", "noscript", "template", "svg", "button", "select", "input", "textarea"}
_SURROUNDINGS = {"nav", "header", "footer", "aside", "thead", "tfoot", "dialog"}
_SURROUNDING_NAMES = {"navigation", "banner", "contentinfo", "complementary", "menu", "menubar", "nav", "navbar"}
_SURROUNDING_NAMES |= {"sidebar", "footer", "pagination", "breadcrumb", "breadcrumbs", "toc"}
_PROSE = {"p", "ul", "ol", "blockquote", "pre", "figure", "table", "hr"}
_WHOLE = {"h1", "h2", "h3", "h4", "h5", "h6", "pre", "time"}  # Values, whatever they consist of.


def main_records(page: Page) -> Records:
    """Of all that repeats, what has the most text in fields that each record has once. None if there is no such."""
    pages, sizes = Pages(page), _text_sizes(page)
    best, best_score, tried = Records(), 0.0, set[Element]()
    for twins in sorted(_repeats(sizes), key=lambda twins: -sum(map(sizes.__getitem__, twins)))[:_MOST_CANDIDATES]:
        if twins[0] in tried:
            continue
        records = Records([box for box in like(pages, twins) if box in sizes and is_filled(box)])
        tried.update(records.boxes)
        share = sum(sizes.get(part, 0) for part in records.runs) / sizes[page.root]
        is_large = len(records.boxes) >= _FEWEST_RECORDS and share >= _LEAST_SHARE
        if is_large and (score := _score(pages, records)) > best_score:
            best, best_score = records, score
    return Records(unwrapped(best.boxes)) if len(best.runs) == len(best.boxes) else best


def records_like(pages: Pages, records: Records) -> Records:
    """Those of the first page, and their likes on the others."""
    boxes = (box for box in like(pages, records.boxes) if is_filled(box) and text_of(box))
    return Records([box for box in boxes if pages.place(box)[0] or box in records.runs])


def columns_of(pages: Pages, records: Records, taken: Collection[str] = ()) -> Picks:
    """The fields that can be read exactly and that say something, each in the form that fits."""
    picks, covered = Picks(pages, records, (), taken), set[Element]()
    for value in _values(pages, records):
        if covered.isdisjoint((value, *value.iterancestors())) and len(picks.fields) < _MOST_COLUMNS:
            field = picks.add(value)
            del picks.fields[field.name]
            is_new = covered.isdisjoint(field.elements)
            covered.update(field.elements)
            if is_new and _says_something(field, records):
                _put_if_exact(picks, _typed(picks, field))
    for links in _links(picks):
        differ = len({link.get("href", "").partition("#")[0] for link in links}) >= _USUAL * len(records.boxes)
        if differ and _put_if_exact(picks, PickedField(picks.new_name("url"), links, True, "url")):
            break
    return picks


def count_strays(picks: Picks) -> int:
    """How many things outside the records have most of their named parts, as a featured one does."""
    first = picks.records.boxes[0]
    page = picks.pages.of(first)
    kinds = Counter((node.tag, marks(node)) for node in first.iterdescendants("*") if marks(node) and text_of(node))
    single = {kind for kind, count in kinds.items() if count == 1}
    alike = (node for node in page.elements if (node.tag, marks(node)) in single and not page.hidden(node))
    counts = sorted(Counter((node.tag, marks(node)) for node in alike if not picks.records.hold([node])).values())
    return counts[len(counts) // 2] if len(counts) > 1 and 2 * len(counts) > len(single) else 0


def _links(picks: Picks) -> Iterator[list[Element]]:
    """Those that go with each field, and then any, such as an empty one that covers the record."""
    yield from [picks.in_form(field, "link").elements for field in picks.fields.values()]
    for link in islice(picks.records.boxes[0].iter("a"), 5):
        yield picks.records.spread(picks.pages, [link])


def _put_if_exact(picks: Picks, field: PickedField) -> bool:
    with suppress(Inexact):
        reading_of(picks.pages, field, picks.records)
        picks.put(field)
    return field.name in picks.fields


def _typed(picks: Picks, field: PickedField) -> PickedField:
    if field.form == "text":
        return replace(field, form=type_of(field.elements) or "text")
    cell = next(filter(is_cell, field.elements[0].iterancestors()), None)
    is_symbol = len({image.get("src") for image in field.elements}) < _USUAL * len(field.elements)
    if cell is not None and is_symbol and all(image.get("alt") for image in field.elements):
        return replace(field, form="alt")
    return field


def _says_something(field: PickedField, records: Records) -> bool:
    """Not a caption or an icon that every record has, nor what only one of many has."""
    elements = field.elements
    if field.form == "url" and not any(map(is_cell, path_to(elements[0], records.runs))):
        return len(set(map(_content, elements))) > 1
    texts = [text for text in map(text_of, elements) if any(map(str.isalnum, text))]
    is_constant = len(set(texts)) == 1 and len(texts) >= len(records.boxes)
    if is_cell(elements[0]):
        return not (is_constant and any(map(is_control, elements[0].iter("*"))))
    return field.form == "url" or (bool(texts) and not is_constant and not text_of(elements[0]).endswith(":"))


def _text_sizes(page: Page) -> dict[Element, int]:
    """For each element that is a part of the page's content, the length of its text."""
    sizes: dict[Element, int] = {}
    content = [page.root]
    for element in content:
        content += (child for child in element.iterchildren("*") if not _is_aside(child))
    for element in reversed(content):
        own = len(_own_text(element)) if is_seen(page, element) else 0
        if size := own + sum(sizes.get(child, 0) for child in element):
            sizes[element] = size
    return sizes


def _is_aside(element: Element) -> bool:
    if element.tag in ("header", "footer") and next(element.iterancestors("article", "li"), None) is not None:
        return False
    names = (*classes(element), element.get("role"), element.get("id"))
    is_named = element.tag != "body" and not _SURROUNDING_NAMES.isdisjoint(names)
    return is_named or element.tag in _SILENT or element.tag in _SURROUNDINGS


def _own_text(element: Element) -> str:
    return squash(" ".join(filter(None, (element.text, *(child.tail for child in element)))))


def _repeats(sizes: dict[Element, int]) -> Iterator[list[Element]]:
    """Siblings of one tag that share their most usual name."""
    for parent in sizes:
        children = [child for child in parent if child in sizes and not is_cell(child)]
        usual = Counter((child.tag, mark) for child in children for mark in marks(child))
        kinds: defaultdict[tuple[str, str], list[Element]] = defaultdict(list)
        for child in children:
            names = [(child.tag, mark) for mark in sorted(marks(child)) if usual[child.tag, mark] > 1]
            kinds[max(names, key=usual.__getitem__, default=(child.tag, ""))].append(child)
        yield from (twins for twins in kinds.values() if len(twins) > 1)


def _score(pages: Pages, records: Records) -> float:
    texts: defaultdict[object, dict[Element | None, list[Element]]] = defaultdict(lambda: defaultdict(list))
    for value in _values(pages, records):
        path = () if value in records.runs else path_to(value, records.runs)
        place = records.offset_of(value), *((node.tag, position(node) if len(path) == 1 else 0) for node in path)
        texts[place, marks(value)][records.box_of(value)].append(value)
    sampled = min(len(records.boxes), _SAMPLED_RECORDS)
    singles = [[own[0] for own in by_record.values() if len(own) == 1] for by_record in texts.values()]
    fields = [each for each in singles if len(each) >= _USUAL * sampled and len(set(map(_content, each))) > 1]
    # One text in each, with neither a link nor a name, is prose.
    if not fields or (len(fields) == 1 and link_of(fields[0][0]) is None and not marks(fields[0][0])):
        return 0
    weight = sum(sqrt(min(len(text_of(value)), 100)) for each in fields for value in each)
    return weight * len(records.boxes) / sampled


def _content(value: Element) -> str:
    return str(sorted(value.items())) if value.tag == "img" else text_of(value)


def _values(pages: Pages, records: Records) -> Iterator[Element]:
    """The elements of some records that a person would take for one value each."""
    boxes = set(records.boxes[:: len(records.boxes) // (_SAMPLED_RECORDS + 1) + 1])
    parts = [part for part, (box, _) in records.runs.items() if box in boxes]
    wordings = Counter(_own_text(node) for part in parts for node in part.iter("*"))
    prose = _prose_boxes(parts)

    def inside(element: Element) -> Iterator[Element]:
        if element.tag in _SILENT:
            return
        is_shown, own = not pages.of(element).hidden(element), _own_text(element)
        # Words that all records have, such as "by", only join the values.
        is_filler = wordings[own] >= _USUAL * len(boxes) or not any(map(str.isalnum, own))
        only_joins = is_filler and holds_several_values(element)
        is_prose = (element.tag, marks(element)) in prose and element not in records.runs
        is_whole = (is_cell(element) or element.tag in _WHOLE or is_prose) and text_of(element)
        if is_shown and (element.tag == "img" or is_whole or (own and not only_joins)):
            yield element
        else:
            for child in element.iterchildren("*"):
                yield from inside(child)

    for part in parts:
        yield from inside(part)


def _prose_boxes(parts: list[Element]) -> set[tuple[str, Marks]]:
    """The kinds of box that hold one paragraph, or paragraphs and the like in varying numbers."""
    contents: defaultdict[tuple[str, Marks], set[tuple[str, ...]]] = defaultdict(set)
    for box in (node for part in parts for node in part.iter("div", "section")):
        children = list(box.iterchildren("*"))
        contents[box.tag, marks(box)].add(tuple(child.tag if not marks(child) else "" for child in children))
    varied = {kind: set().union(*tags) for kind, tags in contents.items() if len(tags) > 1 or tags == {("p",)}}
    return {kind for kind, tags in varied.items() if kind[1] and "p" in tags and tags <= _PROSE}
