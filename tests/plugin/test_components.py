"""What a project's middlewares, signals and settings see and do."""

import json

import pytest
from scrapy.settings import Settings

from serrano_scrapy.project.unheeded import warn_of_job_settings, warn_of_tab_settings
from tests.crawl.cases import OUT
from tests.support.project import SAVE, click_each, saved
from tests.support.server import Answer, as_json, as_script

PARTS = """
class Downloads:
    def process_response(self, request, response):
        print("DOWNLOADED", request.method, request.url.partition("//")[2].partition("/")[2], len(response.body) > 0)
        return response

class Again:
    def process_response(self, request, response):
        return request.copy() if request.method == "POST" else response
    def process_exception(self, request, exception):
        if not request.meta.get("again"):
            return request.replace(meta=request.meta | {"again": True})

class Source:
    async def process_spider_output(self, response, result):
        async for item in result:
            yield item | {"url": response.url.rpartition("/")[2], "seen": f">{item['out']}<" in response.text}

class Sticky:
    def process_request(self, request):
        request.headers["X-As"] = request.meta.get("as", "nobody")

def is_advert(request):
    return "advert" in request.url and request.resource_type in ("script", "xhr", "fetch")
"""
SPIDER = """import scrapy
class Own(scrapy.Spider):
    name = "own"
    async def start(self):
        yield scrapy.Request(self.url, meta={"serrano_render": True, "as": "me"})
    def parse(self, response):
        yield {"out": response.css("#out::text").get()}
"""


@pytest.fixture
def project(project):
    project.write("own/parts.py", PARTS)
    return project


def buttons(*codes):
    return "".join(f'<b onclick="{code}">x</b>' for code in codes)


def test_middlewares_see_real_replies_and_final_pages(project, site):
    aborted = "fetch('/advert').then(() => done('came'), () => done('aborted'))"
    clicks = buttons("done('one')", "history.pushState(0, '', '/pushed'); done('two')", aborted)
    served = site(
        {
            "/": f"{OUT}<script src=/advert.js></script><script src=/app.js></script><a href=/old>x</a>{clicks}",
            "/app.js": as_script("1"),
            "/old": Answer("moved", 301, {"Location": "/new"}),
            "/new": "<p id=out>plain</p>",
        }
    )
    settings = {
        "DOWNLOADER_MIDDLEWARES": {"own.parts.Downloads": 500},
        "SPIDER_MIDDLEWARES": {"own.parts.Source": 500},
        "PLAYWRIGHT_ABORT_REQUEST": "own.parts.is_advert",
        "REDIRECT_ENABLED": False,
        "PLAYWRIGHT_PROCESS_REQUEST_HEADERS": "",
    }
    result = project.run(served.url, click_each("a, b"), settings, Leaf=SAVE)
    pages = {"plain": "new", "one": "", "two": "pushed", "aborted": ""}
    result.expect([{"out": out, "url": url, "seen": True} for out, url in pages.items()])
    seen = sorted(line for line in result.output.splitlines() if line.startswith("DOWNLOADED"))
    assert seen == sorted(f"DOWNLOADED GET {asked.path[1:]} True" for asked in served.log)
    assert sorted(asked.path for asked in served.log) == ["/", "/app.js", "/new", "/old"]
    assert result.output.count("has no effect") == 2


def test_a_post_goes_out_once_whatever_a_middleware_asks(project, site):
    post = "fetch('/%s', {method: 'POST'}).then(r => r.json()).then(done)"
    pages = {"/order": as_json("ordered"), "/drop": Answer(status=0), "/busy": Answer(status=429)}
    served = site({"/": OUT + buttons(*(post % path[1:] for path in pages)), **pages})
    settings = {"DOWNLOADER_MIDDLEWARES": {"own.parts.Again": 620}}
    project.run(served.url, click_each("b"), settings, Leaf=SAVE).expect(saved("ordered"), 1).says("no reply", "429")
    assert [served.hits(path) for path in pages] == [1, 1, 3]


def test_failures_count_as_errors(project, site):
    served = site({"/": "".join(f"<a href=/gone?{n}>x</a>" for n in range(60))})
    settings = {"CLOSESPIDER_ERRORCOUNT": 3, "CONCURRENT_REQUESTS": 2}
    project.run(served.url, click_each("a"), settings, Leaf=SAVE).expect([], 1).says("closespider_errorcount")
    assert 3 <= served.hits("/gone") < 10


def test_sticky_meta_keys_reach_a_pages_requests(project, site):
    project.write("own/own.py", SPIDER)
    page = f"{OUT}<script>fetch('/as').then(r => r.json()).then(done)</script>"
    served = site({"/": page, "/as": lambda asked: as_json(asked.headers["X-As"])})
    settings = {"DOWNLOADER_MIDDLEWARES": {"own.parts.Sticky": 500}, "STICKY_META_KEYS": "as"}
    project.crawl("own", settings=settings, url=served.url).expect(saved("me"))


def test_credentials_that_cannot_answer_are_named(project, site):
    served = site({"/": Answer(status=401, headers={"WWW-Authenticate": 'Digest realm="a", nonce="b"'})})
    context = {"default": {"http_credentials": {"username": "user", "password": "sesame"}}}
    project.run(served.url, SAVE, {"PLAYWRIGHT_CONTEXTS": context}).expect([], 1).says("only Basic", "asks for Digest")


@pytest.mark.parametrize(
    ("given", "named"),
    [
        ({}, []),
        ({"REDIRECT_ENABLED": "1", "URLLENGTH_LIMIT": "2083"}, []),
        ({"REDIRECT_ENABLED": "0", "URLLENGTH_LIMIT": 100}, ["REDIRECT_ENABLED", "URLLENGTH_LIMIT"]),
        ({"PLAYWRIGHT_PROCESS_REQUEST_HEADERS": None}, ["PLAYWRIGHT_PROCESS_REQUEST_HEADERS"]),
        ({"PLAYWRIGHT_CONTEXTS": json.dumps({"default": {"client_certificates": [{}]}})}, ["client_certificates"]),
        ({"PLAYWRIGHT_CONTEXTS": {"default": {"service_workers": "block", "offline": False}}}, []),
        ({"PLAYWRIGHT_CONTEXTS": {"mobile": {}}}, ["PLAYWRIGHT_CONTEXTS"]),
    ],
)
def test_a_setting_that_cannot_hold_is_named(caplog, given, named):
    warn_of_job_settings(Settings(given))
    warn_of_tab_settings(Settings(given))
    assert [message.split()[0] for message in caplog.messages] == named
