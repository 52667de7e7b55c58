"""The crawl that the playground lives in, so that its pages go through the project's settings and middlewares."""

import asyncio
import webbrowser
from collections.abc import AsyncIterator
from dataclasses import dataclass
from functools import cache
from threading import Thread
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from scrapy.settings import BaseSettings

from serrano_scrapy.crawl.logs import hide_in_logs
from serrano_scrapy.crawl.runner import JobRunner
from serrano_scrapy.errors import SetupError
from serrano_scrapy.net.secrecy import secrets_of
from serrano_scrapy.playground.passwords import Passwords
from serrano_scrapy.playground.rehearsal import leave_no_trace
from serrano_scrapy.playground.server import serving
from serrano_scrapy.playground.session import Session
from serrano_scrapy.playground.stage import Stage
from serrano_scrapy.playground.workspace import Workspace
from serrano_scrapy.project.files import wrappers_folder
from serrano_scrapy.project.urls import names_file, web_url
from serrano_scrapy.spiders.base import JobSpider
from serrano_scrapy.state.secrets import Secrets


@dataclass(frozen=True)
class Launch:
    process: Any
    url: str
    port: int
    open_browser: bool


class PlaygroundSpider(JobSpider):
    name = "playground"
    launch: Launch

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        leave_no_trace(settings)
        limits = [name for name in settings if str(name).startswith("CLOSESPIDER_")]
        settings.setdict({"BODED_IMAGES": True, **dict.fromkeys(limits, 0)}, "spider")

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        crawler.settings.replace_in_component_priority_dict("EXTENSIONS", Secrets, Passwords)
        return spider

    async def start(self) -> AsyncIterator[Any]:
        try:
            await self._play()
        except SetupError as error:
            self.logger.error("%s", error)
            raise CloseSpider("refused", error=True) from None
        return
        yield

    async def _play(self) -> None:
        launch, folder = self.launch, wrappers_folder(self.settings)
        runner, passwords = JobRunner.of(self.crawler), secrets_of(self.crawler)
        assert isinstance(passwords, Passwords)
        passwords.adopt(self.arguments)
        hide_in_logs(passwords)

        @cache
        def locate(given: str) -> str:
            if url := web_url(given):
                return url
            if not names_file(given, folder):
                raise SetupError(f"{given!r} is neither an http:// or https:// URL nor a file in {folder}")
            return runner.serve(given, folder)

        locate(launch.url)
        stage = Stage(runner.browsing, self.arguments, locate)
        workspace = Workspace(folder, self.settings, self.arguments, passwords)
        try:
            async with serving(Session(launch.url, stage, workspace), launch.process, launch.port) as address:
                print(f"The playground is at {address}\nPress Ctrl-C to end it.", flush=True)
                if launch.open_browser:
                    Thread(target=webbrowser.open, args=(address,), daemon=True).start()
                await asyncio.Future()  # Scrapy cancels this when it closes the spider.
        finally:
            runner.browsing.stop()
