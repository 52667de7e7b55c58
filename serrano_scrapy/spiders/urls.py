"""Reads a list of URLs: one on each line, with blank lines and # comments."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from serrano_scrapy.dom.urls import resolve
from serrano_scrapy.errors import ScriptError, SourceError
from serrano_scrapy.replay.http import is_web

if TYPE_CHECKING:
    from serrano_scrapy.boded.script import Script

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


def names_file(given: str, folder: Path) -> bool:
    return "//" not in given and (folder / unquote(urlsplit(given).path).lstrip("/")).exists()


def web_start(given: str, script: "Script", folder: Path) -> str | None:
    """An INIT's URL, or None if it names a file in the script's folder."""
    if url := web_url(given):
        return url
    if not names_file(given, folder):
        cause = f"{given!r} is neither an http:// or https:// URL nor a file in the script's folder"
        raise ScriptError(cause, script.file, script.init.line)
    return None
