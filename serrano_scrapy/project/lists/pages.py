"""The URLs that `-a urls` names: a list of any kind, in a file or at a URL."""

import io
import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, dropwhile, islice
from pathlib import Path

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http.request import NO_CALLBACK

from serrano_scrapy.errors import SourceError
from serrano_scrapy.project.files import opened, read_text, shown
from serrano_scrapy.project.lists.formats import SAMPLE, Layout, Row, open_rows
from serrano_scrapy.project.lists.spool import Spool
from serrano_scrapy.project.lists.tables import has_headings, no_column, position_of, with_headings
from serrano_scrapy.project.urls import web_url
from serrano_scrapy.web.http import is_web

MAX_SITEMAPS = 50_000  # as many as an index may name
HEADINGS = ("url", "urls", "link", "links", "address")
COMMENT = re.compile(r"(?:^|\s)(?:#|//).*")
COMMENT_ROW = re.compile(r"#(?!\d|$)")  # "#" heads a column of numbers, and "#1001" is one.
SECOND_URL = re.compile(r"\t|\shttps?://")


class UrlList(Spool):
    """Each URL once, with its line if it stands in the list itself."""

    def __init__(self, source: str | Path | Iterable[str], column: str | int | None = None) -> None:
        """From Python, `source` may be the URLs themselves."""
        super().__init__(unique=True)
        self.path: Path | None = None
        self._given: Iterable[str] = ()
        if not isinstance(source, str | Path):
            self.name, self._given = "urls", source
        elif is_web(str(source)):
            self.name = str(source)
        else:
            self.path = Path(source).expanduser()
            self.name = shown(self.path)
        self._column = str(column) if column else None
        self._sitemaps: deque[str] = deque()  # still to be read

    def place(self, line: int | None) -> str:
        return f"{self.name}:{line}" if line else self.name

    def identity(self) -> dict[str, str]:
        """What tells a stored job's list from another. One at a URL may change: the job keeps its own."""
        if not self.path:
            return {} if is_web(self.name) else {"list of URLs": self.digest()}
        try:
            return {"list of URLs": read_text(self.path)}
        except SourceError:  # it is not text
            return {"list of URLs": self.digest()}

    async def read(self, crawler: Crawler) -> None:
        if self.path:
            with opened(self.path) as data:
                self.add(data, self.name)
        elif is_web(self.name):
            self._sitemaps.append(self.name)
        else:
            self.add(_reader("\n".join(map(str, self._given)).encode()), self.name)
        fetched = set()
        while self._sitemaps:
            if (url := self._sitemaps.popleft()) not in fetched:
                fetched.add(url)
                self.add(_reader(await _download(url, crawler)), url)
            if len(fetched) + len(self._sitemaps) > MAX_SITEMAPS + 1:
                raise SourceError(f"it leads to more sitemaps than the limit of {MAX_SITEMAPS:,}", self.name)
        if not len(self):
            raise SourceError("there is no URL in this list", self.name)

    def add(self, data: io.BufferedReader, name: str) -> None:
        self.extend((line if name == self.name else None, url) for line, url in self._urls(data, name))

    def _urls(self, data: io.BufferedReader, name: str) -> Iterator[tuple[int, str]]:
        has_columns = bool(self._column) or b"\t" in data.peek()

        def is_sought(row: Row) -> bool:
            return has_headings(row, [self._column]) if self._column else any(map(_is_url, row.cells))

        with open_rows(data, name, has_columns, is_sought) as (layout, rows):
            for row, given in _lines(rows) if layout is Layout.LINES else _cells(rows, layout, name, self._column):
                if not (url := web_url(given)) or SECOND_URL.search(given):
                    cause = f"{given[:200]!r} is not one URL that starts with http:// or https://"
                    raise SourceError(cause, name, row.line)
                if row.headings == ["sitemap"]:
                    self._sitemaps.append(url)
                else:
                    yield row.line, url


def _lines(rows: Iterator[Row]) -> Iterator[tuple[Row, str]]:
    # A spreadsheet quotes a URL that has a comma in it.
    lines = ((row, COMMENT.sub("", row.cells[0]).strip().strip('"')) for row in rows)
    return dropwhile(lambda line: line[1].lower() in HEADINGS, (line for line in lines if line[1]))


def _cells(rows: Iterator[Row], layout: Layout, file: str, column: str | None) -> Iterator[tuple[Row, str]]:
    """A row with no URL, such as a total, is left out."""
    if layout is Layout.TABLE:
        rows = (row for row in rows if not COMMENT_ROW.match(row.cells[0]))
    sample = list(islice(rows, SAMPLE))
    if layout is Layout.TABLE:
        names = [column] if column else _usual_heading(sample)
        _, rows = with_headings(chain(sample, rows), file, names)
        sample = list(islice(rows, SAMPLE))
    if not sample:
        return
    name = column or _column_of_urls(sample, file)
    if all(position_of(name, row, file) is None for row in sample):
        raise no_column(name, sample[0], file)
    is_guess = not column and name.lower() not in HEADINGS
    for row in chain(sample, rows):
        position = position_of(name, row, file)
        if position is not None and position < len(row.cells) and row.cells[position]:
            yield row, COMMENT.sub("", str(row.cells[position]).strip())
        elif is_guess and any(map(_is_url, row.cells)):
            raise SourceError("this row has its URL in another column; name one with -a column=", file, row.line)


def _usual_heading(sample: list[Row]) -> list[str]:
    return [cell for row in sample for cell in row.cells if cell.lower() in HEADINGS][:1]


def _column_of_urls(sample: list[Row], file: str) -> str:
    """The only one with URLs, or of several the only one that is called so."""
    names = list(dict.fromkeys(_name(row, n) for row in sample for n, cell in enumerate(row.cells) if _is_url(cell)))
    if not names:
        raise SourceError("no column has URLs that start with http:// or https://", file, sample[0].line)
    # A column called "url" counts even if its URLs lack their scheme, so that no other is taken in its place.
    called_so = [
        name for name in sample[0].headings if name.lower() == "url" or (name in names and name.lower() in HEADINGS)
    ]
    if len(meant := called_so or names) > 1:
        raise SourceError(f"the columns {' and '.join(map(repr, meant))} hold URLs; name one with -a column=", file)
    return meant[0]


def _name(row: Row, position: int) -> str:
    return (row.headings[position] if position < len(row.headings) else "") or str(position + 1)


def _is_url(cell: object) -> bool:
    return isinstance(cell, str) and is_web(cell.strip())


def _reader(data: bytes) -> io.BufferedReader:
    return io.BufferedReader(io.BytesIO(data))


async def _download(url: str, crawler: Crawler) -> bytes:
    request = Request(url, NO_CALLBACK, dont_filter=True, meta={"allow_offsite": True})
    try:
        response = await crawler.engine.download_async(request)
    except Exception as error:
        raise SourceError(f"cannot be fetched: {type(error).__name__}: {error}", url) from None
    if response.status != 200:
        raise SourceError(f"cannot be fetched: the status is {response.status}", url)
    return response.body
