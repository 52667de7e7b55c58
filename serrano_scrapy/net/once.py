"""A page's POST reaches the server once, whichever middleware asks to send it again."""

from dataclasses import dataclass
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import CannotResolveHostError, DownloadConnectionRefusedError, IgnoreRequest
from scrapy.http import Response
from scrapy.utils.defer import maybe_deferred_to_future

from serrano_scrapy.errors import PageError
from serrano_scrapy.net.unpacking import UnpackingMiddleware

DELIVERY = "serrano_delivery"  # the meta key of a request that may change something; its copies share the value


@dataclass
class Sending:
    times: int = 0  # that it may have reached the server
    outcome: Response | Exception | None = None  # of the last of those
    login: bytes | None = None  # that it had then


class SentAlready(IgnoreRequest):
    """Middlewares take an IgnoreRequest for no fault of the network's."""


class OnceMiddleware:
    """Stands last, so it counts what really goes out."""

    def __init__(self, crawler: Crawler) -> None:
        self._retries = crawler.settings.getint("RETRY_TIMES")

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_request(self, request: Request) -> None:
        if not (delivery := request.meta.get(DELIVERY)):
            return
        login = request.headers.get("Authorization")
        if delivery.times and not self._was_turned_away(delivery, login):
            raise SentAlready(f"{request.method} {request.url} is not sent again, since the server may have acted")
        delivery.times += 1
        delivery.outcome, delivery.login = None, login

    def process_response(self, request: Request, response: Response) -> Response:
        if (delivery := request.meta.get(DELIVERY)) and delivery.times and not delivery.outcome:
            delivery.outcome = response
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if not (delivery := request.meta.get(DELIVERY)) or not delivery.times or delivery.outcome:
            return
        if isinstance(exception, DownloadConnectionRefusedError | CannotResolveHostError):
            delivery.times -= 1
        else:
            delivery.outcome = exception

    def _was_turned_away(self, delivery: Sending, login: bytes | None) -> bool:
        status = delivery.outcome.status if isinstance(delivery.outcome, Response) else None
        if status == 401:
            return login != delivery.login
        return status in (407, 429) and delivery.times <= self._retries


async def download_once(crawler: Crawler, request: Request) -> Request | Response:
    """Where a request may not be repeated, it has its first outcome."""
    try:
        return await maybe_deferred_to_future(crawler.engine.downloader.fetch(request))
    except SentAlready as refusal:
        outcome = request.meta[DELIVERY].outcome or PageError(str(refusal))
    if isinstance(outcome, Exception):
        raise outcome
    unpacking = crawler.get_downloader_middleware(UnpackingMiddleware)
    return unpacking.process_response(request, outcome) if unpacking else outcome
