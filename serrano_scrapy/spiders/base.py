"""What the generic spiders share: a job of branches, each of which ends in its items or in a named failure."""

import asyncio
import logging
from collections.abc import AsyncIterator, Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from scrapy.http import Response
from twisted.python.failure import Failure

from serrano_scrapy.browser.replica import Replica
from serrano_scrapy.browser.traffic import HttpStatusError, Sent
from serrano_scrapy.crawl.dispatcher import Dispatcher
from serrano_scrapy.crawl.folder import FolderServer
from serrano_scrapy.crawl.job import Job
from serrano_scrapy.crawl.ledgers import ledger_for
from serrano_scrapy.crawl.logs import hide_in_logs
from serrano_scrapy.crawl.progress import Progress
from serrano_scrapy.crawl.request import BRANCH, BranchRequest
from serrano_scrapy.dom.urls import resolve
from serrano_scrapy.errors import PageError, SetupError, Skipped, SourceError, Stopped
from serrano_scrapy.feeds.durable import prepare_feeds
from serrano_scrapy.garbage import fewer_collections
from serrano_scrapy.jobs.ledger import Entry
from serrano_scrapy.middleware import RenderMiddleware
from serrano_scrapy.net.login import first_visitor
from serrano_scrapy.replay.branch import Branch, Fault
from serrano_scrapy.replay.secrets import Secrets
from serrano_scrapy.replay.trail import Store
from serrano_scrapy.signals import branch_ended
from serrano_scrapy.spiders.settings import configure

MAX_LISTED_FAILURES = 1000


class JobSpider(Spider):
    columns: list[str] = []  # of the items, as far as they are known, for CSV
    makes_queries = True  # its items may hold Serrano queries, which can fail in the pipeline

    def __init__(self, /, **arguments: Any) -> None:
        # An argument may be called `start` or `name`, so it is an attribute only where that hides nothing.
        super().__init__(**{name: value for name, value in arguments.items() if not hasattr(type(self), name)})
        self.arguments = arguments
        if isinstance(domains := arguments.get("allowed_domains"), str):
            self.allowed_domains = domains.replace(",", " ").split()
        self.secrets = Secrets()
        for name, value in arguments.items():
            self.secrets.add(f"argument {name}", str(value))
        self.cleanup = ExitStack()
        self._is_open = False
        self._refusal: Exception | None = None
        self._last_lines: list[tuple[int, str]] = []

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = cls(*args, **kwargs)
        spider._set_crawler(crawler)
        try:
            configure(crawler.settings)
        except SetupError as error:
            spider._refusal = error
        crawler.signals.connect(spider._conclude, signals.engine_stopped)
        return spider

    # What each spider decides

    async def load(self) -> dict[str, str]:
        """Reads the user's files. Gives their texts by label, which with the arguments tell one job from another."""
        raise NotImplementedError

    def seeds(self) -> Iterable[Branch]:
        raise NotImplementedError

    def rendering(self, branch: Branch) -> tuple[str, bool]:
        """The render mode, and whether layout is needed."""
        raise NotImplementedError

    async def is_wanted(self, branch: BranchRequest) -> bool:
        """Asked before the branch's request is sent."""
        return True

    async def run(self, branch: BranchRequest, response: Response) -> None:
        raise NotImplementedError

    def place(self, branch: Branch) -> str:
        """The FILE:LINE that a failure to reach the branch's page is put down to."""
        raise NotImplementedError

    def remarks(self, marks: set[str]) -> Iterable[str]:
        """Warnings for the crawl's last lines."""
        return ()

    def serve(self, given: str, folder: Path) -> str:
        """Serves `folder` on loopback while the crawl lasts, and gives the URL of a file in it."""
        try:
            server = FolderServer(folder, self.ledger.durable or self.settings.getbool("HTTPCACHE_ENABLED"))
        except OSError as error:
            raise SetupError(f"cannot serve {folder} on loopback: {error}") from None
        self.cleanup.callback(server.close)
        self.network.direct_origins.add(server.url)
        return resolve(server.url, given) or server.url

    # The job

    async def start(self) -> AsyncIterator[Any]:
        hide_in_logs(self.secrets)
        try:
            if self._refusal:
                raise self._refusal
            await self._run_job()
        except (SetupError, SourceError) as error:
            self._refusal = error
            self._stop()
            raise CloseSpider("refused", error=True) from None
        except asyncio.CancelledError:  # Scrapy is closing the spider
            self._stop()
            raise
        return
        yield

    def connect(self) -> None:
        """Finds the crawl's browser, network and ledger."""
        middleware = self.crawler.get_downloader_middleware(RenderMiddleware)
        if not middleware:
            raise SetupError(f"the {self.name} spider needs {RenderMiddleware.__name__}, which has been disabled")
        self.browsing, self.network = middleware.browsing, middleware.network
        self.ledger = ledger_for(self.settings)

    async def _run_job(self) -> None:
        self.connect()
        identity = await self.load() | {f"argument {name}": str(value) for name, value in self.arguments.items()}
        self._login = first_visitor(self.settings, self.arguments)
        self.job = job = Job(self.ledger, self.secrets)
        await self.ledger.open(identity, job.seeds(self.seeds()))
        self._is_open = True
        feeds = prepare_feeds(self.crawler, self.ledger)
        if feeds and self.ledger.durable and not self.ledger.shared:
            await feeds.replay(job.items())
        self._dispatcher = Dispatcher(self.crawler, job, self.browsing, self)
        progress = Progress(
            self.crawler.stats, lambda: max(self._dispatcher.backlog - len(self._dispatcher.running), 0)
        )
        progress.start()
        try:
            with fewer_collections():
                await self._dispatcher.run()
        finally:
            progress.stop()
        if self.ledger.shared and await self.ledger.wins_export() and feeds:
            await feeds.replay(job.items())

    def _stop(self) -> None:
        """Nothing waits for slow pages: their branches stay unfinished in the ledger."""
        if hasattr(self, "browsing"):
            self.browsing.stop()
        closing = self.crawler.engine.close_spider_async(reason="refused", mode="fast", error=bool(self._refusal))
        self._stopping = asyncio.ensure_future(closing)

    def begin(self, entry: Entry, branch: Branch) -> BranchRequest:
        store = Store(self.job.blobs, self.secrets)
        if not branch.position.url:  # a seed
            branch.position.visitor = store.put_visitor(self._login)
        sent = Sent(branch.lineage, earlier_posts=list(branch.posts))
        replica = Replica(self.browsing, self.network, store, sent, *self.rendering(branch))
        return BranchRequest(entry, branch, replica, self.network)

    async def send(self, branch: BranchRequest) -> None:
        try:
            if await self.is_wanted(branch):
                self.crawler.engine.crawl(await branch.request(self.parse_branch, self.branch_failed))
                return
        except (PageError, ValueError) as error:
            branch.error = PageError(str(error))
        await self.end(branch)

    async def parse_branch(self, response: Response) -> AsyncIterator[Any]:
        branch: BranchRequest = response.meta[BRANCH]
        if not branch.error:
            try:
                await self.run(branch, response)
            except Exception as error:
                branch.error = error
        if branch.replica.has_page:
            self.browsing.count("pages/rendered" if branch.replica.is_rendered else "pages/without_browser")
        if not (isinstance(branch.error, Stopped | SetupError) and self.ledger.durable):
            for item in self.job.new_items(branch):
                yield item

    async def branch_failed(self, failure: Failure) -> None:
        request = failure.request  # type: ignore[attr-defined]
        branch: BranchRequest = request.meta[BRANCH]
        assert failure.value
        branch.error = self.network.translate(failure.value, request.url)
        await self.end(branch)

    async def end(self, branch: BranchRequest) -> None:
        if branch.has_ended:
            return
        branch.has_ended = True
        if branch.error and not self.crawler.engine.running:
            branch.error = Stopped()  # Ctrl-C reaches Playwright's driver too, with all kinds of errors
        if isinstance(branch.error, SetupError):
            self._dispatcher.abort(branch.error)
        if isinstance(branch.error, SetupError | Stopped):
            self._dispatcher.leave(branch)
            return
        if branch.error:
            self._judge(branch, branch.error)
        for fault in branch.harvest.failures:
            self.browsing.count("failures")
            self.logger.error("Failed: %s", fault, exc_info=fault.error)
        await self.crawler.signals.send_catch_log_async(branch_ended, branch=branch, spider=self)
        await self._dispatcher.finish(branch)

    def _judge(self, done: BranchRequest, error: BaseException) -> None:
        branch = done.branch
        if isinstance(error, Skipped) and branch.depth + done.replica.has_page:
            self.skipped(error)
        elif isinstance(error, HttpStatusError) and error.status in (404, 410) and branch.optional and error.is_page:
            self.browsing.count("optional_missing")
        elif isinstance(error, PageError | Skipped):
            done.harvest.fail(self.place(branch), branch.url, error)
        elif isinstance(error, SourceError):
            done.harvest.fail(f"{error.file}:{error.line}", branch.url, PageError(error.cause))
        else:
            done.harvest.failures.append(Fault(self.place(branch), branch.url, repr(error), error))

    def skipped(self, cause: Skipped) -> None:
        self.browsing.count("skipped")
        self.logger.debug("Skipped: %s", cause)

    async def closed(self, reason: str) -> None:
        if self._is_open and not self._refusal:
            try:
                failures = await self.job.failures()
                self._last_lines += [(logging.WARNING, remark) for remark in self.remarks(await self.ledger.marks())]
                if left := await self.ledger.unfinished():
                    # A limit that the user set is no failure. An interruption is: the feed is not whole.
                    level = logging.ERROR if reason == "shutdown" else logging.WARNING
                    self._last_lines.append((level, f"Stopped early ({reason}); unfinished branches: {left:,}"))
            except SetupError as error:
                self._refusal, failures = error, []
            self._last_lines += [(logging.ERROR, f"Failed: {text}") for text in failures[:MAX_LISTED_FAILURES]]
            if len(failures) > MAX_LISTED_FAILURES:
                self._last_lines.append((logging.ERROR, f"{len(failures):,} failures in all; the log above has each"))
        if self._refusal:
            self._last_lines.append((logging.ERROR, str(self._refusal)))

    async def _conclude(self) -> None:
        """After Scrapy's own last words, and after the feeds are closed."""
        self.cleanup.close()
        if self._is_open:
            await self.ledger.close()
        for level, line in self._last_lines:
            self.logger.log(level, "%s", line)
            if level == logging.ERROR:
                self.crawler.stats.set_value("finish_reason_error", True)  # exit status 1
