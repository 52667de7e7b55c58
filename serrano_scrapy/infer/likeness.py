"""Widens from examples to the elements that play the same part.

It walks down from the root beside the examples' ancestors, and keeps at each level the children that are like them.
One level, the fork, is where a record differs from the next. Above it lie boxes of records, and below it fields.
"""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, islice

from serrano_scrapy.dom.page import Element
from serrano_scrapy.dom.tables import column_cells, column_of, is_cell, is_row
from serrano_scrapy.dom.text import text_of
from serrano_scrapy.infer.captions import caption_of
from serrano_scrapy.infer.names import NameKind, kind_of, stable_id
from serrano_scrapy.infer.pages import Pages, path_to, position

type Marks = frozenset[str]

_MOST_COMPARED = 300  # Elements of a box that its build is judged by.
_WORDS = "words"


def like(pages: Pages, examples: Sequence[Element], records: Sequence[Element] = ()) -> list[Element]:
    """The examples and all like them, in order. With `records`, each example must be inside one of those."""
    tops = dict.fromkeys(records or pages.roots)
    by_tags: dict[tuple[str, ...], list[list[Element]]] = {}
    for example in examples:
        path = path_to(example, tops)
        by_tags.setdefault(tuple("td" if is_cell(node) else node.tag for node in path), []).append(path)
    found = set(examples)
    for paths in by_tags.values():
        levels = [list(dict.fromkeys(nodes)) for nodes in zip(*paths, strict=True)]
        fork, nodes = -1 if records else _fork(paths), list(tops)
        for depth, level in enumerate(levels):
            if depth != fork and (columns := {column_name(pages, node) for node in level} - {""}):
                nodes = [cell for column in columns for cell in cells_in(pages, nodes, column)]
            elif depth <= fork:
                nodes = _same_boxes(nodes, level, are_records=depth == fork)
            else:
                nodes = _same_field(nodes, level, is_value=level is levels[-1], in_record=bool(records))
        found.update(nodes)
    return pages.in_order(found)


def marks(element: Element) -> Marks:
    """The names that set an element apart from others of its tag."""
    if element.tag == "body":
        return frozenset()
    own_id = None if element.tag in ("section", "article") else stable_id(element)
    named = (own_id, element.get("itemprop"), element.get("data-testid"))
    of_class = _class_marks(element.get("class") or "")
    return of_class.union(f"={name}" for name in named if name and not name[-1].isdigit()) if any(named) else of_class


@lru_cache(maxsize=4096)
def _class_marks(names: str) -> Marks:
    return frozenset(name for name in names.split() if kind_of(name) not in (NameKind.STATE, NameKind.NUMBERED))


def shape(element: Element) -> str:
    """$9 for any price in dollars, and one shape for all that is mostly words."""
    text = text_of(element)
    pattern = re.sub(r"\d([\d.,]*\d)?", "9", text)
    return pattern if pattern != text and len(pattern) < 8 else _WORDS


def are_built_alike(first: Element, second: Element) -> bool:
    ours, theirs = _build(first), _build(second)
    return 2 * len(ours & theirs) >= max(len(ours), len(theirs))


def _build(box: Element) -> set[tuple[str, Marks]]:
    return {(node.tag, marks(node)) for node in islice(box.iter("*"), _MOST_COMPARED)}


def holds_several_values(box: Element) -> bool:
    return len(list(islice((text for text in box.itertext() if not str(text).isspace()), 2))) > 1


def _fork(paths: list[list[Element]]) -> int:
    if len(paths) > 1:
        # Examples from several pages part at the root, which says nothing.
        parting = (depth for depth, nodes in enumerate(zip(*paths, strict=True)) if _has_siblings(set(nodes)))
        if (depth := next(parting, None)) is not None:
            return depth
    path = paths[0]
    counts = {depth: _repeats(path[depth:]) for depth, node in enumerate(path) if not is_cell(node)}
    repeated = [depth for depth, count in counts.items() if count > 1]
    whole = [depth for depth in repeated if holds_several_values(path[depth])]
    return max(whole) if whole else max(repeated, key=counts.__getitem__, default=len(path))


def _has_siblings(nodes: set[Element]) -> bool:
    return len(set(map(Element.getparent, nodes))) < len(nodes)


def _repeats(path: list[Element]) -> int:
    """How many siblings of the path's first element lead on as it does."""
    if (parent := path[0].getparent()) is None:
        return 0
    own = marks(path[0])
    twins = [node for node in parent.iterchildren(path[0].tag) if not own or own & marks(node)]
    for example in path[1:]:
        own = marks(example)
        firsts = (next((c for c in node.iterchildren(example.tag) if marks(c) >= own), None) for node in twins)
        twins = [node for node in firsts if node is not None]
    return len(twins)


def column_name(pages: Pages, cell: Element) -> str:
    """The heading of a cell's column, else its number. Empty for what is no cell."""
    column = column_of(pages.of(cell), cell) if is_cell(cell) else None
    return (column.heading or str(column.number)) if column else ""


def cells_in(pages: Pages, parents: Sequence[Element], column: str) -> list[Element]:
    """Of the rows that the parents are, or are a part of."""
    rows = (row for parent in parents for row in islice(filter(is_row, (parent, *parent.iterancestors())), 1))
    return list(dict.fromkeys(cell.element for row in rows for cell in column_cells(pages.of(row), row, column)))


def _same_boxes(parents: list[Element], examples: list[Element], are_records: bool) -> list[Element]:
    children = [child for parent in parents for child in parent.iterchildren(examples[0].tag)]
    shared = frozenset.intersection(*map(marks, examples))
    if are_records:
        # "featured" is not what makes a record, if only the examples happen to have it.
        counts = Counter(mark for child in children for mark in marks(child) & shared)
        usual = {mark for mark in shared if counts[mark] == max(counts.values())}
        has_values = examples[0].find("td") is not None
        return [each for each in children if marks(each) >= usual and (not has_values or each.find("td") is not None)]
    if shared:
        return [child for child in children if marks(child) >= shared]
    known = set(map(marks, examples))
    twins = [child for child in children if marks(child) in known]
    siblings = Counter(map(Element.getparent, twins))
    return [
        twin
        for twin in twins
        if siblings[twin.getparent()] == 1 or twin in examples or are_built_alike(twin, examples[0])
    ]


def _same_field(parents: list[Element], examples: list[Element], is_value: bool, in_record: bool) -> list[Element]:
    known = set(map(marks, examples))
    families = [list(parent.iterchildren(examples[0].tag)) for parent in parents]
    same = [[child for child in family if marks(child) in known] for family in families]
    is_list = any(len(children) > 1 for children in same)
    # What stands beside the field in one record is another field in all of them.
    others = {marks(child) for family, own in zip(families, same, strict=True) if own for child in family} - known
    shapes = set(map(shape, examples[:20])) if is_value else set()

    def is_variant(child: Element) -> bool:
        own = marks(child)
        if any(each and own >= each for each in known):
            return is_list or own not in others
        is_akin = any(own & each for each in known)
        if own in others or not is_value:
            return is_akin and own not in others
        return shape(child) in shapes and (is_akin or child.tag == "img" or shape(child) != _WORDS)

    found = [[child for child in family if marks(child) in known or is_variant(child)] for family in families]
    return _told_apart(found, examples, in_record) if is_list else list(chain.from_iterable(found))


def _told_apart(families: list[list[Element]], examples: list[Element], in_record: bool) -> list[Element]:
    """Of look-alike siblings, those with the examples' caption or position, unless the siblings are one list."""
    twins, first = list(chain.from_iterable(families)), examples[0]
    captions = set(map(caption_of, examples))
    if len(captions) == 1 and None not in captions:
        captioned = [twin for twin in twins if caption_of(twin) in captions]
        if len(captioned) > 1 and not _has_siblings(set(captioned)):
            return captioned
    counts = {len(family) for family in families if family}
    is_listed = bool(marks(first)) or first.tag in ("li", "a")
    is_record = not in_record and holds_several_values(first)
    if len(set(map(position, examples))) > 1 or is_record or (is_listed and len(counts) > 1):
        return twins
    return [twin for twin in twins if position(twin) == position(first)]
