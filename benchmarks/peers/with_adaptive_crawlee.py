"""Crawlee's adaptive crawler, which learns from samples where a browser is needed. Arguments: LINKS URL FEED."""

import asyncio
import sys

from crawlee import ConcurrencySettings, service_locator
from crawlee.crawlers import AdaptivePlaywrightCrawler, AdaptivePlaywrightCrawlingContext
from crawlee.storage_clients import MemoryStorageClient

from benchmarks.feeds import write_items
from benchmarks.peers.reading import detail
from benchmarks.peers.tab import LAUNCH_OPTIONS
from benchmarks.settings import TABS


async def crawl(links: str, url: str, feed: str) -> None:
    """`links` selects those to records."""
    service_locator.set_storage_client(MemoryStorageClient())
    crawler = AdaptivePlaywrightCrawler.with_parsel_static_parser(
        concurrency_settings=ConcurrencySettings(min_concurrency=TABS, desired_concurrency=TABS, max_concurrency=TABS),
        configure_logging=False,
        playwright_crawler_specific_kwargs={"browser_launch_options": LAUNCH_OPTIONS, "fingerprint_generator": None},
    )

    @crawler.router.default_handler
    async def listing(context: AdaptivePlaywrightCrawlingContext) -> None:
        await context.enqueue_links(selector="#next")
        await context.enqueue_links(selector=links, label="record")

    @crawler.router.handler("record")
    async def record(context: AdaptivePlaywrightCrawlingContext) -> None:
        await context.push_data(detail(await context.parse_with_static_parser("aside p")))

    await crawler.run([url])
    write_items(feed, list((await crawler.get_data()).items))


if __name__ == "__main__":
    asyncio.run(crawl(*sys.argv[1:]))
