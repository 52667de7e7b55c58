"""Answers a candidate's requests with the replies that the script as written got. Only that script may write."""

import asyncio
from collections import Counter
from collections.abc import Hashable
from time import monotonic
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from serrano_scrapy.net.wire import WIRE
from serrano_scrapy.tuning.survey import Way
from serrano_scrapy.web.http import BOUNDARY, SAFE_METHODS, Purpose

KEY = "serrano_recorded_as"  # in a request's meta


class Recorder:
    """Lasts from the first survey to the last."""

    def __init__(self) -> None:
        self.way: Way = ()  # of the branch under way
        self._replies: dict[Hashable, tuple[Response, float]] = {}  # with the seconds that each took
        self._counts: Counter[Hashable] = Counter()
        self._writers: set[Way] = set()  # the branches that have written to the site, and those above them
        self._may_write = self._is_live = False

    def begin(self, may_write: bool, is_live: bool) -> None:
        """In a live survey, only the branches that have written get recorded replies, as slowly as they came."""
        self._may_write, self._is_live = may_write, is_live
        self._counts.clear()

    async def answer(self, request: Request) -> Response | None:
        wire, writes = request.meta.get(WIRE), request.method not in SAFE_METHODS
        if not wire:  # robots.txt, or a request of the user's own middleware
            return None
        key = self._key(request, is_asset=wire.purpose in (Purpose.CODE, Purpose.EXTRA))
        request.meta[KEY] = key, monotonic()
        if self._may_write:
            if writes and wire.is_own:
                self._writers.update(self.way[:end] for end in range(1, len(self.way) + 1, 2))
            return None
        if key in self._replies and (writes or not self._is_live or self.way in self._writers):
            response, seconds = self._replies[key]
            await asyncio.sleep(seconds if self._is_live else 0)
            return response.replace(request=None)
        if writes:
            raise IgnoreRequest(f"the script as written sent no such {request.method}")
        return None

    def keep(self, request: Request, response: Response) -> None:
        if KEY in request.meta:
            key, asked_at = request.meta[KEY]
            self._replies.setdefault(key, (response, monotonic() - asked_at))

    def _key(self, request: Request, is_asset: bool) -> Hashable:
        """With the purpose and the cookies, since the server may answer otherwise without a browser's."""
        if is_asset and request.method in SAFE_METHODS:
            return request.method, request.url
        cookies = frozenset((request.headers.get("Cookie") or b"").split(b"; "))
        purpose, body = request.meta[WIRE].purpose, BOUNDARY.sub(b"", request.body)
        key = self.way, purpose, request.method, request.url, body, cookies
        self._counts[key] += 1
        return key, self._counts[key]


class RecorderMiddleware:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(vars(crawler.spidercls)["recorder"])

    async def process_request(self, request: Request) -> Response | None:
        return await self._recorder.answer(request)

    def process_response(self, request: Request, response: Response) -> Response:
        self._recorder.keep(request, response)
        return response
