"""Scrapy's own commands for trying things out."""

import pytest

from tests.crawl.cases import OUT
from tests.support.project import SAVE, click_each
from tests.support.server import as_script

SPIDER = """import scrapy
from serrano_scrapy import apply_wrappers, query
class Own(scrapy.Spider):
    name = "own"
    def parse(self, response):
        yield from apply_wrappers(response)
        yield {"asked": query(response, ["=#out"])}
"""


@pytest.fixture
def served(project, site):
    project.write("wrappers/any.json", {"domain": "127.0.0.1", "rules": {"scraping": {"result": {"out": ["=#out"]}}}})
    return site(
        {
            "/": f"{OUT}<a href=/plain>x</a><script src=/a.js></script>",
            "/a.js": as_script("done()"),
            "/plain": "<p id=out>x",
        }
    )


def test_the_shell(project, served):
    items = "list(__import__('serrano_scrapy').apply_wrappers(response))"
    rendered = f"fetch('{served.url}', meta={{'serrano_render': True}}) or response.css('#out::text').get()"
    result = project.scrapy("shell", f"{served.url}/plain", "-c", f"{items}, {rendered}, {items}")
    result.says("([{'out': 'x'}], 'ready', [{'out': 'ready'}])")


def test_parse_with_an_own_spider(project, served):
    project.write("own/own.py", SPIDER)
    project.scrapy("parse", "--spider=own", "--nocolour", served.url).says("[{'out': 'ready'}, {'asked': 'ready'}]")


def test_parse_with_a_script(project, served):
    project.script(click_each("a") + SAVE, Leaf=SAVE)
    words = "--spider=test", "--nocolour", "-a", f"start={served.url}/elsewhere", "-o", "items.jsonl"
    project.scrapy("parse", *words, served.url).says("[{'out': 'ready'}]").expect([{"out": "ready"}])
    assert served.hits("/plain") == served.hits("/elsewhere") == 0


def test_parse_with_a_wrapper(project, served):
    project.scrapy("parse", "--spider=serrano", "--nocolour", f"{served.url}/plain").says("[{'out': 'x'}]")
