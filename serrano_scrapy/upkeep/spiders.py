"""The spider that runs a script or a wrapper on a sample of its pages, and writes each branch onto a tape."""

from collections.abc import Hashable
from contextlib import suppress
from dataclasses import replace

from serrano_scrapy.boded.run import Host
from serrano_scrapy.boded.steps import Scrape
from serrano_scrapy.crawl.branch_run import BranchRun
from serrano_scrapy.crawl.plan import Arrival, Plan
from serrano_scrapy.crawl.runner import JobRunner
from serrano_scrapy.crawl.signals import branch_ended
from serrano_scrapy.errors import PageError, SetupError
from serrano_scrapy.jobs.ledger import Entry
from serrano_scrapy.net.secrecy import secrets_of
from serrano_scrapy.project.files import shown
from serrano_scrapy.spiders.base import JobSpider
from serrano_scrapy.spiders.script_plan import ScriptPlan
from serrano_scrapy.spiders.wrapper_plan import WrapperPlan
from serrano_scrapy.state.branch import Branch, Task
from serrano_scrapy.upkeep.files import is_script
from serrano_scrapy.upkeep.fixture import ANY_FILE, Tape, TapedFork
from serrano_scrapy.upkeep.items import plain
from serrano_scrapy.upkeep.places import Places
from serrano_scrapy.upkeep.privacy import Privacy
from serrano_scrapy.upkeep.recorded_crawl import RecordedCrawl
from serrano_scrapy.upkeep.sample import Sample
from serrano_scrapy.upkeep.tap import Tap
from serrano_scrapy.upkeep.watch import Watch, WatchedRun
from serrano_scrapy.upkeep.watch_units import WatchedWrapper


class RecordingSpider(JobSpider):
    crawl: RecordedCrawl

    async def load_plan(self, runner: JobRunner) -> Plan:
        crawl, watch = self.crawl, Watch(self.crawl.mender)
        crawl.privacy = Privacy(runner.browsing.secrets, self.arguments, self.settings)
        plan: TapingScriptPlan | TapingWrapperPlan
        if is_script(crawl.path):
            plan = TapingScriptPlan(runner, crawl, watch)
        else:
            plan = TapingWrapperPlan(runner, crawl, watch)
        await plan.load()
        self._check_secrets()
        crawl.places.selectors = watch.places
        runner.ledger = Sample(runner.ledger, crawl.limit, plan.kind_of_entry)
        self.crawler.signals.connect(plan.note_ending, branch_ended)
        return plan

    def _check_secrets(self) -> None:
        given = {*self.arguments, *self.crawl.fixture.secret_arguments}
        for name in self.crawl.recorded.secret_arguments if self.crawl.recorded else ():
            if name not in given:
                raise SetupError(f"{name} is a secret, so the fixture does not hold it: give -a {name}=VALUE")

    def closed(self, reason: str) -> None:
        self.crawl.is_interrupted = reason == "shutdown"
        self.crawl.error = None if reason == "finished" else SetupError(f"the crawl was stopped ({reason})")
        if refusal := JobRunner.of(self.crawler).refusal:
            self.crawl.error = SetupError(secrets_of(self.crawler).hide(str(refusal)))


class Taping(Plan):
    """Branches run one at a time, so `watch.tape` is that of the one under way."""

    crawl: RecordedCrawl
    watch: Watch

    def kind_of(self, branch: Branch) -> Hashable:
        raise NotImplementedError

    def kind_of_entry(self, entry: Entry) -> tuple[Hashable, Hashable]:
        branch = Branch.load(entry.state)
        return self.kind_of(branch), branch.parent

    async def run(self, arrival: Arrival) -> None:
        origin = arrival.branch.task.recorded_from
        self._forget_earlier_try(origin)
        self.watch.tape = tape = Tape(arrival.branch.url, is_seed=not origin)
        self.watch.tap = tap = Tap(arrival.replica, tape, self.needs(arrival.branch).layout, self.crawl.limit)
        self.watch.has_replaced, tap.defers_blame = False, bool(self.watch.mender)
        try:
            await super().run(replace(arrival, replica=tap))  # type: ignore[safe-super]
        finally:
            if tap.deferred and not self.watch.has_replaced:
                arrival.harvest.clear()
                raise tap.deferred
            if tape.group:  # else a loop ended here
                self.keep(tape, arrival)

    def _forget_earlier_try(self, origin: list[int] | None) -> None:
        """A branch starts over after a login, with a renewed cookie or in a live session of its own."""
        tapes = self.crawl.fixture.tapes
        if tapes and tapes[-1] is self.watch.tape:
            tapes.pop()
            if origin:
                tapes[origin[0]].forks[origin[1]].tape = None

    def keep(self, tape: Tape, arrival: Arrival) -> None:
        fixture, harvest = self.crawl.fixture, arrival.harvest
        if origin := arrival.branch.task.recorded_from:
            fixture.tapes[origin[0]].forks[origin[1]].tape = len(fixture.tapes)
        for number, fork in enumerate(harvest.forks):
            fork.branch.task.recorded_from = [len(fixture.tapes), number]
        fixture.tapes.append(tape)
        if arrival.replica.download and arrival.replica.download.is_attachment:
            tape.files[ANY_FILE] = ""
        tape.items, errors = plain(harvest.items)
        harvest.items.clear()
        for error in errors:
            harvest.fail(f"{error.file}:{error.line}", tape.url, PageError(error.cause))
        for page in tape.pages:
            self.crawl.privacy.note_page(page)
        self.crawl.privacy.note_data([each.data for each in tape.fetched] + [call.result for call in tape.calls])

    async def note_ending(self, branch: BranchRun) -> None:
        tape, self.watch.tape = self.watch.tape, Tape("")
        tape.failures = [fault.cause for fault in branch.harvest.failures]
        self.crawl.fixture.failures += map(str, branch.harvest.failures)
        if branch.replica.has_page:
            with suppress(PageError):
                self.crawl.privacy.note_visitor(await branch.replica.visitor())


class TapingScriptPlan(Taping, ScriptPlan):
    def __init__(self, runner: JobRunner, crawl: RecordedCrawl, watch: Watch) -> None:
        super().__init__(runner, crawl.path)
        self.crawl, self.watch, script = crawl, watch, self.script
        crawl.places = Places(script.file, script)
        crawl.fixture.start, crawl.fixture.secret_arguments = script.init.url.source, list(script.from_environment)
        for step in script.steps:
            if isinstance(step, Scrape):
                step.wrapper = WatchedWrapper(step.wrapper, watch, runner.crawler.settings)

    def kind_of(self, branch: Branch) -> Hashable:
        return branch.is_seed or branch.line, branch.task.steps, bool(branch.task.part)

    def service_run(self, task: Task, arrival: Arrival, host: Host) -> WatchedRun:
        self.watch.tap.rewind()
        self.watch.tape.group = task.service
        self._run = WatchedRun(self.watch, self.script, task, arrival.replica, host, arrival.harvest)
        return self._run

    def keep(self, tape: Tape, arrival: Arrival) -> None:
        tape.forks = [TapedFork(event, child.task.service) for event, child in self._run.forks]
        super().keep(tape, arrival)


class TapingWrapperPlan(Taping, WrapperPlan):
    def __init__(self, runner: JobRunner, crawl: RecordedCrawl, watch: Watch) -> None:
        super().__init__(runner, str(crawl.path))
        self.crawl, self.watch = crawl, watch

    async def load(self) -> None:
        await super().load()
        wrapper = self.routing.wrapper
        assert wrapper
        self.crawl.places = Places(shown(self.crawl.path), wrapper)
        self.routing.wrapper = WatchedWrapper(wrapper, self.watch, self._settings, names_group=True)

    def kind_of(self, branch: Branch) -> Hashable:
        return (unit := self.unit(branch.url)) and unit.line
