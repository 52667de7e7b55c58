"""A script's regular expressions: Python's syntax, under a limit of time."""

import math
import re
import warnings

lazy import regex  # Unlike `re`, it can be stopped.

from serrano_scrapy.errors import PageError

SECONDS = 2.0
MAX_COPIES = 100_000

_COUNT = re.compile(r"(\)?)\{(\d{1,12})")


class Pattern:
    def __init__(self, source: str) -> None:
        """Raises ValueError."""
        self.source = source
        # It writes out what a count repeats, so counts within counts could fill the memory.
        counts = [(bool(group), int(count) or 1) for group, count in _COUNT.findall(source)]
        of_groups = math.prod(count for is_group, count in counts if is_group)
        if of_groups * max((count for is_group, count in counts if not is_group), default=1) > MAX_COPIES:
            raise ValueError(f"the counts in {source!r} multiply to more than the limit of {MAX_COPIES:,}")
        try:
            with warnings.catch_warnings(action="ignore"):
                re.compile(source)
            self._compiled = regex.compile(source)
        except (re.error, regex.error, OverflowError, RecursionError) as error:
            raise ValueError(f"bad regular expression {source!r}: {error}") from None

    def search(self, text: str) -> str | None:
        """The first group that took part, else the match. Raises PageError if it takes too long."""
        try:
            found = self._compiled.search(text, timeout=SECONDS)
        except TimeoutError, MemoryError:
            raise PageError(
                f"the regular expression {self.source!r} ran over the limit of {SECONDS:g} seconds"
            ) from None
        if not found:
            return None
        return str(next((group for group in found.groups() if group is not None), found[0]))

    def is_in(self, text: str) -> bool:
        return self.search(text) is not None
