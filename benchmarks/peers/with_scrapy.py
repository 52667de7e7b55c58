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


class Linked(Archive):
    name = "linked"

    def parse(self, response: Any) -> Iterator[Any]:
        yield from response.follow_all(css="#next")
        yield from response.follow_all(css="li > a", callback=lambda page: [detail(page)])


class Api(Spider):
    """Its author has found the site's JSON."""

    name = "api"
    url: str

    async def start(self) -> AsyncIterator[Request]:
        yield Request(f"{self.url}/api/0")

    def parse(self, response: Any) -> Iterator[Request]:
        listing, number = response.json(), int(response.url.rpartition("/")[2])
        if listing["more"]:
            yield response.follow(str(number + 1))
        for index in range(len(listing["records"])):
            yield response.follow(f"{number}/{index}", lambda record: [record.json()])
