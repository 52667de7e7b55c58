"""Serves a site from a process of its own. Replies are made once, so the server takes little of the crawl's CPU."""

import asyncio
import multiprocessing
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from email.message import Message
from functools import cache
from urllib.parse import parse_qsl, urlsplit

from tests.support.server import Answer, Asked

Pages = Callable[[Asked], Answer | str | None]


@contextmanager
def serve(pages: Pages, latency: float) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0), backlog=512) as listener:
        process = multiprocessing.get_context("fork").Process(target=_run, args=(listener, pages, latency), daemon=True)
        process.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            process.kill()
            process.join()


def _run(listener: socket.socket, pages: Pages, latency: float) -> None:
    reply_to = cache(lambda target: _reply(pages, target))

    async def talk(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        # asyncio does this only for sockets that it made itself.
        writer.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while head := await reader.readuntil(b"\r\n\r\n"):  # the sites take only GET
                if latency:
                    await asyncio.sleep(latency)
                writer.write(reply_to(head.split(b" ", 2)[1].decode()))
        writer.close()

    async def listen() -> None:
        await (await asyncio.start_server(talk, sock=listener)).serve_forever()

    with suppress(KeyboardInterrupt):
        asyncio.run(listen())


def _reply(pages: Pages, target: str) -> bytes:
    url = urlsplit(target)
    page = pages(Asked("GET", url.path, dict(parse_qsl(url.query)), Message(), b""))
    answer = page if isinstance(page, Answer) else Answer("missing", 404) if page is None else Answer(page)
    body = answer.body if isinstance(answer.body, bytes) else str(answer.body).encode()
    headers = {"Content-Type": answer.type, "Content-Length": len(body), **answer.headers}
    lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    return f"HTTP/1.1 {answer.status} -\r\n{lines}\r\n".encode() + body
