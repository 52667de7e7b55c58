"""The caller's side. The crawl has a process of its own, since a reactor starts only once and needs the main thread."""

import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Generator, Mapping
from contextlib import suppress
from threading import Thread
from typing import IO, Any

import cloudpickle

from serrano_scrapy.errors import CrawlError

WORKER = "serrano_scrapy.library.worker"
SECONDS_TO_STOP = 30
KEPT_LOG_LINES = 20


def run(
    file: str | os.PathLike[str], /, *, settings: Mapping[str, Any] | None = None, **arguments: Any
) -> Generator[dict[str, Any]]:
    """Runs a script or a wrapper, and yields its items as they come. `arguments` are those of `-a`.

    Raises CrawlError after the last item if anything failed. Closing the generator stops the crawl.
    """
    given = {name: os.fspath(value) if isinstance(value, os.PathLike) else value for name, value in arguments.items()}
    order = cloudpickle.dumps((os.fspath(file), dict(settings or {}), given))  # it takes a notebook's functions too
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    pipes: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    # In a session of its own it gets no Ctrl-C but ours.
    with subprocess.Popen(
        [sys.executable, "-P", "-m", WORKER], env=environment, start_new_session=True, **pipes
    ) as worker:
        assert worker.stdin and worker.stdout and worker.stderr
        last_lines: deque[str] = deque(maxlen=KEPT_LOG_LINES)
        echo = Thread(target=_echo, args=(worker.stderr, last_lines), daemon=True)
        echo.start()
        failures = None
        try:
            with suppress(BrokenPipeError, EOFError, pickle.UnpicklingError):  # it has died
                worker.stdin.write(order)
                worker.stdin.flush()
                while isinstance(message := pickle.load(worker.stdout), dict):
                    yield message
                failures = message
        finally:
            _stop(worker)
            echo.join(SECONDS_TO_STOP)
    if failures is None:
        raise CrawlError([f"the crawl's process ended with status {worker.returncode}:\n{''.join(last_lines)}"])
    if failures:
        raise CrawlError(failures)


def _echo(log: IO[bytes], last_lines: deque[str]) -> None:
    """Through sys.stderr, which is what a notebook shows."""
    for line in log:
        last_lines.append(line.decode(errors="replace"))
        sys.stderr.write(last_lines[-1])


def _stop(worker: subprocess.Popen[bytes]) -> None:
    for pipe in filter(None, (worker.stdout, worker.stdin)):
        with suppress(BrokenPipeError):
            pipe.close()
    try:
        worker.wait(SECONDS_TO_STOP)
    except subprocess.TimeoutExpired:
        worker.kill()
