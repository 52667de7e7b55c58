"""Where a crawl starts: a URL, a file in the wrappers folder, or a list of URLs."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from serrano_scrapy.dom.urls import resolve
from serrano_scrapy.errors import ScriptError, SourceError
from serrano_scrapy.web.http import is_web

if TYPE_CHECKING:
    from serrano_scrapy.boded.script import Script

COMMENT = re.compile(r"(?:^|\s)(?:#|//).*")
INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\x1a"))
HEADINGS = {"url", "urls", "link", "links", "address"}
URL_CELL = re.compile(r'(?:^|[,;\t"])\W*https?://', re.IGNORECASE)
BARE_HOST = re.compile(r"(?:[\w-]+\.)+[a-z]{2,}(?:[/?]\S*)?")
REMARK = re.compile(r"#(?!\d)")  # "#1001" is an order's number.


def read_urls(text: str, file: str) -> Iterator[tuple[int, str]]:
    """Each URL once, with its line."""
    seen: set[str] = set()
    is_table = file.lower().endswith((".csv", ".tsv"))
    for number, line in _url_cells(text, file) if is_table else enumerate(text.splitlines(), 1):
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


def _url_cells(text: str, file: str) -> Iterator[tuple[int, str]]:
    """The column of a table in which its first URL stands."""
    lines = text.splitlines()
    first = next((n for n, line in enumerate(lines) if URL_CELL.search(line)), 0)
    # The heading counts too and commas lose a tie, because of decimal commas.
    unquoted = re.sub('"[^"]*"', "", "".join(lines[max(first - 1, 0) : first + 1]))
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=max("\t;,", key=unquoted.count))
    above: list[tuple[int, list[str]]] = []
    column = None
    try:
        for row in reader:
            cells = [cell.translate(INVISIBLE).strip() for cell in row]
            if not cells or REMARK.match(cells[0]):
                continue
            if column is None:
                column = next((n for n, cell in enumerate(cells) if is_web(cell)), None)
                if column is None:
                    above.append((reader.line_num, cells))
                    continue
                # A URL without its scheme is to be refused, not taken for a heading.
                yield from (
                    (n, each[column]) for n, each in above if each[column:] and BARE_HOST.fullmatch(each[column])
                )
            # A row with no URL, such as a total, is skipped. One with a URL in another column is refused.
            if (cell := "".join(cells[column : column + 1])) or any(map(is_web, cells)):
                yield reader.line_num, cell or ",".join(cells)
    except csv.Error as error:
        raise SourceError(str(error), file, reader.line_num) from None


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
