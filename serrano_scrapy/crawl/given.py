"""Tells which items of a failed branch's second run the first run gave, though a counter or a time has moved.

Two items are the same if their words are, and so are the numbers that tell the page's items apart. In doubt they
differ: an item that is given twice can be seen, and a lost one cannot.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

type Fields = dict[str, str]  # an item, each value as text
type Place = tuple[str, int]  # a field, and which of its numbers

MAX_PLACES = 50  # that are tried, since each costs a pass over the items
# With the word after it, which changes along: "1 view", "59 minutes ago".
_NUMBER = re.compile(
    r"\b(?:(?:\d+|an?) \w+ ago|just now|today|yesterday)\b|(?<!\w)(?=\w*?\d)\w+(?:[.,]\d+)*(?: [^\W\d]+\b)?",
    re.IGNORECASE,
)


class _Parts(NamedTuple):
    words: Hashable
    numbers: dict[Place, str]

    def by(self, places: set[Place]) -> Hashable:
        return self.words, tuple(number for place, number in self.numbers.items() if place in places)


def not_given(items: Sequence[Fields], given: Sequence[Fields]) -> list[int]:
    """The positions of the items that are new. Each given item accounts for one at most."""
    new, old = list(map(_parts, items)), list(map(_parts, given))
    places = {place for each in (*old, *new) for place in each.numbers}
    fresh, unmatched = _unpaired(dict(enumerate(new)), old, places)
    if fresh and unmatched:
        telling = _telling_places(new, old, places)
        fewer, still_unmatched = _unpaired(fresh, unmatched, telling)
        # Where most of the page is another, numbers agree only by chance.
        if not telling or len(still_unmatched) * 2 <= len(old):
            fresh = fewer
    return list(fresh)


def _parts(fields: Fields) -> _Parts:
    numbers = {(name, n): number for name, text in fields.items() for n, number in enumerate(_NUMBER.findall(text))}
    return _Parts(tuple((name, *_NUMBER.split(text)) for name, text in fields.items()), numbers)


def _unpaired(new: dict[int, _Parts], old: list[_Parts], places: set[Place]) -> tuple[dict[int, _Parts], list[_Parts]]:
    waiting: defaultdict[Hashable, list[_Parts]] = defaultdict(list)
    for each in old:
        waiting[each.by(places)].append(each)
    fresh = {}
    for position, each in new.items():
        if alike := waiting[each.by(places)]:
            alike.pop()
        else:
            fresh[position] = each
    return fresh, [each for alike in waiting.values() for each in alike]


def _telling_places(new: list[_Parts], old: list[_Parts], places: set[Place]) -> set[Place]:
    """Leaves out numbers, from those that changed most, as long as the rest keep the items of each run apart."""

    def variety(kept: set[Place]) -> list[int]:
        return [len({each.by(kept) for each in run}) for run in (new, old)]

    def numbers_in(run: list[_Parts]) -> set[tuple[Place, Hashable, str]]:
        return {(place, each.words, number) for each in run for place, number in each.numbers.items()}

    still_there = Counter(place for place, _, _ in numbers_in(new) & numbers_in(old))
    pairs = zip(new, old, strict=False)
    unmoved = Counter(place for now, then in pairs for place, _ in now.numbers.items() & then.numbers.items())
    full_variety = variety(places)
    if variety(set()) == full_variety:
        return set()
    # Other things being equal, what comes first in an item names it.
    last_first = reversed(dict.fromkeys(place for each in (*old, *new) for place in each.numbers))
    kept = set(places)
    for place in sorted(last_first, key=lambda place: (still_there[place], unmoved[place]))[:MAX_PLACES]:
        if variety(kept - {place}) == full_variety:
            kept.remove(place)
    return kept
