"""Ends a page that takes too much memory. V8's own limit counts neither buffers nor DOM nodes."""

import asyncio
import os
import time
from contextlib import suppress

import psutil
from playwright.async_api import CDPSession
from playwright.async_api import Error as PlaywrightError

from serrano_scrapy.errors import PageError

CALM_SECONDS = 0.5  # between looks
ALERT_SECONDS = 0.1  # the same, while a page has a third of the limit
BLAME_SECONDS = 2.0  # a tab that crashes so soon after a kill is the one that was killed


class MemoryGuard:
    def __init__(self, megabytes: int) -> None:
        self._megabytes, self._limit = megabytes, megabytes << 20
        self._killed_at: float | None = None

    async def watch(self, browser: CDPSession) -> None:
        """Until the browser is gone."""
        largest = 0
        with suppress(PlaywrightError):
            while True:
                await asyncio.sleep(ALERT_SECONDS if largest > self._limit / 3 else CALM_SECONDS)
                processes = (await browser.send("SystemInfo.getProcessInfo"))["processInfo"]
                largest = max((self._check(each["id"]) for each in processes if each["type"] == "renderer"), default=0)

    def cause_of_crash(self) -> PageError | None:
        if self._killed_at is None or time.monotonic() - self._killed_at > BLAME_SECONDS:
            return None
        return PageError(f"the page took more than {self._megabytes:,} MB of memory (BODED_MEMORY_LIMIT_MB)")

    def _check(self, pid: int) -> int:
        """Gives the size of the process."""
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            size = process.memory_info().rss
            # A provider's browser may be on another machine, whose process ids mean something else here.
            if size > self._limit and any(parent.pid == os.getpid() for parent in process.parents()):
                self._killed_at = time.monotonic()
                process.kill()
            return size
        return 0
