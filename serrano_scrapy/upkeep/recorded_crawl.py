"""One bounded crawl, and the fixture that comes of it."""

import time
from dataclasses import dataclass, field, replace
from pathlib import Path

from serrano_scrapy.errors import SetupError
from serrano_scrapy.upkeep.fixture import Fixture, Tape, TapedEvent
from serrano_scrapy.upkeep.mender import Mender
from serrano_scrapy.upkeep.places import Places
from serrano_scrapy.upkeep.privacy import Privacy


@dataclass
class RecordedCrawl:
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
    def event(event: TapedEvent) -> TapedEvent:
        return replace(event, value=privacy.text(event.value))

    tape.url, tape.pages = privacy.url(tape.url), list(map(privacy.page, tape.pages))
    tape.items, tape.failures = privacy.data(tape.items), privacy.data(tape.failures)
    tape.files = {calls: privacy.text(file) for calls, file in tape.files.items()}
    tape.sights = {privacy.text(key): sights for key, sights in tape.sights.items()}
    for call in tape.calls:
        call.event, call.error = call.event and event(call.event), privacy.text(call.error)
        call.result = privacy.data(call.result)
    for fork in tape.forks:
        fork.event = event(fork.event)
    for fetched in tape.fetched:
        fetched.url, fetched.data = privacy.text(fetched.url), privacy.data(fetched.data)
        fetched.failure = privacy.text(fetched.failure)
