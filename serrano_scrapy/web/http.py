"""Requests and replies as the replicas see them, and the network that serves them."""

import re
import secrets
import time
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from email.message import Message
from enum import Enum
from functools import cached_property
from hashlib import blake2b
from typing import Any, Protocol
from urllib.parse import urlsplit

from w3lib.url import canonicalize_url

from serrano_scrapy.errors import PageError, Skipped
from serrano_scrapy.web.identity import Identity
from serrano_scrapy.web.streams import Stream

type Cookies = list[dict[str, Any]]  # as the DevTools protocol has them

STAMP = "X-Serrano-Stamp"  # a document's time and random seed; it stays with the reply in the HTTP cache
MAX_BROWSER_BYTES = 64 << 20  # of a reply; as base64 it has to fit into one DevTools message
REDIRECTS = {301, 302, 303, 307, 308}
SAFE_METHODS = {"GET", "HEAD", "OPTIONS"}
MEDIA_TYPE = re.compile(r'(?:^|,)\s*([^\s,;(/"]+/[^\s,;("]+)')
BOUNDARY = re.compile(rb"WebKitFormBoundary\w{16}")


class Purpose(Enum):
    PAGE = "page"  # the document of a window
    FRAME = "frame"
    DATA = "data"  # fetch and XHR
    CODE = "code"  # scripts
    EXTRA = "extra"  # styles, images and beacons: the page does without them


@dataclass
class Ask:
    url: str
    purpose: Purpose
    method: str = "GET"
    headers: dict[str, str] = field(default_factory=dict)
    body: bytes = b""
    page_url: str = ""  # the window that it is for
    cookies: Cookies | None = None  # the jar to send from; a browser's request has its header instead
    initiator: str = ""  # the document that asks, or its origin; none for a URL that is typed in
    paced: bool = False  # it waits for the domain's download delay and concurrency
    lineage: str = ""  # tells apart, in the HTTP cache, equal requests that have replies of their own
    destination: str = "empty"  # as the Fetch standard names what it is for
    redirected_from: tuple[str, ...] = ()

    @cached_property
    def key(self) -> bytes:
        return f"{self.method} {self.url} ".encode() + BOUNDARY.sub(b"", self.body)

    @property
    def endpoint(self) -> str:
        return f"{self.method} {self.url.partition('?')[0]}"


@dataclass
class Reply:
    url: str
    status: int
    headers: list[tuple[str, str]]
    body: bytes
    seconds: float = 0  # that the server took
    stream: Stream | None = None  # if it is still open; `body` is then what has come so far

    def header(self, name: str) -> str:
        return next((value for key, value in self.headers if key.lower() == name.lower()), "")

    def list_header(self, name: str) -> str:
        """One that may come in several lines."""
        return ", ".join(value for key, value in self.headers if key.lower() == name.lower())

    def headers_but(self, *names: str) -> list[tuple[str, str]]:
        unwanted = set(map(str.lower, names))
        return [pair for pair in self.headers if pair[0].lower() not in unwanted]

    @cached_property
    def media_type(self) -> str:
        """As the server names it: of several, the last."""
        types = [each for each in MEDIA_TYPE.findall(self.list_header("Content-Type").lower()) if each != "*/*"]
        return types[-1] if types else ""

    @property
    def location(self) -> str:
        return self.header("Location") if self.status in REDIRECTS else ""

    @property
    def disposition(self) -> Message:
        message = Message()
        message["Content-Disposition"] = self.header("Content-Disposition")
        return message


class HttpStatusError(PageError):
    def __init__(self, reply: Reply, is_page: bool = False) -> None:
        super().__init__(f"HTTP {reply.status} from {reply.url}")
        self.status, self.is_page = reply.status, is_page


class Network(Protocol):
    """Raises Skipped for a request that the crawl's rules forbid, and PageError for one that got no reply."""

    @property
    def identity(self) -> Identity: ...

    async def fetch(self, ask: Ask) -> Reply: ...

    def present(self, page_url: str) -> AbstractAsyncContextManager[int | None]:
        """The date for an event that is issued inside the block. None if a later run must make the same requests."""

    def cookies_after(self, cookies: Cookies, reply: Reply) -> Cookies: ...

    def referer(self, source: str, target: str, policy: str = "") -> str:
        """What a page at `source` tells `target` of itself."""

    def is_own(self, ask: Ask) -> bool:
        """Whether the request goes to the page's own site, and not to a third party."""

    def is_failure(self, reply: Reply) -> bool:
        """Whether the status is one for which Scrapy gives up on a page."""

    def stream_headers(self, ask: Ask) -> dict[str, str]:
        """The headers for an event stream, which the browser fetches by itself."""


def too_large_for_browser(url: str) -> str:
    return f"the reply from {url} is larger than the limit of {MAX_BROWSER_BYTES >> 20} MB for a browser"


def new_stamp() -> str:
    return f"{time.time() * 1000:.0f} {secrets.token_hex(32)}"


def digest(data: bytes) -> str:
    return blake2b(data, digest_size=12).hexdigest()


def is_web(url: str) -> bool:
    return url[:8].lower().startswith(("http://", "https://"))


def require_web(url: str) -> None:
    if not is_web(url):
        raise Skipped(f"{url.partition(':')[0]}: is not http or https")


def host_of(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""


def origin_of(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"


def without_fragment(url: str) -> str:
    return url.partition("#")[0]


def page_identity(url: str) -> str:
    """Equal for URLs of one page. A fragment counts only if it is an app's route, such as #/items/1."""
    try:
        return canonicalize_url(url, keep_fragments=url.partition("#")[2].startswith(("/", "!")))
    except ValueError:
        return url
