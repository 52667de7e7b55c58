"""The extension that owns a job, from its ledger's opening to the crawl's exit status."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider

from serrano_scrapy.crawl.dispatcher import POLL_SECONDS, Dispatcher
from serrano_scrapy.crawl.folder import FolderServer
from serrano_scrapy.crawl.last_lines import LastLines
from serrano_scrapy.crawl.logins import Logins
from serrano_scrapy.crawl.logs import hide_in_logs
from serrano_scrapy.crawl.plan import Plan
from serrano_scrapy.crawl.progress import Progress
from serrano_scrapy.crawl.shared import Crawl
from serrano_scrapy.crawl.verdict import Verdicts
from serrano_scrapy.dom.urls import resolve
from serrano_scrapy.errors import SetupError, SourceError
from serrano_scrapy.feeds.durable import JobFeedExporter, prepare_feeds
from serrano_scrapy.garbage import fewer_collections
from serrano_scrapy.jobs.choice import ledger_for
from serrano_scrapy.jobs.job import Job
from serrano_scrapy.jobs.ledger import Ledger
from serrano_scrapy.jobs.seen import Seen
from serrano_scrapy.net.login import first_visitor
from serrano_scrapy.net.secrecy import secrets_of
from serrano_scrapy.plugin.middleware import RenderMiddleware
from serrano_scrapy.project.settings import trace_folder
from serrano_scrapy.replicas.browsing import Browsing


class JobRunner:
    """Components find it with `JobRunner.of(crawler)`."""

    plan: Plan

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self.arguments: Mapping[str, Any] = {}
        self.refusal: Exception | None = None  # why the crawl could not go on
        self._job: Job | None = None  # once its ledger is open
        self._dispatcher: Dispatcher | None = None
        self._feeds: JobFeedExporter | None = None
        self._awaits_export = False  # a shared job is done, and no worker is known to have written its feed
        self._exported = False  # this worker has given a shared job's items to its feeds
        self._has_all_items = False  # that the job has so far, in this process's feeds or in another worker's
        self._resources = ExitStack()
        self._last_lines = LastLines()
        crawler.signals.connect(self._close, signals.spider_closed)
        crawler.signals.connect(self._conclude, signals.engine_stopped)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @classmethod
    def of(cls, crawler: Crawler) -> Self:
        runner = crawler.get_extension(cls)
        assert runner, "crawl.settings.configure comes first"
        return runner

    @cached_property
    def browsing(self) -> Browsing:
        return self._middleware.browsing

    @cached_property
    def ledger(self) -> Ledger:
        return ledger_for(self.crawler.settings)

    def serve(self, given: str, folder: Path) -> str:
        """Serves `folder` on loopback while the crawl lasts, and gives the URL of a file in it."""
        try:
            server = FolderServer(folder, self.ledger.durable or self.crawler.settings.getbool("HTTPCACHE_ENABLED"))
        except OSError as error:
            raise SetupError(f"cannot serve {folder} on loopback: {error}") from None
        self._resources.callback(server.close)
        self._middleware.network.folder_origins.add(server.url)
        return resolve(server.url, given) or server.url

    async def run(self, arguments: Mapping[str, Any], load: Callable[[Self], Awaitable[Plan]]) -> None:
        self.arguments, secrets = arguments, secrets_of(self.crawler)
        for name, value in arguments.items():
            secrets.add_argument(name, str(value))
        hide_in_logs(secrets)
        try:
            trace_folder(self.crawler.settings)
            self.plan = await load(self)
            await self._run_job()
        except (SetupError, SourceError) as error:
            self.refusal = error
            self._stop()
            raise CloseSpider("refused", error=True) from None
        except asyncio.CancelledError:  # Scrapy is closing the spider
            self._stop()
            raise

    async def _run_job(self) -> None:
        crawler, plan, ledger = self.crawler, self.plan, self.ledger
        job, visitor = Job(ledger, self.browsing.secrets), first_visitor(crawler.settings, self.arguments)
        identity = plan.identity | {f"argument {name}": str(value) for name, value in self.arguments.items()}
        if plan.name and (folder := crawler.settings["BODED_SEEN"]):
            job.seen = Seen(Path(folder), plan.name, plan.keeps_pages, self.browsing.secrets)
            self._resources.callback(job.seen.close)
        await job.open(identity, plan.seeds())
        self._job = job
        self._feeds = feeds = prepare_feeds(crawler, ledger, plan.columns)
        if feeds and ledger.durable and not ledger.shared:
            await feeds.replay(job.items())
        self._has_all_items = not ledger.shared
        logins = Logins(job, visitor)
        await logins.open()
        crawl = Crawl(crawler, plan, job, self.browsing, self._middleware.network, Verdicts(crawler, plan), logins)
        self._dispatcher = dispatcher = Dispatcher(crawl)
        if feeds:
            feeds.on_failure = dispatcher.fail
        with Progress(crawler.stats, lambda: dispatcher.waiting), fewer_collections():
            await dispatcher.run()
        if ledger.shared:
            await self._export(job, dispatcher)

    async def _export(self, job: Job, dispatcher: Dispatcher) -> None:
        """Every worker stays until the feed is written, to stand in for the one that writes it."""
        self._awaits_export = True
        while (wins := await self.ledger.wins_export()) is None:
            await asyncio.sleep(POLL_SECONDS)
            await dispatcher.run()
        if wins and self._feeds:
            await self._feeds.replay(job.items())
        self._awaits_export, self._exported, self._has_all_items = False, wins, True

    @cached_property
    def _middleware(self) -> RenderMiddleware:
        if not (middleware := self.crawler.get_downloader_middleware(RenderMiddleware)):
            raise SetupError(f"this spider needs {RenderMiddleware.__name__}, which has been disabled")
        return middleware

    def _stop(self) -> None:
        """Nothing waits for slow pages: their branches stay unfinished in the ledger."""
        if self._dispatcher:
            self.browsing.stop()
        closing = self.crawler.engine.close_spider_async(reason="refused", mode="fast", error=bool(self.refusal))
        self._stopping = asyncio.ensure_future(closing)

    async def _close(self, reason: str) -> None:
        if self._dispatcher:
            await self._dispatcher.close()
        if self._job and not self.refusal:
            try:
                await self._last_lines.add_job(self._job, self.plan, reason)
            except SetupError as error:
                self.refusal = error
        if self.refusal:
            self._last_lines.add_error(str(self.refusal))
        elif self._awaits_export:
            self._last_lines.add_error(f"Stopped ({reason}) before the job's feed was written; run the command again")

    async def _conclude(self) -> None:
        """After Scrapy's own last words, and after the feeds are closed."""
        if self._job:
            try:
                if not self.refusal and (not self._feeds or self._feeds.is_whole):
                    await self._note_delivery(self._job)
            except SetupError as error:
                self._last_lines.add_error(str(error))
            await self.ledger.close()
        self._resources.close()
        self._last_lines.say(self.crawler)

    async def _note_delivery(self, job: Job) -> None:
        if self._exported:
            await job.ledger.note_exported()
        if self._has_all_items:
            await job.remember()
