"""Jobs that outlive a process: in a JOBDIR, and on Redis."""

import csv
import json
import random
import signal
import sqlite3
import time
from contextlib import closing

import pytest

from tests.crawl.cases import OUT
from tests.redis_server import RedisServer
from tests.support.archive import STEPS, Archive, pages_served
from tests.support.processes import descendants, kill, wait_until
from tests.support.project import REPOSITORY, SAVE, click_each, in_any_order, saved
from tests.support.server import Answer, as_json

JOB = {"JOBDIR": "job"}


def read_feed(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {".csv": lambda: list(csv.DictReader(file)), ".json": lambda: json.load(file)}.get(
            path.suffix, lambda: list(map(json.loads, file))
        )()


@pytest.mark.parametrize(
    ("build", "flag", "feed"),
    [
        ("static", "-o", "items.csv"),
        ("spa", "-O", "items.json"),
        ("scripted", "-o", "items.jsonl"),
    ],
)
def test_crawls_killed_at_random_moments_give_each_item_once(project, site, background, build, flag, feed):
    chance, archive = random.Random(build), Archive(6, 10)
    served = site(archive, latency=0.03)
    project.script(STEPS)
    words = project.words("test", feed, flag, JOB | {"FEED_MODE": "create"}, start=f"{served.url}/{build}")
    for moment in sorted(chance.sample(range(1, archive.page_count), 4)):
        crawl = background(*words)
        wait_until(lambda moment=moment, crawl=crawl: pages_served(served) >= moment or crawl.poll() is not None)
        time.sleep(chance.random() / 20)
        if chance.random() < 0.25:
            crawl.send_signal(signal.SIGINT)
        else:
            kill([*descendants(crawl), crawl])
        crawl.wait(20)
    for _ in range(2):  # a finished job writes its feed again
        result = project.scrapy(*words)
        assert result.status == 0, result.tail
        assert in_any_order(read_feed(project.root / feed)) == in_any_order(archive.items)
    assert pages_served(served) <= archive.page_count + 4 * archive.sections


def test_only_what_failed_is_tried_again_and_posts_are_not(project, site):
    page = OUT + (
        "<a href=/fine>x</a><b onclick=\"fetch('/order', {method: 'POST'}).then(() => "
        "fetch('/receipt')).then(r => r.json()).then(done)\">x</b>"
    )
    served = site({"/": page, "/fine": "<p id=out>fine", "/order": "ok", "/receipt": Answer(status=503)})
    steps = SAVE + click_each("a") + "<DO css='b'/>" + SAVE
    project.run(served.url, steps, JOB, Leaf=SAVE).expect(saved("early", "fine"), 1)
    served.pages["/receipt"] = as_json("paid")
    project.run(served.url, steps, JOB, Leaf=SAVE).expect(saved("early", "fine", "paid"))
    assert (served.hits("/order"), served.hits("/fine")) == (1, 1)


def test_a_changed_job_is_refused_and_keeps_no_argument(project, site):
    served = site({"/": "<p id=out>x"})
    project.run(served.url + "/?key=hush-hush", SAVE, JOB).expect(saved("x"))
    project.run(served.url + "/?key=other", SAVE, JOB).expect(saved("x"), 1).says("argument start")
    project.run(served.url + "/?key=hush-hush", SAVE * 2, JOB).expect(saved("x"), 1).says("script")
    assert not [path for path in (project.root / "job").iterdir() if b"hush" in path.read_bytes()]
    assert (project.root / "job").stat().st_mode & 0o077 == 0


def test_a_script_with_a_folder_site_resumes(project, background):
    words = project.words("boded", settings=JOB | {"CLOSESPIDER_ITEMCOUNT": 10}, script=REPOSITORY / "wrappers/bib.xml")
    assert 10 <= len(project.scrapy(*words).items) < 65
    result = project.scrapy(*words[:-2])
    assert (len(result.items), len(set(in_any_order(result.items))), result.status) == (65, 65, 0), result.tail


def test_workers_share_a_job_through_a_kill_and_a_redis_restart(project, site, background, tmp_path):
    archive, workers = Archive(9, 8), []

    def agents():
        return {asked.headers["User-Agent"] for asked in served.log}

    def answer(asked):
        if len(workers) == 3:  # on a busy machine, b could end the job before c has started
            wait_until(lambda: "c" in agents())
        return archive(asked)

    served = site(answer, latency=0.15)
    project.script(STEPS)
    (tmp_path / "redis").mkdir()
    with RedisServer(tmp_path / "redis", "--appendonly", "yes") as redis:
        settings = {
            "BODED_REDIS_URL": redis.url,
            "BODED_JOB": "j",
            "BODED_LEASE": 2,
            "CONCURRENT_REQUESTS_PER_DOMAIN": 2,
        }
        commands = [
            project.words("test", f"{n}.jsonl", settings=settings | {"USER_AGENT": n}, start=served.url + "/spa")
            for n in "abc"
        ]
        workers += [background(*words) for words in commands[:2]]
        wait_until(lambda: sum(asked.headers["User-Agent"] == "a" for asked in served.log) > 5)
        kill([*descendants(workers[0]), workers[0]])
        workers.append(background(*commands[2]))
        redis.restart()
        assert [worker.wait(90) for worker in workers[1:]] == [0, 0]
        assert in_any_order([item for n in "abc" for item in project.items(f"{n}.jsonl")]) == in_any_order(
            archive.items
        )
        assert agents() == set("abc")
        served.log.clear()
        assert project.scrapy(*commands[0]).status == 0
        assert (len(project.items("a.jsonl")), served.log) == (len(archive.items), [])


def test_a_large_variable_is_stored_once_and_each_branch_has_its_own(project, site):
    names = [f"name {n:080}" for n in range(100)]
    project.write(
        "own/pipes.py",
        "class Edit:\n    def process_item(self, item):\n        item['names'].pop()\n        return item",
    )
    index = "".join(f"<a href=/{n}>{name}</a>" for n, name in enumerate(names))
    served = site(
        lambda asked: index if asked.path == "/" else Answer(status=403) if asked.path == "/2" else "<p id=out>x"
    )
    steps = "<VAR name='names' css='a'/>" + click_each("a", "Middle")
    services = {"Middle": "<VAR name='_p' css='p'/><EVENT service='Leaf' url='/leaf'/>", "Leaf": SAVE}
    settings = JOB | {"ITEM_PIPELINES": {"own.pipes.Edit": 5}}
    project.run(served.url, steps, settings | {"CLOSESPIDER_ITEMCOUNT": 3}, **services)
    with closing(sqlite3.connect(project.root / "job/ledger.sqlite3")) as db:
        entries, largest = db.execute("SELECT count(*), max(length(record)) FROM entries").fetchone()
        assert (entries > 30, largest < 2000) == (True, True)
    served.pages = lambda asked: "<p id=out>x"
    project.run(served.url, steps, settings, **services).expect([{"names": names[:-1], "out": "x"}] * 100)


DIES_ONCE = """import os, pathlib
def die_once(item):
    if item['out'] == '150' and not (mark := pathlib.Path('died')).exists():
        mark.touch()
        os.kill(os.getpid(), 9)
    return [item]"""


def test_another_worker_writes_the_feed_when_its_writer_is_killed(project, site, background, tmp_path):
    def page(asked):
        wait_until(lambda: redis.client.hlen("boded:{j}:workers") == 2)
        return "".join(f"<li>{n}<i>{'x' * 100}</i>" for n in range(300))

    project.write("own/feeds.py", DIES_ONCE)
    project.script("<VAR name='out' xpath='//LI/text()'/><VAR name='more' css='i'/><BODEDLET code='rows'/>")
    with RedisServer(tmp_path) as redis:
        settings, commands = {"BODED_REDIS_URL": redis.url, "BODED_JOB": "j", "BODED_LEASE": 2}, []
        start = site(page).url
        for name in "ab":
            feeds = {f"{name}.jsonl": {"format": "jsonl", "mode": "overwrite", "item_processor": "own.feeds.die_once"}}
            words = project.words("test", settings=settings | {"FEEDS": feeds}, start=start)
            commands.append([*words[:2], *words[4:]])
        statuses = [worker.wait(60) for worker in [background(*words) for words in commands]]
    feeds = [len(project.items(f"{name}.jsonl")) for name in "ab"]
    assert sorted(zip(statuses, feeds, strict=True)) == [(-9, 0), (0, 300)]


@pytest.mark.parametrize("pages", [1, 100])
def test_a_full_disk_stops_the_crawl_with_one_message(project, site, pages):
    def page(asked):
        number = int(asked.query.get("n", 1))
        return f"<p id=out>{'x' * 200 * pages}</p>" + f"<a href=/?n={number + 1}>x</a>" * (number < pages)

    served = site(page)
    (project.root / "full.jsonl").symlink_to("/dev/full")
    project.script(SAVE + "<EVENT service='Main' css='a'/>")
    result = project.crawl("test", feed="full.jsonl", start=served.url).says("cannot write the feed", "No space left")
    assert (result.status, result.output.count(" ERROR: "), len(served.log) < 50) == (1, 1, True), result.tail


def test_a_failed_branch_gives_no_item_twice_though_a_pipeline_edits_it(project, site):
    project.write(
        "own/pipes.py",
        "class Edit:\n    def process_item(self, item):\n        item['out'] += '!'\n        return item",
    )
    served, settings = (
        site({"/": "<p id=out>first</p><a href=/next>x</a>"}),
        JOB | {"ITEM_PIPELINES": {"own.pipes.Edit": 5}},
    )
    steps = SAVE + "<DO css='a'/>" + SAVE
    project.run(served.url, steps, settings).expect(saved("first!"), 1)
    served.pages["/next"] = "<p id=out>second"
    project.run(served.url, steps, settings).expect(saved("first!", "second!"))
