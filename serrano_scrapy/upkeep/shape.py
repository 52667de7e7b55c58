"""Compares a live crawl with a fixture by shape, so that new content passes and a changed layout fails."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from statistics import fmean
from typing import Any

from serrano_scrapy.feeds.cells import flatten
from serrano_scrapy.upkeep.fixture import Fixture, Tape
from serrano_scrapy.upkeep.places import Places
from serrano_scrapy.upkeep.words import brief, counted

CHANCE = 0.01  # something that is missing everywhere is a fault, unless luck explains that more often than this
FEWER, MORE, MANY_MORE = 4, 5, 20  # counts may fall or rise by these factors, and always rise by that number
MAX_FAILURES = 10
_AMOUNT = re.compile(r"(?:[^\w\s]{1,2} ?|[A-Z]{3} ?)?\d[\d.,' ]*(?:[^\w\s]|[^\W\d]{1,3})?")
_URL = re.compile(r"(?:https?://|\.{0,2}/)\S*")


def compare_shapes(recorded: Fixture, live: Fixture, places: Places) -> tuple[list[str], list[str]]:
    """The faults, and notes on what may be one."""
    known = {_gist(failure) for failure in recorded.failures}
    faults = [each for each in live.failures if _gist(each) not in known][:MAX_FAILURES]
    notes: list[str] = []
    was, now = _pages_matched(recorded), _pages_matched(live)
    for key, pages in now.items():
        if any(was[key]) and not any(pages):
            text = f"{places.selectors.get(key, places.file)}: {key.partition(': ')[2]} matches on none of "
            text += f"{counted(len(pages), 'page')}; recorded: on {sum(was[key])} of {len(was[key])}"
            (faults if _is_no_chance(fmean(was[key]), len(pages)) else notes).append(text)
    old, new = _groups(recorded), _groups(live)
    for group, tapes in old.items():
        if group in new:
            faults += _of_group(group, tapes, new[group], places)
    # An event whose absence may be chance explains a service that was not reached.
    unreached = [f"{places.of(group)}: {group} was not reached" for group in old if group not in new]
    (notes if notes and live.item_count else faults).extend(unreached)
    return faults, notes


def _gist(failure: str) -> str:
    return re.sub(r"://[^/\s]*", "", failure.split(": ", 2)[-1])  # a fixture keeps it as text, after its place and URL


def _is_no_chance(share: float, tries: int) -> bool:
    return (1 - share) ** tries < CHANCE


def _pages_matched(fixture: Fixture) -> defaultdict[str, list[bool]]:
    matched = defaultdict(list)
    for tape in fixture.tapes:
        for key, sights in tape.sights.items():
            matched[key].append(any(sight.found for sight in sights))
    return matched


def _groups(fixture: Fixture) -> dict[str, list[Tape]]:
    groups: dict[str, list[Tape]] = {}
    for tape in fixture.tapes:
        groups.setdefault(tape.group, []).append(tape)
    return groups


def _of_group(group: str, old: list[Tape], new: list[Tape], places: Places) -> Iterator[str]:
    for noun, part in (("item", "items"), ("event", "forks")):
        counts = [[len(getattr(tape, part)) for tape in tapes] for tapes in (old, new)]
        # One event on a page is a "next", which the selectors' own check covers.
        if (part == "items" or max(counts[0]) > 1) and _is_other_count(*counts):
            now, was = fmean(counts[1]), fmean(counts[0])
            yield f"{places.of(group)}: {group} gives {counted(now, noun)} a page; recorded: {was:.3g}"
    before, after = ([flatten(item.items()) for tape in tapes for item in tape.items] for tapes in (old, new))
    for name in dict.fromkeys(name for item in before for name in item) if after else ():
        values = [[item[name] for item in items if _is_filled(item.get(name))] for items in (before, after)]
        if change := _of_field(values[0], len(before), values[1], len(after)):
            yield f"{places.of(group, name)}: field {name} {change}"


def _is_other_count(old: list[int], new: list[int]) -> bool:
    if not any(new):
        return _is_no_chance(fmean(map(bool, old)), len(new))
    return any(old) and (max(new) * FEWER < fmean(old) or fmean(new) > max(max(old) * MORE, max(old) + MANY_MORE))


def _of_field(old: list[Any], old_items: int, new: list[Any], new_items: int) -> str | None:
    was, now = len(old) / old_items, len(new) / new_items
    if (not new and _is_no_chance(was, new_items)) or (was >= 0.9 and now < 0.5 and new_items >= 4):
        return f"is filled in {len(new)} of {counted(new_items, 'item')}; recorded: in {len(old)} of {old_items}"
    if not old or not new:
        return None
    kinds = Counter(map(_kind, old))
    strange = [value for value in new if _kind(value) not in kinds]
    # Among a few titles, one may be "1984".
    may_be_luck = len(new) < 3 and "text" in kinds and all(isinstance(value, str) for value in strange)
    if len(strange) * 2 > len(new) and not may_be_luck:
        return (
            f"is {_kind(strange[0])}, such as {brief(strange[0])}; recorded: {_kind(old[0])}, such as {brief(old[0])}"
        )
    return None


def _is_filled(value: Any) -> bool:
    return any(map(_is_filled, value)) if isinstance(value, list) else value not in (None, "", {})


def _kind(value: Any) -> str:
    if isinstance(value, list):
        return f"a list ({Counter(map(_kind, filter(_is_filled, value))).most_common(1)[0][0]})"
    if isinstance(value, str):
        return "a number in text" if _AMOUNT.fullmatch(value) else "a URL" if _URL.fullmatch(value) else "text"
    return "true or false" if isinstance(value, bool) else "an object" if isinstance(value, dict) else "a number"
