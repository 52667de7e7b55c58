"""Keys, second runs of a branch, and BODED_SEEN."""

import sqlite3
import threading
from contextlib import closing
from itertools import count

import pytest

from serrano_scrapy.errors import SetupError
from serrano_scrapy.jobs.seen import Seen
from serrano_scrapy.state.secrets import Secrets
from tests.redis_server import RedisServer
from tests.support.processes import kill, wait_until
from tests.support.project import SAVE, click_each, in_any_order, saved
from tests.support.server import Answer

SEEN = {"BODED_SEEN": "seen"}
ROWS = "<VAR name='id' css='b'/><VAR name='price' css='i'/><BODEDLET code='rows' key='id'/>"
EACH_EVER = "<FOREACH css='a'><EVENT service='Leaf' xpath='.' once='ever' optional='true'/></FOREACH>"
PIPELINES = """import asyncio, pathlib
from scrapy.exceptions import DropItem
class Slow:
    async def process_item(self, item):
        await asyncio.sleep(0.05)
        if item['price'] == 'none':
            raise DropItem('no price')
        with open('passed', 'a') as log:
            print(item['id'], file=log)
        return item
class Stuck:
    async def process_item(self, item):
        pathlib.Path('stuck').touch()
        await asyncio.sleep(600)
"""


def listing(**prices):
    return "".join(f"<li><b>{name}</b><i>{price}</i>" for name, price in prices.items())


def rows(**prices):
    return [{"id": name, "price": str(price)} for name, price in prices.items()]


def text_of(css):
    return [[f"${css}"], [">!call", "text"]]


def links(*paths):
    return "".join(f"<a href=/{path}>x</a>" for path in paths)


def test_a_key_holds_across_pages_steps_and_pipelines(project, site):
    project.write("own/pipes.py", PIPELINES)
    unit = {"each": "li", "result": {"id": text_of("b"), "price": text_of("i")}}
    project.write("wrappers/row.json", unit)
    nameless = "<li><b></b><i>0</i>" * 2
    pages = {"/1": listing(a=1, b=2) * 2 + nameless, "/2": listing(b=2, c=3), "/3": listing(c=3, d=4, e=5)}
    served = site({"/": listing(e="none") + links(1, 2) + "<p>/3</p>", **pages})
    steps = ROWS + click_each("a") + "<EVENT service='Wrapped' xpath='string(//P)'/>"
    settings = {"ITEM_PIPELINES": {"own.pipes.Slow": 500}}
    result = project.run(served.url, steps, settings, Leaf=ROWS, Wrapped="<SCRAPE wrapper='row.json' key='id'/>")
    result.expect([*rows(a=1, b=2, c=3, d=4, e=5), *rows(**{"": 0}) * 2])


def test_a_key_inside_into_holds_for_that_list(project, site):
    served = site({"/": "<ul><li>a<li>b<li>a</ul><ul><li>b</ul>"})
    inner = "<FOREACH css='li' into='all'><VAR name='id' xpath='string(.)'/><BODEDLET code='save' key='id'/></FOREACH>"
    result = project.run(served.url, f"<FOREACH css='ul'>{inner}<BODEDLET code='save'/></FOREACH>")
    result.expect([{"all": [{"id": "a"}, {"id": "b"}]}, {"all": [{"id": "b"}]}])


def test_a_killed_branch_keeps_no_key_from_another(project, site, background):
    project.write("own/pipes.py", PIPELINES)
    project.script(click_each("a"), Leaf=ROWS)
    served = site({"/": links(1, 2), "/1": listing(a=1), "/2": listing(a=1)})
    job = {"JOBDIR": "job", **SEEN}
    crawl = background(
        *project.words("test", settings=job | {"ITEM_PIPELINES": {"own.pipes.Stuck": 5}}, start=served.url)
    )
    wait_until(lambda: (project.root / "stuck").exists() and len(served.log) == 3)
    kill([crawl])
    crawl.wait()
    served.pages |= {"/1": listing(b=2), "/2": listing(a=1, b=2)}
    project.crawl("test", settings=job, start=served.url).expect(rows(a=1, b=2))
    project.crawl("test", settings=SEEN, start=served.url).expect([])


def test_workers_share_keys_and_what_was_seen(project, site, background, tmp_path):
    def page(asked):
        wait_until(lambda: len({each.headers["User-Agent"] for each in served.log}) == 2 or asked.path == "/")
        return (
            links(*range(8)) if asked.path == "/" else listing(**{f"k{int(asked.path[1:]) + n}": 1 for n in range(4)})
        )

    project.write("own/pipes.py", PIPELINES)
    project.script(EACH_EVER, Leaf=ROWS)
    served, expected = site(page), rows(**{f"k{n}": 1 for n in range(11)})
    with RedisServer(tmp_path) as redis:
        job = {"BODED_REDIS_URL": redis.url, "BODED_JOB": "j", "CONCURRENT_REQUESTS_PER_DOMAIN": 2, **SEEN}
        job["ITEM_PIPELINES"] = {"own.pipes.Slow": 500}
        workers = [background(*project.words("test", settings=job | {"USER_AGENT": n}, start=served.url)) for n in "ab"]
        assert [worker.wait(60) for worker in workers] == [0, 0]
        redis.client.config_set("rdbcompression", "no")
        redis.client.save()
        assert b"price" not in (tmp_path / "dump.rdb").read_bytes()
    assert in_any_order(project.items()) == in_any_order(expected)
    assert len((project.root / "passed").read_text().split()) == len(expected)
    served.log.clear()
    project.crawl("test", settings=SEEN, start=served.url).expect([])
    assert len(served.log) == 1


def test_a_second_run_doubles_no_row_whose_counter_has_moved(project, site):
    views, names = count(1), ["Post 1", "Post 2"]
    served = site({"/": lambda asked: "".join(f"<li><b>{name}</b><i>{next(views)} views</i>" for name in names)})
    project.write(
        "wrappers/row.json",
        {"each": "li", "result": {"post": text_of("b"), "seen": text_of("i")}},
    )
    steps = "<SCRAPE wrapper='row.json'/>" + ROWS.replace(" key='id'", "") + "<DO url='/more'/>"
    assert project.run(served.url, steps, {"JOBDIR": "job"}).status == 1
    names.insert(0, "Post 0")
    served.pages["/more"] = "<p>more"
    result = project.run(served.url, steps, {"JOBDIR": "job"})
    assert sorted(item.get("id") or item["post"] for item in result.items) == sorted(names * 2)
    assert result.status == 0


def test_later_crawls_give_what_is_new_changed_or_was_not_finished(project, site):
    pages = {
        "/a": listing(a=1),
        "/b": listing(b=1) + links("c"),
        "/c": listing(c=1) + links("d"),
        "/d": Answer(status=403),
    }
    served = site({"/": listing(x=1, y=1) + listing(y=2) + links("a", "b", "late"), **pages})

    def crawl(feed="items.jsonl"):
        served.log.clear()
        return project.crawl("test", feed=feed, settings=SEEN, start=served.url)

    project.script(ROWS + EACH_EVER, Leaf=ROWS + EACH_EVER)
    (project.root / "full.jsonl").symlink_to("/dev/full")
    assert crawl("full.jsonl").status == 1
    crawl().expect(rows(x=1, y=1, a=1, b=1, c=1), 1)
    served.pages |= {"/d": listing(d=1), "/late": listing(late=1)}
    served.pages["/"] = listing(x=2, y=2) + links("a", "b", "late")
    crawl().expect(rows(x=2, d=1, late=1))
    assert not served.hits("/a")
    served.pages["/"] = listing(x=1) + links("a", "b", "late")
    crawl().expect(rows(x=1))
    assert len(served.log) == 1
    assert (
        project.scrapy("wrappers", "record", "test", "-a", f"start={served.url}", "-s", "BODED_SEEN=seen").status == 0
    )
    assert served.hits("/d") == 1


def test_a_crawl_that_stops_early_remembers_only_whole_pages(project, site):
    release = threading.Event()

    def slow(asked):
        release.wait(60)
        return "<p id=out>below b"

    served = site({"/": links("a", "b"), "/a": "<p id=out>a", "/b": "<p id=out>b</p>" + links("slow"), "/slow": slow})
    project.script(EACH_EVER, Leaf=SAVE + click_each("a"))
    project.crawl("test", settings=SEEN | {"CLOSESPIDER_ITEMCOUNT": 2}, start=served.url).expect(saved("a", "b"))
    release.set()
    project.crawl("test", settings=SEEN, start=served.url).expect(saved("b", "below b"))


def test_marks_tell_scripts_apart_and_outlive_a_password_that_they_do_not_hold(tmp_path):
    def marks(script, password):
        secrets = Secrets()
        secrets.add_argument("password", password)
        with closing(Seen(tmp_path, script, True, secrets)) as seen:
            return seen.mark("/page"), seen.mark("/page?p=sesame")

    first, changed, other = marks("shop", "sesame"), marks("shop", "barley"), marks("news", "sesame")
    assert first[0] == changed[0] != other[0]
    assert first[1] != changed[1]  # which is the quick hash


def test_a_folder_that_cannot_be_used_is_refused(tmp_path):
    with closing(sqlite3.connect(tmp_path / "seen.sqlite3")) as db:
        db.execute("PRAGMA user_version = 2")
    with pytest.raises(SetupError, match="has format 2"):
        Seen(tmp_path, "shop", True, Secrets())
    with pytest.raises(SetupError, match="cannot use BODED_SEEN"):
        Seen(tmp_path / "seen.sqlite3", "shop", True, Secrets())
    (tmp_path / "seen.sqlite3").write_text("text" * 99)
    with pytest.raises(SetupError, match="not a database"):
        Seen(tmp_path, "shop", True, Secrets())
