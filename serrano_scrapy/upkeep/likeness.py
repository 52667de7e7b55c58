"""Finds, in a changed page, the elements that stand for those that a selector used to match.

Elements are compared by many traits, so that names, values and places may each change while the rest tell.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import cached_property, lru_cache
from statistics import fmean
from typing import NamedTuple

from serrano_scrapy.dom.page import Element, Page
from serrano_scrapy.dom.text import squash, text_of

WEIGHTS = {
    "tag": 2.0,
    "route": 2.0,  # with the class names: nothing has changed here
    "pattern": 2.0,
    "size": 0.5,
    "children": 1.5,
    "attributes": 1.0,
    "attribute_values": 1.5,
    "label": 2.0,
    "position": 1.5,
    "position_from_end": 0.5,
    "parent_position": 0.75,
    "upper_positions": 0.5,
}
PATH_WEIGHT, NAME_WEIGHT, COUNT_WEIGHT, VALUE_WEIGHT = 2.0, 1.5, 2.5, 7.0
GOOD_ENOUGH = 0.4
TRIED = 3  # groups
CHECKED = 4  # recorded pages
UNSEEN = {"script", "style", "noscript", "template"}


class Example(NamedTuple):
    page: Page
    scopes: Sequence[Element]  # the records that were searched; none for the whole page
    found: Sequence[Element]

    @property
    def is_inside(self) -> bool:
        scopes = set(self.scopes)
        return not scopes or all(each in scopes or scopes.intersection(each.iterancestors()) for each in self.found)


class _Step(NamedTuple):
    tag: str
    classes: str
    position: int


class _Traits(NamedTuple):
    scope: Element
    steps: tuple[_Step, ...]  # from below the scope down to the element
    value: str
    names: frozenset[str]
    exact: dict[str, Hashable]


class _Survey:
    """The elements of a page or of its records, and the groups of them that one selector could match."""

    def __init__(self, page: Page, scopes: tuple[Element, ...]) -> None:
        self.traits: dict[Element, _Traits] = {}
        for scope in scopes or (page.root,):
            stack: list[tuple[Element, tuple[_Step, ...]]] = [(scope, ())]
            while stack:
                parent, above = stack.pop()
                children = [child for child in parent.iterchildren("*") if child.tag not in UNSEEN or child.get("type")]
                for position, child in enumerate(children):
                    steps = (*above[-15:], _Step(child.tag, squash(child.get("class", "")), position))
                    self.traits[child] = _traits(child, scope, steps, len(children))
                    stack.append((child, steps))
        self._page = page

    @cached_property
    def groups(self) -> list[list[Element]]:
        groups: defaultdict[Hashable, list[Element]] = defaultdict(list)
        for element in sorted(self.traits, key=self._page.index):
            for key in _group_keys(self.traits[element]):
                groups[key].append(element)
        return list(map(list, dict.fromkeys(map(tuple, groups.values()))))


_survey = lru_cache(maxsize=16)(_Survey)


def _group_keys(traits: _Traits) -> Iterator[Hashable]:
    tags, classes, at = zip(*traits.steps, strict=True)
    routes = [tags, (tags, tuple(each.partition(" ")[0] for each in classes)), (tags, classes)]
    pins = [(), at[-1:], at[-2:-1], at[-3:-2], at[-2:], at, at[:-1], at[:-2], at[:-3], (at[:-2], at[-1:])]
    for kind, route in enumerate(routes):
        yield from ((kind, route, number, pin) for number, pin in enumerate([*pins, traits.exact["label"]]))
    yield tags[-1], classes[-1] or (tags, at)


def _traits(element: Element, scope: Element, steps: tuple[_Step, ...], siblings: int) -> _Traits:
    text, positions = text_of(element)[:300], [step.position for step in steps]
    others = sorted((str(name), str(value)) for name, value in element.items() if name not in ("class", "id", "style"))
    names = f"{element.get('class', '')} {element.get('id', '')}"
    exact: dict[str, Hashable] = {
        "tag": element.tag,
        "route": tuple(step[:2] for step in steps),
        "pattern": _pattern(text)[:12],
        "size": len(text).bit_length(),
        "children": tuple(dict.fromkeys(child.tag for child in element.iterchildren("*"))),
        "attributes": tuple(name for name, _ in others),
        "attribute_values": tuple(re.sub(r"\d+", "9", value)[:12] for _, value in others),
        "label": _label(element, positions[-1]),
        "position": positions[-1],
        "position_from_end": siblings - positions[-1],
        "parent_position": tuple(positions[-2:-1]),
        "upper_positions": tuple(positions[:-2]),
    }
    words = frozenset(word.lower() for word in re.findall("[A-Za-z][a-z]{2,}", names))
    return _Traits(scope, steps, _value(element), words, exact)


def _value(element: Element) -> str:
    return text_of(element)[:300] or next(filter(None, map(element.get, ("href", "src", "content", "name"))), "")


def _pattern(text: str) -> str:
    """The kinds of character: "$1,200.50" is "$9", and any words are "a"."""
    text = re.sub(r"\d+(?:[.,]\d+)*", "9", text)
    return re.sub(r"[^\W\d](?:[\w ,.'’-]*\w)?", "a", text)


def _label(element: Element, position: int) -> str:
    """The heading of its column, or the text before it."""
    if element.tag == "td" and (table := next(element.iterancestors("table"), None)) is not None:
        first_row = next(table.iter("tr"))
        headings = first_row.findall("th")
        if position < len(headings) and first_row.find("td") is None:
            return text_of(headings[position])[:40]
    before, parent = element.getprevious(), element.getparent()
    loose = (None if parent is None else parent.text) if before is None else before.tail
    return (squash(loose or "") or ("" if before is None else text_of(before)))[:40]


@lru_cache(maxsize=4096)
def _similarity(one: tuple[str, ...], other: tuple[str, ...]) -> float:
    return SequenceMatcher(None, one, other).ratio()


class Profile:
    """What the matches of one selector have been like."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self.examples = examples
        self.values = {_value(each) for example in examples for each in example.found} - {""}
        samples: list[_Traits] = []
        counts = []
        for example in [each for each in examples if each.found][: CHECKED * 2]:
            traits = _survey(example.page, tuple(example.scopes)).traits
            if seen := [traits[each] for each in example.found if each in traits]:
                samples += seen
                counts.append(_per_scope(seen))
        self.is_single = max(counts, default=0) <= 1
        self.is_empty = not samples
        self._counts = set(counts)
        self._paths = {_path(each) for each in samples}
        self._names = {each.names for each in samples if each.names}
        self._exact = {name: {each.exact[name] for each in samples} for name in WEIGHTS}
        # A trait that differs from one match to the next says little.
        self._weights = {name: weight / (4 if len(self._exact[name]) > 3 else 1) for name, weight in WEIGHTS.items()}

    def values_among(self, elements: Sequence[Element]) -> int:
        return sum(_value(element) in self.values for element in elements)

    def fit(self, page: Page, group: Sequence[Element], scopes: Sequence[Element]) -> float:
        """From 0 to 1, apart from the values."""
        traits = _survey(page, tuple(scopes)).traits
        members = [traits[each] for each in group if each in traits]
        return self._fit(members, list(map(self._score, members))) if members else 0

    def ranked(self, page: Page, scopes: Sequence[Element]) -> list[tuple[float, list[Element]]]:
        """The likeliest groups first."""
        survey = _survey(page, tuple(scopes))
        scores = {element: self._score(traits) for element, traits in survey.traits.items()}
        ranked = []
        for group in survey.groups:
            members = [survey.traits[each] for each in group]
            known = sum(each.value in self.values for each in members) / len(members)
            bonus = VALUE_WEIGHT * known**0.5 / self._total
            ranked.append((self._fit(members, [scores[each] for each in group]) + bonus, group))
        return sorted(ranked, key=lambda each: (-round(each[0], 3), -len(each[1])))

    @cached_property
    def _total(self) -> float:
        return sum(self._weights.values()) + PATH_WEIGHT + COUNT_WEIGHT + NAME_WEIGHT * bool(self._names)

    def _fit(self, members: list[_Traits], scores: list[float]) -> float:
        count = _per_scope(members)
        alike = max(min(count, each) / max(count, each) for each in self._counts)
        return (fmean(scores) + COUNT_WEIGHT * alike) / self._total

    def _score(self, traits: _Traits) -> float:
        score = sum(weight for name, weight in self._weights.items() if traits.exact[name] in self._exact[name])
        score += PATH_WEIGHT * max(_similarity(_path(traits), each) for each in self._paths)
        return score + NAME_WEIGHT * max((len(each & traits.names) / len(each) for each in self._names), default=0)


def _path(traits: _Traits) -> tuple[str, ...]:
    return tuple(step.tag for step in traits.steps)


def _per_scope(members: Sequence[_Traits]) -> float:
    return len(members) / len({each.scope for each in members})


def counterparts(profile: Profile, page: Page, scopes: Sequence[Element]) -> Iterator[list[Element]]:
    """The best first. Often there is none: the last page has no "next", and its "previous" is not one."""
    for score, group in [] if profile.is_empty else profile.ranked(page, scopes)[:TRIED]:
        if score >= GOOD_ENOUGH and _is_mutual(Profile([Example(page, scopes, group)]), profile.examples):
            yield group


def _is_mutual(live: Profile, examples: Sequence[Example]) -> bool:
    """Whether, of all that the recorded pages held, the live elements are most like what the selector matched."""
    with_match, without = ([each for each in examples if bool(each.found) is kind] for kind in (True, False))
    best = [
        (round(score, 3), not set(group).isdisjoint(example.found))
        for example in [*with_match[:CHECKED], *without[:CHECKED]]
        for score, group in live.ranked(example.page, example.scopes)[:TRIED]
    ]
    return bool(best) and max(best)[1]
