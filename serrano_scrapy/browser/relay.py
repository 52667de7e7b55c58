"""Brings a reply that stays open to the page. DevTools takes only whole bodies, but it can send a request elsewhere."""

import asyncio
import secrets
from contextlib import suppress

from serrano_scrapy.browser.options import RELAY_HOST
from serrano_scrapy.web.http import Ask, Reply
from serrano_scrapy.web.streams import STAYS_OPEN, Stream


class Relay:
    """A server on loopback for one reply, which it gives once, to whoever knows its URL."""

    def __init__(self, ask: Ask, reply: Reply, stream: Stream) -> None:
        self._headers, self._stream = _relayed_headers(ask, reply), stream
        self._server: asyncio.Server | None = None
        self._path = f"/{secrets.token_urlsafe()}"

    async def start(self) -> str:
        self._server = await asyncio.start_server(self._serve, "127.0.0.1", 0)
        return f"http://{RELAY_HOST}:{self._server.sockets[0].getsockname()[1]}{self._path}"

    def close(self) -> None:
        if self._server:
            self._server.close()
            self._server.abort_clients()
        self._stream.close()

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError, EOFError, asyncio.LimitOverrunError):
            if (await reader.readuntil(b"\r\n\r\n")).startswith(f"GET {self._path} ".encode()):
                assert self._server
                self._server.close()
                hung_up = asyncio.ensure_future(self._await_hang_up(reader))
                await self._send(writer)
                hung_up.cancel()
        writer.close()

    async def _await_hang_up(self, reader: asyncio.StreamReader) -> None:
        with suppress(OSError):
            await reader.read()
        self._stream.close()

    async def _send(self, writer: asyncio.StreamWriter) -> None:
        headers = [*self._headers, ("Transfer-Encoding", "chunked"), ("Connection", "close")]
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers)
        writer.write(f"HTTP/1.1 200 OK\r\n{lines}\r\n".encode("latin-1", "replace"))
        async for chunk in self._stream:
            if chunk and not writer.is_closing():
                writer.write(b"%x\r\n%b\r\n" % (len(chunk), chunk))
        if self._stream.whole.result() is not None:  # else the page sees that it broke off
            writer.write(b"0\r\n\r\n")


def _relayed_headers(ask: Ask, reply: Reply) -> list[tuple[str, str]]:
    return reply.headers_but("Content-Length", "Transfer-Encoding", "Connection", "Set-Cookie", STAYS_OPEN)
