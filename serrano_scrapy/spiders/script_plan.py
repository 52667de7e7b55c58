"""The plan of a crawl that runs a BODED script."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from textwrap import shorten

from serrano_scrapy.boded import live
from serrano_scrapy.boded.outlook import content_mark, outlook
from serrano_scrapy.boded.run import Host, ServiceRun, once_key
from serrano_scrapy.boded.scope import Scope
from serrano_scrapy.boded.served import ServedRun
from serrano_scrapy.boded.steps import Do, EventStep, Issuing, Scrape, Service, Var
from serrano_scrapy.crawl.files import Files
from serrano_scrapy.crawl.plan import Arrival, Claim, Plan
from serrano_scrapy.crawl.runner import JobRunner
from serrano_scrapy.dom.page import Page
from serrano_scrapy.errors import PageError, ScriptError
from serrano_scrapy.project.files import read_script
from serrano_scrapy.project.lists.pages import UrlList
from serrano_scrapy.project.urls import web_start
from serrano_scrapy.replicas.replica import Replica
from serrano_scrapy.replicas.viewer import Needs
from serrano_scrapy.spiders.arguments import named_in, unread
from serrano_scrapy.spiders.host import CrawlHost
from serrano_scrapy.spiders.waste import Waste
from serrano_scrapy.state.branch import Branch, Harvest, Tally, Task
from serrano_scrapy.state.event import Event, visit
from serrano_scrapy.state.secrets import Secrets
from serrano_scrapy.state.trail import Position
from serrano_scrapy.web.http import digest, page_identity, without_fragment

logger = logging.getLogger(__name__)


class ScriptPlan(Plan):
    def __init__(self, runner: JobRunner, path: Path, text: str | None = None) -> None:
        """`text` stands in for what the file holds."""
        settings, browsing, folder = runner.crawler.settings, runner.browsing, path.resolve().parent
        script, wrappers = read_script(path, settings, runner.arguments, text)
        self.script = script
        self._misses: dict[int, Tally] = {}  # of this run, by step
        self._waste = Waste()
        self.name = path.stem
        self._ever = [step for step in script.steps if isinstance(step, EventStep) and step.once == "ever"]
        self.keeps_pages = bool(self._ever)
        self.columns = script.columns
        self.login_place = script.place(script.login.line) if script.login else ""
        self.makes_queries = bool(wrappers or settings["BODED_BODEDLETS"])
        self.identity = (
            {"script": script.text}
            | {f"wrapper {name}": text for name, text in wrappers.items()}
            | {f"argument {name}": value for name, value in script.from_environment.items()}
        )
        self._runner, self._files, self._stores_files = runner, Files(runner.crawler), bool(settings["FILES_STORE"])
        scrolls = any(isinstance(step, Do) and step.repeat and step.type == "ONSCROLL" for step in script.steps)
        browsing.options = replace(browsing.options, scrolls=scrolls)
        self._name_secrets(browsing.secrets)
        for service in script.services.values():
            if (service.reads_file or service.takes_screenshots) and not self._stores_files:
                function = "file()" if service.reads_file else "screenshot()"
                raise ScriptError(f"{function} needs the FILES_STORE setting", script.file, service.line)
            if service.takes_screenshots:
                browsing.options = replace(browsing.options, paints=True, images=True)
        self._folder, self._wrappers = folder, wrappers
        self._list = (
            UrlList(runner.arguments["urls"], runner.arguments.get("column")) if script.inputs.has_url_list else None
        )
        self._start: Event | None = None

    async def load(self) -> None:
        script, is_durable = self.script, self._runner.ledger.durable
        if self._list is not None:
            await self._list.read(self._runner.crawler)
            self.identity |= self._list.identity() if is_durable else {}
        elif script.init.url.source:
            self._start = visit(web_start(script, self._folder) or self._runner.serve(script.start, self._folder))
        if is_durable:
            self.identity |= {f"the file of line {line}": rows.digest() for line, rows in script.files}

    def _name_secrets(self, secrets: Secrets) -> None:
        for name, value in self.script.from_environment.items():
            secrets.add(f"argument {name}", value, secret=True)
        for step in self.script.steps:
            if isinstance(step, Issuing) and step.value and not step.value.names:
                secrets.values[f"step {step.number}"] = step.value.source
            for unit in step.wrapper.units() if isinstance(step, Scrape) else ():
                live.name_literals(unit, secrets)

    def seeds(self) -> Iterable[Branch]:
        task = self.script.first_service.task
        if self._list is not None:
            return (Branch(Position(), visit(url), task, line) for line, url in self._list)
        return [Branch(Position(), self._start, task, self.script.init.line)]

    def _service(self, branch: Branch) -> Service:
        return self.script.services[branch.task.service]

    def needs(self, branch: Branch) -> Needs:
        return Needs(self._service(branch).render, self._service(branch).needs_layout, branch.optional)

    def place(self, branch: Branch) -> str:
        return (self._list if branch.is_seed and self._list is not None else self.script).place(branch.line)

    async def is_wanted(self, branch: Branch, claim: Claim) -> bool:
        return not branch.visits or await self._may_have(branch.task, branch.visits, claim)

    async def _may_have(self, task: Task, url: str, claim: Claim) -> bool:
        """Every way into a service counts towards `once`, though only an event that asks for it is held to it."""
        if task.service not in self.script.once:
            return True
        return await claim(once_key(task.service, url)) or not task.once

    async def needs_browser(self, arrival: Arrival) -> bool:
        host = CrawlHost(self._runner, self._files, arrival)
        return await ServedRun(self.script, arrival.branch.task, arrival.replica, host, Harvest()).lacks_anything()

    def is_logged_out(self, page: Page) -> bool:
        return self.script.login is not None and self.script.login.is_needed(page)

    async def log_in(self, arrival: Arrival) -> None:
        assert self.script.login
        task = replace(self.script.login.task, variables=arrival.branch.task.variables)
        run = ServiceRun(self.script, task, arrival.replica, CrawlHost(self._runner, self._files, arrival), Harvest())
        await run.start()
        if failures := run.harvest.failures:
            raise PageError(f"LOGIN failed at {failures[0].place}: {failures[0].cause}")

    async def run(self, arrival: Arrival) -> None:
        replica, harvest, host = arrival.replica, arrival.harvest, CrawlHost(self._runner, self._files, arrival)
        task = replace(arrival.branch.task)  # a retry starts from the task as it was stored
        if arrival.branch.event:
            if replica.is_in_doubt:
                steps, scope = self._service(arrival.branch).steps, Scope({}, {})
                before = task.before if replica.page_before is None else outlook(steps, replica.page_before)
                await ServiceRun(self.script, task, replica, host, harvest).look_twice(steps, scope, before)
            if not await self._enter(arrival, task):
                return
        if arrival.branch.visits and isinstance(replica, Replica):
            self._waste.note_load(self._service(arrival.branch), replica)
        run = self.service_run(task, arrival, host)
        run.captions_forks = self._runner.browsing.options.is_traced
        try:
            await run.start()
        finally:
            for number, tally in harvest.steps.items():
                harvest.marks.add(f"{'matched' if tally.matches else 'ran'} {number}")
                if tally.misses:
                    self._note_misses(number, tally, arrival)
        if replica.download and replica.download.is_attachment and self._stores_files:
            await host.file()
        if run.read_nothing and not harvest.failures:
            self._report_empty(arrival)

    def service_run(self, task: Task, arrival: Arrival, host: Host) -> ServiceRun:
        return ServiceRun(self.script, task, arrival.replica, host, arrival.harvest)

    async def _enter(self, arrival: Arrival, task: Task) -> bool:
        """False if the service has had this page already: in the crawl under `once`, or higher up in the branch."""
        branch, replica = arrival.branch, arrival.replica
        if branch.is_next and replica.stayed:
            raise PageError("the loop's next page was skipped: the server sent no page, but a file or nothing")
        if task.service not in self.script.once and task.service not in self.script.looping:
            return True
        content = content_mark(self._service(branch).steps, replica.page)
        if not await self._is_first_time(arrival, content or replica.snapshot.digest()):
            return False
        if task.service in self.script.looping and self._comes_round(arrival, task, content):
            self._runner.browsing.count("loops_ended")
            return False
        return True

    async def _is_first_time(self, arrival: Arrival, content: str) -> bool:
        branch, task, url = arrival.branch, arrival.branch.task, arrival.replica.page.url
        if task.service not in self.script.once:
            return True
        has_new_content = await arrival.claim(f"{once_key(task.service, url)} {content}")
        if not branch.visits and page_identity(url) == page_identity(branch.position.url):
            return has_new_content or not task.once
        return url == branch.visits or await self._may_have(task, url, arrival.claim)

    def _comes_round(self, arrival: Arrival, task: Task, content: str | None) -> bool:
        replica, url = arrival.replica, arrival.replica.page.url
        file = replica.download.body if replica.download else b""

        def mark(*parts: str) -> str:
            return digest(" ".join([task.service, *parts]).encode() + file)[:16] + " "

        place = without_fragment(url)
        if mark(place, replica.snapshot.digest()) in task.seen:
            return True
        # Some servers answer any number past the last with the last page.
        if content and url != arrival.branch.position.url and mark(content) in task.seen:
            return True
        task.seen += "".join(mark(place, each) for each in sorted(replica.snapshot.digests()))
        task.seen += mark(content) if content else ""
        return False

    def _report_empty(self, arrival: Arrival) -> None:
        service, url = self._service(arrival.branch), arrival.replica.page.url
        self._runner.browsing.count("pages/no_match")
        arrival.harvest.lacks_values = True
        arrival.harvest.marks.add(f"empty {service.number}")
        logger.warning("%s: no VAR of %s matched on %s", self.script.place(service.line), service.name, url)

    def _note_misses(self, number: int, tally: Tally, arrival: Arrival) -> None:
        arrival.harvest.marks.add(f"missed {number}")
        self._runner.crawler.stats.inc_value("boded/values/null", tally.misses)
        example = f"{shorten(tally.missed_text, 60, placeholder='…')!r} on {arrival.replica.page.url}"
        total = self._misses.setdefault(number, Tally(missed_text=example))
        total.misses += tally.misses

    def _misses_remark(self, step: Var) -> str:
        wanted = " or ".join(
            filter(None, ["match" if step.match else "", step.form if step.cleaner.conversion.parse else ""])
        )
        if not (total := self._misses.get(step.number)):  # another worker, or an earlier run, met them
            return f"VAR {step.name} is null for some texts, which have no {wanted}"
        texts = "1 text" if total.misses == 1 else f"{total.misses:,} texts"
        return f"VAR {step.name} is null for {texts} with no {wanted}, such as {total.missed_text}"

    def advice(self) -> str:
        return self._waste.advice(self._runner.crawler.stats, self.script.file)

    def remarks(self, marks: set[str]) -> Iterable[str]:
        if self._ever and not self._runner.crawler.settings["BODED_SEEN"]:
            yield f'{self.script.place(self._ever[0].line)}: without BODED_SEEN, once="ever" holds for this crawl only'
        script, runner = self.script, self._runner
        yield from filter(None, (rows.remark for _, rows in script.files))
        column = ["column"] if script.files or script.inputs.has_url_list else []
        code = [step.js.source for step in script.steps if isinstance(step, Do | Var) and step.js]
        read = {"script", *column, *script.inputs.used, *named_in(self._wrappers.values(), code)}
        yield from unread(runner.arguments, read, runner.crawler.settings)
        for step in self.script.steps:
            place, selector = self.script.place(step.line), getattr(step, "selector", None)
            unmatched = f"ran {step.number}" in marks and f"matched {step.number}" not in marks
            if isinstance(step, Service) and f"empty {step.number}" in marks:
                yield f"{place}: on some pages no VAR of {step.name} matched; the warnings above name them"
            elif isinstance(step, Do) and f"cut {step.number}" in marks:
                yield f'{place}: DO was cut short by max="{step.max}"; there may be more'
            elif isinstance(step, Var) and f"missed {step.number}" in marks:
                yield f"{place}: {self._misses_remark(step)}"
            elif unmatched and (selector or isinstance(step, Var | Scrape)):
                source = f": {selector.source}" if selector else ""
                yield f"{place}: {step.tag} matched nothing in the whole crawl{source}"
