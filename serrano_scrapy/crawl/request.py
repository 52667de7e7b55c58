"""One branch on its way through Scrapy: its request, its replica and what it has given so far."""

from collections.abc import Callable
from typing import Any

from scrapy import Request
from scrapy.http import HtmlResponse, Response

from serrano_scrapy.browser.replica import Replica
from serrano_scrapy.jobs.ledger import Entry
from serrano_scrapy.net.network import ScrapyNetwork
from serrano_scrapy.replay.branch import Branch, Fault, Harvest
from serrano_scrapy.replay.http import is_web

BRANCH = "boded_branch"


class BranchRequest:
    def __init__(self, entry: Entry, branch: Branch, replica: Replica, network: ScrapyNetwork) -> None:
        self.entry, self.branch, self.replica = entry, branch, replica
        self.harvest = Harvest()
        self.error: BaseException | None = None  # of getting to the page
        self.scraped: list[Any] = []  # the items as the pipelines left them
        self.item_keys: list[str] = []  # what a later run knows the harvest's items by
        self.lost_items: set[int] = set()  # the ids of those that a pipeline failed on
        self.has_ended = False
        self._network = network

    def lose(self, item: Any, fault: Fault) -> None:
        self.lost_items.add(id(item))
        self.harvest.failures.append(fault)

    async def request(self, callback: Callable[..., Any], errback: Callable[..., Any]) -> Request:
        # The offsite rule holds when the request is downloaded. In the scheduler it would drop it without a word.
        meta = {BRANCH: self, "depth": self.branch.depth, "handle_httpstatus_all": True, "allow_offsite": True}
        if url := self.branch.visits:
            ask = await self.replica.first_request(self.branch.position, url)
            return self._network.request(ask, callback=callback, errback=errback, meta=meta)
        meta |= {"dont_cache": True, "dont_redirect": True, "dont_merge_cookies": True}
        url = self.branch.url if is_web(self.branch.url) else "about:blank"
        return Request(url, callback, errback=errback, meta=meta)

    def before_download(self, request: Request) -> Response | None:
        """An event has no download of its own. What it makes the page ask for is paced and checked instead."""
        request.meta.pop("allow_offsite", None)
        return None if self.branch.visits else HtmlResponse(request.url)

    async def after_download(self, request: Request, response: Response) -> Response:
        url = self.branch.visits
        try:
            reply = self._network.reply(url, request, response) if url else None
            await self.replica.start(self.branch.position, self.branch.action, reply)
        except Exception as error:
            self.error = error
        return response
