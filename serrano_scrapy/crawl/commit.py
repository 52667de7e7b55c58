"""The spider middleware that lets a branch end once its items have been through the pipelines."""

from collections.abc import AsyncIterator
from functools import cached_property
from typing import Any, Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.conf import build_component_list
from twisted.python.failure import Failure

from serrano_scrapy.crawl.branch_run import BRANCH_RUN, BranchRun
from serrano_scrapy.crawl.receipts import ItemReceipts
from serrano_scrapy.crawl.runner import JobRunner
from serrano_scrapy.plugin.pipeline import IncompleteItem
from serrano_scrapy.state.branch import Fault


class CommitMiddleware:
    """Stands nearest to the engine, so it counts just the items that reach the pipelines."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._passing: dict[Response, ItemReceipts] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_spider_output(self, response: Response | None, result: AsyncIterator[Any]) -> AsyncIterator[Any]:
        if not isinstance(response, Response) or not isinstance(run := response.meta.get(BRANCH_RUN), BranchRun):
            async for each in result:
                yield each
            return
        self._passing[response] = run.receipts
        follows, error = self._follows_items, None
        try:
            async for each in result:
                if follows and each is not None and not isinstance(each, Request):
                    run.receipts.expect()
                yield each
        except Exception as raised:
            error = raised
        await run.receipts.all_back()
        del self._passing[response]
        run.leave_scrapy(error)

    @cached_property
    def _follows_items(self) -> bool:
        """It costs time for each item, and is needless if items can neither fail nor have to be kept."""
        settings, runner = self._crawler.settings, JobRunner.of(self._crawler)
        pipelines = build_component_list(settings.get_component_priority_dict_with_base("ITEM_PIPELINES"))
        can_fail = len(pipelines) > 1 or runner.plan.makes_queries
        if not (can_fail or runner.ledger.durable or settings["BODED_TRACE"]):
            return False
        self._crawler.signals.connect(self._scraped, signals.item_scraped)
        self._crawler.signals.connect(self._dropped, signals.item_dropped)
        self._crawler.signals.connect(self._failed, signals.item_error)
        return True

    def _scraped(self, item: Any, response: Response) -> None:
        if receipts := self._passing.get(response):
            receipts.note_scraped(item)

    def _dropped(self, item: Any, response: Response, exception: Exception) -> None:
        if not (receipts := self._passing.get(response)):
            return
        if isinstance(exception, IncompleteItem):
            receipts.note_lost(item, exception.fault)
        else:
            receipts.note_dropped(item)

    def _failed(self, item: Any, response: Response, failure: Failure) -> None:
        if receipts := self._passing.get(response):
            receipts.note_lost(item, Fault(receipts.place, response.url, f"a pipeline raised {failure.value!r}"))
