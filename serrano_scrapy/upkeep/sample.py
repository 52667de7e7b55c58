"""Bounds a crawl to a few pages that are spread over all of its steps."""

from collections import Counter
from collections.abc import Callable, Hashable
from typing import Any

from serrano_scrapy.jobs.ledger import Entry, Ledger, Outcome, Receipt

BATCH = 1000


class Sample:
    """A ledger that hands out one branch at a time: the one whose kind has had the fewest turns.

    So a huge first level cannot use up the pages, and the same site gives the same sample.
    """

    def __init__(self, ledger: Ledger, limit: int, kind_of: Callable[[Entry], tuple[Hashable, Hashable]]) -> None:
        """`kind_of` gives the step that made a branch, and its parent."""
        self._ledger, self._left, self._kind_of = ledger, limit, kind_of
        self._waiting: dict[tuple[Hashable, Hashable], list[Entry]] = {}
        self._turns: Counter[Hashable] = Counter()
        self._is_busy = False

    def __getattr__(self, name: str) -> Any:
        return getattr(self._ledger, name)

    async def take(self, count: int) -> list[Entry]:
        if self._is_busy or not self._left:
            return []
        while entries := await self._ledger.take(BATCH):
            for entry in entries:
                self._waiting.setdefault(self._kind_of(entry), []).append(entry)
        kinds = [kind for kind, entries in self._waiting.items() if entries]
        if not kinds:
            return []
        kind = min(kinds, key=lambda each: (self._turns[each[0]], self._turns[each]))
        self._turns.update([kind[0], kind])
        self._is_busy, self._left = True, self._left - 1
        return [self._waiting[kind].pop(0)]

    async def finish(self, entry: Entry, outcome: Outcome) -> Receipt:
        outcome.heir = None  # it would jump the queue
        receipt = await self._ledger.finish(entry, outcome)
        self._is_busy = False
        return receipt

    async def unfinished(self) -> int:
        return await self._ledger.unfinished() if self._left else 0
