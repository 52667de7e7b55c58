"""Finds the path in a site's JSON that gives what a VAR read from the page."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from serrano_scrapy.boded.steps import Var
from serrano_scrapy.cleaning.conversions import CONVERSIONS
from serrano_scrapy.cleaning.json_paths import json_path
from serrano_scrapy.cleaning.literals import Json
from serrano_scrapy.errors import PageError
from serrano_scrapy.state.branch import Tally
from serrano_scrapy.tuning.edits import Attributes, Edit, required
from serrano_scrapy.tuning.evidence import Unproven, the_source
from serrano_scrapy.tuning.survey import Pass

MAX_DEPTH = 8
MAX_INDEX = 12  # of a value in a list that serves as a record
GROUPED_FROM = 1000  # a page may write such a number with separators
FORMS = {"text": "plain", "plain": "plain", "number": "number", "date": "date"}  # on a page, and so of JSON
_SOURCES = ("css", "xpath", "column", "label", "response", "take", "default")


class Spot(NamedTuple):
    """A pass through some steps, with the JSON that is to stand for its page or element."""

    seen: Pass
    data: Json


def paths_in(data: Json, path: str = "", depth: int = 0) -> Iterator[tuple[str, Json]]:
    yield path or "@", data
    if isinstance(data, dict) and depth < MAX_DEPTH:
        for key, value in data.items():
            name = key if re.fullmatch(r"[A-Za-z_]\w*", key, re.ASCII) else json.dumps(key)
            yield from paths_in(value, f"{path}.{name}" if path else name, depth + 1)
    elif isinstance(data, list) and depth < MAX_DEPTH:
        for index, value in enumerate(data[:MAX_INDEX]):
            yield from paths_in(value, f"{path}[{index}]", depth + 1)


def columns(datas: Sequence[Json]) -> dict[str, list[Json]]:
    """For each path in the first, what it gives in all."""
    return {path: [json_path(path).search(data) for data in datas] for path, _ in paths_in(datas[0])}


def variable_edit(step: Var, spots: Sequence[Spot], source: Attributes, spare_name: str) -> Edit:
    """`source` says where the JSON is."""
    if step.js or step.form not in FORMS or (step.jmespath and not step.response):
        raise Unproven(f"{step.name} is read in a way that needs the page")
    values = [spot.seen.values[step.number] for spot in spots]
    changes = dict.fromkeys(_SOURCES) | dict(source)
    if step.response:
        return Edit(
            step.number,
            changes
            | {
                "jmespath": step.jmespath.source if step.jmespath else "@",
                "take": step.take or None,
                "required": "true",
            },
        )
    found, before, take = columns([spot.data for spot in spots]), [], None
    if any(isinstance(value, list) for value in values):
        found = {path: [[each] for each in column] for path, column in found.items()}
        found, take = found | _lists(spots), "all"
    paths = [path for path, column in found.items() if _gives(step, spots, column, values)]
    path = the_source(step.name, values, paths)
    if "[*]" in path:  # which leaves out a record that lacks the value
        whole = f"length({path}) == length({path.partition('[*]')[0]}) || `null`"
        before = [required(spare_name, {**source, "jmespath": whole})]
    return Edit(
        step.number, changes | {"jmespath": path, "take": take, "as": FORMS[step.form], "required": "true"}, before
    )


def _lists(spots: Sequence[Spot]) -> dict[str, list[Json]]:
    paths = []
    for path, value in paths_in(spots[0].data):
        if isinstance(value, list) and value:
            inner = (each for each, _ in paths_in(value[0]))
            paths += [path if each == "@" else f"{path}[*]{'' if each[0] == '[' else '.'}{each}" for each in inner]
    return {path: [json_path(path).search(spot.data) for spot in spots] for path in paths}


def _gives(step: Var, spots: Sequence[Spot], column: Sequence[Json], values: Sequence[Json]) -> bool:
    raw = [each for value in column for each in _listed(value)]
    if not all(type(each) in (str, int, float) for each in raw):
        return False
    numbers = [each for each in raw if isinstance(each, int | float)] if step.form != "number" else []
    # Fractions, or only small numbers, do not show how the page would write the others.
    if numbers and (float in map(type, numbers) or max(numbers) < GROUPED_FROM):
        return False
    cleaner = replace(step.cleaner, conversion=CONVERSIONS[FORMS[step.form]])
    try:
        for spot, found, value in zip(spots, column, values, strict=True):
            cleaned = [cleaner.of_data(spot.seen.page, each, Tally()) for each in _listed(found)]
            if isinstance(found, list) != isinstance(value, list) or json.dumps(cleaned) != json.dumps(_listed(value)):
                return False
    except PageError:
        return False
    return True


def _listed(value: Json) -> list[Json]:
    return value if isinstance(value, list) else [value]
