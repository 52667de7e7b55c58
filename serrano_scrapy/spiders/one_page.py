"""The plan behind `scrapy parse`: another plan's first steps, on one page, with the items kept back to be shown."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from serrano_scrapy.crawl.plan import Arrival, Plan
from serrano_scrapy.replicas.viewer import Needs
from serrano_scrapy.state.branch import Branch
from serrano_scrapy.state.event import visit


class OnePagePlan(Plan):
    def __init__(self, whole: Plan, url: str, items: list[Any]) -> None:
        self.identity = whole.identity | {"URL of scrapy parse": url}  # so that no crawl takes this job for its own
        self.columns = whole.columns
        self._whole, self._url, self._items = whole, url, items

    def seeds(self) -> Iterable[Branch]:
        return [replace(next(iter(self._whole.seeds())), event=visit(self._url))]

    def needs(self, branch: Branch) -> Needs:
        return self._whole.needs(branch)

    def place(self, branch: Branch) -> str:
        return self._whole.place(branch)

    def remarks(self, marks: set[str]) -> Iterable[str]:
        return self._whole.remarks(marks)

    async def run(self, arrival: Arrival) -> None:
        harvest = arrival.harvest
        try:
            await self._whole.run(arrival)
        finally:
            self._items += harvest.items
            harvest.items = []
            harvest.forks = [fork for fork in harvest.forks if not fork.branch.event]
