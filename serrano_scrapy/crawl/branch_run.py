"""Takes one branch from its request to its commit. `BranchRun.go` is the whole way."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import closing
from typing import Any

from scrapy import Request
from scrapy.http import Response
from twisted.python.failure import Failure

from serrano_scrapy.crawl.plan import Arrival
from serrano_scrapy.crawl.receipts import ItemReceipts
from serrano_scrapy.crawl.repeats import Repeats
from serrano_scrapy.crawl.shared import Crawl
from serrano_scrapy.crawl.signals import branch_ended, send_spider_errors
from serrano_scrapy.crawl.tries import Tries
from serrano_scrapy.errors import PageError, SetupError, Stopped
from serrano_scrapy.jobs.job import Ending
from serrano_scrapy.jobs.ledger import Entry
from serrano_scrapy.net.proxies import KeptProxies
from serrano_scrapy.plugin.response import PageResponse
from serrano_scrapy.replicas.replica import Replica
from serrano_scrapy.state.branch import Branch, Harvest
from serrano_scrapy.state.sessions import Login
from serrano_scrapy.state.trail import Visitor
from serrano_scrapy.web.http import Reply, is_web, without_fragment

BRANCH_RUN = "serrano_branch_run"  # the meta key of a branch's request


class BranchRun:
    def __init__(self, crawl: Crawl, entry: Entry, branch: Branch, login: Login | None = None) -> None:
        """An heir has the `login` of its tab."""
        self.entry, self.branch, self.harvest = entry, branch, Harvest()
        self.receipts = ItemReceipts(self.harvest, crawl.plan.place(branch))
        self._repeats = Repeats(crawl.job, crawl.browsing, entry, branch)
        self._proxies = KeptProxies()
        self.network = crawl.network.keeping(self._proxies)
        self._tries = Tries(crawl, entry, branch, self.network, login or crawl.logins.current)
        self._crawl = crawl
        self._error: BaseException | None = None
        self._response: Response | None = None
        self._left_scrapy = asyncio.Event()

    @property
    def replica(self) -> Replica:
        return self._tries.replica

    async def go(self) -> BranchRun | None:
        """Gives the child that has inherited the tab, if one has. Raises SetupError if the crawl cannot go on.

        Scrapy's engine takes the request. BranchDownloader calls `arrive`, which gets the page. `_parse` runs the steps
        and yields the items. CommitMiddleware calls `leave_scrapy` once they have been through the pipelines, and so
        into the feeds.
        """
        with closing(self._tries):
            try:
                if await self._crawl.plan.is_wanted(self.branch, self._repeats.claim):
                    await self._crawl.job.variables.fill(self.branch)
                    await self._inherit_proxies()
                    self._crawl.crawler.engine.crawl(await self._request())
                    await self._left_scrapy.wait()
            except (PageError, ValueError) as error:
                self._error = PageError(str(error))
            return await self._end()

    async def _inherit_proxies(self) -> None:
        """Unless it follows a link with nothing that a site could know it by."""
        if not (parents := self._crawl.proxies.get(self.branch.parent or "")):
            return
        if not self.branch.visits or await self.replica.store.visitor(self.branch.position.visitor) != Visitor():
            self._proxies.by_site = parents.by_site

    async def _request(self) -> Request:
        # The offsite rule holds when the request is downloaded. In the scheduler it would drop it without a word.
        meta = {BRANCH_RUN: self, "depth": self.branch.depth, "handle_httpstatus_all": True, "allow_offsite": True}
        if (event := self.branch.event) and event.visits:
            ask = await self.replica.first_request(self.branch.position, event)
            return self.network.request(ask, callback=self._parse, errback=self._not_downloaded, meta=meta)
        url = self.branch.url if is_web(self.branch.url) else "about:blank"
        return Request(url, self._parse, errback=self._not_downloaded, meta=meta)

    async def arrive(self, request: Request, sent: Response | None) -> Response:
        """Gets the page, for the spider's side of Scrapy. `sent` is the server's answer to a visit."""
        url, self._response = self.branch.visits, sent
        await self._reach_page(self.network.reply(url, request, sent) if url and sent else None)
        if self._error:
            if not sent:
                raise self._error
            return sent
        replica = self.replica
        is_same_document = bool(sent) and without_fragment(replica.page.url) == without_fragment(url or "")
        if sent and is_same_document and not replica.is_rendered:
            return sent
        return PageResponse.of(replica.page, sent if is_same_document else None, request)

    async def _reach_page(self, reply: Reply | None = None) -> None:
        while True:
            replica, plan = self.replica, self._crawl.plan
            try:
                await replica.start(self.branch.position, self.branch.event, reply)
                await replica.decide(replica.is_provisional and await plan.needs_browser(self._arrival()))
                if not plan.is_logged_out(replica.page):
                    return
            except Exception as error:
                self._error = error
            if not await self._start_over():
                return
            reply = None

    async def _start_over(self) -> bool:
        """With a new replica, if another login, cookie or live session could do better."""
        try:
            if not await self._tries.start_over(self._arrival(), self._error):
                return False
        except Exception as error:
            self._error = error
            return False
        self.harvest.clear()
        self._repeats.start_over()
        self._error = None
        return True

    def _arrival(self) -> Arrival:
        return Arrival(self.branch, self.replica, self._response, self.harvest, self._repeats.claim)

    def _not_downloaded(self, failure: Failure) -> None:
        assert failure.value
        self.leave_scrapy(self._crawl.network.translate(failure.value, self.branch.url))

    async def _parse(self, response: Response) -> AsyncIterator[Any]:
        crawl, self._response = self._crawl, response
        while not self._error:
            try:
                await crawl.plan.run(self._arrival())
                self.replica.verify_session()
            except Exception as error:
                self._error = error
            if not await self._start_over():
                break
            await self._reach_page()
        replica = self.replica
        if replica.has_page:
            crawl.browsing.count("pages/rendered" if replica.is_rendered else "pages/without_browser")
        will_run_again = crawl.job.ledger.durable and isinstance(self._error, Stopped | SetupError)
        try:
            items = [] if will_run_again else await self._repeats.fresh_items(self.harvest)
        except (Stopped, SetupError) as error:
            items, self._error = [], error
        for item in items:
            yield item

    @property
    def is_in_scrapy(self) -> bool:
        return not self._left_scrapy.is_set()

    def leave_scrapy(self, error: BaseException | None = None) -> None:
        if not self._left_scrapy.is_set():
            self._error = self._error or error
            self._left_scrapy.set()

    async def _end(self) -> BranchRun | None:
        crawl, error = self._crawl, self._error
        is_stopping = not crawl.crawler.engine.running
        # Ctrl-C reaches Playwright's driver too, with all kinds of errors. The branch stays in the ledger.
        if isinstance(error, Stopped) or (error and is_stopping):
            return None
        if isinstance(error, SetupError):
            raise error
        crawl.verdicts.judge(self.branch, self.harvest, error, self.replica.has_page)
        send_spider_errors(crawl.crawler, self.harvest.failures, self._response)
        await crawl.crawler.signals.send_catch_log_async(branch_ended, branch=self, spider=crawl.crawler.spider)
        if self._proxies.by_site and self.harvest.forks:
            crawl.proxies[self.entry.id] = self._proxies
        if self.harvest.failures:
            self.branch.failed_runs += 1
        heir = await crawl.job.commit(self.entry, self.branch, self._ending(with_heir=not is_stopping))
        if not heir:
            return None
        successor = BranchRun(crawl, *heir, login=self._tries.store.login)
        self.replica.hand_over(successor.replica)
        return successor

    def _ending(self, with_heir: bool) -> Ending:
        replica = self.replica
        return Ending(
            self.harvest,
            items=self.receipts.scraped,
            delivery=self._repeats.delivery(self.harvest, self.receipts.lost, self.receipts.dropped),
            blobs=replica.store.made,
            posts=[*replica.sent.posts, *replica.sent.earlier_posts],
            presents=replica.sent.presents if replica.sent.posts or replica.sent.earlier_posts else {},
            live_trail=replica.live_trail if with_heir else None,
        )
