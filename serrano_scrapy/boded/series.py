"""What a FOREACH goes through if not nodes: a range of numbers, or the rows of a file."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, Protocol

RANGE = re.compile(r"\s*(-?\d{1,18})(?:\.0)?\s*\.\.\s*(-?\d{1,18})(?:\.0)?\s*")
BATCH = 1000  # the most turns or parts that one branch makes of a series


class Series(Protocol):
    def __len__(self) -> int: ...

    def part(self, positions: range) -> Iterator[Sequence[Any]]:
        """For each position its value, and then those of the columns that were asked for."""


class FileSeries(Series, Protocol):
    remark: str  # for the crawl's last lines

    def digest(self) -> str: ...


class Numbers:
    """Both ends count. If the first has leading zeros, all are texts of its length."""

    def __init__(self, text: str) -> None:
        if not (ends := RANGE.fullmatch(text)):
            raise ValueError(f"the range is {text[:100]!r}; it must be two whole numbers, as in 1..20")
        self._numbers = range(int(ends[1]), int(ends[2]) + 1)
        self._digits = len(ends[1]) if re.match(r"0\d", ends[1]) else 0

    def __len__(self) -> int:
        return len(self._numbers)

    def part(self, positions: range) -> Iterator[Sequence[Any]]:
        for number in self._numbers[positions.start : positions.stop]:
            yield [str(number).zfill(self._digits) if self._digits else number]


def parts_of(positions: range) -> list[range]:
    """At most BATCH parts, none of which needs more levels of parts below it than the others."""
    size = BATCH
    while size * BATCH < len(positions):
        size *= BATCH
    return [positions[start : start + size] for start in range(0, len(positions), size)]
