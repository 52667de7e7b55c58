"""The downloader middleware that decides how a request is served: by plain HTTP, or as a steady page in a browser."""

import logging
from functools import cached_property
from typing import Any, Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.cookies import CookiesMiddleware
from scrapy.exceptions import CloseSpider, IgnoreRequest
from scrapy.http import HtmlResponse, Response
from scrapy.http.request import NO_CALLBACK

from serrano_scrapy.browser import live
from serrano_scrapy.browser.browsing import Browsing
from serrano_scrapy.browser.replica import Replica
from serrano_scrapy.browser.traffic import Sent
from serrano_scrapy.config import browser_options
from serrano_scrapy.crawl.request import BRANCH
from serrano_scrapy.errors import SetupError, Skipped, SourceError, Stopped
from serrano_scrapy.net import cookies
from serrano_scrapy.net.login import first_visitor
from serrano_scrapy.net.network import ScrapyNetwork
from serrano_scrapy.net.wire import WIRE
from serrano_scrapy.queries import PAGES, WRAPPERS, Wrappers
from serrano_scrapy.replay.secrets import Secrets
from serrano_scrapy.replay.trail import Store, Visitor
from serrano_scrapy.response import PageResponse
from serrano_scrapy.routing import Routing

logger = logging.getLogger(__name__)

RENDER = "serrano_render"
MODES = {True: "always", "always": "always", "auto": "auto", False: "never", "never": "never"}
AS_GIVEN = "_serrano_as_given"  # the request's meta and headers, before other middlewares add to them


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
        settings, stats = self._crawler.settings, self._crawler.stats
        secrets = getattr(self._crawler.spider, "secrets", None)
        secrets = secrets if isinstance(secrets, Secrets) else Secrets()
        return Browsing(settings, browser_options(settings), secrets, lambda name: stats.inc_value(f"boded/{name}"))

    @cached_property
    def network(self) -> ScrapyNetwork:
        return ScrapyNetwork(self._crawler, self.browsing.options.timeout)

    @cached_property
    def _routing(self) -> Routing:
        return Routing(self._crawler)

    async def process_request(self, request: Request) -> Response | None:
        if branch := request.meta.get(BRANCH):
            return branch.before_download(request)
        if WIRE in request.meta or request.callback is NO_CALLBACK:
            return None
        if request.meta.get(RENDER, False) not in MODES:
            raise ValueError(f"the {RENDER} meta key is {request.meta[RENDER]!r}; it must be True, False or 'auto'")
        try:
            await self._routing.refresh()
        except (SetupError, SourceError) as error:
            raise _refusal(error) from None
        if self._routing.wrapper or request.meta.get(RENDER):
            # Scrapy's proxy middleware takes the login out of this key.
            given = {key: value for key, value in request.meta.items() if key == "proxy"}
            request.meta.setdefault(AS_GIVEN, (given, list(request.headers)))
        return None

    async def process_response(self, request: Request, response: Response) -> Response:
        if branch := request.meta.get(BRANCH):
            return await branch.after_download(request, response)
        if WIRE in request.meta or request.callback is NO_CALLBACK or "_routing" not in vars(self):
            return response
        response = await self._own_page(request, response) if AS_GIVEN in request.meta else response
        WRAPPERS[request] = self._wrappers
        return response

    @cached_property
    def _wrappers(self) -> Wrappers:
        # Scrapy keeps -a arguments as the spider's attributes.
        attributes = vars(self._crawler.spider).items()
        return Wrappers(self._routing.select, {name: value for name, value in attributes if isinstance(value, str)})

    async def _own_page(self, request: Request, response: Response) -> Response:
        """Renders the response to a spider's own request, if the request or a wrapper asks for it."""
        meta = request.meta
        given, header_names = meta.pop(AS_GIVEN)
        if not isinstance(response, HtmlResponse) or response.status // 100 != 2 or meta.get("playwright"):
            return response
        unit = self._routing.select(response.url, meta.get("serrano_unit"))
        mode = MODES[meta.get(RENDER, "auto" if unit else False)]
        if mode == "never":
            return response
        headers = type(request.headers)({name: request.headers.getlist(name) for name in header_names})
        network = self.network.like(response.url, {key: meta[key] for key in meta if key != "proxy"} | given, headers)
        mode = "always" if unit and unit.is_live else mode
        replica = Replica(self.browsing, network, Store(), Sent(""), mode, bool(unit and unit.needs_layout))
        jar = self._jar(meta)
        try:
            visitor = Visitor(
                self._login.cookies + ([] if jar is None else cookies.cookies_in(jar)), self._login.storage
            )
            referer = (request.headers.get("Referer") or b"").decode("latin-1")
            await replica.show(network.reply(response.url, request, response), referer, visitor)
            unit = self._routing.select(replica.page.url, meta.get("serrano_unit")) or unit  # it may have moved on
            context = {**self._wrappers.arguments, **meta.get("serrano_context", {})}
            storage = await live.act(unit, replica, context) if unit and unit.is_live else None
            if jar is not None and replica.is_rendered:
                cookies.update(jar, visitor.cookies, (await replica.visitor()).cookies)
        except (Skipped, Stopped) as cause:
            raise IgnoreRequest(str(cause)) from None
        except SetupError as error:
            raise _refusal(error) from None
        finally:
            replica.rendering.release()
        self.browsing.count("pages/rendered" if replica.is_rendered else "pages/without_browser")
        if not replica.is_rendered and replica.page.url == response.url:
            PAGES[response] = replica.page
            return response
        page = PageResponse.of(replica.page, response)
        page.unit, page.storage = unit, storage
        page.flags.append("rendered")
        return page

    @cached_property
    def _login(self) -> Visitor:
        return first_visitor(self._crawler.settings, {})

    def _jar(self, meta: dict[str, Any]) -> Any:
        middleware = self._crawler.get_downloader_middleware(CookiesMiddleware)
        return middleware.jars[meta.get("cookiejar")] if middleware and not meta.get("dont_merge_cookies") else None

    async def _close(self) -> None:
        if "browsing" in vars(self):
            await self.browsing.close()


def _refusal(error: Exception) -> CloseSpider:
    logger.error("%s", error)
    return CloseSpider("refused", error=True)
