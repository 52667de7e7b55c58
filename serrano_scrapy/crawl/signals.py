"""This package's Scrapy signals, and those of Scrapy's that it sends itself."""

from collections.abc import Iterable

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from twisted.python.failure import Failure

from serrano_scrapy.errors import PageError
from serrano_scrapy.state.branch import Fault

# A branch has run and its items have been through the pipelines; it still has its page. Handlers may be async.
# Arguments: branch (a crawl.branch_run.BranchRun), spider.
branch_ended = object()


def send_spider_errors(crawler: Crawler, faults: Iterable[Fault], response: Response | None) -> None:
    """For CLOSESPIDER_ERRORCOUNT and error trackers. Where no response came, Scrapy too gives the failure for it."""
    for fault in faults:
        failure = Failure(fault.error or PageError(str(fault)))
        crawler.signals.send_catch_log(
            signals.spider_error, failure=failure, response=response or failure, spider=crawler.spider
        )
