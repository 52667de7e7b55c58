"""The downloader middleware that decides how a request is served: by plain HTTP, or as a steady page in a browser."""

from functools import cached_property
from typing import Protocol, Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK

from serrano_scrapy.errors import SetupError, SourceError
from serrano_scrapy.net.network import ScrapyNetwork
from serrano_scrapy.net.secrecy import secrets_of
from serrano_scrapy.net.wire import WIRE
from serrano_scrapy.plugin.own_pages import OwnPages, refusal
from serrano_scrapy.project.settings import browser_options
from serrano_scrapy.replicas.browsing import Browsing

RENDERER = "serrano_renderer"  # the meta key of a request that brings its own


class Renderer(Protocol):
    async def before_download(self, request: Request) -> Response | None: ...

    async def after_download(self, request: Request, response: Response) -> Response: ...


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
        return Browsing(settings, browser_options(settings), self.network, secrets_of(self._crawler), count)

    @cached_property
    def network(self) -> ScrapyNetwork:
        return ScrapyNetwork(self._crawler, browser_options(self._crawler.settings).timeout)

    async def process_request(self, request: Request) -> Response | None:
        renderer = self._renderer(request)
        return await renderer.before_download(request) if renderer else None

    async def process_response(self, request: Request, response: Response) -> Response:
        renderer = self._renderer(request)
        return await renderer.after_download(request, response) if renderer else response

    def _renderer(self, request: Request) -> Renderer | None:
        """None for what a page or a component loads for itself."""
        if RENDERER in request.meta:
            return request.meta[RENDERER]
        return None if WIRE in request.meta or request.callback is NO_CALLBACK else self._own_pages

    @cached_property
    def _own_pages(self) -> OwnPages:
        try:
            return OwnPages(self._crawler, lambda: (self.browsing, self.network))
        except (SetupError, SourceError) as error:
            raise refusal(error) from None

    async def _close(self) -> None:
        if "browsing" in vars(self):
            await self.browsing.close()
