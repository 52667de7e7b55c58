"""Says, for people, how a wrapper's results on its fixture differ from the recorded ones."""

import json
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from serrano_scrapy.boded.script import Script
from serrano_scrapy.boded.steps import EventStep, Foreach
from serrano_scrapy.feeds.cells import flatten
from serrano_scrapy.upkeep.fixture import TapedEvent as Recorded
from serrano_scrapy.upkeep.fixture import TapedFork
from serrano_scrapy.upkeep.offline import Offline, Replayed
from serrano_scrapy.upkeep.places import Places
from serrano_scrapy.upkeep.words import BRIEF, brief, counted

SHOWN = 3  # of each topic at each place


class Difference(NamedTuple):
    place: str
    topic: str
    text: str


def differences(offline: Offline) -> list[str]:
    lines, program = [], offline.program
    if isinstance(program, Script):
        start, now = offline.fixture.start, program.init.url.source
        if not Recorded("INIT", value=start).fits(Recorded("INIT", value=now)):
            lines.append(f"{program.place(program.init.line)}: INIT had the url {brief(start)} when it was recorded")
    seen: Counter[tuple[str, str]] = Counter()
    for result in offline.run():
        for place, topic, text in _of_page(result, offline):
            seen[place, topic] += 1
            if seen[place, topic] <= SHOWN:
                lines.append(f"{place}: page {result.number + 1} ({result.tape.pages[0].url}): {text}")
    return lines + [f"{place}: {topic}: {n - SHOWN} more like that" for (place, topic), n in seen.items() if n > SHOWN]


def _of_page(result: Replayed, offline: Offline) -> Iterator[Difference]:
    tape, place = result.tape, offline.places.of(result.group)
    new_failures = [(line, cause) for line, cause in result.failures if _gist(cause) not in map(_gist, tape.failures)]
    for line, cause in new_failures:
        yield Difference(line, "failures", cause)
    if new_failures:  # the rest follows from them
        return
    if result.left_out and not result.failures:
        yield Difference(place, "events", f"no step issues {tape.describe(result.left_out)} any more")
    yield from _of_items(tape.items, result.items, result.group, offline.places)
    if lost := result.lost_forks:
        text = f"no longer follows {tape.describe(lost[0].event)} to {lost[0].service}{_others(lost)}"
        yield Difference(_place_of(lost[0], result.group, offline), "lost events", text)
    if new := result.new_forks:
        event, branch = new[0]
        text = f"now follows {tape.describe(event)} to {branch.task.service}{_others(new)}, which was not recorded"
        yield Difference(f"{offline.places.file}:{branch.line}", "new events", text)


def _gist(cause: str) -> str:
    return cause.rstrip("0123456789. s")  # offline, a WAIT has no time limit to name


def _others(forks: list[Any]) -> str:
    return f" and {counted(len(forks) - 1, 'other')}" if len(forks) > 1 else ""


def _place_of(fork: TapedFork, service: str, offline: Offline) -> str:
    """The step that would have issued it, or the outermost FOREACH around that."""
    assert isinstance(offline.program, Script)
    for step in offline.program.services[service].walk():
        is_it = isinstance(step, Foreach) and fork.event.kind == "FOREACH"
        targets = step.walk() if isinstance(step, Foreach) else [step]
        if is_it or any(isinstance(each, EventStep) and each.service == fork.service for each in targets):
            return offline.program.place(step.line)
    return offline.places.of(service)


def _of_items(was: list[Any], now: list[Any], group: str, places: Places) -> Iterator[Difference]:
    old, new = ([json.dumps(item, sort_keys=True) for item in items] for items in (was, now))
    if len(was) != len(now):
        text = f"{counted(len(now), 'item')}; recorded: {len(was)}"
        yield Difference(places.of(group), "counts", text)
    blocks = [("replace", 0, len(old), 0, len(new))] if len(old) == len(new) else _changes(old, new)
    for _, start, end, new_start, new_end in blocks:
        paired = min(end - start, new_end - new_start)
        for offset in range(paired):
            yield from _of_fields(was[start + offset], now[new_start + offset], start + offset, group, places)
        for item in was[start + paired : end]:
            yield Difference(places.of(group), "lost items", f"lost the item {brief(item)}")
        for item in now[new_start + paired : new_end]:
            yield Difference(places.of(group), "new items", f"a new item {brief(item)}")


def _changes(old: list[str], new: list[str]) -> list[Any]:
    return [block for block in SequenceMatcher(None, old, new).get_opcodes() if block[0] != "equal"]


def _of_fields(was: Any, now: Any, number: int, group: str, places: Places) -> Iterator[Difference]:
    both = flatten(was.items()), flatten(now.items())
    for name in both[0] | both[1]:
        texts = [json.dumps(item[name], ensure_ascii=False, sort_keys=True) if name in item else "" for item in both]
        if texts[0] != texts[1]:
            same = next((n for n, (a, b) in enumerate(zip(*texts, strict=False)) if a != b), min(map(len, texts)))
            start = same - BRIEF // 4 if same > BRIEF * 3 // 4 else 0
            old, new = (brief(item[name], start) if name in item else "absent" for item in both)
            text = f"item {number + 1}, field {name}: was {old}, now {new}"
            yield Difference(places.of(group, name), f"field {name}", text)
