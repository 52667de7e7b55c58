"""The peers' extraction, with parsel."""

from collections.abc import Iterator
from typing import Any


def papers(page: Any) -> Iterator[dict[str, str]]:
    topic = page.css("h1::text").get()
    for row in page.xpath("//tr[not(td/a)]"):
        title, author, venue = row.xpath("td/text()").getall()
        yield {"topic": topic, "title": title, "author": author, "venue": venue}


def detail(page: Any) -> dict[str, str]:
    return {"name": page.css("aside h2::text").get(), "note": page.css("aside p::text").get()}
