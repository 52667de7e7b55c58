"""The crawl's side. Its input is an order, and its output the items and then a list of failures."""

import asyncio
import logging
import os
import pickle
import signal
import sys
from contextlib import suppress
from queue import Queue
from threading import Thread
from typing import Any

from itemadapter import ItemAdapter
from scrapy import signals
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.exporters import BaseItemExporter
from scrapy.settings import Settings
from scrapy.utils.project import get_project_settings

from serrano_scrapy.errors import SetupError
from serrano_scrapy.spiders.boded import BodedSpider
from serrano_scrapy.spiders.serrano import SerranoSpider
from serrano_scrapy.upkeep.files import find, is_script

AHEAD = 1000  # items that the caller has not taken yet, at which branches wait
FEED = {"format": "caller", "mode": "append"}
QUIET = {"LOG_LEVEL": "WARNING", "TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False}

# A thread empties it. If a slow caller held up the event loop, open pages would run out of time.
outbox: Queue[bytes] = Queue(maxsize=10 * AHEAD)


class CallerExporter(BaseItemExporter):
    """As a feed, the caller also gets what a resumed job has stored."""

    def __init__(self, file: object, **options: Any) -> None:
        super().__init__(dont_fail=True, **options)

    def export_item(self, item: Any) -> None:
        outbox.put(pickle.dumps(item if type(item) is dict else ItemAdapter(item).asdict()))


class ErrorLog(logging.Handler):
    """Each error once, though the crawl's last lines repeat them."""

    def __init__(self) -> None:
        super().__init__(logging.ERROR)
        self.messages: dict[str, None] = {}

    def emit(self, record: logging.LogRecord) -> None:
        self.messages[record.getMessage().removeprefix("Failed: ")] = None


def main() -> None:
    to_caller = os.dup(sys.stdout.fileno())
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # the user's own code may print
    file, settings, arguments = pickle.load(sys.stdin.buffer)
    # On Windows, loading a library can hang while another thread waits on standard input.
    from_caller = os.dup(sys.stdin.fileno())
    with open(os.devnull) as nothing:
        os.dup2(nothing.fileno(), sys.stdin.fileno())
    Thread(target=_send, args=(to_caller,), daemon=True).start()
    Thread(target=_stop_with_caller, args=(from_caller,), daemon=True).start()
    try:
        failures = _crawl(file, _settings(settings), arguments)
    except SetupError as error:
        failures = [str(error)]
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    outbox.put(pickle.dumps(failures))
    outbox.join()


def _settings(own: dict[str, Any]) -> Settings:
    settings = get_project_settings()
    settings.setdict(QUIET | own, "cmdline")
    for name, entry in (("FEED_EXPORTERS", {"caller": CallerExporter}), ("FEEDS", {"stdout:": FEED})):
        settings.set(name, settings.getdict(name) | entry, "cmdline")
    return settings


def _crawl(file: str, settings: Settings, arguments: dict[str, Any]) -> list[str]:
    path, process, errors = find(file, settings), AsyncCrawlerProcess(settings), ErrorLog()
    spider, attribute = (BodedSpider, "script") if is_script(path) else (SerranoSpider, "wrapper")
    crawler = process.create_crawler(type(spider.__name__, (spider,), {attribute: str(path)}))
    crawler.signals.connect(_wait_for_caller, signals.item_scraped)
    logging.root.addHandler(errors)
    crawl = process.crawl(crawler, **arguments)
    process.start()
    if crawl.done() and not crawl.cancelled() and (error := crawl.exception()):
        return [f"the crawl could not run: {error!r}"]
    has_failed = process.bootstrap_failed or crawler.stats.get_value("finish_reason_error")
    return list(errors.messages or ["the crawl failed"]) if has_failed else []


async def _wait_for_caller() -> None:
    while outbox.qsize() > AHEAD:
        await asyncio.sleep(0.02)


def _send(to_caller: int) -> None:
    while True:
        data = memoryview(outbox.get())
        with suppress(OSError):  # the caller has gone
            while data:
                data = data[os.write(to_caller, data) :]
        outbox.task_done()


def _stop_with_caller(from_caller: int) -> None:
    """Its end of the pipe closes when it wants no more items, and when it dies."""
    os.read(from_caller, 1)
    signal.raise_signal(signal.SIGTERM)


if __name__ == "__main__":
    main()
