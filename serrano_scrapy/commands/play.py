"""`scrapy wrappers play`."""

from argparse import Namespace

from scrapy.crawler import AsyncCrawlerProcess
from scrapy.settings import Settings

from serrano_scrapy.playground.rehearsal import leave_no_trace
from serrano_scrapy.playground.spider import Launch, PlaygroundSpider


def run(settings: Settings, words: list[str], options: Namespace) -> bool:
    leave_no_trace(settings)  # Before the process logs its first lines.
    process = AsyncCrawlerProcess(settings)
    launch = Launch(process, words[0].strip(), options.port or 0, not options.no_open)
    crawler = process.create_crawler(type("PlaygroundSpider", (PlaygroundSpider,), {"launch": launch}))
    process.crawl(crawler, **options.arguments)
    process.start()
    return not (process.bootstrap_failed or crawler.stats.get_value("finish_reason_error"))
