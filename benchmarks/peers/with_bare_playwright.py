"""The limit in a browser: kept tabs, no isolation, no timers, one round trip a step. Arguments: PLAN URL FEED."""

import asyncio
import sys
from functools import partial

from playwright.async_api import Page, async_playwright

from benchmarks.feeds import write_items
from benchmarks.peers.tab import LAUNCH_OPTIONS, Tab, Visit
from benchmarks.peers.workers import items_of
from benchmarks.settings import TABS

NO_DELAYS = "{const real = setTimeout; setTimeout = callback => real(callback)}"
STEP = """([target, until]) => new Promise(resolve => {
  const observer = new MutationObserver(look);
  function look() {
    if (!document.querySelector(until)) return;
    observer.disconnect();
    resolve(document.documentElement.outerHTML);
  }
  observer.observe(document, {childList: true, subtree: true});
  if (target) document.querySelector(target).click();
  look();
})"""


class QuickTab(Tab):
    async def click(self, target: str, until: str) -> None:
        self.html = await self.page.evaluate(STEP, [target, until])


async def crawl(plan: str, url: str, feed: str) -> None:
    async def load(page: Page, visit: Visit) -> Tab:
        await page.goto(url + visit.path, wait_until="commit")
        return QuickTab(page, await page.evaluate(STEP, [None, visit.ready]))

    async with async_playwright() as playwright:
        context = await (await playwright.chromium.launch(**LAUNCH_OPTIONS)).new_context()
        await context.add_init_script(NO_DELAYS)
        write_items(feed, await items_of(plan, [partial(load, await context.new_page()) for _ in range(TABS)]))


if __name__ == "__main__":
    asyncio.run(crawl(*sys.argv[1:]))
