"""The replicas' network: Scrapy's downloader, with every middleware that the user has."""

from asyncio import ensure_future
from contextlib import AbstractAsyncContextManager, nullcontext
from copy import copy
from dataclasses import replace
from typing import Any
from urllib.parse import quote

from scrapy import Request
from scrapy.core.engine import EngineState
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider, DownloadCancelledError, IgnoreRequest
from scrapy.http import Headers, Response
from scrapy.http.request import NO_CALLBACK
from scrapy.utils.url import url_is_from_any_domain

from serrano_scrapy.errors import PageError, Skipped, Stopped
from serrano_scrapy.net.bypass import is_bypassed
from serrano_scrapy.net.credentials import Credentials
from serrano_scrapy.net.event_times import EventTimes
from serrano_scrapy.net.headers import RequestHeaders
from serrano_scrapy.net.once import DELIVERY, Sending, download_once
from serrano_scrapy.net.proxies import PROXIES, KeptProxies
from serrano_scrapy.net.streams import Streams
from serrano_scrapy.net.wire import PAGE_SLOT, WIRE, Wire
from serrano_scrapy.project.settings import default_context, playwright_proxy
from serrano_scrapy.web.cookies import cookies_after
from serrano_scrapy.web.fetch_metadata import fetch_metadata
from serrano_scrapy.web.http import (
    MAX_BROWSER_BYTES,
    SAFE_METHODS,
    Ask,
    Cookies,
    Purpose,
    Reply,
    host_of,
    origin_of,
    too_large_for_browser,
)
from serrano_scrapy.web.identity import Identity, client_hints
from serrano_scrapy.web.referrers import referer_for
from serrano_scrapy.web.sites import is_secure, site_of

# Of a spider's own request, what holds for its page's requests too.
INHERITED_META = ("proxy", "http_user", "http_pass", "http_auth_domain", "download_handler", "download_maxsize",
                  "dont_cache", "max_retry_times", "bindaddress")  # fmt: skip
FOR_DOCUMENTS = {
    "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
    "Upgrade-Insecure-Requests": "1",
}
# How Scrapy words what the crawl's own rules forbid. It has no other sign for them.
FORBIDDEN = ("Forbidden by robots.txt", "Filtered offsite request")
OPEN_STATES = EngineState.RUNNING, EngineState.SPIDER_OPEN  # `scrapy shell` never starts the engine


class ScrapyNetwork:
    def __init__(self, crawler: Crawler, timeout: float) -> None:
        settings = crawler.settings
        self.folder_origins: set[str] = set()  # of the folders that this crawl serves
        self._crawler = crawler
        self._timeout = min(timeout, settings.getfloat("DOWNLOAD_TIMEOUT") or timeout)
        self._times = None if settings.getbool("HTTPCACHE_ENABLED") else EventTimes(crawler)
        self._cookies = settings.getbool("COOKIES_ENABLED")
        self._allowed_statuses = {int(status) for status in settings.getlist("HTTPERROR_ALLOWED_CODES")}
        self._allows_all = settings.getbool("HTTPERROR_ALLOW_ALL")
        self._auth_domain = settings["HTTPAUTH_DOMAIN"]
        self._max_part_bytes = min(settings.getint("DOWNLOAD_MAXSIZE") or MAX_BROWSER_BYTES, MAX_BROWSER_BYTES)
        self._headers = RequestHeaders(settings)
        self._streams = Streams(crawler)
        logins = default_context(settings).get("http_credentials")
        self._credentials = Credentials(logins) if logins else None
        proxy = playwright_proxy(settings)
        self._meta: dict[str, Any] = {"proxy": _proxy_url(proxy)} if proxy else {}
        self._bypass = proxy.get("bypass") if proxy else None

    @property
    def identity(self) -> Identity:
        return self._headers.identity

    def like(self, url: str, meta: dict[str, Any], headers: Headers) -> ScrapyNetwork:
        """For the page of a spider's own request."""
        network = copy(self)
        inherited = *INHERITED_META, *self._crawler.settings.getlist("STICKY_META_KEYS")
        network._meta = self._meta | {key: meta[key] for key in inherited if key in meta}
        if "http_user" in meta and not meta.get("http_auth_domain"):
            network._meta["http_auth_domain"] = host_of(url)
        if "proxy" in meta:
            network._bypass = None
        network._headers = self._headers.like(url, headers)
        return network

    def keeping(self, proxies: KeptProxies) -> ScrapyNetwork:
        """For one visitor."""
        network = copy(self)
        network._meta = self._meta | {PROXIES: proxies}
        return network

    async def fetch(self, ask: Ask) -> Reply:
        if self.folder_origins and self._pries_into_folder(ask):
            raise PageError(f"{ask.url} is in the script's folder, which answers only its own pages")
        # Not engine.download_async, which would count a page's every request as a page.
        result: Request | Response = self.request(ask)
        stream = None
        try:
            while isinstance(result, Request):
                if self._crawler.engine.state not in OPEN_STATES:
                    raise Stopped
                request = result
                download = download_once(self._crawler, request)
                if ask.purpose is Purpose.DATA:
                    result, stream = await self._streams.watch(request, ensure_future(download))
                else:
                    result = await download
        except Stopped, CloseSpider:
            raise
        except Exception as error:
            raise self.translate(error, ask.url, is_page=ask.purpose is Purpose.PAGE) from None
        reply = self.reply(ask.url, request, result)
        return replace(reply, stream=stream) if stream else reply

    def request(self, ask: Ask, **arguments: Any) -> Request:
        is_page, is_own = ask.purpose is Purpose.PAGE, self.is_own(ask)
        crawled = is_page or self._is_crawled(ask)
        headers = self._request_headers(ask, crawled)
        auth_fits = self._auth_domain and url_is_from_any_domain(ask.url, [self._auth_domain])
        allowed = None if crawled else {*map(bytes.lower, headers), *([b"authorization"] if auth_fits else [])}
        secure, credentials = is_secure(ask.url), self._credentials if crawled else None
        added = (FOR_DOCUMENTS if is_page else {}) | (fetch_metadata(ask) if secure else {})
        meta = self._meta | {
            WIRE: Wire(ask.purpose, is_own, ask.lineage, allowed, added, secure, credentials),
            "dont_redirect": True,
            "dont_merge_cookies": True,
            "verbatim_url": ask.url.isascii() and " " not in ask.url,
            "download_timeout": self._timeout if is_own else self._timeout / 3,
        }
        if not is_page:
            meta |= {"allow_offsite": True, "dont_obey_robotstxt": True}
            meta.setdefault("download_maxsize", self._max_part_bytes)
        if ask.method not in SAFE_METHODS:
            meta[DELIVERY] = Sending()
        if not ask.paced:
            meta |= {"download_slot": PAGE_SLOT, "autothrottle_dont_adjust_delay": True}
        if self.folder_origins and origin_of(ask.url) in self.folder_origins:
            meta["proxy"] = None
        if self._bypass and is_bypassed(ask.url, self._bypass):
            meta["proxy"] = None
        arguments = {"callback": NO_CALLBACK, **arguments, "meta": meta | arguments.get("meta", {})}
        return Request(ask.url, method=ask.method, headers=headers, body=ask.body, **arguments)

    def reply(self, url: str, request: Request, response: Response) -> Reply:
        headers = [
            (name.decode("latin-1"), value.decode("latin-1"))
            for name, values in response.headers.items()
            for value in values
            if self._cookies or name != b"Set-Cookie"
        ]
        return Reply(url, response.status, headers, response.body, request.meta.get("download_latency", 0))

    def translate(self, error: BaseException, url: str, is_page: bool = True) -> Exception:
        if self._crawler.engine.state not in OPEN_STATES:
            return Stopped()
        if isinstance(error, PageError):
            return error
        if isinstance(error, IgnoreRequest):
            if str(error).startswith(FORBIDDEN):
                return Skipped(str(error))
            cause = f"a middleware dropped the request for {url}: {error}".rstrip(": ")
            return PageError(cause) if is_page else Skipped(cause)
        if isinstance(error, DownloadCancelledError) and f"({MAX_BROWSER_BYTES})" in str(error):
            return PageError(too_large_for_browser(url))
        return PageError(f"no reply from {url}: {type(error).__name__}: {error}".rstrip(": "))

    def present(self, page_url: str) -> AbstractAsyncContextManager[int | None]:
        return self._times.present(host_of(page_url)) if self._times else nullcontext()

    def cookies_after(self, cookies: Cookies, reply: Reply) -> Cookies:
        return cookies_after(cookies, reply)

    def referer(self, source: str, target: str, policy: str = "") -> str:
        referer = "" if self._leaves_folder(source, target) else referer_for(source, target, policy)
        limit = self._headers.referrer_limit
        return referer_for(referer, target, limit) if limit else referer

    def _leaves_folder(self, source: str, target: str) -> bool:
        return origin_of(source) in self.folder_origins and origin_of(source) != origin_of(target)

    def _pries_into_folder(self, ask: Ask) -> bool:
        origin = origin_of(ask.url)
        askers = (ask.page_url, ask.initiator, ask.headers.get("Origin"), ask.headers.get("Referer"))
        return origin in self.folder_origins and any(asker and origin_of(asker) != origin for asker in askers)

    def is_own(self, ask: Ask) -> bool:
        return (
            ask.purpose is Purpose.PAGE
            or site_of(host_of(ask.url)) == site_of(host_of(ask.page_url))
            or self._is_crawled(ask)
        )

    def is_failure(self, reply: Reply) -> bool:
        return reply.status >= 400 and not self._allows_all and reply.status not in self._allowed_statuses

    def stream_headers(self, ask: Ask) -> dict[str, str]:
        crawled = self._is_crawled(ask)
        headers = self._request_headers(ask, crawled)
        for name, value in self._crawler.settings.getdict("DEFAULT_REQUEST_HEADERS").items() if crawled else ():
            headers.setdefault(name, value)
        for name, value in client_hints(self.identity.user_agent).items() if is_secure(ask.url) else ():
            headers.setdefault(name, value)
        if self.identity.user_agent:
            headers.setdefault("User-Agent", self.identity.user_agent)
        return dict(headers.to_tuple_list())

    def _request_headers(self, ask: Ask, crawled: bool) -> Headers:
        headers = self._headers.of(ask, crawled)
        if self.folder_origins and self._leaves_folder(ask.headers.get("Referer", ""), ask.url):
            headers.pop("Referer", None)
        if self._credentials and (login := self._credentials.header_for(ask.url)):
            headers.setdefault("Authorization", login)
        return headers

    def _is_crawled(self, ask: Ask) -> bool:
        domains = getattr(self._crawler.spider, "allowed_domains", None)
        return host_of(ask.url) == host_of(ask.page_url) or bool(domains and url_is_from_any_domain(ask.url, domains))


def _proxy_url(proxy: dict[str, str]) -> str:
    scheme, _, address = proxy["server"].rpartition("://")
    login = f"{quote(proxy['username'], '')}:{quote(proxy.get('password', ''), '')}@" if proxy.get("username") else ""
    return f"{scheme or 'http'}://{login}{address}"
