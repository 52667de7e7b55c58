"""Runs a plan as a scrapy-playwright spider."""

from collections.abc import AsyncIterator
from typing import Any

from scrapy import Request, Spider
from scrapy.http import Response
from scrapy_playwright.page import PageMethod

from benchmarks.peers.plans import PLANS
from benchmarks.peers.tab import LAUNCH_OPTIONS, Tab, Visit


class Planned(Spider):
    name = "planned"
    custom_settings = {
        "DOWNLOAD_HANDLERS": {"http": "scrapy_playwright.handler.ScrapyPlaywrightDownloadHandler"},
        "PLAYWRIGHT_LAUNCH_OPTIONS": LAUNCH_OPTIONS,
    }
    url: str
    plan: str

    async def start(self) -> AsyncIterator[Request]:
        yield self.request(PLANS[self.plan])

    def request(self, visit: Visit) -> Request:
        waits = [PageMethod("wait_for_selector", visit.ready)] if visit.ready else []
        meta = {"playwright": True, "playwright_include_page": True, "playwright_page_methods": waits}
        return Request(self.url + visit.path, meta=meta, cb_kwargs={"visit": visit}, dont_filter=True)

    async def parse(self, response: Response, visit: Visit) -> AsyncIterator[Any]:
        async with response.meta["playwright_page"] as page:
            async for result in visit.callback(Tab(page, response.text)):
                yield self.request(result) if isinstance(result, Visit) else result
