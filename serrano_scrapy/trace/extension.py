"""The Scrapy extension that collects a trace, and writes it when the spider closes."""

import logging
from functools import cached_property
from pathlib import Path
from typing import Self
from weakref import WeakKeyDictionary

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from serrano_scrapy.crawl.branch_run import BRANCH_RUN, BranchRun
from serrano_scrapy.crawl.runner import JobRunner
from serrano_scrapy.crawl.signals import branch_ended
from serrano_scrapy.errors import PageError
from serrano_scrapy.spiders.script_plan import ScriptPlan
from serrano_scrapy.trace.evidence import evidence_of
from serrano_scrapy.trace.model import Trace, TracedBranch
from serrano_scrapy.trace.report import Report
from serrano_scrapy.trace.unrendered import need_for_browser
from serrano_scrapy.upkeep.privacy import Privacy

logger = logging.getLogger(__name__)

REPORT = "trace.html"
MAX_FAILURES = 20  # of one branch


class TraceExtension:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._path = Path(str(crawler.settings["BODED_TRACE"])) / REPORT
        self._trace = Trace()
        self._refused: WeakKeyDictionary[BranchRun, Response] = WeakKeyDictionary()
        crawler.signals.connect(self._received, signals.response_received)
        crawler.signals.connect(self._ended, branch_ended)
        crawler.signals.connect(self._write, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @cached_property
    def _privacy(self) -> Privacy:
        runner = JobRunner.of(self._crawler)
        return Privacy(runner.browsing.secrets, runner.arguments, self._crawler.settings)

    def _received(self, response: Response, request: Request) -> None:
        """An error page never becomes the replica's page."""
        if response.status >= 400 and (branch := request.meta.get(BRANCH_RUN)) and self._trace.wants_evidence:
            self._refused[branch] = response.replace(request=None)

    async def _ended(self, branch: BranchRun) -> None:
        trace, replica, harvest = self._trace, branch.replica, branch.harvest
        node = TracedBranch(
            id=branch.entry.id,
            parent=branch.branch.parent,
            service=branch.branch.task.service,
            url=replica.page.url if replica.has_page else branch.branch.url,
            event=_event(branch),
            rendered=replica.has_page and replica.is_rendered,
            items=len(branch.receipts.scraped),
            steps=harvest.steps,
            failures=list(map(str, harvest.failures[:MAX_FAILURES])),
        )
        self._privacy.note_url(node.url)
        if node.failures:
            if trace.wants_evidence:
                node.evidence = await evidence_of(replica, self._refused.get(branch), self._privacy)
        elif node.rendered and node.service not in trace.browser_needs:
            try:
                need = await need_for_browser(branch, JobRunner.of(self._crawler))
            except PageError as error:
                need = f"without one, {node.url} fails: {error}"
            if need:
                trace.browser_needs[node.service] = need
        if node.failures and node.rendered:
            trace.browser_needs.setdefault(node.service, "not known, since a branch failed")
        trace.add(node)

    def _write(self, spider: Spider) -> None:
        if not self._trace.nodes:
            return
        self._privacy.learn()
        plan = JobRunner.of(self._crawler).plan
        html = Report(
            self._trace, spider.name, plan.script if isinstance(plan, ScriptPlan) else None, self._privacy
        ).html()
        try:
            self._path.write_bytes(html.encode(errors="replace"))
        except OSError as error:
            logger.error("The trace cannot be written to %s: %s", self._path, error.strerror)
        else:
            logger.info("The trace is in %s", self._path)


def _event(branch: BranchRun) -> str:
    """How the branch came about. Not the event's value, which may be a secret."""
    if not (event := branch.branch.event):
        return "" if branch.branch.is_seed else f"a {'part' if branch.branch.task.part else 'turn'} of FOREACH"
    if event.visits:
        return ""
    return f"{event.type} on <{event.target['tag']}>" if event.target else event.type
