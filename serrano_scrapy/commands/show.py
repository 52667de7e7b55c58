"""`scrapy wrappers show`: a page as a script would read it."""

import sys
from argparse import Namespace
from collections.abc import Iterable

from scrapy.crawler import AsyncCrawlerProcess
from scrapy.settings import Settings

from serrano_scrapy.boded import attributes as kinds
from serrano_scrapy.boded.expressions import Selector
from serrano_scrapy.boded.replica import Blame, Impression
from serrano_scrapy.crawl.plan import Arrival, Plan
from serrano_scrapy.crawl.runner import JobRunner
from serrano_scrapy.dom.serialize import outer_html
from serrano_scrapy.dom.xpath import XPathError, value_of
from serrano_scrapy.errors import PageError, SetupError
from serrano_scrapy.playground.rehearsal import leave_no_trace
from serrano_scrapy.project.files import wrappers_folder
from serrano_scrapy.project.urls import names_file, web_url
from serrano_scrapy.replicas.viewer import Needs
from serrano_scrapy.spiders.base import JobSpider
from serrano_scrapy.state.branch import Branch
from serrano_scrapy.state.event import visit
from serrano_scrapy.state.trail import Position


class ShowPlan(Plan):
    makes_queries = False

    def __init__(self, url: str, selector: Selector | None, lines: list[str]) -> None:
        self.identity = {}
        self._url, self._selector, self._lines = url, selector, lines

    def seeds(self) -> Iterable[Branch]:
        return [Branch(Position(), visit(self._url))]

    def needs(self, branch: Branch) -> Needs:
        return Needs(layout=bool(self._selector and self._selector.needs_layout))

    def place(self, branch: Branch) -> str:
        return "show"

    async def run(self, arrival: Arrival) -> None:
        replica, selector = arrival.replica, self._selector

        def read() -> list[str]:
            page = replica.page
            if not selector:
                return [outer_html(page.root)]
            found = selector(page, None, {}, None)
            return [value_of(page, node) for node in found] if isinstance(found, list) else [str(found)]

        async def look() -> Impression:
            return Impression(is_unfinished=not read())

        try:
            await replica.look_twice(look, Blame.ANY)
            self._lines += read()
        except XPathError as error:
            raise PageError(str(error)) from None
        if selector and not self._lines:
            raise PageError(f"nothing matches {selector.source!r}")


def run(settings: Settings, words: list[str], options: Namespace) -> bool:
    selector, given, folder = _selector(options), words[0].strip(), wrappers_folder(settings)
    if not web_url(given) and not names_file(given, folder):
        raise SetupError(f"{given!r} is neither an http:// or https:// URL nor a file in {folder}")
    lines: list[str] = []

    class ShowSpider(JobSpider):
        name = "show"

        async def load_plan(self, runner: JobRunner) -> Plan:
            return ShowPlan(web_url(given) or runner.serve(given, folder), selector, lines)

    leave_no_trace(settings)
    process = AsyncCrawlerProcess(settings)
    crawler = process.create_crawler(ShowSpider)
    process.crawl(crawler, **options.arguments)
    process.start()
    sys.stdout.buffer.write("".join(f"{line}\n" for line in lines).encode(errors="replace"))
    return not (process.bootstrap_failed or crawler.stats.get_value("finish_reason_error"))


def _selector(options: Namespace) -> Selector | None:
    if options.css is not None and options.xpath is not None:
        raise SetupError("give only one of --css and --xpath")
    try:
        if options.css is not None:
            return kinds.CSS.parse(options.css)
        return None if options.xpath is None else kinds.XPATH.parse(options.xpath)
    except ValueError as error:
        raise SetupError(str(error)) from None
