"""What became of a branch's items in the pipelines."""

import asyncio
from typing import Any

from serrano_scrapy.state.branch import Fault, Harvest


class ItemReceipts:
    def __init__(self, harvest: Harvest, place: str) -> None:
        self.place = place  # that a pipeline's failure is put down to
        self.scraped: list[Any] = []  # the items as the pipelines left them
        self.lost: set[int] = set()  # the ids of those that a pipeline failed on
        self.dropped: set[int] = set()  # and of those that one did not want
        self._harvest = harvest
        self._in_pipelines = 0
        self._one_back = asyncio.Event()

    def expect(self) -> None:
        self._in_pipelines += 1

    def note_scraped(self, item: Any) -> None:
        self.scraped.append(item)
        self._note_back()

    def note_lost(self, item: Any, fault: Fault) -> None:
        self.lost.add(id(item))
        self._harvest.failures.append(fault)
        self._note_back()

    def note_dropped(self, item: Any) -> None:
        self.dropped.add(id(item))
        self._note_back()

    async def all_back(self) -> None:
        while self._in_pipelines:
            self._one_back.clear()
            await self._one_back.wait()

    def _note_back(self) -> None:
        self._in_pipelines -= 1
        self._one_back.set()
