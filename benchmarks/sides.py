"""The commands of the product and of its peers."""

import json
import subprocess
import sys
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from benchmarks.sites.base import Site

SCRIPTS = Path(__file__).with_name("scripts")
ADDON = {"ADDONS": json.dumps({"serrano_scrapy.Addon": 500})}
Command = list[str]


@dataclass(frozen=True)
class Trial:
    """One run of one side."""

    site: Site
    url: str
    folder: Path
    cleanup: ExitStack

    def feed(self, worker: int = 0) -> str:
        return str(self.folder / f"items{worker}.jsonl")

    def url_list(self) -> Path:
        path = self.folder / "urls.txt"
        path.write_text("".join(f"{self.url}/{number}\n" for number in range(len(self.site.items()))))
        return path


@dataclass(frozen=True)
class Side:
    name: str
    commands: Callable[[Trial], list[Command]]  # which run at the same time


def _scrapy(command: Command, settings: dict[str, str], **arguments: object) -> Command:
    words = ["env", "SCRAPY_SETTINGS_MODULE=benchmarks.settings", sys.executable, "-m", "scrapy", *command]
    for flag, values in ("-a", arguments), ("-s", settings):
        words += [word for name, value in values.items() for word in (flag, f"{name}={value}")]
    return words


def _crawl(spider: str, feed: str, settings: dict[str, str], **arguments: object) -> Command:
    return _scrapy(["crawl", spider, "-O", feed], settings, **arguments)


def _boded(script: str, trial: Trial, worker: int = 0, **settings: str) -> Command:
    return _crawl("boded", trial.feed(worker), ADDON | settings, script=SCRIPTS / f"{script}.xml", start=trial.url)


def _spider(module: str, spider: str, trial: Trial, **arguments: object) -> Command:
    return _crawl(spider, trial.feed(), {"SPIDER_MODULES": f"benchmarks.peers.{module}"}, **arguments)


def _program(name: str, module: str, argument: str) -> Side:
    return Side(name, lambda trial: [[sys.executable, "-m", f"benchmarks.{module}", argument, trial.url, trial.feed()]])


def boded(script: str, name: str = "BODED") -> Side:
    return Side(name, lambda trial: [_boded(script, trial)])


def tuned(script: str) -> Side:
    """What `wrappers tune` makes of the script. The tuning itself is not timed."""

    def commands(trial: Trial) -> list[Command]:
        result = trial.folder / "tuned.xml"
        tune = ["wrappers", "tune", str(SCRIPTS / f"{script}.xml"), "--output", str(result)]
        subprocess.run(
            _scrapy(tune, ADDON, start=trial.url), cwd=SCRIPTS.parent.parent, check=True, capture_output=True
        )
        return [_crawl("boded", trial.feed(), ADDON, script=result, start=trial.url)]

    return Side("tuned", commands)


def with_jobdir(script: str) -> Side:
    return Side("with JOBDIR", lambda trial: [_boded(script, trial, JOBDIR=str(trial.folder / "job"))])


def workers(script: str, count: int) -> Side:
    def commands(trial: Trial) -> list[Command]:
        from tests.redis_server import RedisServer  # only this row needs the redis extra

        url = trial.cleanup.enter_context(RedisServer(trial.folder)).url
        return [_boded(script, trial, worker, BODED_REDIS_URL=url, BODED_JOB="benchmark") for worker in range(count)]

    return Side(f"{count} worker" + "s" * (count > 1), commands)


def scrapy_playwright(plan: str) -> Side:
    return Side(
        "scrapy-playwright",
        lambda trial: [_spider("with_scrapy_playwright", "planned", trial, url=trial.url, plan=plan)],
    )


def crawlee(plan: str) -> Side:
    return _program("Crawlee", "peers.with_crawlee", plan)


def playwright(plan: str) -> Side:
    return _program("Playwright", "peers.with_playwright", plan)


def bare_playwright(plan: str) -> Side:
    return _program("bare Playwright", "peers.with_bare_playwright", plan)


def scrapy(spider: str) -> Side:
    return Side("Scrapy", lambda trial: [_spider("with_scrapy", spider, trial, url=trial.url)])


def in_process(name: str) -> Side:
    return _program(name, "in_process", name)


SERRANO = Side(
    "Serrano",
    lambda trial: [_crawl("serrano", trial.feed(), ADDON, wrapper=SCRIPTS / "record.json", urls=trial.url_list())],
)
LIGHTPANDA = _program("Lightpanda", "peers.with_lightpanda", "links")
ADAPTIVE_CRAWLEE = _program("adaptive Crawlee", "peers.with_adaptive_crawlee", "li > a")
SCRAPY_RECORDS = Side("Scrapy", lambda trial: [_spider("with_scrapy", "records", trial, urls=trial.url_list())])
