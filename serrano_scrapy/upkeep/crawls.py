"""Runs the bounded crawls that make a fixture, or that are compared with one."""

import logging
from typing import Any

from scrapy.crawler import AsyncCrawlerProcess
from scrapy.settings import SETTINGS_PRIORITIES, Settings

from serrano_scrapy.cleaning.dates import FROZEN_TIME
from serrano_scrapy.errors import SetupError
from serrano_scrapy.upkeep.recorded_crawl import RecordedCrawl
lazy from serrano_scrapy.upkeep.spiders import RecordingSpider

LOGGER = "serrano_scrapy.recording"
# The project's outputs and stored jobs are not touched, and no page comes from a cache.
ISOLATION: dict[str, Any] = {
    "FEEDS": {},
    "ITEM_PIPELINES": {},
    "JOBDIR": None,
    "BODED_REDIS_URL": None,
    "BODED_JOB": None,
    "BODED_SEEN": None,
    "HTTPCACHE_ENABLED": False,
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
}


def run_crawls(crawls: list[RecordedCrawl], settings: Settings) -> None:
    """One after the other, in the one reactor that a process has."""
    if not crawls:
        return
    settings = settings.copy()
    settings.setdict(ISOLATION, "cmdline")
    if settings.getpriority("LOG_LEVEL") != SETTINGS_PRIORITIES["cmdline"]:
        settings.set("LOG_LEVEL", "ERROR", "cmdline")
        logging.getLogger(LOGGER).setLevel(logging.CRITICAL)  # the report names the failures
    process, waiting = AsyncCrawlerProcess(settings), list(crawls)

    def start(crawl: RecordedCrawl) -> None:
        FROZEN_TIME.set(crawl.fixture.time)
        own = {"name": crawl.path.stem, "crawl": crawl, "logger": logging.getLogger(LOGGER)}

        def ended(task: Any) -> None:
            if not task.cancelled() and (error := task.exception()):
                crawl.error = SetupError(f"the crawl could not run: {error!r}")
            if waiting and not crawl.is_interrupted:
                start(waiting.pop(0))

        process.crawl(type("RecordingSpider", (RecordingSpider,), own), **crawl.arguments).add_done_callback(ended)

    start(waiting.pop(0))
    process.start()
