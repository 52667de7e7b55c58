"""Lightpanda, a browser without layout, for plans that only load pages. Arguments: PLAN URL FEED."""

import asyncio
import os
import sys
from functools import partial
from pathlib import Path
from typing import Any

from lightpanda import AsyncBrowser

from benchmarks.feeds import write_items
from benchmarks.peers.tab import Tab, Visit
from benchmarks.peers.workers import items_of
from benchmarks.settings import TABS


async def crawl(plan: str, url: str, feed: str) -> None:
    async def load(session: Any, visit: Visit) -> Tab:
        await session.goto(url=url + visit.path, wait_until="load")
        await session.wait_for_selector(selector=visit.ready)
        return Tab(session, str(await session.html(selector="main")))

    async with AsyncBrowser(args=["--http-cache-dir", str(Path(feed).with_name("cache"))]) as browser:
        write_items(feed, await items_of(plan, [partial(load, await browser.new_session()) for _ in range(TABS)]))


if __name__ == "__main__":
    os.environ["LIGHTPANDA_DISABLE_TELEMETRY"] = "true"
    asyncio.run(crawl(*sys.argv[1:]))
