"""What release 0.2.0 stored still opens and finishes.

It wrote the samples in stored/, from the shop beside this file. Each job was killed while it waited for the details of
page 3 and for page 4, after its order had been posted and the receipt had failed.
"""

import shutil

import pytest

from tests.format1.shop import ARGUMENTS, ITEMS, STORED, shop
from tests.redis_server import RedisServer


@pytest.fixture
def served(project, site, monkeypatch):
    shutil.copytree(STORED, project.root, dirs_exist_ok=True)
    served = site(shop)
    monkeypatch.setenv("http_proxy", served.url)
    return served


def finish(project, served, **more):
    project.crawl("shop", **more, **ARGUMENTS).expect(ITEMS)
    assert {asked.path for asked in served.log} == {"/list", "/detail", "/receipt"}
    assert [served.hits(path) for path in ("/list", "/detail")] == [2, 6]


def test_a_job_directory(project, served):
    more = {"flag": "-o", "settings": {"JOBDIR": "job"}}
    finish(project, served, **more)
    project.crawl("shop", **more, **ARGUMENTS).expect(ITEMS)  # now it holds items of both formats


def test_a_redis_job(project, served):
    with RedisServer(project.root / "redis") as redis:
        finish(project, served, settings={"BODED_REDIS_URL": redis.url, "BODED_JOB": "shop", "BODED_LEASE": 5})
        assert redis.client.hget("boded:{shop}:job", "format") == b"2"


def test_a_fixture(project, served):
    result = project.scrapy("wrappers", "test", "shop")
    assert (result.status, served.log) == (0, []), result.output
    script = project.root / "wrappers/shop.xml"
    script.write_text(script.read_text().replace('css="h1"', 'css="#next"'))
    assert project.scrapy("wrappers", "test", "shop").says("account").status == 1
