"""The downloader middleware that decides how a request is served: by plain HTTP, or as a steady page in a browser."""

from functools import cached_property
from typing import Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK

from serrano_scrapy.errors import SetupError, SourceError
from serrano_scrapy.net.network import ScrapyNetwork
from serrano_scrapy.net.secrecy import secrets_of
from serrano_scrapy.net.wire import WIRE
from serrano_scrapy.plugin.consent import names_wrappers
from serrano_scrapy.plugin.own_pages import RENDER, OwnPages, is_shell, refusal
from serrano_scrapy.project.settings import browser_options
from serrano_scrapy.project.unheeded import warn_of_tab_settings
from serrano_scrapy.replicas.browsing import Browsing


class RenderMiddleware:
    """Owns the browser. It stands nearest to the engine, so it renders what has been retried and decoded."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        crawler.signals.connect(self._close, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @cached_property
    def browsing(self) -> Browsing:
        def count(name: str) -> None:
            self._crawler.stats.inc_value(f"boded/{name}")

        settings = self._crawler.settings
        warn_of_tab_settings(settings)
        return Browsing(settings, browser_options(settings), self.network, secrets_of(self._crawler), count)

    @cached_property
    def network(self) -> ScrapyNetwork:
        return ScrapyNetwork(self._crawler, browser_options(self._crawler.settings).timeout)

    async def process_request(self, request: Request) -> None:
        if self._is_spiders_own(request):
            await self._own_pages.before_download(request)

    async def process_response(self, request: Request, response: Response) -> Response:
        return await self._own_pages.after_download(request, response) if self._is_spiders_own(request) else response

    def _is_spiders_own(self, request: Request) -> bool:
        """Not what a branch, a page or a component loads for itself."""
        meta = request.meta
        if WIRE in meta:
            return False
        if request.callback is not NO_CALLBACK or meta.get(RENDER) or names_wrappers(request):
            return True
        # The shell's fetch(url) has no callback either, but unlike a component it obeys robots.txt.
        return is_shell(self._crawler) and "dont_obey_robotstxt" not in meta

    @cached_property
    def _own_pages(self) -> OwnPages:
        try:
            return OwnPages(self._crawler, lambda: (self.browsing, self.network))
        except (SetupError, SourceError) as error:
            raise refusal(error) from None

    async def _close(self) -> None:
        if "browsing" in vars(self):
            await self.browsing.close()
