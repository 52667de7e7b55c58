"""The last middleware before the network. It acts only on the requests of this package's pages."""

import asyncio
import time
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import CannotResolveHostError, DownloadConnectionRefusedError
from scrapy.http import Response
from scrapy.utils.httpobj import urlparse_cached

from serrano_scrapy.net.credentials import Credentials
from serrano_scrapy.web.http import SAFE_METHODS, STAMP, Purpose, new_stamp
from serrano_scrapy.web.identity import client_hints

WIRE = "serrano_wire"
PAGE_SLOT = "serrano_scrapy"  # the download slot of what pages load for themselves
UNCACHED_ERROR = "_serrano_uncached_error"
MAX_RETRY_AFTER = 3600  # seconds; a server that asks for more has refused
CLOSE_SECONDS = 0.05
FOR_ANYONE = {b"user-agent", b"accept-language", b"accept-encoding", b"proxy-authorization",
              b"if-none-match", b"if-modified-since"}  # fmt: skip


@dataclass(frozen=True)
class Wire:
    purpose: Purpose
    is_own: bool
    lineage: str
    allowed_headers: set[bytes] | None  # for a host that is not crawled: those that the page set, in lower case
    browser_headers: dict[str, str]  # sent unless a setting or a middleware has given another value
    is_secure: bool
    credentials: Credentials | None  # for a host that asks


class WireMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._retried = set(map(int, crawler.settings.getlist("RETRY_HTTP_CODES")))
        self._not_before: dict[str, float] = {}  # by host, from Retry-After
        self._closing: dict[str, float] = {}  # by host, until when

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        if not (wire := request.meta.get(WIRE)):
            return
        if request.meta.pop(UNCACHED_ERROR, False):
            del request.meta["dont_cache"]
        if wire.allowed_headers is not None:
            allowed = wire.allowed_headers | FOR_ANYONE
            for name in [name for name in request.headers if name.lower() not in allowed]:
                del request.headers[name]
        _add_browser_headers(request, wire)
        if self._not_before and (wait := self._not_before.get(urlparse_cached(request).netloc, 0) - time.time()) > 0:
            request.meta["delay"] = wait
        if request.method not in SAFE_METHODS:
            await self._let_connections_close(urlparse_cached(request).netloc)

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        if not (wire := request.meta.get(WIRE)):
            return response
        # Else its retry would get it again from the HTTP cache.
        if response.status in self._retried and not request.meta.get("dont_cache"):
            request.meta["dont_cache"] = request.meta[UNCACHED_ERROR] = True
        if response.protocol == "HTTP/1.0":
            self._closing[urlparse_cached(request).netloc] = time.monotonic() + CLOSE_SECONDS
        if wire.purpose in (Purpose.PAGE, Purpose.FRAME):
            response.headers.setdefault(STAMP, new_stamp())
        login = wire.credentials.answer(response) if wire.credentials and response.status == 401 else None
        if login and login != request.headers.get("Authorization"):
            again = request.replace(dont_filter=True)
            again.headers["Authorization"] = login
            return again
        wait = _retry_after(response) if response.status in (429, 503) and wire.is_own else 0
        if 0 < wait <= MAX_RETRY_AFTER:
            self._not_before[urlparse_cached(request).netloc] = time.time() + wait
        # The server may have acted on it, unless it says that it has not.
        if wait > MAX_RETRY_AFTER or (request.method not in SAFE_METHODS and response.status != 429):
            request.meta["dont_retry"] = True
        if not wire.is_own or wire.purpose is Purpose.EXTRA:
            request.meta["give_up_log_level"] = "DEBUG"
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if wire := request.meta.get(WIRE):
            unsent = isinstance(exception, DownloadConnectionRefusedError | CannotResolveHostError)
            if not wire.is_own or (request.method not in SAFE_METHODS and not unsent):
                request.meta["dont_retry"] = True

    async def _let_connections_close(self, host: str) -> None:
        """Twisted reuses a connection that an HTTP/1.0 server is about to close, and a POST gets no second try."""
        for _ in range(20):
            if (wait := self._closing.get(host, 0) - time.monotonic()) <= 0:
                return
            await asyncio.sleep(wait)


def _add_browser_headers(request: Request, wire: Wire) -> None:
    """Last of all, so that the hints fit a user agent that a middleware has chosen."""
    headers, added = request.headers, wire.browser_headers
    given = set(map(bytes.lower, headers))
    if wire.is_secure and b"sec-ch-ua" not in given and (agent := headers.get(b"User-Agent")):
        added = added | client_hints(agent.decode("latin-1"))
    # Headers' own methods would search all the names again for each one.
    missing = {key: [value.encode()] for name, value in added.items() if (key := name.encode()).lower() not in given}
    dict.update(headers, missing)


def _retry_after(response: Response) -> float:
    value = (response.headers.get("Retry-After") or b"").decode("latin-1").strip()
    try:
        return (
            float(value)
            if value[:1].isdigit() and "," not in value
            else parsedate_to_datetime(value).timestamp() - time.time()
        )
    except ValueError:
        return 0
