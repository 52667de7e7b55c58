"""The ``rows`` BODEDLET: from the columns that VARs matched to one item for each record.

Columns that match the same elements, such as a link's text and its URL, are one *field*.
records.py finds the records from where the fields lie in the tree.
"""

from collections.abc import Sequence
from typing import Any

from serrano_scrapy.boded.outline import Record, merge, outline
from serrano_scrapy.boded.records import ITEMS, find_records
from serrano_scrapy.cleaning.literals import Json
from serrano_scrapy.dom.tables import rows_below
from serrano_scrapy.dom.tree import Element
from serrano_scrapy.errors import PageError

PAIR_BY_FOREACH = "Name the record with FOREACH and use save, or use save alone for one item with the lists"

_PAGE_PARTS = frozenset({"html", "body", "main"})
_PAGE_LABELS = frozenset({"head", "title", "caption", "nav"})
_CELLS = frozenset({"td", "p", "span"})  # Seldom records, even if they hold the other columns.
_RECORD_LABELS = frozenset({"h2", "h3", "h4", "h5", "h6", "dt"})


def align(columns: dict[str, list[tuple[Json, Element]]]) -> list[dict[str, Json]]:
    """One item for each record. Its value in a column is None, the one value, or a list of several."""
    owners = {name: [element for _, element in column] for name, column in columns.items() if column}
    if not owners:
        return []
    if any(None in elements for elements in owners.values()):  # White space between tags is no value.
        return align({name: [pair for pair in column if pair[1] is not None] for name, column in columns.items()})
    plain = _plain_rows(columns, owners)
    sparse = (element for elements in owners.values() if len(elements) < len(plain) for element in elements)
    if plain and not any(map(_rows_reached, sparse)):
        return plain
    fields, field_of = _fields(owners)
    records = find_records(outline(fields))
    if len(records) == 1:
        records = _unfold(records[0])
    if not records:
        raise unpaired({name: len(elements) for name, elements in owners.items()}, PAIR_BY_FOREACH)
    _repeat_spans(records, fields)
    items: list[dict[str, Json]] = [{} for _ in records]
    for name, column in columns.items():
        by_element: dict[Element, list[Json]] = {}
        for value, element in column:
            by_element.setdefault(element, []).append(value)
        field = field_of.get(name, 0)
        for item, record in zip(items, records, strict=True):
            found = [value for element in record.get(field, ()) for value in by_element.get(element, ())]
            item[name] = found[0] if len(found) == 1 else found or None
    return items


def unpaired(counts: dict[str, int], advice: str) -> PageError:
    lists = ", ".join(f"{name} has {count}" for name, count in counts.items())
    return PageError(f"rows cannot tell which values belong together: {lists}. {advice}")


def _rows_reached(element: Element) -> list[Element]:
    """The later rows that the element's cell reaches into."""
    cell = element if element.tag in ("td", "th") else next(element.iterancestors("td", "th"), None)
    return [] if cell is None else rows_below(cell)


def _repeat_spans(records: list[Record], fields: dict[int, list[Element]]) -> None:
    """A record that lacks a field gets it from a cell that reaches down into its row."""
    reaching: dict[Element, Record] = {}
    for field, elements in fields.items():
        for element in elements:
            for row in _rows_reached(element):
                reaching.setdefault(row, {}).setdefault(field, []).append(element)
    for record in records if reaching else ():
        own = [element for elements in record.values() for element in elements]
        for row in dict.fromkeys(row for element in own for row in (element, *element.iterancestors("tr"))):
            for field, elements in reaching.get(row, {}).items():
                record.setdefault(field, elements)


def _plain_rows(
    columns: dict[str, list[tuple[Json, Element]]], owners: dict[str, list[Element]]
) -> list[dict[str, Json]]:
    """The common case, quickly: one column is in every record, and none is twice in any. Else no items."""
    key = max(owners.values(), key=len)
    if len(key) == 1 and _item_of(key[0]) not in (None, _item_of(next(reversed(owners.values()))[0])):
        return []
    if len(key) == 1 or all(elements == key for elements in owners.values()):
        records: list[Any] = list(range(len(key)))
        places: dict[str, list[Any]] = dict.fromkeys(owners, records)
    else:
        parent = _common_ancestor(key[:2])
        depth = 0 if parent is None else len(_lineage(parent)) + 1
        records = _lift(key, depth)
        places = {name: records if elements is key else _lift(elements, depth) for name, elements in owners.items()}
        if key[0].tag in _CELLS and records[0] is key[0]:
            return []
    items = {record: dict.fromkeys(columns) for record in records}
    if len(items) < len(records) or None in items:
        return []
    # Without a second field, the values may be a list in one record instead.
    has_pairs = any(len(elements) > 1 and elements[0] not in key for elements in owners.values())
    for name, place in places.items():
        if place is records or (len(set(place)) == len(place) and items.keys() >= set(place)):
            for record, (value, _) in zip(place, columns[name], strict=True):
                items[record][name] = value
        elif len(place) == 1 and has_pairs and _is_outside(owners[name][0], records):
            for item in items.values():
                item[name] = columns[name][0][0]
        else:
            return []
    return list(items.values())


def _item_of(element: Element) -> Element | None:
    return next(element.iterancestors(*ITEMS), None)


def _lift(elements: list[Element], depth: int) -> list[Any]:
    """The ancestors at `depth`, if all `elements` are as deep as the first."""
    level: list[Any] = elements
    for _ in range(len(_lineage(elements[0])) - depth):
        level = [None if element is None else element.getparent() for element in level]
    return level


def _is_outside(element: Element, records: list[Element]) -> bool:
    return _common_ancestor([records[0], records[-1]]) not in _lineage(element)


def _lineage(element: Element) -> list[Element]:
    """The root, and so on down to `element`."""
    return [element, *element.iterancestors()][::-1]


def _common_ancestor(elements: Sequence[Element]) -> Element | None:
    shared = [level[0] for level in zip(*map(_lineage, elements), strict=False) if len(set(level)) == 1]
    return shared[-1] if shared else None


def _fields(owners: dict[str, list[Element]]) -> tuple[dict[int, list[Element]], dict[str, int]]:
    """The elements of each field, and each column's field. A field is a bit, so that a set of them is an int."""
    members: dict[int, dict[Element, None]] = {}
    field_of = {}
    for name in sorted(owners, key=lambda name: -len(set(owners[name]))):
        own = dict.fromkeys(owners[name])
        # An attribute may be absent from a few of the elements whose text is a column.
        same = (field for field, all_ in members.items() if own.keys() <= all_.keys() and 2 * len(own) > len(all_))
        field_of[name] = next(same, 1 << len(members))
        members.setdefault(field_of[name], own)
    return {field: list(elements) for field, elements in members.items()}, field_of


def _unfold(record: Record) -> list[Record]:
    """Looks again at a page that seems to be one record. It may be a plain list, or parallel ones, under a title.

    Gives no records if it is lists that cannot be paired.
    """
    lists = {field: elements for field, elements in record.items() if len(elements) > 1}
    singles = {field: elements for field, elements in record.items() if len(elements) == 1}
    ends = [element for elements in lists.values() for element in (elements[0], elements[-1])]
    if not lists or not all(_labels_page(element, ends) for (element,) in singles.values()):
        return [record]
    if len(lists) > 1 and _are_runs_of_siblings(list(lists.values())):
        return [record]
    counts = {len(elements) for elements in lists.values()}
    if len(counts) == 1 and not _are_table_rows(list(lists.values())):
        rows = range(counts.pop())
        return [singles | {field: [elements[row]] for field, elements in lists.items()} for row in rows]
    # Lists of unequal length are parallel only if empty slots show where the gaps are.
    slots = [_slots(field, elements) for field, elements in lists.items()]
    if len(set(map(len, slots))) > 1 or len(slots[0]) < 2:
        return []
    filled = (merge(row) for row in zip(*slots, strict=True) if any(row))
    return [singles | each for each in filled]


def _labels_page(element: Element, listed: list[Element]) -> bool:
    """Whether `element` stands outside the `listed` elements, rather than in one record with them."""
    around = _common_ancestor([element, *listed])
    if around is None:
        return True
    lineage = _lineage(element)
    tags = {each.tag for each in lineage[lineage.index(around) + 1 :]}
    is_apart = _common_ancestor(listed) is not around
    if tags & _PAGE_LABELS:
        return True
    if "h1" in tags:
        return around.tag in _PAGE_PARTS or (is_apart and around.tag not in ("article", "li", "tr"))
    return around.tag in _PAGE_PARTS and is_apart and not tags & _RECORD_LABELS


def _are_runs_of_siblings(lists: list[list[Element]]) -> bool:
    """Whether the lists share a container below the page, as the tags and the authors of one card do."""
    first, *others = (_common_ancestor([elements[0], elements[-1]]) for elements in lists)
    return first is not None and first.tag not in _PAGE_PARTS and all(other is first for other in others)


def _are_table_rows(lists: list[list[Element]]) -> bool:
    """Whether each list runs along a row of one table, so that the records are its columns."""
    rows = [_common_ancestor([elements[0], elements[-1]]) for elements in lists]
    if len(rows) < 2 or any(row is None or row.tag != "tr" for row in rows):
        return False
    return len({next(row.iterancestors("table"), None) for row in rows if row is not None}) == 1


def _slots(field: int, elements: list[Element]) -> list[Record]:
    """The values in each item of the list that holds `elements`, empty items included."""
    container = _common_ancestor([elements[0], elements[-1]])
    if container is None:
        return []
    depth = len(_lineage(container))
    held: dict[Element, Record] = {}
    for element in elements:
        slot = _lineage(element)[: depth + 1][-1]
        held.setdefault(slot, {field: []})[field].append(element)
    tags = {"td", "th"} if container.tag == "tr" else {slot.tag for slot in held}
    slots = [held.get(child, {}) for child in container if child.tag in tags]
    return slots if sum(map(bool, slots)) == len(held) else []
