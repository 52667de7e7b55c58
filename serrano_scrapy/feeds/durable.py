"""Feeds that hold each item of a job once: every run writes the job's part of them anew, from the ledger."""

import asyncio
import hashlib
import logging
import os
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import suppress
from io import BufferedWriter
from pathlib import Path
from typing import IO, Any

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.extensions.feedexport import FeedExporter, FeedSlot, FileFeedStorage, StdoutFeedStorage
from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object

from serrano_scrapy.errors import SetupError
from serrano_scrapy.feeds.csv import CsvExporter
from serrano_scrapy.feeds.files import Draft, JobFile, earlier_size
from serrano_scrapy.feeds.json import JsonExporter, JsonLinesExporter
from serrano_scrapy.jobs.ledger import Ledger

logger = logging.getLogger(__name__)

_ITEMS_BETWEEN_PAUSES = 200


def configure_feeds(settings: BaseSettings) -> None:
    """Puts this package's feed components in place of Scrapy's, in one spider's settings. The user's own stay.

    For the spider's from_crawler(). After update_settings(), Scrapy merges the project's settings in again.
    """
    for name, key, component in (
        ("FEED_EXPORTERS", "csv", CsvExporter),
        ("FEED_EXPORTERS", "json", JsonExporter),
        *(("FEED_EXPORTERS", name, JsonLinesExporter) for name in ("jsonlines", "jsonl", "jl")),
        ("FEED_STORAGES", "", JobFileStorage),
        ("FEED_STORAGES", "file", JobFileStorage),
    ):
        if key not in (own := settings.getdict(name)):
            settings.set(name, own | {key: component}, settings.getpriority(name) or 0)
    for extension, order in settings.get_component_priority_dict_with_base("EXTENSIONS").items():
        if load_object(extension) is FeedExporter:
            settings.set_in_component_priority_dict("EXTENSIONS", FeedExporter, None)
            settings.set_in_component_priority_dict("EXTENSIONS", JobFeedExporter, order)


def prepare_feeds(crawler: Crawler, ledger: Ledger, columns: Sequence[str]) -> JobFeedExporter | None:
    """To be called once the spider and the ledger are open, before any item. No feed is touched until then.

    Raises SetupError if a feed would lose items. Returns None if there are no feeds to look after.
    """
    exporter = crawler.get_extension(FeedExporter)
    if isinstance(exporter, JobFeedExporter):
        exporter.prepare(ledger, columns)
        return exporter
    if exporter and ledger.durable:
        raise SetupError(
            f"the extension {type(exporter).__name__} cannot write the feed of a job with JOBDIR or BODED_REDIS_URL; "
            f"derive it from {__name__}.JobFeedExporter"
        )
    return None


class JobFileStorage(FileFeedStorage):
    draft: Draft | None = None

    def open(self, spider: Spider) -> IO[bytes]:
        exporter, path = spider.crawler.get_extension(JobFeedExporter), Path(self.path)
        if exporter and (note := exporter.note_for(self)):
            path.parent.mkdir(parents=True, exist_ok=True)
            return BufferedWriter(JobFile(path, note, self.kept(note)))
        if exporter and exporter.is_shared and (path.is_file() or not path.exists()):
            self.draft = Draft(path)
            return self.draft.open()
        return super().open(spider)

    def store(self, file: IO[bytes]) -> None:
        file.close()
        if self.draft:
            self.draft.publish()

    def kept(self, note: Path | None) -> int:
        """How many of the file's bytes stay. Raises SetupError if it must not be written to."""
        path = Path(self.path)
        if self.write_mode == "wb" or not path.exists():
            return 0
        if note and (size := earlier_size(path, note)) is not None:
            return size
        size = path.stat().st_size
        if self.write_mode == "xb" and (size or not note):
            raise SetupError(
                f"the feed {path} exists and the feed mode is 'create', so the items would be lost; "
                "overwrite it with -O, append with -s FEED_MODE=append, or name another file"
            )
        return size


class JobFeedExporter(FeedExporter):
    """Scrapy opens a feed at its first item or at the end, and only those in `slots`. So slots wait outside."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._ledger: Ledger | None = None
        self._waiting: list[FeedSlot] | None = []
        self._closed: set[str] = set()
        self._failed = False
        self._is_replaying = False
        self._unwritable: SetupError | None = None
        self.on_failure: Callable[[SetupError], None] = lambda error: None  # hears at once that a feed takes no more
        self.is_whole = False  # the feeds are closed, and hold every item that they were given
        crawler.signals.connect(self._slot_closed, signals.feed_slot_closed)

    @property
    def is_shared(self) -> bool:
        return bool(self._ledger and self._ledger.shared)

    def open_spider(self, spider: Spider) -> None:
        super().open_spider(spider)
        self._waiting, self.slots = self.slots, []

    def prepare(self, ledger: Ledger, columns: Sequence[str]) -> None:
        self._ledger = ledger
        for slot in self._waiting or ():
            if issubclass(self.exporters[slot.format], CsvExporter):
                slot.feed_options["item_export_kwargs"].setdefault("columns", columns)
            try:
                self._check(slot, ledger.durable)
            except OSError as error:
                raise SetupError(f"cannot write the feed {error.filename}: {error.strerror}") from None
        if not ledger.durable:
            self._release()

    async def replay(self, items: AsyncIterator[dict[str, Any]]) -> None:
        """Starts the feeds of a durable job with its stored items, past pipelines and item signals."""
        spider, count = self.crawler.spider, 0
        assert spider and self._ledger, "prepare() comes first"
        self._release()
        self._is_replaying = True
        async for item in items:
            await self._export(item, spider)
            if self._unwritable:
                raise self._unwritable
            count += 1
            if count % _ITEMS_BETWEEN_PAUSES == 0:
                await asyncio.sleep(0)
        self._is_replaying = False

    async def item_scraped(self, item: Any, spider: Spider) -> None:
        if self.is_shared or self._unwritable:
            return
        if self._waiting is not None:
            self._failed = True
            raise RuntimeError("an item was scraped before the feeds were ready")
        await self._export(item, spider)

    async def close_spider(self, spider: Spider) -> None:
        causes = self._abandon_unwritable()
        if self._is_replaying:
            causes.append("the crawl stopped while the job's items were being written to it; run the command again")
            for slot in list(self.slots):
                self._abandon(slot)
        await super().close_spider(spider)
        stats = self.crawler.stats
        refused = any(key.startswith(("feedexport/failed_count", "feedexport/conflicts")) for key in stats.get_stats())
        if self._failed or refused or any(slot.file and slot.uri not in self._closed for slot in self.slots):
            causes.append("the errors above say why")
        self.is_whole = not (causes or self._unwritable)
        if not self.is_whole:
            stats.set_value("finish_reason_error", True)  # exit status 1
        if causes and not self._unwritable:  # which the crawl's last line names
            logger.error("A feed is incomplete: %s", causes[0], extra={"spider": spider})

    def note_for(self, storage: JobFileStorage) -> Path | None:
        """Where the job notes what it has written to this file, if it has to."""
        path = Path(storage.path).resolve()
        if not (self._ledger and self._ledger.durable) or (path.exists() and not path.is_file()):
            return None
        if not self._ledger.shared:
            directory = Path(self.settings["JOBDIR"]).resolve()
            # Relative, so that the job and its feed can move together. No such path leads to another drive.
            place = os.path.relpath(path, directory) if path.drive == directory.drive else path
            digest = hashlib.sha256(os.fsencode(place)).hexdigest()
            return directory / f"feed-{digest[:16]}.json"
        note = path.with_name(f".{path.name}.{self._ledger.uid[:16]}.job")
        return note if storage.write_mode != "wb" or note.exists() else None

    def _release(self) -> None:
        if self._waiting is not None:
            self.slots, self._waiting = self._waiting, None

    def _slot_closed(self, slot: FeedSlot) -> None:
        self._closed.add(slot.uri)

    async def _export(self, item: Any, spider: Spider) -> None:
        try:
            await super().item_scraped(item, spider)
        except OSError as error:
            if not self._unwritable:
                causes = self._abandon_unwritable() or [f"cannot write the feed: {error}"]
                self._unwritable = SetupError(f"{causes[0]}; the crawl was stopped")
                self.on_failure(self._unwritable)
        except Exception:
            self._failed = True
            raise

    def _abandon_unwritable(self) -> list[str]:
        """Scrapy would try to finish such feeds, with a traceback for each. Gives the causes."""
        causes = []
        for slot in list(self.slots):
            try:
                if slot.file and not slot.file.closed:
                    slot.file.flush()
            except OSError as error:
                causes.append(f"cannot write the feed {slot.uri}: {error.strerror}")
                self._abandon(slot)
        return causes

    def _abandon(self, slot: FeedSlot) -> None:
        self.slots.remove(slot)
        with suppress(OSError):
            if slot.file:
                slot.file.close()
        if isinstance(slot.storage, JobFileStorage) and slot.storage.draft:
            slot.storage.draft.discard()

    def _check(self, slot: FeedSlot, durable: bool) -> None:
        storage, options = slot.storage, slot.feed_options
        if durable and slot.filter.item_classes and not issubclass(dict, slot.filter.item_classes):
            raise SetupError("a job stores its items as dicts, which the feed option item_classes would all drop")
        if isinstance(storage, JobFileStorage):
            path = Path(storage.path).absolute()
            nearest = next(each for each in (path, *path.parents) if each.exists())
            if nearest.is_dir() == (nearest == path) or not os.access(nearest, os.W_OK):
                raise SetupError(f"cannot write the feed {path}: {nearest} is in the way or is read-only")
            opaque = options.get("postprocessing") and self.exporters[slot.format] is CsvExporter
            headed = options["item_export_kwargs"].get("include_headers_line", True)
            if storage.kept(self.note_for(storage)) and opaque and headed:
                raise SetupError(f"cannot append to {path}: the columns of a post-processed CSV file cannot be read")
        elif durable and not isinstance(storage, StdoutFeedStorage) and options["mode"] != "overwrite":
            raise SetupError(
                f"each run of a job writes its feed anew, which {type(storage).__name__} can do only by "
                "overwriting; use -O or the feed mode 'overwrite'"
            )
