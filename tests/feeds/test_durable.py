"""Real crawls. One process writes several feeds at once, which saves starting Scrapy for each."""

import csv
import gzip
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from scrapy.extensions.feedexport import FeedExporter
from scrapy.settings import Settings

from serrano_scrapy.feeds.durable import JobFeedExporter, configure_feeds
from tests.feeds import spider
from tests.redis_server import RedisServer

ITEMS = [spider.item(n) for n in range(60)]
OLD = {"old.jsonl": '{"was": "here"}\n', "old.csv": "was\r\nhere\r\n"}
NEW = ["new.json", "new.jsonl", "new.csv"]


@pytest.fixture
def crawl(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, content in OLD.items():
        Path(name).write_text(content)

    def run(*words, status=0, **settings):
        command = [sys.executable, "-m", "scrapy", "runspider", spider.__file__, *words]
        settings = {"TELNETCONSOLE_ENABLED": 0, "REMOTE_CONTROL_ENABLED": 0, "LOG_LEVEL": "ERROR"} | settings
        command += [f"-s{name}={value}" for name, value in settings.items()]
        environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
        done = subprocess.run(command, capture_output=True, text=True, env=environment, timeout=120)
        assert done.returncode == status, done.stderr
        assert status or "ERROR" not in done.stderr, done.stderr
        return done.stderr

    return run


def read(name):
    with gzip.open(name, "rt") if name.endswith(".gz") else open(name, newline="") as file:
        if ".csv" in name:
            return [{key: cell for key, cell in row.items() if cell != ""} for row in csv.DictReader(file)]
        return json.load(file) if name.endswith(".json") else [json.loads(line) for line in file]


def contents():
    return {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}


def test_a_resumed_job_has_each_item_once_in_every_feed(crawl):
    Path("over.jsonl").write_text("stale")
    feeds = {name: {} for name in NEW} | {name: {"mode": "append"} for name in OLD}
    feeds["over.jsonl"] = {"mode": "overwrite"}
    feeds["part/%(batch_id)d.json"] = {"batch_item_count": 25}
    feeds["new.csv.gz"] = {"format": "csv", "postprocessing": ["scrapy.extensions.postprocessing.GzipPlugin"]}
    settings = {"JOBDIR": "job", "FEED_MODE": "create", "FEEDS": json.dumps(feeds)}
    crawl("-adie=30", status=-9, **settings)
    crawl("-astop=50", **settings)
    crawl("-adie=55", status=-9, **settings)
    crawl(**settings)
    for name in *NEW, "over.jsonl", "new.csv.gz":
        assert read(name) == ITEMS
    for name in OLD:
        assert read(name) == [{"was": "here"}, *ITEMS]
    assert [item for path in sorted(Path("part").iterdir()) for item in read(str(path))] == ITEMS

    before = contents()
    assert "total has changed" in crawl("-atotal=5", status=1, **settings)
    assert contents() == before

    with open("old.jsonl", "a") as file:
        file.write('{"another": "crawl"}\n')
    before = contents()
    assert "old.jsonl has been changed" in crawl(status=1, **settings)
    assert contents() == before


@pytest.mark.parametrize("job", ["", "job"])
def test_a_feed_that_would_lose_the_items_is_refused(crawl, job):
    before = contents()
    assert "old.csv exists" in crawl("-onew.json", "-oold.csv", status=1, FEED_MODE="create", JOBDIR=job)
    assert contents() == before


def test_an_ordinary_crawl_appends(crawl):
    crawl("-oold.csv", "-oold.jsonl")
    assert read("old.csv") == read("old.jsonl") == [{"was": "here"}, *ITEMS]


def test_a_feed_that_fails_gives_status_1(crawl):
    Path("2.json").write_text("[]")
    assert "incomplete" in crawl("-o%(batch_id)d.json", status=1, FEED_MODE="create", FEED_EXPORT_BATCH_ITEM_COUNT=40)


def test_only_the_last_worker_writes_and_may_write_again(crawl, tmp_path):
    feeds = {"old.csv": {"mode": "append"}, "old.jsonl": {"mode": "overwrite"}, "new.json": {"mode": "create"}}
    with RedisServer(tmp_path) as server:
        settings = {"BODED_REDIS_URL": server.url, "BODED_JOB": "job", "FEEDS": json.dumps(feeds)}
        before = contents()
        crawl("-astop=30", **settings)
        assert contents() == before
        for _ in range(2):
            crawl(**settings)
            assert read("new.json") == read("old.jsonl") == ITEMS
            assert read("old.csv") == [{"was": "here"}, *ITEMS]


def test_the_users_own_components_stay():
    own = {"EXTENSIONS": {FeedExporter: None}, "FEED_EXPORTERS": {"csv": "own.Csv"}}
    settings = Settings(own)
    configure_feeds(settings)
    assert settings.getdict("EXTENSIONS") == {FeedExporter: None}
    assert settings.getdict("FEED_EXPORTERS")["csv"] == "own.Csv"


def test_setting_up_twice_is_harmless():
    settings = Settings()
    settings.set("EXTENSIONS", '{"scrapy.extensions.feedexport.FeedExporter": 7}', "cmdline")
    for _ in range(2):
        configure_feeds(settings)
    assert settings.getdict("EXTENSIONS") == {FeedExporter: None, JobFeedExporter: 7}
