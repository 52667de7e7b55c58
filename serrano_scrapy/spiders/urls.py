"""Reads a list of URLs: one on each line, with blank lines and # comments."""

import re
from collections.abc import Iterator

from serrano_scrapy.dom.urls import resolve
from serrano_scrapy.errors import SourceError
from serrano_scrapy.replay.http import is_web

COMMENT = re.compile(r"(?:^|\s)(?:#|//).*")
INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\x1a"))
HEADINGS = {"url", "urls", "link", "links", "address"}


def read_urls(text: str, file: str) -> Iterator[tuple[int, str]]:
    """Each URL once, with its line."""
    seen: set[str] = set()
    for number, line in enumerate(text.splitlines(), 1):
        # A spreadsheet quotes a URL that has a comma in it.
        given = COMMENT.sub("", line.translate(INVISIBLE)).strip().removeprefix('"').removesuffix('"')
        if not given or (not seen and given.lower() in HEADINGS):
            continue
        url = web_url(given)
        if not url or re.search(r"\t|\shttps?://", given):
            raise SourceError(f"{given[:200]!r} is not one URL that starts with http:// or https://", file, number)
        if url not in seen:
            seen.add(url)
            yield number, url


def web_url(given: str) -> str | None:
    return resolve(given, given) if is_web(given) else None
