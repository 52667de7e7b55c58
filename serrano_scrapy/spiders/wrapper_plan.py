"""The plan of a crawl that runs Serrano wrappers on a list of URLs."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from serrano_scrapy.boded import live
from serrano_scrapy.crawl.plan import Arrival, Plan
from serrano_scrapy.crawl.runner import JobRunner
from serrano_scrapy.errors import PageError, SetupError, SourceError, WrapperError
from serrano_scrapy.plugin.queries import PendingItem
from serrano_scrapy.project.files import read_text, shown, wrappers_folder
from serrano_scrapy.project.routing import Routing
from serrano_scrapy.project.urls import names_file, read_urls, web_url
from serrano_scrapy.replicas.replica import Needs
from serrano_scrapy.state.branch import Branch
from serrano_scrapy.state.event import visit
from serrano_scrapy.state.trail import Position

if TYPE_CHECKING:
    from serrano_scrapy.serrano import Unit


class WrapperPlan(Plan):
    def __init__(self, runner: JobRunner, source: str | None) -> None:
        self._runner, self._settings, self.arguments = runner, runner.crawler.settings, runner.arguments
        self._names = self.arguments.get("unit"), self.arguments.get("action")
        self._render = self.arguments.get("render", "auto").lower()
        if self._render not in ("auto", "always", "never"):
            raise SetupError(f"render is {self._render!r}; it must be auto, always or never")
        self.routing = Routing(runner.crawler, source)

    async def load(self) -> None:
        texts = self._read_urls()
        await self.routing.refresh()
        if not (wrapper := self.routing.wrapper):
            folder = wrappers_folder(self._settings)
            raise SetupError(f"name a wrapper with -a wrapper=FILE, or put document items in {folder}")
        wrapper.check_names(*self._names)
        for unit in wrapper.units():
            live.name_literals(unit, self._runner.browsing.secrets)
        units = {self.unit(url): None for _, url in self._urls} if wrapper.routed else [self.unit(self._urls[0][1])]
        self.columns = list(dict.fromkeys(column for unit in units if unit for column in unit.columns))
        self.identity = self.routing.texts | texts

    def _read_urls(self) -> dict[str, str]:
        self._urls: list[tuple[int | None, str]] = []
        self._list, texts = "", {}
        if given := self.arguments.get("url"):
            if names_file(given, folder := wrappers_folder(self._settings)):
                given = self._runner.serve(given, folder)
            if not (url := web_url(given.strip())):
                raise SetupError(f"url is {given!r}; it must be a URL that starts with http:// or https://")
            self._urls.append((None, url))
        if name := self.arguments.get("urls"):
            self._list = shown(Path(name))
            texts["list of URLs"] = read_text(Path(name))
            self._urls += read_urls(texts["list of URLs"], self._list)
            if not self._urls:
                raise SourceError("there is no URL in this file", self._list)
        if not self._urls:
            raise SetupError("name the pages: -a url=URL, or -a urls=FILE with one on each line")
        return texts

    def unit(self, url: str) -> Unit | None:
        try:
            return self.routing.select(url, *self._names)
        except WrapperError:  # the branch says so when it runs
            return None

    def seeds(self) -> Iterable[Branch]:
        return (Branch(Position(), visit(url), line=line) for line, url in self._urls)

    def needs(self, branch: Branch) -> Needs:
        if not (unit := self.unit(branch.url)):
            return Needs(self._render)
        return Needs("always" if unit.is_live and self._render != "never" else self._render, unit.needs_layout)

    def place(self, branch: Branch) -> str:
        return f"{self._list}:{branch.line}" if branch.line else "-a url"

    async def run(self, arrival: Arrival) -> None:
        replica = arrival.replica
        await self.routing.refresh()
        unit = self.routing.select(replica.page.url, *self._names) or self.routing.select(
            arrival.branch.url, *self._names
        )
        if not unit:
            raise PageError("no wrapper is for this URL")
        records = await live.found_records(unit, replica, self.arguments)
        arrival.harvest.items += [PendingItem({}, record, replica.page.url) for record in records]
        arrival.harvest.marks.add(f"{'matched' if records else 'ran'} {unit.file}:{unit.line}")

    def remarks(self, marks: set[str]) -> Iterable[str]:
        places = sorted(mark.removeprefix("ran ") for mark in marks if mark.startswith("ran "))
        return [
            f"{place}: each matched nothing in the whole crawl" for place in places if f"matched {place}" not in marks
        ]
