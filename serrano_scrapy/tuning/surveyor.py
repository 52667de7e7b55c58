"""Runs the crawls of one tuning, with the project's settings but none of its outputs."""

import asyncio
import logging
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from time import perf_counter
from typing import Any, Self

from scrapy.crawler import AsyncCrawlerRunner, Crawler
from scrapy.settings import BaseSettings

from serrano_scrapy.crawl.plan import Plan
from serrano_scrapy.crawl.runner import JobRunner
from serrano_scrapy.crawl.signals import branch_ended
from serrano_scrapy.errors import SetupError
from serrano_scrapy.net.secrecy import secrets_of
from serrano_scrapy.spiders.base import JobSpider
from serrano_scrapy.tuning.choice import ChoosingLedger, Spread, same_as
from serrano_scrapy.tuning.edits import Variant
from serrano_scrapy.tuning.plan import SurveyPlan
from serrano_scrapy.tuning.recorder import Recorder, RecorderMiddleware
from serrano_scrapy.tuning.survey import Survey, Way
from serrano_scrapy.upkeep.crawls import ISOLATION, LOGGER

BROWSER_WORK = ("pages/rendered", "replays", "links/plain", "links/handled")
LIMITS = ("TIMEOUT", "ITEMCOUNT", "PAGECOUNT", "ERRORCOUNT", "TIMEOUT_NO_ITEM", "PAGECOUNT_NO_ITEM")
# With the HTTP cache on, each crawl has the same dates and the same port for the script's folder. It stores nothing.
REPEATABLE = {"HTTPCACHE_ENABLED": True, "HTTPCACHE_IGNORE_SCHEMES": ["http", "https"]}


@dataclass
class Surveyor:
    runner: AsyncCrawlerRunner
    path: Path
    arguments: Mapping[str, str]
    pages: int
    scratch: Path  # a folder for what a crawl would store
    _recorder: Recorder = field(default_factory=Recorder)
    _written: Survey | None = None

    async def survey(self, variant: Variant, is_live: bool = False) -> Survey:
        """The first is of the script as written. Later ones run the same branches, up to the first difference."""
        if self._written:  # no crawl knows of the last one's last request
            await asyncio.sleep(self.runner.settings.getfloat("DOWNLOAD_DELAY"))
        self._recorder.begin(may_write=not self._written, is_live=is_live)
        own = {"name": self.path.stem, "logger": logging.getLogger(LOGGER), "recorder": self._recorder}
        own |= {"surveyor": self, "variant": variant, "written": self._written}
        crawler = self.runner.create_crawler(type("SurveySpider", (SurveySpider,), own))
        await self.runner.crawl(crawler, **self.arguments)
        job, stats, hide = JobRunner.of(crawler), crawler.stats, secrets_of(crawler).hide
        if job.refusal or (reason := stats.get_value("finish_reason")) != "finished":
            raise SetupError(hide(str(job.refusal or f"the crawl was stopped ({reason})")))
        assert isinstance(job.plan, SurveyPlan)
        survey = job.plan.survey
        survey.browser_work = sum(stats.get_value(f"boded/{name}", 0) for name in BROWSER_WORK)
        survey.runs_ahead = bool(stats.get_value("boded/events/ahead"))
        survey.has_tried_links = bool(stats.get_value("boded/links/plain"))
        self._written = written = self._written or survey
        if not survey.difference and (
            missing := [each for way, each in written.visits.items() if way not in survey.visits]
        ):
            survey.difference = f"it does not reach {missing[0].url}"
        survey.difference = hide(survey.difference)
        for visit in survey.visits.values():
            visit.failures = list(map(hide, visit.failures))
        return survey

    def isolation(self, settings: BaseSettings) -> dict[str, Any]:
        stores = {name: str(self.scratch) for name in ("FILES_STORE", "IMAGES_STORE") if settings[name]}
        stores["HTTPCACHE_DIR"] = str(self.scratch)
        no_limits = {f"CLOSESPIDER_{name}": 0 for name in LIMITS}
        return ISOLATION | REPEATABLE | stores | no_limits | {"BODED_TRACE": None}


class SurveySpider(JobSpider):
    surveyor: Surveyor
    recorder: Recorder
    variant: Variant
    written: Survey | None

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        settings = crawler.settings  # what `update_settings` changes, the runner's settings may overwrite
        settings.setdict(cls.surveyor.isolation(settings), "cmdline")
        # After all others but the one that counts what goes out.
        settings.set_in_component_priority_dict("DOWNLOADER_MIDDLEWARES", RecorderMiddleware, 9_999)
        return super().from_crawler(crawler, *args, **kwargs)

    async def load_plan(self, runner: JobRunner) -> Plan:
        assert self.crawler.get_downloader_middleware(RecorderMiddleware), "else POSTs would be repeated"
        plan = SurveyPlan(runner, self.surveyor.path, self.variant, self.written, self.recorder)
        await plan.load()
        survey, began = plan.survey, perf_counter()

        def on_start(way: Way) -> None:
            self.recorder.way = way

        def on_end() -> None:
            survey.seconds = perf_counter() - began

        if self.written:
            choose = same_as(self.written.visits, lambda: bool(survey.difference))
        else:
            choose = Spread(plan.script, self.surveyor.pages)
        runner.ledger = ChoosingLedger(runner.ledger, choose, on_start)
        self.crawler.signals.connect(plan.note_ending, branch_ended)
        self.crawler.signals.connect(on_end, branch_ended, weak=False)
        return plan
