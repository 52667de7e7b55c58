"""`scrapy wrappers play`."""

from argparse import Namespace

from scrapy.crawler import AsyncCrawlerProcess
from scrapy.settings import Settings

from serrano_scrapy.playground import play
from serrano_scrapy.playground.rehearsal import leave_no_trace


def run(settings: Settings, words: list[str], options: Namespace) -> bool:
    leave_no_trace(settings)  # Before the process logs its first lines.
    return play(AsyncCrawlerProcess(settings), words[0], options.arguments, options.port or 0, not options.no_open) == 0
