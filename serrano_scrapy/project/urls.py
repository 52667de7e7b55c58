"""Where a crawl starts: a URL, or a file in the wrappers folder."""

from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from serrano_scrapy.dom.urls import resolve
from serrano_scrapy.errors import ScriptError
from serrano_scrapy.web.http import is_web

if TYPE_CHECKING:
    from serrano_scrapy.boded.script import Script


def web_url(given: str) -> str | None:
    return resolve(given, given) if is_web(given) else None


def names_file(given: str, folder: Path) -> bool:
    return "//" not in given and (folder / unquote(urlsplit(given).path).lstrip("/")).exists()


def web_start(script: Script, folder: Path) -> str | None:
    """An INIT's URL, or None if it names a file in the script's folder."""
    given = script.start
    if url := web_url(given):
        return url
    if not names_file(given, folder):
        cause = f"{given!r} is neither an http:// or https:// URL nor a file in the script's folder"
        raise ScriptError(cause, script.file, script.init.line)
    return None
