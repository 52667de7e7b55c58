"""`run`, `scrape` with a path, and `scrapy wrappers show`."""

import asyncio

import psutil
import pytest

from serrano_scrapy import CrawlError, WrapperError, run, scrape

ENDLESS = """<BODED><INIT service='A'/><SERVICE name='A'><FOREACH name='n' range='1..{{last}}'>
  <VAR name='n' xpath='$n'/><BODEDLET code='own'/></FOREACH></SERVICE></BODED>"""


@pytest.fixture(autouse=True)
def no_project(tmp_path, monkeypatch):
    monkeypatch.delenv("SCRAPY_SETTINGS_MODULE", raising=False)
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path / "elsewhere")


def test_items_come_during_the_crawl_under_a_running_loop_and_closing_ends_it(tmp_path):
    (script := tmp_path / "s.xml").write_text(ENDLESS)
    settings = {"BODED_BODEDLETS": {"own": lambda variables, response: {"double": variables["n"] * 2}}}
    before = set(psutil.Process().children())

    async def cell():
        items = run(script, last=10**6, settings=settings)
        first, [worker] = next(items), set(psutil.Process().children()) - before
        items.close()
        return first, worker

    first, worker = asyncio.run(cell())
    assert first["double"] % 2000 == 2
    assert not worker.is_running()


def test_a_refusal_is_raised(tmp_path):
    (script := tmp_path / "s.xml").write_text(ENDLESS)
    with pytest.raises(CrawlError, match=r"s.xml:1: last is no variable and no argument"):
        list(run(script))


def test_scrape_takes_a_path(tmp_path):
    path = tmp_path / "w.json"
    path.write_text('{"domain": "a.example", "rules": {"scraping": {"result": ["=h1"]}}}', encoding="utf-8-sig")
    assert scrape(path, "<h1>Pans", "https://a.example/") == scrape(str(path), "<h1>Pans", "http://a.example") == "Pans"
    with pytest.raises(WrapperError, match=r"w.json: it has no unit"):
        scrape(path, "<h1>Pans")


def test_show(project, site):
    url = site({"/": "<body><script>setTimeout(() => document.body.innerHTML = '<li>a<li>b', 500)</script>"}).url
    assert project.scrapy("wrappers", "show", url, "--css", "li").output == "a\nb\n"
    plain = site({"/": "<p>plain"}).url
    project.scrapy("wrappers", "show", plain).says("<body><p>plain</p></body>")
    assert project.scrapy("wrappers", "show", plain, "--xpath", "//LI").says("nothing matches").status == 1
