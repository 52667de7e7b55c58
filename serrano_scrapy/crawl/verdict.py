"""Which errors fail a branch, and how each is named."""

import logging

from scrapy.crawler import Crawler
from scrapy.statscollectors import StatsCollector

from serrano_scrapy.crawl.plan import Plan
from serrano_scrapy.errors import PageError, Skipped, SourceError
from serrano_scrapy.state.branch import Branch, Fault, Harvest
from serrano_scrapy.web.http import HttpStatusError

logger = logging.getLogger(__name__)

MAX_DEPTH = 100_000


class Verdicts:
    def __init__(self, crawler: Crawler, plan: Plan) -> None:
        assert crawler.spider
        self._stats, self._logger, self._plan = crawler.stats, crawler.spider.logger, plan
        self._depth_limit = crawler.settings.getint("DEPTH_LIMIT")

    def judge(self, branch: Branch, harvest: Harvest, error: BaseException | None, has_page: bool) -> None:
        """Leaves the branch's failures in its harvest, and only the forks that may run."""
        if error:
            self._judge_error(branch, harvest, error, is_first_page=not branch.depth and not has_page)
        self._limit_depth(branch, harvest)
        for fault in harvest.failures:
            self._stats.inc_value("boded/failures")
            self._logger.error("Failed: %s", fault, exc_info=fault.error)

    def _judge_error(self, branch: Branch, harvest: Harvest, error: BaseException, is_first_page: bool) -> None:
        place = self._plan.place(branch)
        if isinstance(error, Skipped) and branch.is_next:
            harvest.fail(place, branch.url, PageError(f"the loop's next page was skipped: {error}"))
        elif isinstance(error, Skipped) and not is_first_page:
            note_skipped(self._stats, error)
        elif isinstance(error, HttpStatusError) and error.status in (404, 410) and branch.optional and error.is_page:
            self._stats.inc_value("boded/optional_missing")
        elif isinstance(error, PageError | Skipped):
            harvest.fail(place, branch.url, error)
        elif isinstance(error, SourceError):
            harvest.fail(f"{error.file}:{error.line}", branch.url, PageError(error.cause))
        else:
            harvest.failures.append(Fault(place, branch.url, repr(error), error))

    def _limit_depth(self, parent: Branch, harvest: Harvest) -> None:
        forks, harvest.forks = harvest.forks, []
        for fork in forks:
            depth = fork.branch.depth = parent.depth + 1 if fork.branch.event else parent.depth
            if 0 < self._depth_limit < depth:
                self._stats.inc_value("depth/request_ignored_count")
            elif depth > MAX_DEPTH:
                cause = PageError(f"the branch is deeper than the limit of {MAX_DEPTH:,} events")
                harvest.fail(self._plan.place(fork.branch), parent.url, cause)
            else:
                harvest.forks.append(fork)
        if harvest.forks:
            self._stats.max_value("request_depth_max", max(fork.branch.depth for fork in harvest.forks))


def note_skipped(stats: StatsCollector, cause: Skipped) -> None:
    stats.inc_value("boded/skipped")
    logger.debug("Skipped: %s", cause)
