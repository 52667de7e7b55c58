"""What the generic spiders share: they load a plan, and hand it to the job's runner."""

from collections.abc import AsyncIterator
from typing import Any, Self

from scrapy import Spider
from scrapy.crawler import Crawler

from serrano_scrapy.crawl.plan import Plan
from serrano_scrapy.crawl.runner import JobRunner
from serrano_scrapy.crawl.settings import configure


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

    async def load_plan(self, runner: JobRunner) -> Plan:
        """Reads the user's files."""
        raise NotImplementedError
