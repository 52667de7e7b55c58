"""The progress line on a terminal."""

import logging
import sys
import time
from collections.abc import Callable

from scrapy.statscollectors import StatsCollector
from scrapy.utils.asyncio import create_looping_call


class Progress:
    def __init__(self, stats: StatsCollector, waiting: Callable[[], int]) -> None:
        self._stats, self._waiting = stats, waiting
        self._began = time.monotonic()
        self._width = 0  # of the line that is shown
        self._loop = create_looping_call(self._show)

    def __enter__(self) -> None:
        if sys.stderr.isatty():
            for handler in logging.root.handlers:
                handler.addFilter(self._clear)
            self._loop.start(0.5)

    def __exit__(self, *error: object) -> None:
        if self._loop.running:
            self._loop.stop()
            self._clear()

    def _show(self) -> None:
        count = self._stats.get_value
        pages = count("boded/pages/rendered", 0) + count("boded/pages/without_browser", 0)
        rate = pages / max(time.monotonic() - self._began, 1)
        line = (
            f"{pages:,} pages, {count('item_scraped_count', 0):,} items, {self._waiting():,} waiting, "
            f"{count('boded/failures', 0):,} failures, {rate:,.1f} pages/s"
        )
        print(f"\r{line:{self._width}}", end="", file=sys.stderr, flush=True)
        self._width = len(line)

    def _clear(self, record: logging.LogRecord | None = None) -> bool:
        if self._width:  # by spaces, since not every Windows console knows escape codes
            print(f"\r{'':{self._width}}\r", end="", file=sys.stderr, flush=True)
            self._width = 0
        return True
