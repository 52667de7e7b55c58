"""The requests of a move that did not bring the page what it asked for."""

from dataclasses import dataclass
from urllib.parse import urljoin, urlsplit

from serrano_scrapy.dom.page import Page
from serrano_scrapy.errors import PageError, Skipped
from serrano_scrapy.web.channels import is_transport
from serrano_scrapy.web.documents import DocumentKind, kind_of
from serrano_scrapy.web.http import SAFE_METHODS, Ask, HttpStatusError, Network, Reply


@dataclass(frozen=True)
class FailedRequest:
    ask: Ask
    error: PageError | Skipped
    is_own: bool  # it went to the page's own site
    is_breakdown: bool = False  # the server is in trouble, whereas a 403 or a 404 may be its normal answer
    by_cors: bool = False  # it is a failure only if the page wanted to read the reply

    def may_be_prefetch(self, page: Page) -> bool:
        """Pages fetch the data behind their links ahead of time, from an address that holds the link's path."""
        asked, here = urlsplit(self.ask.url).path, urlsplit(page.url).path
        links = (page.absolute(link.get("href", "")) for link in page.root.iter("a"))
        paths = {urlsplit(link).path for link in links if link.startswith("http")} - {here, "/", ""}
        return self.ask.method == "GET" and any(path.rstrip("/") in asked for path in paths)


class Failures:
    """Of fetches and scripts. One that the page makes again with success does not count."""

    def __init__(self, network: Network) -> None:
        self.by_key: dict[bytes, FailedRequest] = {}
        self.answered: dict[bytes, Ask] = {}
        self._network = network
        self._redirected: dict[str, Ask] = {}  # by where to

    def note_reply(self, ask: Ask, reply: Reply) -> None:
        is_breakdown = reply.status >= 500 or reply.status in (408, 429)
        if reply.location:
            self._redirected[urljoin(ask.url, reply.location)] = self._redirected.get(ask.url, ask)
        elif is_breakdown or self._network.is_failure(reply):
            self._add(ask, HttpStatusError(reply), is_breakdown=is_breakdown)
        elif (first := self._redirected.get(ask.url)) and kind_of(reply) is DocumentKind.HTML:
            self._add(first, PageError(f"{first.url} was redirected to the page {ask.url}"))
        elif _is_denied_by_cors(ask, reply):
            self._add(ask, PageError(f"CORS kept the reply of {ask.url} from the page"), by_cors=True)
        else:
            self.by_key.pop(ask.key, None)
            self.answered[ask.key] = ask

    def note_error(self, ask: Ask, error: PageError | Skipped) -> None:
        self._add(ask, error, is_breakdown=True)

    def forget_reads(self) -> None:
        """The window has gone on to another document. A write that broke down still counts."""
        self.by_key = {key: each for key, each in self.by_key.items() if each.ask.method not in SAFE_METHODS}

    def forget_transport(self, channels: list[str]) -> None:
        """A connection that is made of requests mends itself."""
        if channels:
            self.by_key = {key: each for key, each in self.by_key.items() if not is_transport(each.ask.url, channels)}

    def _add(self, ask: Ask, error: PageError | Skipped, is_breakdown: bool = False, by_cors: bool = False) -> None:
        if not _says_prefetch(ask):
            self.by_key[ask.key] = FailedRequest(ask, error, self._network.is_own(ask), is_breakdown, by_cors)


def may_move_on(error_reply: Reply) -> bool:
    """A page is shown whatever its status: it may set a cookie and reload, or hand over to an app."""
    return bool(error_reply.body) and kind_of(error_reply) is DocumentKind.HTML


def _says_prefetch(ask: Ask) -> bool:
    return any(
        "prefetch" in (value if "purpose" in name.lower() else name).lower() for name, value in ask.headers.items()
    )


def _is_denied_by_cors(ask: Ask, reply: Reply) -> bool:
    origin = ask.headers.get("Origin")
    is_foreign = origin is not None and not ask.url.startswith(f"{origin}/")
    return is_foreign and reply.header("Access-Control-Allow-Origin").strip() not in (origin, "*")
