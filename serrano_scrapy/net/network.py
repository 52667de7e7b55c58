"""The replicas' network: Scrapy's downloader, with every middleware that the user has."""

from contextlib import AbstractAsyncContextManager, nullcontext
from copy import copy
from typing import Any
from urllib.parse import quote, urlsplit

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider, IgnoreRequest
from scrapy.http import Headers, HtmlResponse, Response
from scrapy.http.request import NO_CALLBACK
from scrapy.utils.defer import maybe_deferred_to_future
from scrapy.utils.url import url_is_from_any_domain

from serrano_scrapy.errors import PageError, Skipped, Stopped
from serrano_scrapy.net.event_times import EventTimes
from serrano_scrapy.net.wire import PAGE_SLOT, WIRE, Wire
from serrano_scrapy.project.settings import default_context, playwright_proxy
from serrano_scrapy.web.cookies import cookie_header, cookies_after, joined
from serrano_scrapy.web.http import Ask, Cookies, Purpose, Reply, host_of, origin_of, referer_for
from serrano_scrapy.web.sites import site_of

# Of a spider's own request, what holds for its page's requests too.
INHERITED_META = ("proxy", "http_user", "http_pass", "http_auth_domain", "download_handler", "download_maxsize",
                  "dont_cache", "max_retry_times", "bindaddress")  # fmt: skip
PAGE_HEADERS = ("Referer", "Cookie", "Content-Type", "Accept-Encoding", "Proxy-Authorization")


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
        context = default_context(settings)
        self._meta: dict[str, Any] = {}
        self._headers = Headers(context.get("extra_http_headers") or {})
        default_cookie = Headers(settings.getdict("DEFAULT_REQUEST_HEADERS")).get("Cookie")
        self._given_cookie = self._headers.get("Cookie") or default_cookie
        self._own_origin = ""  # of a spider's own request, whose headers go nowhere else
        self._own_headers: dict[bytes, Any] = {}
        self._user_agent = context.get("user_agent")
        if proxy := playwright_proxy(settings):
            self._meta["proxy"] = _proxy_url(proxy)
        if login := context.get("http_credentials"):
            domain = urlsplit(login.get("origin", "")).hostname
            self._meta |= {"http_user": login["username"], "http_pass": login["password"], "http_auth_domain": domain}

    def like(self, url: str, meta: dict[str, Any], headers: Headers) -> ScrapyNetwork:
        """For the page of a spider's own request."""
        network = copy(self)
        network._meta = self._meta | {key: meta[key] for key in INHERITED_META if key in meta}
        if "http_user" in meta and not meta.get("http_auth_domain"):
            network._meta["http_auth_domain"] = host_of(url)
        network._own_origin = origin_of(url)
        network._own_headers = {name: headers[name] for name in headers if name.decode() not in PAGE_HEADERS}
        if agent := headers.get("User-Agent"):
            network._user_agent = agent
        return network

    async def fetch(self, ask: Ask) -> Reply:
        if self.folder_origins and self._pries_into_folder(ask):
            raise PageError(f"{ask.url} is in the script's folder, which answers only its own pages")
        # Not engine.download_async, which would count a page's every request as a page.
        result: Request | Response = self.request(ask)
        try:
            while isinstance(result, Request):
                if not self._crawler.engine.running:
                    raise Stopped
                request = result
                result = await maybe_deferred_to_future(self._crawler.engine.downloader.fetch(request))
        except Stopped, CloseSpider:
            raise
        except Exception as error:
            raise self.translate(error, ask.url) from None
        return self.reply(ask.url, request, result)

    def request(self, ask: Ask, **arguments: Any) -> Request:
        is_page, is_own = ask.purpose is Purpose.PAGE, self.is_own(ask)
        crawled = is_page or self._is_crawled(ask)
        headers = self._request_headers(ask, crawled)
        auth_fits = self._auth_domain and url_is_from_any_domain(ask.url, [self._auth_domain])
        allowed = None if crawled else {*headers, *([b"Authorization"] if auth_fits else [])}
        meta = self._meta | {
            WIRE: Wire(ask.purpose, is_own, ask.lineage, allowed),
            "dont_redirect": True,
            "dont_merge_cookies": True,
            "verbatim_url": ask.url.isascii() and " " not in ask.url,
            "download_timeout": self._timeout if is_own else self._timeout / 3,
        }
        if not is_page:
            meta |= {"allow_offsite": True, "dont_obey_robotstxt": True}
        if not ask.paced:
            meta |= {"download_slot": PAGE_SLOT, "autothrottle_dont_adjust_delay": True}
        if self.folder_origins and origin_of(ask.url) in self.folder_origins:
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

    def translate(self, error: BaseException, url: str) -> Exception:
        if not self._crawler.engine.running:
            return Stopped()
        if isinstance(error, IgnoreRequest):
            return Skipped(str(error) or f"a middleware dropped the request for {url}")
        return PageError(f"no reply from {url}: {type(error).__name__}: {error}".rstrip(": "))

    def present(self, page_url: str) -> AbstractAsyncContextManager[int | None]:
        return self._times.present(host_of(page_url)) if self._times else nullcontext()

    def cookies_after(self, cookies: Cookies, reply: Reply) -> Cookies:
        return cookies_after(cookies, reply)

    def decode(self, reply: Reply) -> tuple[str, str]:
        response = HtmlResponse(reply.url, body=reply.body, headers={"Content-Type": reply.header("Content-Type")})
        return response.text, response.encoding

    def referer(self, source: str, target: str) -> str:
        return "" if self._leaves_folder(source, target) else referer_for(source, target)

    def _leaves_folder(self, source: str, target: str) -> bool:
        return origin_of(source) in self.folder_origins and origin_of(source) != origin_of(target)

    def _pries_into_folder(self, ask: Ask) -> bool:
        origin = origin_of(ask.url)
        askers = (ask.page_url, ask.headers.get("Origin"), ask.headers.get("Referer"))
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
        return {str(name): value for name, value in headers.to_unicode_dict().items() if value}

    def _request_headers(self, ask: Ask, crawled: bool) -> Headers:
        headers = Headers(ask.headers)
        if self.folder_origins and self._leaves_folder(ask.headers.get("Referer", ""), ask.url):
            del headers["Referer"]
        if ask.purpose is Purpose.PAGE:
            headers.pop("Accept", None)  # so that a page is asked for alike by click and by URL
        if not self._user_agent:
            headers.pop("User-Agent", None)  # the user's middlewares decide
        if self._own_headers and origin_of(ask.url) == self._own_origin:
            for name, value in self._own_headers.items():
                headers.setdefault(name, value)
        for name in self._headers:
            if crawled:
                headers.setdefault(name, self._headers[name])
            elif headers.get(name) == self._headers[name]:
                del headers[name]  # the context's extra headers, which the browser adds for everyone
        if self._user_agent:
            headers["User-Agent"] = self._user_agent
        if not self._cookies:
            headers.pop("Cookie", None)
        elif ask.cookies and (held := cookie_header(ask.cookies, ask.url, ask.initiator)):
            headers["Cookie"] = held
        if crawled and self._given_cookie:
            headers["Cookie"] = joined(headers.get("Cookie") or b"", self._given_cookie)
        return headers

    def _is_crawled(self, ask: Ask) -> bool:
        domains = getattr(self._crawler.spider, "allowed_domains", None)
        return host_of(ask.url) == host_of(ask.page_url) or bool(domains and url_is_from_any_domain(ask.url, domains))


def _proxy_url(proxy: dict[str, str]) -> str:
    scheme, _, address = proxy["server"].rpartition("://")
    login = f"{quote(proxy['username'], '')}:{quote(proxy.get('password', ''), '')}@" if proxy.get("username") else ""
    return f"{scheme or 'http'}://{login}{address}"
