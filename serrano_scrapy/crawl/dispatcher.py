"""Keeps Scrapy supplied with branches, no more than may run at once, and commits each when it has ended."""

import asyncio
import time
from collections import deque
from contextlib import suppress
from operator import countOf
from typing import TYPE_CHECKING, Protocol

from scrapy.crawler import Crawler

from serrano_scrapy.browser.browsing import Browsing
from serrano_scrapy.crawl.job import Job
from serrano_scrapy.crawl.request import BranchRequest
from serrano_scrapy.errors import PageError
from serrano_scrapy.jobs.ledger import Entry, Outcome
from serrano_scrapy.replay.branch import Branch, Fork
from serrano_scrapy.replay.http import host_of

if TYPE_CHECKING:
    from serrano_scrapy.browser.tab import Tab

MAX_DEPTH = 100_000
POLL_SECONDS = 0.1  # for what other workers add
RECOUNT_SECONDS = 0.5
MAX_BACKLOG = 5000  # past it, a listing waits for its details to catch up


class Spider(Protocol):
    def begin(self, entry: Entry, branch: Branch) -> BranchRequest:
        """Gives the branch its replica."""

    async def send(self, branch: BranchRequest) -> None:
        """Hands its request to Scrapy."""

    def place(self, branch: Branch) -> str: ...


class Dispatcher:
    def __init__(self, crawler: Crawler, job: Job, browsing: Browsing, spider: Spider) -> None:
        settings = crawler.settings
        self.running: dict[str, str] = {}  # the host of each branch under way, by its entry's id
        self.backlog = 0  # roughly, the branches that have not ended
        self._crawler, self._job, self._browsing, self._spider = crawler, job, browsing, spider
        self._limit = settings.getint("CONCURRENT_REQUESTS") or 256
        self._host_limit = settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN")
        self._slots = settings.getdict("DOWNLOAD_SLOTS")
        self._depth_limit = settings.getint("DEPTH_LIMIT")
        self._waiting: deque[tuple[Entry, Branch, str]] = deque()  # taken from the ledger, with their hosts
        self._changed = asyncio.Event()
        self._counted = 0.0
        self._error: BaseException | None = None

    async def run(self) -> None:
        """Until the job has no unfinished branch."""
        ledger = self._job.ledger
        self.backlog = await ledger.unfinished()
        while True:
            self._changed.clear()
            if self._error:
                raise self._error
            await self._fill()
            if not self.running and not self._changed.is_set():
                self.backlog = await ledger.unfinished()
                if not self.backlog:
                    return
            if ledger.shared:
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._changed.wait(), POLL_SECONDS)
            else:
                await self._changed.wait()

    def abort(self, error: BaseException) -> None:
        self._error = self._error or error
        self._changed.set()

    async def finish(self, done: BranchRequest) -> None:
        """Commits the branch with its items and children. Its tab goes on to the last child that can use it."""
        try:
            forks = self._within_depth(done)
            failures = list(map(str, done.harvest.failures))
            outcome, heir = self._job.outcome(done, forks, failures)
            if self.backlog > MAX_BACKLOG or not self._crawler.engine.running:
                outcome.heir = None
            receipt = await self._commit(done.entry, outcome)
            if time.monotonic() - self._counted > RECOUNT_SECONDS:
                self._counted = time.monotonic()
                self.backlog = await self._job.ledger.unfinished()
            if heir and receipt:
                tab, done.replica.rendering.tab = done.replica.rendering.tab, None
                entry = next(child for child in outcome.children if child.id == outcome.heir)
                await self._start(entry, heir, host_of(heir.url), tab)
        except Exception as error:
            self.abort(error)
        finally:
            self.leave(done)

    def leave(self, done: BranchRequest) -> None:
        done.replica.rendering.release()
        self.running.pop(done.entry.id, None)
        self._changed.set()

    async def _commit(self, entry: Entry, outcome: Outcome) -> bool:
        try:
            return (await self._job.ledger.finish(entry, outcome)).heir
        except PageError as error:  # Redis came back without what the branch stood on
            await self._fail(entry, error)
            return False

    async def _fail(self, entry: Entry, error: Exception) -> None:
        await self._job.ledger.finish(
            entry, Outcome(failure=self._job.failure([f"a stored branch: {error}"]), retry=entry)
        )

    def _within_depth(self, done: BranchRequest) -> list[Fork]:
        forks, stats = [], self._crawler.stats
        for fork in done.harvest.forks:
            depth = fork.branch.depth = done.branch.depth + bool(fork.branch.action)
            if 0 < self._depth_limit < depth:
                stats.inc_value("depth/request_ignored_count")
            elif depth > MAX_DEPTH:
                cause = PageError(f"the branch is deeper than the limit of {MAX_DEPTH:,} events")
                done.harvest.fail(self._spider.place(fork.branch), done.branch.url, cause)
            else:
                forks.append(fork)
        if forks:
            stats.max_value("request_depth_max", max(fork.branch.depth for fork in forks))
        return forks

    async def _fill(self) -> None:
        await self._start_waiting()
        # Other workers could run what this one holds back.
        lookahead = 1 if self._job.ledger.shared else self._limit
        while len(self.running) < self._limit and len(self._waiting) < lookahead:
            if not (entries := await self._job.ledger.take(lookahead - len(self._waiting))):
                break
            for entry in entries:
                branch = self._job.branch(entry)
                self._waiting.append((entry, branch, host_of(branch.url)))
            await self._start_waiting()

    async def _start_waiting(self) -> None:
        for_busy_hosts = []
        while self._waiting and len(self.running) < self._limit:
            entry, branch, host = self._waiting.popleft()
            if self._is_busy(host):
                for_busy_hosts.append((entry, branch, host))
            else:
                await self._start(entry, branch, host)
        self._waiting.extendleft(reversed(for_busy_hosts))

    def _is_busy(self, host: str) -> bool:
        # Scrapy's slots bound plain downloads. A tab is at work outside them, so tabs are bounded here.
        if not (self._browsing.started or self._job.ledger.shared):
            return False
        return countOf(self.running.values(), host) >= self._slots.get(host, {}).get("concurrency", self._host_limit)

    async def _start(self, entry: Entry, branch: Branch, host: str, tab: "Tab | None" = None) -> None:
        self.running[entry.id] = host
        begun = self._spider.begin(entry, branch)
        begun.replica.rendering.tab = tab
        await self._spider.send(begun)
