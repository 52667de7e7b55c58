"""The crawl, as one branch's steps see it."""

from typing import TYPE_CHECKING, Any

from scrapy.http import Response

from serrano_scrapy.crawl.files import Files
from serrano_scrapy.crawl.plan import Arrival
from serrano_scrapy.crawl.runner import JobRunner
from serrano_scrapy.crawl.verdict import note_skipped
from serrano_scrapy.errors import Skipped
from serrano_scrapy.plugin.pipeline import SerranoPipeline
from serrano_scrapy.plugin.queries import PendingItem
from serrano_scrapy.plugin.response import PageResponse
from serrano_scrapy.web.documents import Download

if TYPE_CHECKING:
    from serrano_scrapy.serrano import Record


class CrawlHost:
    def __init__(self, runner: JobRunner, files: Files, arrival: Arrival) -> None:
        self.timeout = runner.browsing.options.timeout
        self._crawler, self._files = runner.crawler, files
        self._replica, self._response = arrival.replica, arrival.response
        self._saved: tuple[object, str] = None, ""
        self._pictured: tuple[object, str] = None, ""

    async def file(self) -> str:
        download = self._replica.download
        if download and download is not self._saved[0]:
            self._saved = download, await self._files.save(download)
        return self._saved[1] if download else ""

    async def screenshot(self) -> str:
        if self._pictured[0] is not self._replica.page:
            picture = Download("screenshot.png", "image/png", await self._replica.screenshot())
            self._pictured = self._replica.page, await self._files.save(picture)
        return self._pictured[1]

    def has_file(self) -> bool:
        return bool(self._replica.download and self._replica.download.is_attachment)

    def response(self) -> Response:
        return PageResponse.of(self._replica.page, self._response)

    def pending(self, record: Record, fields: dict[str, Any]) -> PendingItem:
        return PendingItem(fields, record, self._replica.page.url)

    def finished(self, item: Any) -> Any:
        pipeline = self._crawler.get_item_pipeline(SerranoPipeline)
        return pipeline.finish(item) if pipeline and isinstance(item, PendingItem) else item

    def skipped(self, cause: Skipped) -> None:
        note_skipped(self._crawler.stats, cause)
