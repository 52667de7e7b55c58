"""A branch's items as plain data, before any pipeline of the project."""

import json
from typing import Any

from itemadapter import ItemAdapter
from scrapy.http import HtmlResponse, Response
from scrapy.utils.serialize import ScrapyJSONEncoder

from serrano_scrapy.boded import live
from serrano_scrapy.errors import Skipped, WrapperError
from serrano_scrapy.plugin.queries import PendingItem
from serrano_scrapy.plugin.response import PageResponse
from serrano_scrapy.serrano import Record, Unit
from serrano_scrapy.upkeep.fixture import ANY_FILE


class _Encoder(ScrapyJSONEncoder):
    def default(self, o: Any) -> Any:
        try:
            return super().default(o)
        except TypeError:
            return f"<{type(o).__name__}>"


def finished(item: Any) -> Any:
    return {**item, **item.record.fields(lambda error: None)} if isinstance(item, PendingItem) else item


def plain(items: list[Any]) -> tuple[list[Any], list[WrapperError]]:
    """With the errors of those that lack a required field."""
    done, errors = [], []
    for item in items:
        try:
            done.append(ItemAdapter(finished(item)).asdict())
        except WrapperError as error:
            errors.append(error)
    return json.loads(_Encoder(skipkeys=True).encode(done), parse_constant=str), errors


class Bystander:
    """A `boded.run.Host` for steps that run outside the crawl. It stores, counts and logs nothing."""

    timeout = 0.0

    def __init__(self, replica: Any, files: dict[str, str] | None = None) -> None:
        self._replica, self._files = replica, files

    async def file(self) -> str:
        return self._files.get(str(self._replica.calls_made), "") if self._files else ""

    async def screenshot(self) -> str:
        return self._files.get(f"screenshot {self._replica.calls_made}", "") if self._files else "screenshot.png"

    def has_file(self) -> bool:
        return ANY_FILE in self._files if self._files else bool(self._replica.download)

    def response(self) -> Response:
        return PageResponse.of(self._replica.page, HtmlResponse(self._replica.page.url))

    def pending(self, record: Record, fields: dict[str, Any]) -> PendingItem:
        return PendingItem(fields, record, self._replica.page.url)

    def finished(self, item: Any) -> Any:
        return finished(item)

    def skipped(self, cause: Skipped) -> None:
        pass

    async def scrape(self, unit: Unit, arguments: dict[str, Any]) -> list[PendingItem]:
        return [self.pending(record, {}) for record in await live.found_records(unit, self._replica, arguments)]
