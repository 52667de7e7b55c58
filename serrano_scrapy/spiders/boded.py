"""The spider that runs a BODED script."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from scrapy.http import Response

from serrano_scrapy import project
from serrano_scrapy.boded.run import Run, once_key
from serrano_scrapy.boded.script import Script, Service
from serrano_scrapy.boded.steps import Do, Issuing, Scrape, Var
from serrano_scrapy.browser import live
from serrano_scrapy.crawl.files import Files
from serrano_scrapy.crawl.request import BranchRequest
from serrano_scrapy.dom.page import Element
from serrano_scrapy.errors import ScriptError, SetupError, Skipped
from serrano_scrapy.pipeline import SerranoPipeline
from serrano_scrapy.queries import PendingItem
from serrano_scrapy.replay.branch import Branch, visit
from serrano_scrapy.replay.http import digest, without_fragment
from serrano_scrapy.replay.trail import Position
from serrano_scrapy.response import PageResponse
from serrano_scrapy.spiders.base import JobSpider
from serrano_scrapy.spiders.urls import web_start

if TYPE_CHECKING:
    from serrano_scrapy.serrano import Record, Unit


class BodedSpider(JobSpider):
    """``scrapy crawl boded -a script=NAME``, or a subclass that sets `name` and `script`."""

    name = "boded"
    script: str | None = None
    runner: Callable[..., Run] = Run  # a recording puts its own here

    def read(self) -> tuple[Script, dict[str, str]]:
        """Sets `path`. Gives the script, and the text of each wrapper that it names."""
        if not (name := self.script or self.arguments.get("script")):
            raise SetupError("name a script: scrapy crawl boded -a script=FILE")
        self.path = project.find_file(name, ".xml", self.settings)
        return project.read_script(self.path, self.settings, self.arguments)

    async def load(self) -> dict[str, str]:
        self.program, wrappers = self.read()
        self.columns = self.program.columns
        self.makes_queries = bool(wrappers or self.settings["BODED_BODEDLETS"])
        scrolls = any(isinstance(step, Do) and step.repeat and step.type == "ONSCROLL" for step in self.program.steps)
        self.browsing.options = replace(self.browsing.options, scrolls=scrolls)
        self.files = Files(self.crawler)
        self._name_secrets(self.program)
        for service in self.program.services.values():
            if service.reads_file and not self.settings["FILES_STORE"]:
                raise ScriptError("file() needs the FILES_STORE setting", self.program.file, service.line)
        self._start_url = self._resolve_start(self.program)
        return (
            {"script": self.program.text}
            | {f"wrapper {name}": text for name, text in wrappers.items()}
            | {f"argument {name}": value for name, value in self.program.from_environment.items()}
        )

    def _name_secrets(self, script: Script) -> None:
        for name, value in script.from_environment.items():
            self.secrets.add(f"argument {name}", value, secret=True)
        for step in script.steps:
            if isinstance(step, Issuing) and step.value and not step.value.names:
                self.secrets.values[f"step {step.number}"] = step.value.source
            for unit in step.wrapper.units() if isinstance(step, Scrape) else ():
                live.name_literals(unit, self.secrets)

    def _resolve_start(self, script: Script) -> str:
        folder = self.path.resolve().parent
        return web_start(script, folder) or self.serve(script.start, folder)

    def seeds(self) -> Iterable[Branch]:
        return [Branch(Position(), visit(self._start_url), self.program.first_service.task, self.program.init.line)]

    def _service(self, branch: Branch) -> Service:
        return self.program.services[branch.task["service"]]

    def rendering(self, branch: Branch) -> tuple[str, bool]:
        return self._service(branch).render, self._service(branch).needs_layout

    def place(self, branch: Branch) -> str:
        return self.program.place(branch.line)

    async def is_wanted(self, branch: BranchRequest) -> bool:
        return not branch.branch.visits or await self._may_have(branch, branch.branch.visits)

    async def _may_have(self, branch: BranchRequest, url: str) -> bool:
        """Every way into a service counts towards `once`, though only an event that asks for it is held to it."""
        task = branch.branch.task
        if task["service"] not in self.program.once:
            return True
        return await self.job.claim(once_key(task["service"], url), branch.entry) or not task.get("once")

    async def run(self, branch: BranchRequest, response: Response) -> None:
        replica, host = branch.replica, _Host(self, branch, response)
        task = dict(branch.branch.task)  # a retry starts from the task as it was stored
        if branch.branch.action and not await self._enter(branch, task):
            return
        run = self.runner(self.program, task, replica, host, branch.harvest)
        try:
            await run.start()
        finally:
            for number, tally in branch.harvest.steps.items():
                branch.harvest.marks.add(f"{'matched' if tally.matches else 'ran'} {number}")
        if replica.download and replica.download.is_attachment and self.settings["FILES_STORE"]:
            await host.file()
        if run.read_nothing and not branch.harvest.failures:
            self._report_empty(branch)

    async def _enter(self, branch: BranchRequest, task: dict[str, Any]) -> bool:
        """False if the service has had this URL already under `once`, or this page higher up in the branch."""
        replica = branch.replica
        if replica.page.url != branch.branch.visits and not await self._may_have(branch, replica.page.url):
            return False
        if task["service"] in self.program.looping:
            page = f"{task['service']} {without_fragment(replica.page.url)} {replica.view.digest()}"
            mark = digest(page.encode() + (replica.download.body if replica.download else b""))[:16] + " "
            if mark in task.get("seen", ""):
                self.browsing.count("loops_ended")
                return False
            task["seen"] = task.get("seen", "") + mark
        return True

    def _report_empty(self, branch: BranchRequest) -> None:
        service = self._service(branch.branch)
        self.browsing.count("pages/no_match")
        branch.harvest.marks.add(f"empty {service.number}")
        self.logger.warning(
            "%s: no VAR of %s matched on %s", self.program.place(service.line), service.name, branch.replica.page.url
        )

    def remarks(self, marks: set[str]) -> Iterable[str]:
        for step in self.program.steps:
            place, selector = self.program.place(step.line), getattr(step, "selector", None)
            unmatched = f"ran {step.number}" in marks and f"matched {step.number}" not in marks
            if isinstance(step, Service) and f"empty {step.number}" in marks:
                yield f"{place}: on some pages no VAR of {step.name} matched; the warnings above name them"
            elif unmatched and (selector or isinstance(step, Var | Scrape)):
                source = f": {selector.source}" if selector else ""
                yield f"{place}: {step.tag} matched nothing in the whole crawl{source}"


class _Host:
    """The crawl, as one branch's steps see it."""

    def __init__(self, spider: BodedSpider, branch: BranchRequest, response: Response) -> None:
        self.timeout = spider.browsing.options.timeout
        self._spider, self._replica, self._response = spider, branch.replica, response
        self._saved: tuple[object, str] = None, ""

    async def file(self) -> str:
        download = self._replica.download
        if download and download is not self._saved[0]:
            self._saved = download, await self._spider.files.save(download)
        return self._saved[1] if download else ""

    def response(self) -> Response:
        return PageResponse.of(self._replica.page, self._response)

    def pending(self, record: "Record", fields: dict[str, Any]) -> PendingItem:
        return PendingItem(fields, record, self._replica.page.url)

    def finished(self, item: Any) -> Any:
        pipeline = self._spider.crawler.get_item_pipeline(SerranoPipeline)
        return pipeline.finish(item) if pipeline and isinstance(item, PendingItem) else item

    async def act(self, unit: "Unit", context: dict[str, Any], within: Element | None = None) -> Any:
        return await live.act(unit, self._replica, context, within)

    def skipped(self, cause: Skipped) -> None:
        self._spider.skipped(cause)
