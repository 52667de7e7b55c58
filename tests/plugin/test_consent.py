"""A routed wrapper acts on a site only for a spider that asks for it."""

import functools
import types

import pytest
from scrapy import Spider

import serrano_scrapy
from serrano_scrapy import apply_wrappers as renamed
from serrano_scrapy.plugin.consent import applies_wrappers
from tests.support.project import NO_BROWSER, SAVE, click_each, saved
from tests.support.server import as_json

PAGE = """<p id=out>plain</p><button onclick="fetch('/buy', {method: 'POST'})
  .then(() => out.textContent = 'bought')">"""
BUYS = {"actions": [[["$button"], [">!call", "click"]]], "result": {"out": ["=#out"]}}
SPIDER = """import scrapy
class Own(scrapy.Spider):
    name = "own"
    async def start(self):
        yield scrapy.Request(self.url)
        if self.meta:
            yield scrapy.Request(self.url + "/?again", meta={self.meta: True})
    def parse(self, response):
        yield {"out": response.css("#out::text").get()}
"""
MIDDLEWARE = """from serrano_scrapy import apply_wrappers
class Apply:
    async def process_spider_output(self, response, result):
        for item in apply_wrappers(response):
            yield item
"""


def helper(response):
    return [item for _ in "once" for item in serrano_scrapy.apply_wrappers(response)]


def with_wrappers(method):
    @functools.wraps(method)
    def both(self, response):
        return [*method(self, response), *renamed(response)]

    return both


def unnamed(method):
    return lambda self, response: method(self, response)


def recursive(self, response):
    return recursive(self, response)


helpers = types.ModuleType("helpers")
helpers.items_of = helper


@pytest.mark.parametrize(
    ("parse", "expected"),
    [
        (lambda self, response: renamed(response), True),
        (lambda self, response: helper(response), True),
        (lambda self, response: helpers.items_of(response), True),
        (staticmethod(helper), True),
        (with_wrappers(lambda self, response: []), True),
        (unnamed(lambda self, response: helper(response)), True),
        (lambda self, response: serrano_scrapy.query(response, ["=h1"]), False),
        (lambda self, response: functools.partial(print, response), False),
        (recursive, False),
    ],
)
def test_where_the_call_is_seen(parse, expected):
    parent = type("Parent", (Spider,), {"parse": parse})
    assert applies_wrappers(type("Child", (parent,), {})) is expected


@pytest.fixture
def shop(project, site):
    project.write("wrappers/buy.json", {"domain": "127.0.0.1", "rules": {"scraping": BUYS}})
    project.write("own/own.py", SPIDER)
    return site({"/": PAGE, "/buy": as_json(1)})


def test_another_spider_sends_no_click_and_needs_no_browser(project, shop):
    project.crawl("own", settings=NO_BROWSER, url=shop.url, meta="").expect(saved("plain"))
    assert [asked.path for asked in shop.log] == ["/"]


def test_a_call_that_cannot_be_seen_needs_the_meta_key(project, shop):
    project.write("own/apply.py", MIDDLEWARE)
    settings = {"SPIDER_MIDDLEWARES": {"own.apply.Apply": 500}}
    result = project.crawl("own", settings=settings, url=shop.url, meta="serrano_wrappers")
    assert (result.items, shop.hits("/buy")) == (saved("bought"), 1)
    assert 'buy.json needs a browser here; give the request meta={"serrano_wrappers": True}' in result.output


def test_a_subclass_with_its_own_closed_keeps_failures_and_status(project, site):
    project.script(click_each("a"), Leaf=SAVE)
    project.write(
        "own/mine.py",
        "from serrano_scrapy import BodedSpider\nclass Mine(BodedSpider):\n    name, script = 'mine', 'test'\n"
        "    def closed(self, reason):\n        print('my own', reason)",
    )
    served = site({"/": "<a href=/here>x</a><a href=/gone>x</a>", "/here": "<p id=out>here"})
    result = project.crawl("mine", start=served.url).expect(saved("here"), 1).says("my own finished")
    assert "HTTP 404" in result.output.rpartition("Spider closed")[2]
