"""The plan of a crawl that runs Serrano wrappers on a list of URLs."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

from serrano_scrapy.boded import live
from serrano_scrapy.crawl.plan import Arrival, Plan
from serrano_scrapy.crawl.runner import JobRunner
from serrano_scrapy.errors import PageError, SetupError, WrapperError
from serrano_scrapy.plugin.queries import PendingItem
from serrano_scrapy.project.files import wrappers_folder
from serrano_scrapy.project.lists.pages import UrlList
from serrano_scrapy.project.routing import Routing
from serrano_scrapy.project.urls import names_file, web_url
from serrano_scrapy.replicas.viewer import Needs
from serrano_scrapy.spiders.arguments import named_in, unread
from serrano_scrapy.state.branch import Branch
from serrano_scrapy.state.event import visit
from serrano_scrapy.state.trail import Position
lazy from serrano_scrapy.serrano import Unit, finds

OWN_ARGUMENTS = ("wrapper", "url", "column", "unit", "action", "render")


class WrapperPlan(Plan):
    def __init__(self, runner: JobRunner, source: str | None) -> None:
        self._runner, self._settings, self.arguments = runner, runner.crawler.settings, runner.arguments
        self._names = self.arguments.get("unit"), self.arguments.get("action")
        self._render = self.arguments.get("render", "auto").lower()
        if self._render not in ("auto", "always", "if-needed", "never"):
            raise SetupError(f"render is {self._render!r}; it must be auto, always, if-needed or never")
        self.routing = Routing(runner.crawler, source)
        self._first: list[tuple[None, str]] = []
        self._list: UrlList | None = None

    async def load(self) -> None:
        await self._read_urls()
        await self.routing.refresh()
        if not (wrapper := self.routing.wrapper):
            folder = wrappers_folder(self._settings)
            raise SetupError(f"name a wrapper with -a wrapper=FILE, or put document items in {folder}")
        wrapper.check_names(*self._names)
        for unit in wrapper.units():
            live.name_literals(unit, self._runner.browsing.secrets)
        units = {self.unit(url): None for _, url in islice(self._urls(), None if wrapper.routed else 1)}
        self.columns = list(dict.fromkeys(column for unit in units if unit for column in unit.columns))
        self.identity = self.routing.texts | (
            self._list.identity() if self._list and self._runner.ledger.durable else {}
        )

    async def _read_urls(self) -> None:
        given, source = self.arguments.get("url"), self.arguments.get("urls")
        source = None if isinstance(source, str) and not source else source
        if not given and source is None:
            raise SetupError("name the pages: -a url=URL, or -a urls=FILE with one on each line")
        if given:
            if names_file(given, folder := wrappers_folder(self._settings)):
                given = self._runner.serve(given, folder)
            if not (url := web_url(given.strip())):
                raise SetupError(f"url is {given!r}; it must be a URL that starts with http:// or https://")
            self._first = [(None, url)]
        if source is not None:
            self._list = UrlList(source, self.arguments.get("column"))
            await self._list.read(self._runner.crawler)

    def _urls(self) -> Iterator[tuple[int | None, str]]:
        return chain(self._first, self._list or ())

    def unit(self, url: str) -> Unit | None:
        try:
            return self.routing.select(url, *self._names)
        except WrapperError:  # the branch says so when it runs
            return None

    def seeds(self) -> Iterable[Branch]:
        return (Branch(Position(), visit(url), line=line) for line, url in self._urls())

    def needs(self, branch: Branch) -> Needs:
        if not (unit := self.unit(branch.url)):
            return Needs(self._render)
        return Needs("always" if unit.is_live and self._render != "never" else self._render, unit.needs_layout)

    def place(self, branch: Branch) -> str:
        return self._list.place(branch.line) if self._list and (branch.line or not self._first) else "-a url"

    async def needs_browser(self, arrival: Arrival) -> bool:
        unit = self.unit(arrival.replica.page.url)
        return not unit or finds.lacks_anything(unit, arrival.replica.page)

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
        yield from (
            f"{place}: each matched nothing in the whole crawl" for place in places if f"matched {place}" not in marks
        )
        units = self.routing.wrapper.units() if self.routing.wrapper else ()  # a fetched document's are in no text
        read = named_in([*self.routing.texts.values(), *(str(unit.source) for unit in units)])
        yield from unread(self.arguments, {*read, *OWN_ARGUMENTS}, self._settings)
