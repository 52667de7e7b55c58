"""Renders the responses to a spider's own requests, where the request or a routed wrapper asks for it."""

import logging
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from scrapy import Request
from scrapy.core.engine import EngineState
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.cookies import CookiesMiddleware
from scrapy.exceptions import CloseSpider, IgnoreRequest
from scrapy.http import Headers, HtmlResponse, Response
from scrapy.http.cookies import CookieJar

from serrano_scrapy.boded import live
from serrano_scrapy.errors import SetupError, Skipped, SourceError, Stopped
from serrano_scrapy.net import cookies
from serrano_scrapy.net.login import first_visitor
from serrano_scrapy.net.network import ScrapyNetwork
from serrano_scrapy.net.proxies import KeptProxies
from serrano_scrapy.plugin.consent import applies_wrappers, names_wrappers
from serrano_scrapy.plugin.pipeline import SerranoPipeline
from serrano_scrapy.plugin.queries import PAGES, WRAPPERS, Wrappers
from serrano_scrapy.plugin.response import PageResponse
from serrano_scrapy.project.routing import Routing
from serrano_scrapy.replicas.browsing import Browsing
from serrano_scrapy.replicas.replica import Replica
from serrano_scrapy.replicas.viewer import Needs
from serrano_scrapy.state.trail import Visitor

if TYPE_CHECKING:
    from serrano_scrapy.serrano import Unit

logger = logging.getLogger(__name__)

RENDER = "serrano_render"
MODES = {True: "always", "always": "always", "auto": "auto", False: "never", "never": "never"}
AS_GIVEN = "_serrano_as_given"  # the request's meta and headers, before other middlewares add to them
OF_SCRAPY_PARSE = "_callback"  # a meta key that this command gives its requests


class OwnPages:
    def __init__(self, crawler: Crawler, shared: Callable[[], tuple[Browsing, ScrapyNetwork]]) -> None:
        """`shared` is called only for a page that is rendered, so other spiders read none of those settings."""
        self._crawler, self._shared = crawler, shared
        self._routing = Routing(crawler)

    async def before_download(self, request: Request) -> None:
        if request.meta.get(RENDER, False) not in MODES:
            raise ValueError(f"the {RENDER} meta key is {request.meta[RENDER]!r}; it must be True, False or 'auto'")
        try:
            await self._routing.refresh()
        except (SetupError, SourceError) as error:
            raise refusal(error) from None
        if request.meta.get(RENDER) or (self._routing.wrapper and self._has_consent(request)):
            # Scrapy's proxy middleware takes the login out of this key.
            given = {key: value for key, value in request.meta.items() if key == "proxy"}
            request.meta.setdefault(AS_GIVEN, (given, list(request.headers)))

    async def after_download(self, request: Request, response: Response) -> Response:
        if AS_GIVEN in request.meta:
            try:
                response = await self._render(request, response)
            except (Skipped, Stopped) as cause:
                raise IgnoreRequest(str(cause)) from None
            except SetupError as error:
                raise refusal(error) from None
        WRAPPERS[request] = Wrappers(
            self._routing.select, self._arguments, self._has_consent(request), self._finish_at_once(request)
        )
        return response

    def _has_consent(self, request: Request) -> bool:
        return self._spider_consents or names_wrappers(request)

    @cached_property
    def _spider_consents(self) -> bool:
        assert self._crawler.spider
        return applies_wrappers(type(self._crawler.spider))

    @cached_property
    def _arguments(self) -> dict[str, str]:
        """Scrapy keeps -a arguments as the spider's attributes."""
        return {name: value for name, value in vars(self._crawler.spider).items() if isinstance(value, str)}

    def _finish_at_once(self, request: Request) -> Callable[[Any], Any] | None:
        if not (is_shell(self._crawler) or OF_SCRAPY_PARSE in request.meta):
            return None
        pipeline = self._crawler.get_item_pipeline(SerranoPipeline)
        return pipeline.finish_now if pipeline else None

    def _unit(self, request: Request, url: str) -> Unit | None:
        return self._routing.select(url, request.meta.get("serrano_unit")) if self._has_consent(request) else None

    async def _render(self, request: Request, response: Response) -> Response:
        meta = request.meta
        given, header_names = meta.pop(AS_GIVEN)
        if not isinstance(response, HtmlResponse) or response.status // 100 != 2 or meta.get("playwright"):
            return response
        unit = self._unit(request, response.url)
        mode = MODES[meta.get(RENDER, "auto" if unit else False)]
        if mode == "never":
            return response
        browsing, network = self._shared()
        headers = Headers({name: request.headers.getlist(name) for name in header_names})
        network = network.like(response.url, {key: meta[key] for key in meta if key != "proxy"} | given, headers)
        network = network.keeping(KeptProxies.after(request))
        needs = Needs("always" if unit and unit.is_live else mode, bool(unit and unit.needs_layout))
        jar = self._jar(meta)
        visitor = Visitor(self._login.cookies + ([] if jar is None else cookies.cookies_in(jar)), self._login.storage)
        referer = (request.headers.get("Referer") or b"").decode("latin-1")
        with Replica(browsing, needs, network=network) as replica:
            await replica.show(network.reply(response.url, request, response), referer, visitor)
            unit = self._unit(request, replica.page.url) or unit  # it may have moved on
            context = {**self._arguments, **meta.get("serrano_context", {})}
            storage = await live.act(unit, replica, context) if unit and unit.is_live else None
            if jar is not None and replica.is_rendered:
                cookies.update(jar, visitor.cookies, (await replica.visitor()).cookies)
        browsing.count("pages/rendered" if replica.is_rendered else "pages/without_browser")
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

    def _jar(self, meta: dict[str, Any]) -> CookieJar | None:
        middleware = self._crawler.get_downloader_middleware(CookiesMiddleware)
        return middleware.jars[meta.get("cookiejar")] if middleware and not meta.get("dont_merge_cookies") else None


def is_shell(crawler: Crawler) -> bool:
    """`scrapy shell` opens a spider and never starts the engine."""
    return crawler.engine.state is EngineState.SPIDER_OPEN


def refusal(error: Exception) -> CloseSpider:
    logger.error("%s", error)
    return CloseSpider("refused", error=True)
