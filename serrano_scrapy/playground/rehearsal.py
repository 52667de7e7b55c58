"""Settings for a crawl whose results are only looked at."""

from scrapy.settings import BaseSettings

from serrano_scrapy.upkeep.crawls import ISOLATION


def leave_no_trace(settings: BaseSettings) -> None:
    """No feed, job, report or pipeline of the project gets anything, and the terminal stays quiet."""
    settings.setdict(ISOLATION | {"BODED_TRACE": None}, "cmdline")
    settings.set("LOG_LEVEL", "WARNING", "spider")
