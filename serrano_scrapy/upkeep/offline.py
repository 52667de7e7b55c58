"""Runs a script or a wrapper, as it is now, on the tapes of its fixture."""

import asyncio
from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from scrapy.settings import BaseSettings

from serrano_scrapy.boded.script import Script
from serrano_scrapy.cleaning.dates import FROZEN_TIME
from serrano_scrapy.errors import PageError, Skipped, SourceError
from serrano_scrapy.project.files import read_script, read_wrapper, shown
from serrano_scrapy.serrano import Wrapper
from serrano_scrapy.state.branch import Harvest, Task
from serrano_scrapy.state.spellings import HIDDEN
from serrano_scrapy.upkeep.files import is_script
from serrano_scrapy.upkeep.fixture import Fixture, Tape, TapedEvent, TapedFork
from serrano_scrapy.upkeep.forks import Forked, NotingRun
from serrano_scrapy.upkeep.items import Bystander, plain
from serrano_scrapy.upkeep.places import Places
from serrano_scrapy.upkeep.playback import Playback
from serrano_scrapy.upkeep.privacy import Privacy


@dataclass
class Replayed:
    """What one tape gives now."""

    number: int
    tape: Tape
    group: str
    items: list[Any] = field(default_factory=list)
    failures: list[tuple[str, str]] = field(default_factory=list)  # place and cause
    forks: list[Forked] = field(default_factory=list)
    new_forks: list[Forked] = field(default_factory=list)
    lost_forks: list[TapedFork] = field(default_factory=list)
    left_out: TapedEvent | None = None


class Offline:
    def __init__(self, path: Path, fixture: Fixture, settings: BaseSettings) -> None:
        self.fixture = fixture
        self._arguments = fixture.arguments | dict.fromkeys(fixture.secret_arguments, HIDDEN)
        self.program: Script | Wrapper = (
            read_script(path, settings, self._arguments)[0] if is_script(path) else read_wrapper(path, settings)
        )
        self.places = Places(shown(path), self.program)

    def run(self, adopting: Privacy | None = None) -> list[Replayed]:
        """Tapes that no event leads to any more are left out."""
        return asyncio.run(self._run(adopting))

    def adopt(self, privacy: Privacy) -> None:
        """Makes what the tapes give now what the fixture expects."""
        for each in self.run(privacy):
            each.tape.items = privacy.data(each.items)
            each.tape.failures = privacy.data([cause for _, cause in each.failures])

    async def _run(self, adopting: Privacy | None) -> list[Replayed]:
        FROZEN_TIME.set(self.fixture.time)
        tasks: dict[int, Task] = {}
        results = []
        for number, tape in enumerate(self.fixture.tapes):  # parents come before their children
            if not tape.is_seed and number not in tasks:
                continue
            results.append(result := await self._play(number, tape, tasks.get(number)))
            if adopting and len(result.forks) == len(tape.forks):
                for fork, (event, _) in zip(tape.forks, result.forks, strict=True):
                    fork.event = replace(event, value=adopting.text(event.value))
            tasks |= _pair_forks(result)
        return results

    async def _play(self, number: int, tape: Tape, task: Task | None) -> Replayed:
        result, replica, harvest = Replayed(number, tape, tape.group), Playback(tape), Harvest()
        host = Bystander(replica, tape.files)
        try:
            if isinstance(self.program, Script):
                task = task or self.program.first_service.task
                run = NotingRun(tape, self.program, task, replica, host, harvest)
                await run.start()
                result.group, result.forks = task.service, run.forks
            else:
                names = self._arguments.get("unit"), self._arguments.get("action")
                unit = self.program.select(replica.page.url, *names) or self.program.select(tape.url, *names)
                if not unit:
                    raise PageError("no wrapper is for this URL")
                harvest.items += await host.scrape(unit, self._arguments)
        except SourceError as error:
            result.failures.append((f"{error.file}:{error.line}", error.cause))
        except (PageError, Skipped) as error:
            result.failures.append((self.places.of(result.group), str(error)))
        result.items, errors = plain(harvest.items)
        result.failures += [(fault.place, fault.cause) for fault in harvest.failures]
        result.failures += [(f"{error.file}:{error.line}", error.cause) for error in errors]
        result.left_out = replica.left_out
        return result


def _pair_forks(result: Replayed) -> dict[int, Task]:
    """Gives the task for each recorded child that an event still leads to."""
    waiting: defaultdict[TapedEvent, list[TapedFork]] = defaultdict(list)
    for fork in result.tape.forks:
        waiting[fork.event].append(fork)
    with_secrets = [event for event in waiting if HIDDEN in event.value]
    tasks = {}
    for forked in result.forks:
        event, task = forked.event, forked.branch.task
        alike = waiting[event] or next(
            (waiting[each] for each in with_secrets if waiting[each] and each.fits(event)), []
        )
        if not alike:
            result.new_forks.append(forked)
            continue
        alike.remove(fork := next((each for each in alike if each.service == task.service), alike[0]))
        if fork.tape is not None:
            tasks[fork.tape] = task
    result.lost_forks = [fork for forks in waiting.values() for fork in forks]
    return tasks
