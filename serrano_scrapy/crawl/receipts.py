"""What became of a branch's items in the pipelines."""

import asyncio
from collections import Counter
from collections.abc import Collection
from typing import Any

from serrano_scrapy.plugin.queries import PendingItem
from serrano_scrapy.state.branch import Fault, Harvest
from serrano_scrapy.web.http import digest


class ItemReceipts:
    def __init__(self, harvest: Harvest, place: str) -> None:
        self.place = place  # that a pipeline's failure is put down to
        self.scraped: list[Any] = []  # the items as the pipelines left them
        self._harvest = harvest
        self._keys: list[str] = []  # what a later run knows the harvest's items by
        self._lost: set[int] = set()  # the ids of those that a pipeline failed on
        self._in_pipelines = 0
        self._one_back = asyncio.Event()

    def items_but(self, given: Collection[str]) -> list[Any]:
        """Without those that an earlier run of the branch gave before it failed."""
        items, known = self._harvest.items, set(given)
        self._keys = _item_keys(items)  # now, since pipelines change items
        return [item for item, key in zip(items, self._keys, strict=True) if key not in known]

    def delivered_keys(self) -> list[str]:
        keyed = zip(self._harvest.items, self._keys, strict=False)
        return [key for item, key in keyed if id(item) not in self._lost]

    def expect(self) -> None:
        self._in_pipelines += 1

    def note_scraped(self, item: Any) -> None:
        self.scraped.append(item)
        self.note_dropped()

    def note_lost(self, item: Any, fault: Fault) -> None:
        self._lost.add(id(item))
        self._harvest.failures.append(fault)
        self.note_dropped()

    def note_dropped(self) -> None:
        self._in_pipelines -= 1
        self._one_back.set()

    async def all_back(self) -> None:
        while self._in_pipelines:
            self._one_back.clear()
            await self._one_back.wait()


def _item_keys(items: list[Any]) -> list[str]:
    twins: Counter[str] = Counter()
    keys = []
    for item in items:
        text = repr(item) + (str(item.record.unit.line) if isinstance(item, PendingItem) else "")
        twins[text] += 1
        keys.append(digest(f"{text} {twins[text]}".encode(errors="replace")))
    return keys
