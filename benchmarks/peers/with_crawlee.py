"""Runs a plan on Crawlee's PlaywrightCrawler. Arguments: PLAN URL FEED."""

import asyncio
import sys

from crawlee import ConcurrencySettings, Request
from crawlee.crawlers import PlaywrightCrawler, PlaywrightCrawlingContext
from crawlee.storage_clients import MemoryStorageClient

from benchmarks.feeds import write_items
from benchmarks.peers.plans import PLANS
from benchmarks.peers.tab import LAUNCH_OPTIONS, Tab, Visit
from benchmarks.settings import TABS


async def crawl(plan: str, url: str, feed: str) -> None:
    items, visits = [], []
    crawler = PlaywrightCrawler(
        browser_launch_options=LAUNCH_OPTIONS,
        concurrency_settings=ConcurrencySettings(min_concurrency=TABS, desired_concurrency=TABS, max_concurrency=TABS),
        configure_logging=False,
        fingerprint_generator=None,
        storage_client=MemoryStorageClient(),
    )

    def request(visit: Visit) -> Request:
        visits.append(visit)
        return Request.from_url(url + visit.path, unique_key=str(len(visits) - 1))

    @crawler.router.default_handler
    async def handle(context: PlaywrightCrawlingContext) -> None:
        visit = visits[int(context.request.unique_key)]
        if visit.ready:
            await context.page.wait_for_selector(visit.ready)
        async for result in visit.callback(Tab(context.page)):
            if isinstance(result, Visit):
                await context.add_requests([request(result)])
            else:
                items.append(result)

    await crawler.run([request(PLANS[plan])])
    write_items(feed, items)


if __name__ == "__main__":
    asyncio.run(crawl(*sys.argv[1:]))
