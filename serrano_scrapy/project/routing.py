"""Which wrapper is for which URL: those in the wrappers folder, or one file, or a global document at a URL."""

import asyncio
import logging
import time

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http.request import NO_CALLBACK

from serrano_scrapy.errors import SetupError, SourceError
from serrano_scrapy.project.files import decode, files_in, find_file, parse_wrapper, read_text, shown, wrappers_folder
from serrano_scrapy.project.settings import seconds
from serrano_scrapy.web.http import is_web
lazy from serrano_scrapy.serrano import Unit, Wrapper, combine

logger = logging.getLogger(__name__)


class Routing:
    """`source` is a file or a URL that stands alone. Without it: the folder, then SERRANO_DOCUMENT_URL."""

    def __init__(self, crawler: Crawler, source: str | None = None) -> None:
        self.texts: dict[str, str] = {}  # by file name, or the URL alone: the identity of a job
        self.wrapper: Wrapper | None = None
        self._crawler = crawler
        self._url = (
            source if source and is_web(source) else None if source else crawler.settings["SERRANO_DOCUMENT_URL"]
        )
        self._interval = seconds(crawler.settings, "SERRANO_REFRESH_INTERVAL", 3600, 0, 30 * 86400)
        self._due = 0.0
        self._fetching = asyncio.Lock()
        self._local: list[Wrapper] = []
        if not source:
            self._read_folder()
        elif not self._url:
            path = find_file(source, ".json", crawler.settings)
            self.texts["wrapper"] = read_text(path)
            self.wrapper = parse_wrapper(self.texts["wrapper"], shown(path), crawler.settings)

    def select(self, url: str, unit: str | None = None, action: str | None = None) -> Unit | None:
        return self.wrapper.select(url, unit, action) if self.wrapper else None

    async def refresh(self) -> None:
        """Fetches the document if it is due. Only the first time is a broken one an error."""
        if not self._url or time.monotonic() < self._due or (self._due and self._fetching.locked()):
            return
        async with self._fetching:
            if time.monotonic() < self._due:
                return
            try:
                self._combine(await self._fetch(self._url))
                self._crawler.stats.inc_value("serrano/document/fetched")
            except (SetupError, SourceError) as error:
                if not self._due:
                    raise
                self._crawler.stats.inc_value("serrano/document/broken")
                logger.warning("Keeping the last good wrapper document: %s", error)
            self._due = time.monotonic() + (self._interval or float("inf"))

    async def _fetch(self, url: str) -> Wrapper:
        # A copy in the HTTP cache lets a crawl start offline, but a refresh has to see the server's.
        meta = {"allow_offsite": True, "dont_obey_robotstxt": True, "dont_cache": bool(self._due)}
        try:
            response = await self._crawler.engine.download_async(Request(url, NO_CALLBACK, meta=meta))
        except Exception as error:
            raise SetupError(f"the wrapper document {url} could not be fetched: {error!r}") from None
        if response.status != 200:
            raise SetupError(f"the wrapper document {url} could not be fetched: HTTP {response.status}")
        return parse_wrapper(decode(response.body, url), url, self._crawler.settings)

    def _read_folder(self) -> None:
        settings = self._crawler.settings
        for path in files_in(wrappers_folder(settings), ".json"):
            try:
                text = read_text(path)
                wrapper = parse_wrapper(text, shown(path), settings)
            except SourceError as error:
                logger.error("Leaving out a broken wrapper: %s", error)
                self._crawler.stats.inc_value("serrano/broken_wrappers")
                continue
            if wrapper.routed:
                self._local.append(wrapper)
                self.texts[f"wrapper {path.name}"] = text
        if self._local:
            self._combine()
        for clash in self.wrapper.clashes if self.wrapper else ():
            logger.warning("%s", clash)

    def _combine(self, *fetched: Wrapper) -> None:
        self.wrapper = combine([*self._local, *fetched]) if self._local else fetched[0]
