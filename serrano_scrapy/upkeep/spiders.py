"""The generic spiders, bounded to a sample and writing each branch onto a tape."""

from collections.abc import Hashable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, cast

from scrapy.http import Response

from serrano_scrapy import project
from serrano_scrapy.boded.steps import Scrape
from serrano_scrapy.crawl.request import BranchRequest
from serrano_scrapy.errors import PageError, SetupError
from serrano_scrapy.jobs.ledger import Entry, Ledger
from serrano_scrapy.replay.branch import Branch
from serrano_scrapy.spiders.base import JobSpider
from serrano_scrapy.spiders.boded import BodedSpider
from serrano_scrapy.spiders.serrano import SerranoSpider
from serrano_scrapy.upkeep.fixture import Fork, Tape
from serrano_scrapy.upkeep.items import plain
from serrano_scrapy.upkeep.places import Places
from serrano_scrapy.upkeep.privacy import Privacy
from serrano_scrapy.upkeep.sample import Sample
from serrano_scrapy.upkeep.tap import Tap
from serrano_scrapy.upkeep.watch import Watch, WatchedRun
from serrano_scrapy.upkeep.watch_units import WatchedWrapper

if TYPE_CHECKING:
    from serrano_scrapy.upkeep.crawls import Crawl

ORIGIN = "recorded_from"  # in a branch's task: its parent's tape, and its place among the forks there


class Recording(JobSpider):
    """Branches run one at a time, so `watch.tape` is that of the one under way."""

    crawl: "Crawl"
    script: str | None
    wrapper: str | None

    def kind_of(self, branch: Branch) -> Hashable:
        raise NotImplementedError

    def prepare(self) -> None:
        raise NotImplementedError

    async def load(self) -> dict[str, str]:
        self.script = self.wrapper = str(self.crawl.path)
        self.crawl.privacy = Privacy(self.secrets, self.arguments, self.settings)
        self.watch = Watch(self.crawl.mender)
        identity = await super().load()
        self.prepare()
        self._check_secrets()
        self.crawl.places.selectors = self.watch.places
        self.ledger = cast(Ledger, Sample(self.ledger, self.crawl.limit, self._kind))
        return identity

    def _check_secrets(self) -> None:
        given = {*self.arguments, *self.crawl.fixture.secret_arguments}
        for name in self.crawl.recorded.secret_arguments if self.crawl.recorded else ():
            if name not in given:
                raise SetupError(f"{name} is a secret, so the fixture does not hold it: give -a {name}=VALUE")

    def _kind(self, entry: Entry) -> tuple[Hashable, Hashable]:
        branch = self.job.branch(entry)
        return self.kind_of(branch), branch.task.get(ORIGIN, [None])[0]

    async def run(self, branch: BranchRequest, response: Response) -> None:
        replica, origin = branch.replica, branch.branch.task.get(ORIGIN)
        self.watch.tape = tape = Tape(branch.branch.url, is_seed=not origin)
        branch.replica = self.watch.tap = cast(Any, Tap(replica, tape, self.crawl.limit))
        try:
            await super().run(branch, response)
        finally:
            branch.replica = replica
            if tape.group:  # else a loop ended here
                self._keep(tape, branch, origin)
        with suppress(PageError):
            self.crawl.privacy.note_visitor(await replica.visitor())

    def _keep(self, tape: Tape, branch: BranchRequest, origin: list[int] | None) -> None:
        fixture, harvest = self.crawl.fixture, branch.harvest
        if origin:
            fixture.tapes[origin[0]].forks[origin[1]].tape = len(fixture.tapes)
        for number, fork in enumerate(harvest.forks):
            fork.branch.task[ORIGIN] = [len(fixture.tapes), number]
        fixture.tapes.append(tape)
        tape.items, errors = plain(harvest.items)
        harvest.items.clear()
        for error in errors:
            harvest.fail(f"{error.file}:{error.line}", tape.url, PageError(error.cause))
        for page in tape.pages:
            self.crawl.privacy.note_page(page)
        self.crawl.privacy.note_data([each.data for each in tape.fetched])

    async def end(self, branch: BranchRequest) -> None:
        tape, self.watch.tape = self.watch.tape, Tape("")
        failures, is_new = branch.harvest.failures, not branch.has_ended
        await super().end(branch)
        if is_new:
            tape.failures = [fault.cause for fault in failures]
            self.crawl.fixture.failures += map(str, failures)

    async def closed(self, reason: str) -> None:
        await super().closed(reason)
        self.crawl.is_interrupted = reason == "shutdown"
        stopped = None if reason == "finished" else SetupError(f"the crawl was stopped ({reason})")
        refusal = self._refusal and SetupError(self.secrets.hide(str(self._refusal)))
        self.crawl.error = refusal or stopped


class RecordingBoded(Recording, BodedSpider):
    def prepare(self) -> None:
        program, fixture = self.program, self.crawl.fixture
        self.crawl.places = Places(program.file, program)
        self.runner = self._new_run
        self._run: WatchedRun | None = None
        fixture.start, fixture.secret_arguments = program.init.url.source, list(program.from_environment)
        for step in program.steps:
            if isinstance(step, Scrape):
                step.wrapper = cast(Any, WatchedWrapper(step.wrapper, self.watch, self.settings))

    def kind_of(self, branch: Branch) -> Hashable:
        return branch.line, branch.task["steps"]

    def _new_run(self, script: Any, task: dict[str, Any], *rest: Any) -> WatchedRun:
        self.watch.tape.group = task["service"]
        self._run = WatchedRun(self.watch, script, task, *rest)
        return self._run

    def _keep(self, tape: Tape, branch: BranchRequest, origin: list[int] | None) -> None:
        assert self._run
        tape.forks = [Fork(event, child.task["service"]) for event, child in self._run.forks]
        super()._keep(tape, branch, origin)


class RecordingSerrano(Recording, SerranoSpider):
    def prepare(self) -> None:
        assert self.routing.wrapper
        self._wrapper = wrapper = self.routing.wrapper
        self.crawl.places = Places(project.shown(self.crawl.path), wrapper)
        self.routing.wrapper = cast(Any, WatchedWrapper(wrapper, self.watch, self.settings, names_group=True))

    def kind_of(self, branch: Branch) -> Hashable:
        return (unit := self._unit(branch.url)) and unit.line
