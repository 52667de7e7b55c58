"""A real crawl of the editor's script, cut short."""

import asyncio
import logging
import re
import time
from collections.abc import AsyncGenerator
from typing import Any
from uuid import uuid4

from scrapy import signals
from scrapy.settings import BaseSettings
from scrapy.utils.defer import ensure_awaitable

from serrano_scrapy.boded.script import Script
from serrano_scrapy.boded.steps import Do
from serrano_scrapy.crawl.plan import Plan
from serrano_scrapy.crawl.runner import JobRunner
from serrano_scrapy.crawl.signals import branch_ended
from serrano_scrapy.playground import table
from serrano_scrapy.playground.errors import Problem
from serrano_scrapy.playground.gestures import counted
from serrano_scrapy.playground.rehearsal import leave_no_trace
from serrano_scrapy.playground.workspace import Workspace
from serrano_scrapy.project.files import shown
from serrano_scrapy.serrano import Wrapper
from serrano_scrapy.spiders.boded import BodedSpider
from serrano_scrapy.spiders.script_plan import ScriptPlan
from serrano_scrapy.state.secrets import Secrets

MAX_PAGES, MAX_ITEMS, MAX_SECONDS = 100, 1000, 60
_NEWS_EVERY = 0.2  # seconds


async def preview(process: Any, workspace: Workspace, text: str) -> AsyncGenerator[dict[str, Any]]:
    """Gives news until the crawl ends. The last has an `ending`, which says whether it was the whole crawl."""
    path = workspace.draft_path("script")
    items: list[Any] = []
    terminal = _Terminal(shown(path), workspace.passwords)
    pages = sent = 0

    class PreviewSpider(BodedSpider):
        name = f"preview-{uuid4().hex[:6]}"  # and so its logger's

        @classmethod
        def update_settings(cls, settings: BaseSettings) -> None:
            leave_no_trace(settings)

        async def load_plan(self, runner: JobRunner) -> Plan:
            plan = ScriptPlan(runner, path, text)
            await plan.load()
            return plan

    def note_item(item: Any) -> None:
        items.append(item)

    def note_branch() -> None:
        nonlocal pages
        pages += 1

    crawler = process.create_crawler(PreviewSpider)
    crawler.signals.connect(note_item, signals.item_scraped)
    crawler.signals.connect(note_branch, branch_ended)
    logging.getLogger(PreviewSpider.name).addHandler(terminal)
    crawl = asyncio.ensure_future(ensure_awaitable(process.crawl(crawler, **workspace.arguments_for(text))))
    deadline, ending = time.monotonic() + MAX_SECONDS, ""
    try:
        while not ending:
            await asyncio.wait([crawl], timeout=_NEWS_EVERY)
            if len(items) > MAX_ITEMS:
                ending = f"Cut short at {MAX_ITEMS:,} items"
            elif crawl.done():
                ending = _ending(crawler.stats.get_stats(), workspace.load("script", text))
            elif pages >= MAX_PAGES:
                ending = f"Cut short at {MAX_PAGES} pages"
            elif time.monotonic() > deadline:
                ending = f"Cut short at {MAX_SECONDS} seconds"
            rows = table.rows(items[sent:MAX_ITEMS], workspace.passwords)
            sent += len(rows)
            yield {"rows": rows, "pages": pages, "problems": list(terminal.problems)[:20], "ending": ending}
    finally:
        logging.getLogger(PreviewSpider.name).removeHandler(terminal)
        if not crawl.done():
            await crawler.stop_async(mode="fast")


def _ending(stats: dict[str, Any], script: Script | Wrapper) -> str:
    if failures := stats.get("boded/failures"):
        return f"Ended with {counted(failures, 'failure')}"
    if stats.get("finish_reason_error"):
        return "Failed"
    if stats.get("finish_reason") != "finished":
        return f"Cut short by {stats.get('finish_reason')}"
    if stats.get("depth/request_ignored_count"):
        return "Cut short by DEPTH_LIMIT"
    if isinstance(script, Script) and any(isinstance(step, Do) and step.max for step in script.steps):
        return "As far as max lets it go"
    return "The whole crawl"


class _Terminal(logging.Handler):
    """The warnings and errors that the crawl prints, each at its line of the script."""

    def __init__(self, file: str, secrets: Secrets) -> None:
        super().__init__(logging.WARNING)
        self.problems: dict[Problem, None] = {}
        self._secrets, self._place = secrets, re.compile(rf"{re.escape(file)}:(\d+): ")

    def emit(self, record: logging.LogRecord) -> None:
        text = self._secrets.hide(record.getMessage())
        place = self._place.search(text)
        self.problems[Problem(int(place[1]) if place else None, self._place.sub("", text))] = None
