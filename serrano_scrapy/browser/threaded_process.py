"""Child processes for an event loop that cannot start any, such as Scrapy's on Windows. Threads work the pipes.

Playwright then runs on Scrapy's own loop on every system, and nothing else has to know of threads.
"""

import asyncio
import subprocess
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from threading import Thread
from typing import IO, Any

CHUNK_BYTES = 1 << 18
STDIN, STDOUT, STDERR = range(3)


@contextmanager
def processes_on_any_loop() -> Iterator[None]:
    loop = asyncio.get_running_loop()
    native = loop.subprocess_exec

    async def subprocess_exec(new_protocol: Callable[[], Any], *command: Any, **options: Any) -> tuple[Any, Any]:
        with suppress(NotImplementedError):
            return await native(new_protocol, *command, **options)
        protocol = new_protocol()
        return ThreadedProcess(subprocess.Popen(command, **options), protocol), protocol

    vars(loop)["subprocess_exec"] = subprocess_exec
    try:
        yield
    finally:
        del vars(loop)["subprocess_exec"]


class ThreadedProcess(asyncio.SubprocessTransport):
    def __init__(self, process: subprocess.Popen[bytes], protocol: asyncio.SubprocessProtocol) -> None:
        super().__init__()
        self._process, self._protocol, self._loop = process, protocol, asyncio.get_running_loop()
        self._outputs = {fd: pipe for fd, pipe in ((STDOUT, process.stdout), (STDERR, process.stderr)) if pipe}
        self._pipes: dict[int, asyncio.BaseTransport] = {fd: _Output() for fd in self._outputs}
        if process.stdin:
            self._pipes[STDIN] = _Input(process.stdin)
        self._exited: asyncio.Future[int] = self._loop.create_future()
        protocol.connection_made(self)
        for fd, pipe in self._outputs.items():
            Thread(target=self._read, args=(fd, pipe), daemon=True).start()
        Thread(target=lambda: self._on_loop(self._note_exit, process.wait()), daemon=True).start()

    def get_pid(self) -> int:
        return self._process.pid

    def get_returncode(self) -> int | None:
        return self._exited.result() if self._exited.done() else None

    def get_pipe_transport(self, fd: int) -> asyncio.BaseTransport | None:
        return self._pipes.get(fd)

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        for pipe in self._pipes.values():
            pipe.close()

    async def _wait(self) -> int:
        """asyncio's Process.wait calls it by this name."""
        return await asyncio.shield(self._exited)

    def _read(self, fd: int, pipe: Any) -> None:
        with pipe, suppress(OSError):
            while data := pipe.read1(CHUNK_BYTES):
                self._on_loop(self._protocol.pipe_data_received, fd, data)
        self._on_loop(self._protocol.pipe_connection_lost, fd, None)

    def _note_exit(self, status: int) -> None:
        self._exited.set_result(status)
        if STDIN in self._pipes:
            self._protocol.pipe_connection_lost(STDIN, None)
        self._protocol.process_exited()

    def _on_loop(self, function: Callable[..., None], *arguments: object) -> None:
        with suppress(RuntimeError):  # the loop has been closed
            self._loop.call_soon_threadsafe(function, *arguments)


class _Input(asyncio.WriteTransport):
    """Writes in order, and without holding up the loop while the pipe is full."""

    def __init__(self, pipe: IO[bytes]) -> None:
        super().__init__()
        self._pipe, self._writer, self._is_closing = pipe, ThreadPoolExecutor(1), False

    def write(self, data: bytes | bytearray | memoryview) -> None:
        if not self._is_closing:
            self._writer.submit(self._send, bytes(data))

    def is_closing(self) -> bool:
        return self._is_closing

    def close(self) -> None:
        if not self._is_closing:
            self._is_closing = True
            self._writer.submit(self._pipe.close)
            self._writer.shutdown(wait=False)

    def _send(self, data: bytes) -> None:
        self._pipe.write(data)
        self._pipe.flush()


class _Output(asyncio.ReadTransport):
    """Its thread reads to the pipe's end, and never pauses."""

    def pause_reading(self) -> None:
        pass

    def resume_reading(self) -> None:
        pass

    def close(self) -> None:
        pass
