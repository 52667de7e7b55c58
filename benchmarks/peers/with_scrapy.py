"""Plain Scrapy spiders, for the sites that need no browser."""

from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from typing import Any

from scrapy import Request, Spider
from scrapy.http import Response

from benchmarks.peers.reading import detail, papers


class Archive(Spider):
    name = "archive"
    url: str

    async def start(self) -> AsyncIterator[Request]:
        yield Request(self.url)

    def parse(self, response: Any) -> Iterator[Any]:
        yield from papers(response)
        yield from response.follow_all(css="a")


class Records(Spider):
    name = "records"
    urls: str

    async def start(self) -> AsyncIterator[Request]:
        for url in Path(self.urls).read_text().split():
            yield Request(url)

    def parse(self, response: Response) -> dict[str, str]:
        return detail(response)
