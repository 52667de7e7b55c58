"""Servers, pages and browsers that fail: each item once, or a named failure."""

import json
import os
import signal
import subprocess
import time

import pytest

from serrano_scrapy.browser.launch import ON_PATH
from tests.crawl.cases import OUT
from tests.support.archive import STEPS, Archive, pages_served
from tests.support.processes import browser_processes, descendants, is_alive, kill, wait_until
from tests.support.project import NO_BROWSER, SAVE, click_each, in_any_order, saved
from tests.support.server import Answer, as_json, as_script

FAULTS = {
    "503": lambda: Answer(status=503),
    "reset": lambda: Answer(status=0),
    "slow": lambda: time.sleep(4) or Answer("too late"),
}


def asking(url, options="{}"):
    return f"<b onclick=\"fetch('{url}', {options}).then(r => r.json()).then(done)\">x</b>"


@pytest.mark.parametrize("fault", FAULTS)
def test_documents_scripts_and_data_are_retried(project, site, fault):
    def once_broken(answer):
        return lambda asked: FAULTS[fault]() if served.hits(asked.path) == 1 else answer

    served = site(
        {
            "/": OUT + "<a href=/link>x</a><b onclick=\"location = '/clicked'\">x</b>" + asking("/data"),
            "/link": once_broken("<p id=out>link"),
            "/clicked": once_broken(OUT + "<script src=/code.js></script>"),
            "/code.js": once_broken(as_script("done('code')")),
            "/data": once_broken(as_json("data")),
        }
    )
    project.run(served.url, click_each("a, b"), {"BODED_TIMEOUT": 3}, Leaf=SAVE).expect(saved("link", "code", "data"))


def test_what_fails_for_good_is_named(project, site):
    page = (
        OUT + "".join(map(asking, ("/500", "/reset", "/404", "/fine"))) + "<b onclick=\"location = '/500?page'\">x</b>"
    )
    page += "<b onclick=\"fetch('/404?handled').then(r => done(r.status))\">x</b>"
    served = site({"/": page, "/500": Answer(status=500), "/reset": Answer(status=0), "/fine": as_json("fine")})
    result = project.run(served.url, click_each("b"), {"RETRY_TIMES": 1}, Leaf=SAVE).expect(saved("fine", 404), 1)
    last = "\n".join(result.output.splitlines()[-4:])
    assert all(word in last for word in ("HTTP 500", "/reset", "HTTP 404", "/500?page"))
    assert last.count("Failed: wrappers/test.xml:2") == 4
    assert served.hits("/500") == 4


def test_retry_after_is_honoured(project, site):
    busy = Answer(status=429, headers={"Retry-After": 2})
    served = site(
        {"/": OUT + asking("/data"), "/data": lambda asked: busy if served.hits("/data") == 1 else as_json(1)}
    )
    project.run(served.url, click_each("b"), {"BODED_TIMEOUT": 1.5}, Leaf=SAVE).expect(saved(1))
    first, second = (asked.at for asked in served.log if asked.path == "/data")
    assert second - first >= 1.9


@pytest.mark.parametrize("fault", ["503", "reset"])
def test_a_post_is_not_sent_again(project, site, fault):
    served = site({"/": OUT + asking("/order", "{method: 'POST'}"), "/order": lambda asked: FAULTS[fault]()})
    project.run(served.url, click_each("b"), Leaf=SAVE).expect([], 1).says("/order")
    assert served.hits("/order") == 1


def test_third_parties_and_beacons_fail_nothing(project, site):
    other = site(lambda asked: FAULTS[asked.path[1:]]())
    calls = "".join(f"fetch('{other.other_host_url}/{fault}', {{mode: 'no-cors'}});" for fault in FAULTS)
    page = (
        f"{OUT}<script src={other.other_host_url}/503></script>"
        f"<script>{calls} navigator.sendBeacon('/log'); done()</script>"
    )
    served = site({"/": page, "/log": Answer(status=500)})
    project.run(served.url, SAVE, {"BODED_TIMEOUT": 3}).expect(saved("ready"))


def test_pages_that_hang_or_never_settle_fail_alone(project, site):
    page = OUT + (
        "<b onclick='while (true);'>x</b><b onclick=\"let n = 0; (function f() { fetch('/' + n++).then(f) })()\">x</b>"
    )
    page += "".join(f"<b onclick='done({n})'>x</b>" for n in range(6))
    result = project.run(site({"/": page}).url, click_each("b"), {"BODED_TIMEOUT": 4}, Leaf=SAVE)
    result.expect(saved(*range(6)), 1).says("BODED_TIMEOUT", "'boded/failures': 2")


@pytest.mark.parametrize("victims", ["--type=renderer", "", "driver"], ids=["renderers", "browser", "driver"])
def test_killed_processes_lose_nothing_and_repeat_nothing(project, site, background, victims):
    archive = Archive()
    served = site(archive, latency=0.1)
    project.script(STEPS)
    crawl = background(*project.words("test", start=served.url + "/spa"))
    wait_until(lambda: pages_served(served) > 14)
    found = descendants(crawl) if victims == "driver" else browser_processes(crawl, victims)
    assert found
    kill(found)
    assert crawl.wait(60) == 0
    assert in_any_order(project.items()) == in_any_order(archive.items)
    assert pages_served(served) == archive.page_count


@pytest.mark.parametrize("sign", [signal.SIGINT, signal.SIGKILL])
def test_no_browser_outlives_the_crawl(project, site, background, sign):
    archive = Archive()
    served = site(lambda asked: time.sleep(30 * (pages_served(served) > 20)) or archive(asked))
    project.script(STEPS)
    crawl = background(*project.words("test", "items.json", start=served.url + "/scripted"))
    wait_until(lambda: pages_served(served) > 20)
    children = descendants(crawl)
    os.killpg(crawl.pid, sign) if sign == signal.SIGINT else crawl.kill()
    crawl.wait(10)
    wait_until(lambda: not any(map(is_alive, children)), 10)
    if sign == signal.SIGINT:
        assert 0 < len(json.loads((project.root / "items.json").read_text())) < len(archive.items)
        assert "Traceback" not in (project.root / "output-0.log").read_text()


def test_a_missing_browser_gives_one_message(project, site):
    served = site({"/": "<a href=/page>x</a>" * 9, "/page": OUT})
    result = project.run(served.url, click_each("a"), NO_BROWSER, Leaf=SAVE).expect([], 1).says()
    assert result.output.count("playwright install") == 1


def test_an_item_that_a_pipeline_fails_on_is_a_failure(project, site):
    project.write(
        "own/pipes.py", "class Picky:\n    def process_item(self, item):\n        return {'out': 6 // int(item['out'])}"
    )
    served = site({"/": "<li>0<li>2"})
    result = project.run(
        served.url, "<VAR name='out' css='li'/><BODEDLET code='rows'/>", {"ITEM_PIPELINES": {"own.pipes.Picky": 5}}
    )
    result.expect([{"out": 3}], 1)
    assert "ZeroDivisionError" in result.output.splitlines()[-1]


def test_required_values_and_empty_pages(project, site):
    served = site(
        {"/": "<a href=/good>x</a><a href=/login>x</a>", "/good": "<p id=out>good", "/login": "<form></form>"}
    )
    project.run(served.url, click_each("a"), Leaf=SAVE).expect(saved("good"), 1).says("Leaf found nothing", "/login")
    required = SAVE.replace("take=", "required='true' take=")
    project.run(served.url, click_each("a"), Leaf=required).expect(saved("good"), 1).says(
        "test.xml:3", "required", "/login"
    )


def test_a_remote_browser(project, site, tmp_path):
    from shutil import which

    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        program = next(filter(None, map(which, ON_PATH)), playwright.chromium.executable_path)
    flags = [
        "--headless",
        "--no-sandbox",
        "--remote-debugging-port=0",
        "--disable-background-networking",
        "--site-per-process",
    ]
    browser = subprocess.Popen(
        [program, *flags, f"--user-data-dir={tmp_path / 'profile'}"], stderr=subprocess.PIPE, text=True
    )
    try:
        address = next(line.split()[-1] for line in browser.stderr if "ws://" in line)
        archive = Archive(3, 3)
        served = site(archive)
        for build in "/spa", "/scripted":
            project.run(served.url + build, STEPS, {"PLAYWRIGHT_CDP_URL": address, **NO_BROWSER}).expect(archive.items)
    finally:
        kill([*descendants(browser), browser])
        browser.wait()


def test_tabs_and_browsers_are_retired(project, site):
    with (project.root / "own/settings.py").open("a") as settings:
        settings.write(
            "from serrano_scrapy.browser import pool, tab\ntab.DOCUMENTS_PER_TAB = pool.TABS_PER_BROWSER = 4\n"
        )
    archive = Archive(2, 16)
    served = site(archive)
    result = project.run(served.url + "/scripted", STEPS).expect(archive.items)
    assert "'boded/browser/launches': 1," not in result.output
    assert pages_served(served) == archive.page_count
