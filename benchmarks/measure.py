"""Runs one side once, checks its items, and says what it cost."""

import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from enum import Enum, auto
from pathlib import Path
from threading import Event, Thread

import psutil

from benchmarks.feeds import fault
from benchmarks.sides import Command, Side, Trial
from benchmarks.sites.base import Site

ROOT = Path(__file__).parents[1]
TIMEOUT = 1200
SAMPLE_EVERY = 0.5  # seconds; reading a browser's PSS is slow, so memory has runs of its own


class Metric(Enum):
    SECONDS = auto()  # of whole processes
    PRINTED_SECONDS = auto()  # as the process measured them itself
    MEGABYTES = auto()  # peak PSS of the process tree


class RunFailed(Exception):
    pass


@contextmanager
def new_trial(site: Site, url: str) -> Iterator[Trial]:
    with tempfile.TemporaryDirectory() as folder, ExitStack() as cleanup:
        yield Trial(site, url, Path(folder), cleanup)


def measure(side: Side, metric: Metric, site: Site, url: str) -> float:
    with new_trial(site, url) as trial:
        commands, log = side.commands(trial), trial.folder / "log"
        began = time.perf_counter()
        processes = [trial.cleanup.enter_context(_started(command, log)) for command in commands]
        ended, samples = Event(), [0.0]
        watcher = Thread(target=_watch, args=(processes, ended, samples if metric is Metric.MEGABYTES else None))
        watcher.start()
        try:
            statuses = [process.wait() for process in processes]  # with a timeout, it would poll
            seconds = time.perf_counter() - began
        finally:
            ended.set()
            watcher.join()
        output = log.read_text(errors="replace")
        if cause := f"exit status {statuses}" if any(statuses) else fault(trial.folder, site.items()):
            raise RunFailed(f"{side.name} on {site.label}, after {seconds:.0f} s: {cause}\n{output[-2000:]}")
    if metric is Metric.PRINTED_SECONDS:
        return float(output.split()[-1])
    return max(samples) if metric is Metric.MEGABYTES else seconds


@contextmanager
def _started(command: Command, log: Path) -> Iterator[subprocess.Popen[bytes]]:
    with (
        log.open("ab") as output,
        subprocess.Popen(command, cwd=ROOT, stdout=output, stderr=output, start_new_session=True) as process,
    ):
        try:
            yield process
        finally:
            _kill(process)


def _kill(process: subprocess.Popen[bytes]) -> None:
    if process.returncode is None:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


def _watch(processes: list[subprocess.Popen[bytes]], ended: Event, samples: list[float] | None) -> None:
    deadline = time.monotonic() + TIMEOUT
    while not ended.wait(SAMPLE_EVERY):
        for process in processes if time.monotonic() > deadline else ():
            _kill(process)
        if samples is not None:
            samples.append(sum(_tree_pss(process.pid) for process in processes) / 1e6)


def _tree_pss(pid: int) -> int:
    """PSS counts a page that the browser's processes share once."""
    total = 0
    with suppress(psutil.NoSuchProcess):
        root = psutil.Process(pid)
        for process in root, *root.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                total += process.memory_full_info().pss
    return total
