"""Scrapy's downloader, with a way round its middlewares for what is no download."""

from scrapy import Request
from scrapy.core.downloader import Downloader
from scrapy.http import Response
from scrapy.utils.defer import deferred_from_coro, maybe_deferred_to_future
from twisted.internet.defer import Deferred

from serrano_scrapy.crawl.branch_run import BRANCH_RUN, BranchRun


class BranchDownloader(Downloader):
    """Downloader middlewares see just what the server is asked and answers. The spider's side sees the page."""

    def fetch(self, request: Request) -> Deferred[Response | Request]:  # type: ignore[override]
        if run := request.meta.get(BRANCH_RUN):
            return deferred_from_coro(self._fetch_page(run, request))
        return super().fetch(request)

    async def _fetch_page(self, run: BranchRun, request: Request) -> Response | Request:
        if not run.branch.visits:  # an event: what it makes the page ask for is paced and checked instead
            return await run.arrive(request, None)
        request.meta.pop("allow_offsite", None)
        result = await maybe_deferred_to_future(super().fetch(request))
        return result if isinstance(result, Request) else await run.arrive(request, result)


def on_top_of(downloader: type[Downloader]) -> type[Downloader]:
    """A project may have a DOWNLOADER of its own."""
    if issubclass(BranchDownloader, downloader):
        return BranchDownloader
    return type(BranchDownloader.__name__, (BranchDownloader, downloader), {})
