"""FilesPipeline and ImagesPipeline download as the visitor of the branch that gave the item."""

import asyncio
from contextvars import ContextVar
from functools import cached_property
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.cookies import CookiesMiddleware
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK

from serrano_scrapy.crawl.branch_run import BRANCH_RUN, BranchRun
from serrano_scrapy.crawl.signals import branch_ended
from serrano_scrapy.net import cookies
from serrano_scrapy.net.proxies import PROXIES
from serrano_scrapy.net.wire import WIRE
from serrano_scrapy.web.http import Ask, Purpose

ADDED = "_serrano_added"  # the names of the headers and meta keys that came from the branch
OF_A_MEDIA_PIPELINE = {"handle_httpstatus_all", "handle_httpstatus_list"}  # it sets one of these meta keys

# A pipeline's request does not say which item it is for, but it is sent in the context of the item's response.
_scraped_run: ContextVar[BranchRun | None] = ContextVar("scraped_run", default=None)


class NoteBranchMiddleware:
    def process_spider_input(self, response: Response) -> None:
        _scraped_run.set(response.meta.get(BRANCH_RUN))


class MediaLoginMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._filling: dict[BranchRun, asyncio.Task[None]] = {}  # each branch's jar
        crawler.signals.connect(self._forget, branch_ended)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        run, meta = _scraped_run.get(), request.meta
        is_media = request.callback is NO_CALLBACK and WIRE not in meta and OF_A_MEDIA_PIPELINE & meta.keys()
        if not (is_media and run and run.is_in_scrapy and run.replica.has_page):
            return
        self._dress(request, run)
        if self._cookies and meta.setdefault("cookiejar", run) is run:
            if run not in self._filling:
                self._filling[run] = asyncio.create_task(self._fill_jar(run))
            await self._filling[run]

    def _dress(self, request: Request, run: BranchRun) -> None:
        """Anew after each redirect, since another host may not get the same."""
        page_url = run.replica.page.url
        referer = run.network.referer(page_url, request.url)
        ask = Ask(request.url, Purpose.EXTRA, "GET", {"Referer": referer} if referer else {}, b"", page_url, [])
        model = run.network.request(ask)
        headers, keys = request.meta.get(ADDED, ((), ()))
        for name in headers:
            request.headers.pop(name, None)
        for key in keys:
            request.meta.pop(key, None)
        headers = [name for name in model.headers if name not in request.headers]
        keys = [key for key in ("proxy", PROXIES) if key in model.meta and key not in request.meta]
        request.headers.update({name: model.headers.getlist(name) for name in headers})
        request.meta.update({key: model.meta[key] for key in keys} | {ADDED: (headers, keys)})

    async def _fill_jar(self, run: BranchRun) -> None:
        assert self._cookies
        cookies.fill(self._cookies.jars[run], (await run.replica.visitor()).cookies)

    def _forget(self, branch: BranchRun) -> None:
        if self._filling.pop(branch, None) and self._cookies:
            self._cookies.jars.pop(branch, None)

    @cached_property
    def _cookies(self) -> CookiesMiddleware | None:
        return self._crawler.get_downloader_middleware(CookiesMiddleware)
