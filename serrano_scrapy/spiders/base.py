"""What the generic spiders share: they load a plan, and hand it to the job's runner."""

from collections.abc import AsyncIterator
from typing import Any, Self

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.http import Response

from serrano_scrapy.crawl.plan import Plan
from serrano_scrapy.crawl.runner import JobRunner
from serrano_scrapy.crawl.settings import configure
from serrano_scrapy.plugin.pipeline import SerranoPipeline
from serrano_scrapy.spiders.one_page import OnePagePlan


class JobSpider(Spider):
    def __init__(self, /, **arguments: Any) -> None:
        # An argument may be called `start` or `name`, so it is an attribute only where that hides nothing.
        super().__init__(**{name: value for name, value in arguments.items() if not hasattr(type(self), name)})
        self.arguments = arguments
        if isinstance(domains := arguments.get("allowed_domains"), str):
            self.allowed_domains = domains.replace(",", " ").split()

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = cls(*args, **kwargs)
        spider._set_crawler(crawler)
        configure(crawler.settings)
        return spider

    async def start(self) -> AsyncIterator[Any]:
        await JobRunner.of(self.crawler).run(self.arguments, self.load_plan)
        return
        yield

    async def parse(self, response: Response, **_: Any) -> list[Any]:
        """For `scrapy parse`, which replaces `start`. A crawl does not call it."""
        items: list[Any] = []

        async def load(runner: JobRunner) -> Plan:
            return OnePagePlan(await self.load_plan(runner), response.url, items)

        await JobRunner.of(self.crawler).run(self.arguments, load)
        pipeline = self.crawler.get_item_pipeline(SerranoPipeline)
        return [item for item in map(pipeline.finish_now, items) if item is not None] if pipeline else items

    async def load_plan(self, runner: JobRunner) -> Plan:
        """Reads the user's files."""
        raise NotImplementedError
