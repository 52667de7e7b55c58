"""A spider of the project's own. Serve the demo site first: python -m http.server -b 127.0.0.1 -d wrappers"""

from collections.abc import AsyncIterator, Iterator
from typing import Any

from scrapy import Request, Spider
from scrapy.http import Response

from serrano_scrapy import apply_wrappers


class TopicsSpider(Spider):
    name = "topics"
    site = "http://127.0.0.1:8000"

    async def start(self) -> AsyncIterator[Request]:
        yield Request(f"{self.site}/bib/index.html")

    def parse(self, response: Response) -> Iterator[Any]:
        yield from apply_wrappers(response)
