"""The limit in a browser: kept tabs, no isolation, no timers, one round trip a step. Arguments: PLAN URL FEED."""

import asyncio
import sys
from typing import Any

from playwright.async_api import Page, async_playwright

from benchmarks.feeds import write_items
from benchmarks.peers.plans import PLANS
from benchmarks.peers.tab import LAUNCH_OPTIONS, Tab, Visit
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
    items: list[Any] = []
    queue: asyncio.Queue[Visit] = asyncio.Queue()
    queue.put_nowait(PLANS[plan])

    async def work(page: Page) -> None:
        while visit := await queue.get():
            await page.goto(url + visit.path, wait_until="commit")
            async for result in visit.callback(QuickTab(page, await page.evaluate(STEP, [None, visit.ready]))):
                (queue.put_nowait if isinstance(result, Visit) else items.append)(result)
            queue.task_done()

    async with async_playwright() as playwright, asyncio.TaskGroup() as tasks:
        context = await (await playwright.chromium.launch(**LAUNCH_OPTIONS)).new_context()
        await context.add_init_script(NO_DELAYS)
        workers = [tasks.create_task(work(await context.new_page())) for _ in range(TABS)]
        await queue.join()
        for worker in workers:
            worker.cancel()
    write_items(feed, items)


if __name__ == "__main__":
    asyncio.run(crawl(*sys.argv[1:]))
