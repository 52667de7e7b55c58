"""Runs the bounded crawls that make a fixture, or that are compared with one."""

import logging
import time
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from scrapy.crawler import AsyncCrawlerProcess
from scrapy.settings import SETTINGS_PRIORITIES, Settings

from serrano_scrapy.errors import SetupError
from serrano_scrapy.serrano.dates import FROZEN_TIME
from serrano_scrapy.upkeep.files import is_script
from serrano_scrapy.upkeep.fixture import Event, Fixture, Tape
from serrano_scrapy.upkeep.mender import Mender
from serrano_scrapy.upkeep.places import Places
from serrano_scrapy.upkeep.privacy import Privacy

LOGGER = "serrano_scrapy.recording"
# The project's outputs and stored jobs are not touched, and no page comes from a cache.
ISOLATION: dict[str, Any] = {
    "FEEDS": {},
    "ITEM_PIPELINES": {},
    "JOBDIR": None,
    "BODED_REDIS_URL": None,
    "BODED_JOB": None,
    "HTTPCACHE_ENABLED": False,
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
}


@dataclass
class Crawl:
    """With `recorded`, selectors that have stopped matching are replaced on the way."""

    path: Path
    arguments: dict[str, str]
    limit: int
    recorded: Fixture | None = None
    error: Exception | None = field(default_factory=lambda: SetupError("the crawl was stopped"))
    is_interrupted: bool = False
    privacy: Privacy = field(init=False)

    def __post_init__(self) -> None:
        self.fixture = Fixture(int(time.time()), self.limit)
        self.places = Places(str(self.path))
        self.mender = Mender(self.recorded) if self.recorded else None

    @property
    def unreached(self) -> list[str]:
        reached = {tape.group for tape in self.fixture.tapes}
        return [f"{place}: {group}" for group, place in self.places.groups.items() if group not in reached]

    def result(self) -> Fixture:
        """Secrets are taken out only now, since a later page may show what was one."""
        if self.error:
            raise self.error
        fixture, privacy = self.fixture, self.privacy
        privacy.learn()
        for name, value in self.arguments.items():
            if privacy.text(value) == value:
                fixture.arguments[name] = value
            else:
                fixture.secret_arguments.append(name)
        fixture.start, fixture.failures = privacy.text(fixture.start), privacy.data(fixture.failures)
        for tape in fixture.tapes:
            _hide(tape, privacy)
        return fixture


def _hide(tape: Tape, privacy: Privacy) -> None:
    def event(event: Event) -> Event:
        return replace(event, value=privacy.text(event.value))

    tape.url, tape.pages = privacy.url(tape.url), list(map(privacy.page, tape.pages))
    tape.items, tape.failures = privacy.data(tape.items), privacy.data(tape.failures)
    tape.files = {moves: privacy.text(file) for moves, file in tape.files.items()}
    tape.sights = {privacy.text(key): sights for key, sights in tape.sights.items()}
    for move in tape.moves:
        move.event, move.error = move.event and event(move.event), privacy.text(move.error)
    for fork in tape.forks:
        fork.event = event(fork.event)
    for fetched in tape.fetched:
        fetched.url, fetched.data = privacy.text(fetched.url), privacy.data(fetched.data)


def run_crawls(crawls: list[Crawl], settings: Settings) -> None:
    """One after the other, in the one reactor that a process has."""
    if not crawls:
        return
    from serrano_scrapy.upkeep.spiders import RecordingBoded, RecordingSerrano

    settings = settings.copy()
    settings.setdict(ISOLATION, "cmdline")
    if settings.getpriority("LOG_LEVEL") != SETTINGS_PRIORITIES["cmdline"]:
        settings.set("LOG_LEVEL", "ERROR", "cmdline")
        logging.getLogger(LOGGER).setLevel(logging.CRITICAL)  # the report names the failures
    process, waiting = AsyncCrawlerProcess(settings), list(crawls)

    def start(crawl: Crawl) -> None:
        FROZEN_TIME.set(crawl.fixture.time)
        base: Any = RecordingBoded if is_script(crawl.path) else RecordingSerrano
        own = {"name": crawl.path.stem, "crawl": crawl, "logger": logging.getLogger(LOGGER)}

        def ended(task: Any) -> None:
            if not task.cancelled() and (error := task.exception()):
                crawl.error = SetupError(f"the crawl could not run: {error!r}")
            if waiting and not crawl.is_interrupted:
                start(waiting.pop(0))

        process.crawl(type(base.__name__, (base,), own), **crawl.arguments).add_done_callback(ended)

    start(waiting.pop(0))
    process.start()
