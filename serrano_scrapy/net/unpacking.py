"""Unpacks the replies to this package's pages. Scrapy's own middleware takes half a body for the whole."""

import zlib
from collections.abc import Callable
from compression import zstd
from typing import Self

import brotli
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.retry import get_retry_request
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.responsetypes import responsetypes

from serrano_scrapy.dom.tree import MAX_PAGE_SIZE
from serrano_scrapy.errors import PageError
from serrano_scrapy.net.wire import WIRE

GZIP = b"\x1f\x8b\x08"
ZSTD = b"\x28\xb5\x2f\xfd"

# Takes packed bytes and the most to give. Gives them, whether the data has ended, and any further member.
type Unpacker = Callable[[bytes, int], tuple[bytes, bool, bytes]]


class TooLarge(Exception):
    pass


class UnpackingMiddleware:
    """Stands just on the network's side of HttpCompressionMiddleware, and leaves it nothing to do."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._max_size = crawler.settings.getint("DOWNLOAD_MAXSIZE")
        self._retries = crawler.settings.getbool("RETRY_ENABLED")

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings.getbool("COMPRESSION_ENABLED"):
            raise NotConfigured
        return cls(crawler)

    def process_response(self, request: Request, response: Response) -> Request | Response:
        if WIRE not in request.meta or not response.body or b"Content-Encoding" not in response.headers:
            return response
        codings = b",".join(response.headers.getlist("Content-Encoding")).decode("latin-1").lower().split(",")
        limit = min(request.meta.get("download_maxsize", self._max_size) or MAX_PAGE_SIZE, MAX_PAGE_SIZE)
        body = response.body
        try:
            for coding in reversed(codings):
                body = unpack(body, coding.strip(), limit)
        except TooLarge:
            named = f"DOWNLOAD_MAXSIZE ({limit} B)" if limit == self._max_size else f"the limit of {limit >> 20} MB"
            raise PageError(f"the reply from {request.url} is larger than {named} once it is unpacked") from None
        except ValueError as error:
            if retry := self._retry(request, response, error):
                return retry
            raise PageError(f"the reply from {request.url} {error}") from None
        self._crawler.stats.inc_value("httpcompression/response_bytes", len(body))
        self._crawler.stats.inc_value("httpcompression/response_count")
        headers = response.headers.copy()
        del headers["Content-Encoding"]
        kind = responsetypes.from_args(headers=headers, url=response.url, body=body)
        return response.replace(cls=kind, headers=headers, body=body)

    def _retry(self, request: Request, response: Response, error: ValueError) -> Request | None:
        assert self._crawler.spider
        uncached = request.replace(meta=request.meta | {"dont_cache": True}, dont_filter=True)
        if "cached" in response.flags:
            return uncached
        if not self._retries or request.meta.get("dont_retry"):
            return None
        return get_retry_request(uncached, spider=self._crawler.spider, reason=f"the reply {error}")


def unpack(packed: bytes, coding: str, limit: int) -> bytes:
    """Raises TooLarge, or ValueError for a broken body. Like a browser, it passes over a coding that is unknown."""
    unpacker = UNPACKERS.get(coding)
    parts, room = [], limit
    while unpacker and packed:
        try:
            part, has_ended, packed = unpacker(packed, room + 1)
        except zlib.error, zstd.ZstdError, brotli.error, IndexError:
            raise ValueError(f"is not valid {coding}") from None
        if (room := room - len(part)) < 0:
            raise TooLarge
        if not has_ended:
            raise ValueError(f"is cut short in the middle of its {coding} data")
        parts.append(part)
    return b"".join(parts) if unpacker else packed


def _gunzip(packed: bytes, most: int) -> tuple[bytes, bool, bytes]:
    """Skips the header itself, since zlib would also insist on the checksum, which browsers do without."""
    if not packed.startswith(GZIP):
        raise zlib.error
    flags, start = packed[3], 10
    if flags & 4:  # an extra field
        start += 2 + int.from_bytes(packed[start : start + 2], "little")
    for text_flag in 8, 16:  # a name, a comment
        if flags & text_flag:
            start = packed.find(b"\0", start) + 1 or len(packed)
    stream = zlib.decompressobj(-zlib.MAX_WBITS)
    part = stream.decompress(packed[start + (flags & 2) :], most)
    rest = stream.unused_data[8:]
    return part, stream.eof, rest if rest.startswith(GZIP) else b""


def _inflate(packed: bytes, most: int) -> tuple[bytes, bool, bytes]:
    has_header = packed[0] & 15 == zlib.DEFLATED and int.from_bytes(packed[:2]) % 31 == 0
    stream = zlib.decompressobj(-zlib.MAX_WBITS)
    return stream.decompress(packed[2:] if has_header else packed, most), stream.eof, b""


def _unbrotli(packed: bytes, most: int) -> tuple[bytes, bool, bytes]:
    stream = brotli.Decompressor()
    return stream.process(packed, output_buffer_limit=most), stream.is_finished(), b""


def _unzstd(packed: bytes, most: int) -> tuple[bytes, bool, bytes]:
    stream = zstd.ZstdDecompressor()
    part = stream.decompress(packed, most)
    return part, stream.eof, stream.unused_data if stream.unused_data.startswith(ZSTD) else b""


UNPACKERS: dict[str, Unpacker] = {
    "gzip": _gunzip,
    "x-gzip": _gunzip,
    "deflate": _inflate,
    "br": _unbrotli,
    "zstd": _unzstd,
}
