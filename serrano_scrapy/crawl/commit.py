"""The spider middleware that ends a branch once its items have been through the pipelines."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.conf import build_component_list
from twisted.python.failure import Failure

from serrano_scrapy.crawl.request import BRANCH, BranchRequest
from serrano_scrapy.pipeline import IncompleteItem
from serrano_scrapy.replay.branch import Fault


@dataclass
class _Passing:
    branch: BranchRequest
    items: int = 0
    none_left: asyncio.Event = field(default_factory=asyncio.Event)


class CommitMiddleware:
    """Stands nearest to the engine, so it counts just the items that reach the pipelines."""

    def __init__(self, crawler: Crawler) -> None:
        self._spider: Any = crawler.spider
        self._passing: dict[Response, _Passing] = {}
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_spider_output(self, response: Response | None, result: AsyncIterator[Any]) -> AsyncIterator[Any]:
        branch = response.meta.get(BRANCH) if isinstance(response, Response) else None
        if not branch or not response:
            async for each in result:
                yield each
            return
        passing = self._passing[response] = _Passing(branch)
        follows = self._follows_items
        try:
            async for each in result:
                passing.items += follows and each is not None and not isinstance(each, Request)
                yield each
        except Exception as error:
            branch.error = branch.error or error
        while passing.items:
            passing.none_left.clear()
            await passing.none_left.wait()
        del self._passing[response]
        await self._spider.end(branch)

    @cached_property
    def _follows_items(self) -> bool:
        """It costs time for each item, and is needless if items can neither fail nor have to be kept."""
        settings, spider = self._crawler.settings, self._spider
        pipelines = build_component_list(settings.get_component_priority_dict_with_base("ITEM_PIPELINES"))
        if len(pipelines) < 2 and not (spider.ledger.durable or spider.makes_queries or settings["BODED_TRACE"]):
            return False
        self._crawler.signals.connect(self._scraped, signals.item_scraped)
        self._crawler.signals.connect(self._dropped, signals.item_dropped)
        self._crawler.signals.connect(self._failed, signals.item_error)
        return True

    def _scraped(self, item: Any, response: Response) -> None:
        if branch := self._passed(response):
            branch.scraped.append(item)

    def _dropped(self, item: Any, response: Response, exception: Exception) -> None:
        if (branch := self._passed(response)) and isinstance(exception, IncompleteItem):
            branch.lose(item, exception.fault)

    def _failed(self, item: Any, response: Response, failure: Failure) -> None:
        if branch := self._passed(response):
            cause = f"a pipeline raised {failure.value!r}"
            branch.lose(item, Fault(self._spider.place(branch.branch), response.url, cause))

    def _passed(self, response: Response) -> BranchRequest | None:
        if not (passing := self._passing.get(response)):
            return None
        passing.items -= 1
        if not passing.items:
            passing.none_left.set()
        return passing.branch
