"""Widens from examples to the elements that play the same part in the page."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache

from serrano_scrapy.dom.page import Element, Page
from serrano_scrapy.dom.suggest_names import NameKind, kind_of, stable_id

_CELLS = ("td", "th")


def like(page: Page, examples: Sequence[Element], within: Sequence[Element] | None = None) -> list[Element]:
    """The examples and all like them, in document order. With `within`, each example must be inside one of those."""
    tops = dict.fromkeys(within or [page.root])
    by_tags: dict[tuple[str, ...], list[list[Element]]] = {}
    for example in examples:
        path = path_to(example, tops)
        by_tags.setdefault(tuple(node.tag for node in path), []).append(path)
    found = set(examples)
    for paths in by_tags.values():
        found.update(_follow(list(tops), paths, _fork(paths, in_records=bool(within))))
    return sorted(found, key=page.index)


def path_to(element: Element, tops: Collection[Element]) -> list[Element]:
    """The elements from just below the nearest of `tops` down to `element`."""
    path = [element]
    for ancestor in element.iterancestors():
        if ancestor in tops:
            break
        path.append(ancestor)
    return path[::-1]


def position(element: Element) -> int:
    """The n of ``:nth-child(n)``."""
    return 1 + sum(1 for _ in element.itersiblings("*", preceding=True))


def _marks(element: Element) -> frozenset[str]:
    """What sets an element apart from others of its tag. Generated names do, though no selector may use them."""
    named = (stable_id(element), element.get("itemprop"), element.get("data-testid"))
    marks = _class_marks(element.get("class") or "")
    return marks.union(f"={name}" for name in named if name and not name[-1].isdigit()) if any(named) else marks


@lru_cache(maxsize=4096)
def _class_marks(names: str) -> frozenset[str]:
    lasting = (name for name in names.split() if kind_of(name) is not NameKind.STATE)
    return frozenset(name for name in lasting if not name.rpartition("-")[2].isdigit())


def _fork(paths: list[list[Element]], *, in_records: bool) -> int:
    """The level at which one record differs from the next; -1 if the records are given."""
    if in_records:
        return -1
    levels = list(zip(*paths, strict=True))
    if len(paths) > 1:
        return next((depth for depth, nodes in enumerate(levels) if len(set(nodes)) > 1), len(levels) - 1)
    # With one example, the record is the ancestor that is repeated most.
    path = paths[0]
    counts = [0 if node.tag in _CELLS else _repeats(path[depth:]) for depth, node in enumerate(path)]
    return counts.index(max(counts)) if max(counts) > 1 else len(path)


def _repeats(path: list[Element]) -> int:
    parent = path[0].getparent()
    if parent is None:
        return 0
    marks = _marks(path[0])
    twins = [node for node in parent.iterchildren(path[0].tag) if not marks or marks & _marks(node)]
    for example in path[1:]:
        marks = _marks(example)
        firsts = (next((c for c in node.iterchildren(example.tag) if _marks(c) >= marks), None) for node in twins)
        twins = [node for node in firsts if node is not None]
    return len(twins)


def _follow(nodes: list[Element], paths: list[list[Element]], fork: int) -> list[Element]:
    for depth, examples in enumerate(zip(*paths, strict=True)):
        shared = frozenset.intersection(*map(_marks, examples))
        children = [child for node in nodes for child in node.iterchildren(examples[0].tag)]
        if depth == fork:
            shared = _usual(shared, children)
        # Above the records, a box without a name is not like one that has a name.
        strict = depth < fork and not shared
        nodes = [child for child in children if (not _marks(child) if strict else _marks(child) >= shared)]
        if (depth > fork or (depth < fork and examples[0].tag in _CELLS)) and _is_a_place(examples, nodes, shared):
            place = position(examples[0])
            nodes = [node for node in nodes if position(node) == place]
    if paths[0][-1].tag == "tr" and all(path[-1].find("td") is not None for path in paths):
        return [row for row in nodes if row.find("td") is not None]  # A row of headings is no record.
    return nodes


def _usual(marks: frozenset[str], siblings: Iterable[Element]) -> frozenset[str]:
    """Leaves out a mark such as "featured", which the examples happen to have beside that of all records."""
    counts = Counter(mark for sibling in siblings for mark in _marks(sibling) & marks)
    return frozenset(mark for mark in marks if counts[mark] == max(counts.values()))


def _is_a_place(examples: Sequence[Element], twins: list[Element], marks: frozenset[str]) -> bool:
    """Whether the examples stand for a position among look-alike siblings, as a column does, and not for a list."""
    counts = set(Counter(map(Element.getparent, twins)).values())
    if counts <= {1} or len(set(map(position, examples))) > 1:
        return False
    return examples[0].tag in _CELLS or len(counts) == 1 or not (marks or examples[0].tag in ("li", "a"))
