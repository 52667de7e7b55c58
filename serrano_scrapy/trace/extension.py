"""The Scrapy extension that collects a trace, and writes it when the spider closes."""

import logging
from functools import cached_property
from pathlib import Path
from typing import Self
from weakref import WeakKeyDictionary

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from serrano_scrapy.boded.script import Script
from serrano_scrapy.crawl.branch_run import BRANCH_RUN, BranchRun
from serrano_scrapy.crawl.runner import JobRunner
from serrano_scrapy.crawl.signals import branch_ended
from serrano_scrapy.spiders.script_plan import ScriptPlan
from serrano_scrapy.state.incidents import Incident
from serrano_scrapy.trace.branches import traced
from serrano_scrapy.trace.evidence import evidence_of, note_secrets
from serrano_scrapy.trace.if_needed import try_as_sent
from serrano_scrapy.trace.model import Trace, TracedBranch, now
from serrano_scrapy.trace.report import Report
from serrano_scrapy.upkeep.privacy import Privacy

logger = logging.getLogger(__name__)

REPORT = "trace.html"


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
        if response.status >= 400 and (branch := request.meta.get(BRANCH_RUN)) and self._trace.wants_evidence("failed"):
            self._refused[branch] = response.replace(request=None)

    @property
    def _script(self) -> Script | None:
        plan = JobRunner.of(self._crawler).plan
        return plan.script if isinstance(plan, ScriptPlan) else None

    async def _ended(self, branch: BranchRun) -> None:
        trace, privacy, node = self._trace, self._privacy, traced(branch, self._script)
        if trace.has_room_for(node):
            privacy.note_url(node.link)
            privacy.note_url(node.url)
            for text in node.incidents.texts.get(Incident.FAILED_REQUEST, ()):
                privacy.note_url(text)
            if not privacy.is_crowded:
                privacy.note_data(branch.branch.task.variables)
                await note_secrets(branch.replica, privacy)
        if node.incidents.used_browser:
            await self._judge_browser_use(branch, node)
        if trace.wants_evidence(node.outcome):
            goes_on = bool(branch.harvest.forks) and not node.failures
            node.evidence = await evidence_of(branch.replica, self._refused.get(branch), privacy, goes_on)
        trace.add(node)

    async def _judge_browser_use(self, branch: BranchRun, node: TracedBranch) -> None:
        use = self._trace.browser_use[node.service]
        if node.failures:
            use.need = use.need or "a branch failed, so there is nothing to compare with"
        elif node.has_page and not use.harm:
            await try_as_sent(branch, JobRunner.of(self._crawler), use)

    def _write(self, spider: Spider, reason: str) -> None:
        runner, trace = JobRunner.of(self._crawler), self._trace
        if runner.refusal and not trace.nodes:
            return
        trace.ended, trace.stop = now(), str(runner.refusal or ("" if reason == "finished" else reason))
        self._privacy.learn()
        html = Report(trace, spider.name, self._script if trace.nodes else None, self._privacy).html()
        try:
            self._path.write_bytes(html.encode(errors="replace"))
        except OSError as error:
            logger.error("The trace cannot be written to %s: %s", self._path, error.strerror)
        else:
            logger.info("The trace is in %s", self._path)
