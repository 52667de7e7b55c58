"""Tells which rows of a list were there a moment ago, from their values and their order alone."""

from collections import Counter
from collections.abc import Hashable, Sequence

type Rows = Sequence[Hashable]


def shown_again(before: Rows, now: Rows, scrolled: bool, backwards: bool = False) -> set[int]:
    """Positions in `now`. Unless the list was `scrolled`, this may be another page, with rows that are merely equal."""
    if backwards:
        return {len(now) - 1 - position for position in shown_again(before[::-1], now[::-1], scrolled)}
    if (kept := _all_kept(before, now)) is not None:
        return kept
    landmarks = _single(before) & _single(now)
    overlap = _overlap(before, now)
    inside = len(landmarks.intersection(now[:overlap]))
    if scrolled:
        # A list that reuses its elements has its rows in any order.
        return set(range(overlap)) if overlap and 2 * inside >= len(landmarks) else _common(before, now)
    if inside > 1:
        return set(range(overlap))
    return _common(before, now) if len(landmarks) > max(len(before) / 2, 1) else set()


def is_turned(before: str, now: str) -> bool:
    """Whether a page's words have given way to others. One that grows loses a few at most, such as its counter."""
    old, new = Counter(before.split()), Counter(now.split())
    lost, gained = (old - new).total(), (new - old).total()
    return 0 < gained <= 2 * lost


def _all_kept(before: Rows, now: Rows) -> set[int] | None:
    """Where the earlier rows are, if the list has only grown."""
    kept: set[int] = set()
    for position, row in enumerate(now):
        if len(kept) < len(before) and row == before[len(kept)]:
            kept.add(position)
    return kept if len(kept) == len(before) else None


def _single(rows: Rows) -> set[Hashable]:
    return {row for row, count in Counter(rows).items() if count == 1}


def _overlap(before: Rows, now: Rows) -> int:
    """The length of the longest run that ends the one and starts the other."""
    sizes = range(min(len(before), len(now)), 0, -1)
    return next((size for size in sizes if before[-size] == now[0] and before[-size:] == now[:size]), 0)


def _common(before: Rows, now: Rows) -> set[int]:
    left, found = Counter(before), set()
    for position, row in enumerate(now):
        if left[row]:
            left[row] -= 1
            found.add(position)
    return found
