"""Saves downloads under FILES_STORE."""

import mimetypes
import ntpath
import re
from functools import cached_property
from io import BytesIO
from pathlib import PurePosixPath
from typing import Any

from scrapy.crawler import Crawler
from scrapy.utils.defer import ensure_awaitable
lazy from scrapy.pipelines.files import FilesPipeline

from serrano_scrapy.errors import PageError
from serrano_scrapy.web.documents import Download
from serrano_scrapy.web.http import digest


class Files:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @cached_property
    def _pipeline(self) -> Any:
        """Only for its store, which may be a folder, S3, GCS or FTP."""
        pipeline = FilesPipeline.from_crawler(self._crawler)
        pipeline.open_spider()
        return pipeline

    async def save(self, download: Download) -> str:
        path = safe_name(download)
        try:
            saving = self._pipeline.store.persist_file(path, BytesIO(download.body), self._pipeline.spiderinfo)
            await ensure_awaitable(saving)
        except OSError as error:
            raise PageError(f"the download could not be saved in FILES_STORE: {error}") from None
        self._crawler.stats.inc_value("boded/downloads")
        return path


def safe_name(download: Download) -> str:
    """The server's name, tamed. The content's hash keeps two files of one name apart."""
    name = PurePosixPath(download.name.replace("\\", "/"))
    stem = re.sub(r"[^\w.-]+", "_", name.stem).strip("._-")[:50] or "file"
    suffix = re.sub(r"[^\w.]", "", name.suffix)[:10] or mimetypes.guess_extension(download.media_type) or ""
    tamed = f"{stem}-{digest(download.body)[:12]}{suffix}"
    return f"_{tamed}" if ntpath.isreserved(tamed) else tamed  # such as con.tar-….gz, a device on Windows
