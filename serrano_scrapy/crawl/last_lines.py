"""What a crawl says at its very end, and its exit status."""

import logging

from scrapy.crawler import Crawler

from serrano_scrapy.crawl.plan import Plan
from serrano_scrapy.jobs.job import Job

MAX_LISTED_FAILURES = 1000


class LastLines:
    def __init__(self) -> None:
        self._lines: list[tuple[int, str]] = []

    def add_error(self, text: str) -> None:
        self._lines.append((logging.ERROR, text))

    async def add_job(self, job: Job, plan: Plan, reason: str) -> None:
        failures = await job.failures()
        self._lines += [(logging.WARNING, remark) for remark in plan.remarks(await job.marks())]
        if left := await job.ledger.unfinished():
            # A limit that the user set is no failure. An interruption is: the feed is not whole.
            level = logging.ERROR if reason == "shutdown" else logging.WARNING
            self._lines.append((level, f"Stopped early ({reason}); unfinished branches: {left:,}"))
        for text in failures[:MAX_LISTED_FAILURES]:
            self.add_error(f"Failed: {text}")
        if len(failures) > MAX_LISTED_FAILURES:
            self.add_error(f"{len(failures):,} failures in all; the log above has each")
        if not failures and (advice := plan.advice()):
            self._lines.append((logging.INFO, advice))

    def say(self, crawler: Crawler) -> None:
        assert crawler.spider
        for level, line in self._lines:
            crawler.spider.logger.log(level, "%s", line)
            if level == logging.ERROR:
                crawler.stats.set_value("finish_reason_error", True)  # exit status 1
