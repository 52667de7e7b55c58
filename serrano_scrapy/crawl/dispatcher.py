"""Takes branches from the ledger and starts them, no more than may run at once."""

import asyncio
from collections import deque
from contextlib import suppress
from operator import countOf

from serrano_scrapy.crawl.branch_run import BranchRun
from serrano_scrapy.crawl.shared import Crawl
from serrano_scrapy.errors import Stopped
from serrano_scrapy.jobs.ledger import Entry
from serrano_scrapy.state.branch import Branch
from serrano_scrapy.web.http import host_of

POLL_SECONDS = 0.1  # for what other workers add


class Dispatcher:
    def __init__(self, crawl: Crawl) -> None:
        settings = crawl.crawler.settings
        self._crawl, self._job = crawl, crawl.job
        self._limit = settings.getint("CONCURRENT_REQUESTS") or 256
        self._host_limit = settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN")
        self._slots = settings.getdict("DOWNLOAD_SLOTS")
        self._waiting: deque[tuple[Entry, Branch, str]] = deque()  # taken from the ledger, with their hosts
        self._running: dict[BranchRun, str] = {}  # with their hosts
        self._tasks: set[asyncio.Task[None]] = set()
        self._changed = asyncio.Event()
        self._error: Exception | None = None

    @property
    def waiting(self) -> int:
        return max(self._job.backlog - len(self._running), 0)

    async def run(self) -> None:
        """Until the job has no unfinished branch."""
        await self._job.recount()
        while True:
            self._changed.clear()
            if self._error:
                raise self._error
            await self._fill()
            if not self._running and not self._changed.is_set() and not await self._job.recount():
                return
            with suppress(TimeoutError):
                await asyncio.wait_for(self._changed.wait(), POLL_SECONDS if self._job.ledger.shared else None)

    def fail(self, error: Exception) -> None:
        """Makes `run` raise it."""
        self._error = self._error or error
        self._changed.set()

    async def close(self) -> None:
        """Scrapy has let go of all requests. The branches that it did not finish stay in the ledger."""
        while self._tasks:
            for run in self._running:
                run.leave_scrapy(Stopped())
            await asyncio.wait(self._tasks, return_when=asyncio.FIRST_COMPLETED)

    def _start(self, run: BranchRun, host: str) -> None:
        self._running[run] = host
        task = asyncio.create_task(self._follow(run))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _follow(self, run: BranchRun) -> None:
        try:
            if heir := await run.go():
                self._start(heir, host_of(heir.branch.url))
        except Exception as error:
            self.fail(error)
        finally:
            del self._running[run]
            self._changed.set()

    async def _fill(self) -> None:
        self._start_waiting()
        # Other workers could run what this one holds back.
        lookahead = 1 if self._job.ledger.shared else self._limit
        while len(self._running) < self._limit and len(self._waiting) < lookahead:
            if not (entries := await self._job.ledger.take(lookahead - len(self._waiting))):
                break
            for entry in entries:
                branch = self._job.branch(entry)
                self._waiting.append((entry, branch, host_of(branch.url)))
            self._start_waiting()

    def _start_waiting(self) -> None:
        for_busy_hosts = []
        while self._waiting and len(self._running) < self._limit:
            entry, branch, host = self._waiting.popleft()
            if self._is_busy(host):
                for_busy_hosts.append((entry, branch, host))
            else:
                self._start(BranchRun(self._crawl, entry, branch), host)
        self._waiting.extendleft(reversed(for_busy_hosts))

    def _is_busy(self, host: str) -> bool:
        # Scrapy's slots bound plain downloads. A tab is at work outside them, so tabs are bounded here.
        if not (self._crawl.browsing.started or self._job.ledger.shared):
            return False
        return countOf(self._running.values(), host) >= self._slots.get(host, {}).get("concurrency", self._host_limit)
