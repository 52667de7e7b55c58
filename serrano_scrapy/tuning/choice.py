"""Which branches a survey runs. They run one at a time, so that each request has a known branch."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

from serrano_scrapy.boded.script import Script
from serrano_scrapy.boded.steps import EventStep
from serrano_scrapy.jobs.ledger import Entry, Ledger, Outcome, Receipt
from serrano_scrapy.state.branch import Branch
from serrano_scrapy.tuning.survey import Way

BATCH = 1000

type Choice = Callable[[dict[Way, Branch]], Way | None]  # of the waiting branches, the one to run next


def way_of(branch: Branch) -> Way:
    return tuple(branch.task.recorded_from or ())


def spread[T](things: Sequence[T], count: int) -> list[T]:
    """A third from the start, which no short period escapes, and the rest at even distances up to the last."""
    if len(things) <= count:
        return list(things)
    head = count // 3
    stride = (len(things) - head) / (count - head)
    return [*things[:head], *(things[head - 1 + round(stride * n)] for n in range(1, count - head + 1))]


class Spread:
    """Up to `limit` branches of each step. Listings go first, so that their details are drawn from all of them."""

    def __init__(self, script: Script, limit: int) -> None:
        self._script, self._limit = script, limit
        self._taken: Counter[Hashable] = Counter()
        self._chosen: list[Way] = []

    def __call__(self, waiting: dict[Way, Branch]) -> Way | None:
        if not self._chosen:
            by_kind: dict[tuple[int, int, bool], list[Way]] = {}
            for way, branch in waiting.items():
                if self._taken[kind := self._kind(way, branch)] < self._limit:
                    by_kind.setdefault(kind, []).append(way)
            if not by_kind:
                return None
            kind = min(by_kind)
            self._chosen = spread(sorted(by_kind[kind]), self._limit - self._taken[kind])
            self._taken[kind] += len(self._chosen)
        return self._chosen.pop(0)

    def _kind(self, way: Way, branch: Branch) -> tuple[int, int, bool]:
        leads_on = any(isinstance(step, EventStep) for step in self._script.steps[branch.task.steps].walk())
        rank = 0 if branch.is_next else 1 if leads_on else 2
        return rank, way[-2] if len(way) > 1 else -1, not branch.task.part


def same_as(ways: Iterable[Way], has_differed: Callable[[], bool]) -> Choice:
    order = {way: position for position, way in enumerate(ways)}

    def choose(waiting: dict[Way, Branch]) -> Way | None:
        return None if has_differed() else next((way for way in order if way in waiting), None)

    return choose


class ChoosingLedger:
    def __init__(self, ledger: Ledger, choose: Choice, on_start: Callable[[Way], None]) -> None:
        self._ledger, self._choose, self._on_start = ledger, choose, on_start
        self._entries: dict[Way, Entry] = {}
        self._waiting: dict[Way, Branch] = {}
        self._is_busy = False

    def __getattr__(self, name: str) -> Any:
        return getattr(self._ledger, name)

    async def take(self, count: int) -> list[Entry]:
        if self._is_busy:
            return []
        while entries := await self._ledger.take(BATCH):
            for entry in entries:
                branch = Branch.load(entry.state)
                self._entries[way_of(branch)], self._waiting[way_of(branch)] = entry, branch
        if (way := self._choose(self._waiting)) is None:
            return []
        del self._waiting[way]
        self._is_busy = True
        self._on_start(way)
        return [self._entries.pop(way)]

    async def finish(self, entry: Entry, outcome: Outcome) -> Receipt:
        outcome.heir = None  # it would run without being chosen
        try:
            return await self._ledger.finish(entry, outcome)
        finally:
            self._is_busy = False

    async def unfinished(self) -> int:
        return int(self._is_busy)
