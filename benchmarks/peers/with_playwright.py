"""Playwright as people write it: kept tabs in one context, real clicks, no isolation. Arguments: PLAN URL FEED."""

import asyncio
import sys
from functools import partial

from playwright.async_api import Page, async_playwright

from benchmarks.feeds import write_items
from benchmarks.peers.tab import LAUNCH_OPTIONS, Tab, Visit
from benchmarks.peers.workers import items_of
from benchmarks.settings import TABS


async def crawl(plan: str, url: str, feed: str) -> None:
    async def load(page: Page, visit: Visit) -> Tab:
        await page.goto(url + visit.path, wait_until="domcontentloaded")
        await page.wait_for_function("css => document.querySelector(css)", arg=visit.ready, polling=10)
        return Tab(page)

    async with async_playwright() as playwright:
        context = await (await playwright.chromium.launch(**LAUNCH_OPTIONS)).new_context(reduced_motion="reduce")
        write_items(feed, await items_of(plan, [partial(load, await context.new_page()) for _ in range(TABS)]))


if __name__ == "__main__":
    asyncio.run(crawl(*sys.argv[1:]))
