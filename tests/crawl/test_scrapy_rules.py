"""What a Scrapy user has configured holds in the browser too."""

import base64
import itertools
import os
import pty
import threading
import time
from contextlib import suppress

import pytest

from tests.crawl.cases import OUT
from tests.support.archive import STEPS, Archive, pages_served
from tests.support.project import SAVE, click_each, saved
from tests.support.server import Answer, as_json, as_script
from tests.support.tunnel import self_signed

FETCH = "fetch('%s').then(r => r.json()).then(done)"


def going(*urls):
    return "".join(f"<b onclick=\"location = '{url}'\">x</b>" for url in urls)


def basic(login):
    return "Basic " + base64.b64encode(login.encode()).decode()


def test_robots_and_allowed_domains(project, site):
    other = site({"/": "<p id=out>other", "/lib.js": as_script("done('open')")})
    targets = "/private", "/to-private", "/to-other", other.other_host_url, "/open"
    served = site(
        {
            "/robots.txt": Answer("User-agent: *\nDisallow: /private", type="text/plain"),
            "/": going(*targets) + "".join(f"<a href={url}>x</a>" for url in targets),
            "/to-private": Answer(status=302, headers={"Location": "/private"}),
            "/to-other": Answer(status=302, headers={"Location": other.other_host_url}),
            "/open": f"{OUT}<script src={other.other_host_url}/lib.js></script>",
        }
    )
    rules = {"settings": {"ROBOTSTXT_OBEY": True}, "arguments": {"allowed_domains": "127.0.0.1, a.example"}}
    project.run(served.url, click_each("a, b"), **rules, Leaf=SAVE).expect(saved("open", "open")).says(
        "'boded/skipped': 8"
    )
    assert (served.hits("/private"), other.hits("/")) == (0, 0)
    project.run(served.url + "/private", SAVE, **rules).expect([], 1).says("robots.txt")


@pytest.mark.parametrize(
    "settings",
    [
        {"DOWNLOAD_DELAY": 0.5, "DOWNLOAD_DELAY_JITTER": 0, "BODED_TIMEOUT": 2},
        {
            "AUTOTHROTTLE_ENABLED": True,
            "AUTOTHROTTLE_START_DELAY": 2,
            "DOWNLOAD_DELAY": 0.5,
            "DOWNLOAD_DELAY_JITTER": 0,
        },
    ],
    ids=["delay", "AutoThrottle"],
)
def test_clicks_are_paced(project, site, settings):
    archive = Archive(7, 1)
    served = site(archive)
    project.run(served.url + "/spa", STEPS, settings).expect(archive.items)
    times = [asked.at for asked in served.log if asked.query.get("path")]
    assert times[-1] - times[0] > 0.4 * 6
    assert min(later - earlier for earlier, later in itertools.pairwise(times)) > 0.2


@pytest.mark.parametrize("build", ["/spa", "/scripted"])
def test_per_domain_concurrency(project, site, build):
    archive, room = Archive(6, 2), threading.Semaphore(2)

    def strict(asked):
        if not room.acquire(blocking=False):
            return Answer(status=400)
        time.sleep(0.05)
        room.release()
        return archive(asked)

    project.run(site(strict).url + build, STEPS, {"CONCURRENT_REQUESTS_PER_DOMAIN": 2}).expect(archive.items)


def test_depth_limit_and_closespider(project, site):
    served = site(Archive(2, 40, 1))
    result = project.run(served.url + "/spa", STEPS, {"DEPTH_LIMIT": 2})
    result.expect(saved("row 0.0.0", "row 0.1.0", "row 1.0.0", "row 1.1.0"))
    served.log.clear()
    result = project.run(served.url + "/spa", STEPS, {"CLOSESPIDER_PAGECOUNT": 6}).says("closespider_pagecount")
    assert (result.status, len(result.items) >= 4, pages_served(served) < 12) == (0, True, True)


def test_headers_and_auth_go_to_the_crawled_host_alone(project, site):
    other = site({"/lib.js": as_script("1"), "/data": as_json(1, headers={"Access-Control-Allow-Origin": "*"})})
    page = f"""{OUT}<script src=/own.js></script><script src={other.other_host_url}/lib.js></script><script>
      fetch('/moved', {{headers: {{'X-Key': 'page'}}}}).then(() => done(navigator.userAgent))</script>"""
    moved = Answer(status=307, headers={"Location": other.other_host_url + "/data"})
    served = site(
        {
            "/": going("/page"),
            "/page": page.replace("/moved", "/data"),
            "/own.js": as_script("fetch('/moved')"),
            "/moved": moved,
            "/data": "",
        }
    )
    settings = {
        "USER_AGENT": "mine/1",
        "DEFAULT_REQUEST_HEADERS": {"X-Key": "user"},
        "HTTPAUTH_USER": "u",
        "HTTPAUTH_PASS": "p",
        "HTTPAUTH_DOMAIN": "",
    }
    project.run(served.url, click_each("b"), settings, Leaf=SAVE).expect(saved("mine/1"))
    seen = {
        asked.path: (asked.headers["X-Key"], asked.headers["Authorization"], asked.headers["User-Agent"])
        for asked in served.log
    }
    assert seen == {path: ("page" if path == "/data" else "user", basic("u:p"), "mine/1") for path in served.pages}
    assert [(asked.headers["X-Key"], asked.headers["Authorization"]) for asked in other.log] == [(None, None)] * 2


@pytest.mark.parametrize("source", ["environment", "Playwright"])
def test_a_proxy_with_a_login(project, site, monkeypatch, source):
    pages = {"/": going("/page"), "/page": f"{OUT}<script>{FETCH % '/data'}</script>", "/data": as_json("proxied")}
    proxy = site(
        lambda asked: pages[asked.path] if asked.headers["Proxy-Authorization"] == basic("u:p@") else Answer(status=407)
    )
    origin, settings = site({}), {}
    for name in "no_proxy", "NO_PROXY":
        monkeypatch.delenv(name, raising=False)
    if source == "environment":
        monkeypatch.setenv("http_proxy", proxy.url.replace("//", "//u:p%40@"))
    else:
        settings = {"PLAYWRIGHT_LAUNCH_OPTIONS": {"proxy": {"server": proxy.url, "username": "u", "password": "p@"}}}
    project.run(origin.url, click_each("b"), settings, Leaf=SAVE).expect(saved("proxied"))
    assert not origin.log


def test_certificates_are_verified_unless_scrapy_is_told_not_to(project, site, tmp_path):
    secure = site(
        {"/": f"{OUT}<script>{FETCH % '/data'}</script>", "/data": as_json("secure")}, tls=self_signed(tmp_path)
    )
    served = site({"/": going(secure.url) + f"<a href={secure.url}>x</a>"})
    project.run(served.url, click_each("a, b"), Leaf=SAVE).expect([], 1).says("'boded/failures': 2")
    assert not secure.log
    project.run(served.url, click_each("a, b"), {"DOWNLOAD_VERIFY_CERTIFICATES": False}, Leaf=SAVE).expect(
        saved("secure", "secure")
    )


def test_download_maxsize_and_cookies_enabled(project, site):
    served = site(
        {
            "/": Answer(going("/big", "/page"), headers={"Set-Cookie": "a=1"}),
            "/big": "x" * 5000,
            "/page": lambda asked: f"<p id=out>{asked.cookies}",
        }
    )
    result = project.run(served.url, click_each("b"), {"DOWNLOAD_MAXSIZE": 2000, "COOKIES_ENABLED": False}, Leaf=SAVE)
    result.expect(saved({}), 1).says("/big")


def test_a_second_run_from_the_cache_asks_for_nothing(project, site):
    count = itertools.count()
    page = f"""{OUT}<script src=/app.js></script><input type=password><b onclick=next()>x</b><b onclick=next()>x</b>"""
    code = (
        "const next = () => fetch(`/next?${Date.now()}${Math.random()}`, {method: 'POST', "
        "body: document.querySelector('input').value}).then(r => r.json()).then(done)"
    )
    served = site({"/": page, "/app.js": as_script(code), "/next": lambda asked: as_json(next(count))})
    steps = "<DO css='input' type='ONCHANGE' value='{{pw}}'/>" + click_each("b")
    for leaf in SAVE, "<VAR name='_edited' xpath='1'/>" + SAVE:
        served.log.clear()
        project.run(served.url, steps, {"HTTPCACHE_ENABLED": True}, {"pw": "sesame"}, Leaf=leaf).expect(saved(0, 1))
    assert not served.log


def test_context_settings(project, site):
    served = site({"/": f"{OUT}<script>done([innerWidth, navigator.language, new Date(0).getHours()])</script>"})
    context = {
        "viewport": {"width": 500, "height": 400},
        "locale": "cs-CZ",
        "timezone_id": "Asia/Tokyo",
        "extra_http_headers": {"X-Key": "1"},
        "http_credentials": {"username": "u", "password": "p", "origin": served.url},
    }
    project.run(served.url, SAVE, {"PLAYWRIGHT_CONTEXTS": {"default": context}}).expect(saved("500,cs-CZ,9"))
    assert (served.log[0].headers["X-Key"], served.log[0].headers["Authorization"]) == ("1", basic("u:p"))


def test_a_terminal_shows_progress(project, site):
    project.script(STEPS)
    terminal, crawls_end = pty.openpty()
    crawl = project.start(
        *project.words("test", start=site(Archive(1, 5), latency=0.3).url + "/static"), stderr=crawls_end
    )
    os.close(crawls_end)
    shown = b""
    with suppress(OSError), crawl:
        while chunk := os.read(terminal, 4096):
            shown += chunk
    assert b" items, " in shown
    assert b" waiting, 0 failures, " in shown
