"""Finds how a listing's JSON says that there is a next page."""

import re
from collections.abc import Callable, Sequence
from operator import le, lt
from typing import Any, NamedTuple

from serrano_scrapy.cleaning.literals import Json
from serrano_scrapy.tuning.edits import line, required
from serrano_scrapy.tuning.evidence import Unproven
from serrano_scrapy.tuning.json_values import columns

_TOTAL = re.compile(r"total|count|pages|last|max|hits|found", re.I)
_COMPARISONS: dict[str, Callable[[int, Any], bool]] = {"<": lt, "<=": le}


class Counting(NamedTuple):
    """The page number or offset in a URL."""

    name: str
    step: int
    next_values: list[int]  # on each page, whether or not that page exists


def next_page_test(
    datas: Sequence[Json], has_next: list[bool], counting: Counting | None, new_name: Callable[[str], str]
) -> tuple[str, str]:
    """A VAR, and the XPath of an IF that tests it."""
    if all(has_next) or not any(has_next):
        raise Unproven("the sample lacks the listing's last page or its second; try more --pages")
    found = {path: column for path, column in columns(datas).items() if "[" not in path}
    flags = [path for path, column in found.items() if list(map(repr, column)) == list(map(repr, has_next))]
    if len(flags) == 1:
        name = new_name("more")
        return required(name, {"jmespath": flags[0]}), f"${name}"
    pointers = [path for path, column in found.items() if list(map(bool, column)) == has_next]
    if pointer := next((path for path in pointers if re.search("next|more|cursor|after", path, re.I)), None):
        name = new_name("more")
        return line("VAR", {"name": name, "jmespath": pointer}), f"${name}"
    for sign, holds in _COMPARISONS.items() if counting else ():
        assert counting
        totals = [
            path
            for path, column in found.items()
            if _TOTAL.search(path)
            and all(type(each) is int for each in column)
            and [holds(*pair) for pair in zip(counting.next_values, column, strict=True)] == has_next
        ]
        if len(totals) == 1 and (sign == "<" or counting.step == 1):
            name = new_name("total")
            return required(name, {"jmespath": totals[0]}), f"${counting.name} {sign} ${name}"
    raise Unproven("the JSON does not show where the listing ends")
