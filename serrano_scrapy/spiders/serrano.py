"""The spider that runs Serrano wrappers on a list of URLs."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from scrapy.http import Response

from serrano_scrapy import project
from serrano_scrapy.browser import live
from serrano_scrapy.crawl.request import BranchRequest
from serrano_scrapy.errors import PageError, SetupError, SourceError, WrapperError
from serrano_scrapy.queries import PendingItem
from serrano_scrapy.replay.branch import Branch, visit
from serrano_scrapy.replay.trail import Position
from serrano_scrapy.routing import Routing
from serrano_scrapy.spiders.base import JobSpider
from serrano_scrapy.spiders.urls import names_file, read_urls, web_url

if TYPE_CHECKING:
    from serrano_scrapy.serrano import Unit


class SerranoSpider(JobSpider):
    """``scrapy crawl serrano -a wrapper=FILE -a url=URL``, or a subclass that sets `name` and `wrapper`."""

    name = "serrano"
    wrapper: str | None = None

    async def load(self) -> dict[str, str]:
        self._names = self.arguments.get("unit"), self.arguments.get("action")
        self._render = self.arguments.get("render", "auto").lower()
        if self._render not in ("auto", "always", "never"):
            raise SetupError(f"render is {self._render!r}; it must be auto, always or never")
        self.routing = Routing(self.crawler, self.wrapper or self.arguments.get("wrapper"))
        texts = self._read_urls()
        await self.routing.refresh()
        if not (wrapper := self.routing.wrapper):
            folder = project.wrappers_folder(self.settings)
            raise SetupError(f"name a wrapper with -a wrapper=FILE, or put document items in {folder}")
        wrapper.check_names(*self._names)
        for unit in wrapper.units():
            live.name_literals(unit, self.secrets)
        units = {self._unit(url): None for _, url in self._urls} if wrapper.routed else [self._unit(self._urls[0][1])]
        self.columns = list(dict.fromkeys(column for unit in units if unit for column in unit.columns))
        return self.routing.texts | texts

    def _read_urls(self) -> dict[str, str]:
        self._urls: list[tuple[int | None, str]] = []
        self._list, texts = "", {}
        if given := self.arguments.get("url"):
            if names_file(given, folder := project.wrappers_folder(self.settings)):
                given = self.serve(given, folder)
            if not (url := web_url(given.strip())):
                raise SetupError(f"url is {given!r}; it must be a URL that starts with http:// or https://")
            self._urls.append((None, url))
        if name := self.arguments.get("urls"):
            self._list = project.shown(Path(name))
            texts["list of URLs"] = project.read_text(Path(name))
            self._urls += read_urls(texts["list of URLs"], self._list)
            if not self._urls:
                raise SourceError("there is no URL in this file", self._list)
        if not self._urls:
            raise SetupError("name the pages: -a url=URL, or -a urls=FILE with one on each line")
        return texts

    def _unit(self, url: str) -> "Unit | None":
        try:
            return self.routing.select(url, *self._names)
        except WrapperError:  # the branch says so when it runs
            return None

    def seeds(self) -> Iterable[Branch]:
        return (Branch(Position(), visit(url), line=line) for line, url in self._urls)

    def rendering(self, branch: Branch) -> tuple[str, bool]:
        unit = self._unit(branch.url)
        return "always" if unit and unit.is_live and self._render != "never" else self._render, bool(
            unit and unit.needs_layout
        )

    def place(self, branch: Branch) -> str:
        return f"{self._list}:{branch.line}" if branch.line else "-a url"

    async def run(self, branch: BranchRequest, response: Response) -> None:
        replica = branch.replica
        await self.routing.refresh()
        unit = self.routing.select(replica.page.url, *self._names) or self.routing.select(
            branch.branch.url, *self._names
        )
        if not unit:
            raise PageError("no wrapper is for this URL")
        records = await live.records(unit, replica, self.arguments)
        branch.harvest.items += [PendingItem({}, record, replica.page.url) for record in records]
        branch.harvest.marks.add(f"{'matched' if records else 'ran'} {unit.file}:{unit.line}")

    def remarks(self, marks: set[str]) -> Iterable[str]:
        places = sorted(mark.removeprefix("ran ") for mark in marks if mark.startswith("ran "))
        return [
            f"{place}: each matched nothing in the whole crawl" for place in places if f"matched {place}" not in marks
        ]
