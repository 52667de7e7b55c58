"""The ledger decides what runs when, so Scrapy's scheduler only passes requests on."""

from collections import deque

from scrapy import Request
from scrapy.core.scheduler import BaseScheduler


class PassingScheduler(BaseScheduler):
    supports_skip_dupefilter_once = True

    def __init__(self) -> None:
        self._requests: deque[Request] = deque()

    def __len__(self) -> int:
        return len(self._requests)

    def has_pending_requests(self) -> bool:
        return bool(self._requests)

    def enqueue_request(self, request: Request) -> bool:
        self._requests.append(request)
        return True

    def next_request(self) -> Request | None:
        return self._requests.popleft() if self._requests else None
