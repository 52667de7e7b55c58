"""The spider that runs Serrano wrappers on a list of URLs."""

from typing import Any

from scrapy.http import Response

from serrano_scrapy.crawl.plan import Plan
from serrano_scrapy.crawl.runner import JobRunner
from serrano_scrapy.spiders.base import JobSpider
from serrano_scrapy.spiders.wrapper_plan import WrapperPlan


class SerranoSpider(JobSpider):
    """``scrapy crawl serrano -a wrapper=FILE -a url=URL``, or a subclass that sets `name` and `wrapper`."""

    name = "serrano"
    wrapper: str | None = None

    async def parse(self, response: Response, **_: Any) -> list[Any]:
        self.arguments["url"] = response.url
        return await super().parse(response)

    async def load_plan(self, runner: JobRunner) -> Plan:
        plan = WrapperPlan(runner, self.wrapper or self.arguments.get("wrapper"))
        await plan.load()
        return plan
