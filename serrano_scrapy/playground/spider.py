"""The crawl that the playground lives in, so that its pages go through the project's settings and middlewares."""

from collections.abc import AsyncIterator, Awaitable, Callable
from functools import cache
from typing import Any, Self

from scrapy.crawler import AsyncCrawlerProcess, Crawler
from scrapy.exceptions import CloseSpider
from scrapy.settings import BaseSettings, Settings

from serrano_scrapy.crawl.logs import hide_in_logs
from serrano_scrapy.crawl.runner import JobRunner
from serrano_scrapy.errors import SetupError, SourceError
from serrano_scrapy.net.secrecy import secrets_of
from serrano_scrapy.playground.passwords import Passwords
from serrano_scrapy.playground.rehearsal import leave_no_trace
from serrano_scrapy.playground.session import Session
from serrano_scrapy.playground.stage import Stage
from serrano_scrapy.playground.workspace import Workspace
from serrano_scrapy.project.urls import names_file, web_url
from serrano_scrapy.spiders.base import JobSpider
from serrano_scrapy.state.secrets import Secrets

type Work = Callable[[Session, AsyncCrawlerProcess], Awaitable[None]]


def run_session(settings: Settings, subject: str, arguments: dict[str, str], work: Work) -> bool:
    """Runs `work` in a crawl of its own, and says whether all went well."""
    leave_no_trace(settings)  # Before the process logs its first lines.
    process = AsyncCrawlerProcess(settings)
    given = {"subject": subject, "work": staticmethod(lambda session: work(session, process))}
    crawler = process.create_crawler(type("PlaygroundSpider", (PlaygroundSpider,), given))
    process.crawl(crawler, **arguments)
    process.start()
    return not (process.bootstrap_failed or crawler.stats.get_value("finish_reason_error"))


class PlaygroundSpider(JobSpider):
    name = "playground"
    subject: str
    work: Callable[[Session], Awaitable[None]]

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        leave_no_trace(settings)
        limits = [name for name in settings if str(name).startswith("CLOSESPIDER_")]
        settings.setdict(dict.fromkeys(limits, 0), "spider")

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        crawler.settings.replace_in_component_priority_dict("EXTENSIONS", Secrets, Passwords)
        return spider

    async def start(self) -> AsyncIterator[Any]:
        try:
            await self._play()
        except (SetupError, SourceError) as error:
            self.logger.error("%s", error)
            raise CloseSpider("refused", error=True) from None
        return
        yield

    async def _play(self) -> None:
        runner, passwords = JobRunner.of(self.crawler), secrets_of(self.crawler)
        assert isinstance(passwords, Passwords)
        passwords.adopt(self.arguments)
        hide_in_logs(passwords)
        workspace = Workspace(self.subject, self.settings, self.arguments, passwords)
        folder = workspace.folder

        @cache
        def locate(given: str) -> str:
            if url := web_url(given):
                return url
            if not names_file(given, folder):
                raise SetupError(f"{given!r} is neither an http:// or https:// URL nor a file in {folder}")
            return runner.serve(given, folder)

        if not workspace.opened:
            locate(workspace.url)
        stage = Stage(runner.browsing, self.arguments, locate)
        try:
            await self.work(Session(stage, workspace))
        finally:
            runner.browsing.stop()
