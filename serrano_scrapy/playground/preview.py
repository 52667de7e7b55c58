"""A real crawl of the editor's script, cut short."""

import asyncio
import time
from collections.abc import AsyncGenerator
from typing import Any

from scrapy import signals
from scrapy.settings import BaseSettings
from scrapy.utils.defer import ensure_awaitable

from serrano_scrapy.crawl.branch_run import BranchRun
from serrano_scrapy.crawl.plan import Plan
from serrano_scrapy.crawl.runner import JobRunner
from serrano_scrapy.crawl.signals import branch_ended
from serrano_scrapy.playground import table
from serrano_scrapy.playground.errors import Problem
from serrano_scrapy.playground.rehearsal import leave_no_trace
from serrano_scrapy.playground.workspace import Workspace
from serrano_scrapy.project.files import shown
from serrano_scrapy.spiders.boded import BodedSpider
from serrano_scrapy.spiders.script_plan import ScriptPlan

MAX_PAGES, MAX_ITEMS, MAX_SECONDS = 100, 1000, 60
_NEWS_EVERY = 0.2  # seconds


async def preview(process: Any, workspace: Workspace, text: str) -> AsyncGenerator[dict[str, Any]]:
    """Gives news until the crawl ends. The last has `ending`: "complete", or the limit that was reached."""
    path = workspace.draft_path("script")
    items: list[Any] = []
    problems: list[Problem] = []
    pages = sent = 0

    class PreviewSpider(BodedSpider):
        @classmethod
        def update_settings(cls, settings: BaseSettings) -> None:
            leave_no_trace(settings)

        async def load_plan(self, runner: JobRunner) -> Plan:
            plan = ScriptPlan(runner, path, text)
            await plan.load()
            return plan

    def note_item(item: Any) -> None:
        items.append(item)

    def note_branch(branch: BranchRun) -> None:
        nonlocal pages
        pages += 1
        for fault in branch.harvest.failures:
            file, _, line = fault.place.rpartition(":")
            is_here = file == shown(path) and line.isdigit()
            text = f"{fault.url}: {fault.cause}" if is_here else str(fault)
            problems.append(Problem(int(line) if is_here else None, workspace.passwords.hide(text)))

    crawler = process.create_crawler(PreviewSpider)
    crawler.signals.connect(note_item, signals.item_scraped)
    crawler.signals.connect(note_branch, branch_ended)
    crawl = asyncio.ensure_future(ensure_awaitable(process.crawl(crawler, **workspace.arguments)))
    deadline, ending = time.monotonic() + MAX_SECONDS, ""
    try:
        while not ending:
            await asyncio.wait([crawl], timeout=_NEWS_EVERY)
            if len(items) > MAX_ITEMS:
                ending = f"{MAX_ITEMS:,} items"
            elif crawl.done():
                reason = crawler.stats.get_value("finish_reason")
                ending = "complete" if reason == "finished" else f"“{reason}”; the terminal may say more"
            elif pages >= MAX_PAGES or time.monotonic() > deadline:
                ending = f"{MAX_PAGES} pages" if pages >= MAX_PAGES else f"{MAX_SECONDS} seconds"
            rows = table.rows(items[sent:MAX_ITEMS], workspace.passwords)
            sent += len(rows)
            yield {"rows": rows, "pages": pages, "problems": problems[:20], "ending": ending}
    finally:
        if not crawl.done():
            await crawler.stop_async(mode="fast")
