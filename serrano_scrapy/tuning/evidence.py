"""When a sample shows where a value comes from."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from serrano_scrapy.boded.script import Script
from serrano_scrapy.boded.steps import Step, Var
from serrano_scrapy.tuning.edits import Rewrite
from serrano_scrapy.tuning.survey import Survey


@dataclass
class Unproven(Exception):
    """Why a rewrite is not even tried."""

    cause: str
    step: int = 0
    summary: str = ""


def the_source[T](what: str, values: Sequence[object], sources: Sequence[T]) -> T:
    """`sources` are all that give `values`. Any of several may be the true one, and a constant may be no one's."""
    if not sources:
        raise Unproven(f"no JSON has {what} as the page does")
    check_varies(what, values)
    if len(sources) > 1:
        raise Unproven(f"{what} could be {sources[0]} or {sources[1]}, which agree in the sample")
    return sources[0]


def check_varies(what: str, values: Sequence[object]) -> None:
    listed = (each for value in values for each in (value if isinstance(value, list) else [value]))
    if len(set(map(repr, listed))) < 2:
        raise Unproven(f"{what} has only one value in the sample, which proves nothing")


def if_fields_vary(rewrite: Rewrite, holder: Step, survey: Survey) -> Rewrite | Unproven:
    """Those that the steps in `holder` read."""
    passes = survey.passes(survey.service_of(holder))
    try:
        for step in holder.walk():
            if isinstance(step, Var) and step.role:
                check_varies(step.name, [each.values[step.number] for each in passes if step.number in each.values])
    except Unproven as unproven:
        return Unproven(unproven.cause, rewrite.step, rewrite.summary)
    return rewrite


def check_distinct(values: Mapping[str, Sequence[object]]) -> None:
    """By the names of fields. Of two that agree, the page may work one out from the other."""
    for one, other in combinations(values, 2):
        if values[one] == values[other]:
            raise Unproven(f"{one} and {other} agree in the sample, which proves nothing about either")


def unused(name: str, taken: Iterable[str]) -> str:
    lower = {each.lower() for each in taken}
    names = (f"{name}{number if number > 1 else ''}" for number in range(1, len(lower) + 2))
    return next(each for each in names if each.lower() not in lower)


def names_in(script: Script) -> set[str]:
    return {*script.inputs.used, *script.given, *(getattr(step, "name", "") for step in script.steps)}
