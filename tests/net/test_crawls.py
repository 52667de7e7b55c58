"""Where a crawl has to do more than one browser does: several visitors, Scrapy's settings, replays and limits."""

import gzip
import itertools
import json
import threading
import time

import pytest

from tests.crawl.cases import OUT, TWICE, outputs
from tests.support.project import SAVE, click_each, saved
from tests.support.server import Answer, as_script

CHROME = "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/537.36 Chrome/140.0.0.0 Safari/537.36"
FROM_NAVIGATOR = """JSON.stringify([navigator.userAgent, navigator.languages.join(),
  navigator.userAgentData.brands.map(each => `"${each.brand}";v="${each.version}"`).join(', '),
  `"${navigator.userAgentData.platform}"`])"""


@pytest.mark.parametrize("given", [{}, {"user-agent": CHROME, "Accept-Language": "de-CH,de"}], ids=["default", "given"])
def test_headers_agree_with_navigator(project, site, given):
    page = f"{OUT}<b onclick=\"location = '/end'\">x</b><script>fetch('/data')</script>"
    served = site({"/": page, "/data": "", "/end": f"{OUT}<script>done({FROM_NAVIGATOR})</script>"})
    settings = {"DEFAULT_REQUEST_HEADERS": given} if given else {}
    [item] = project.run(served.url, f"<DO css='b'/>{SAVE}", settings).items
    names = "User-Agent", "Accept-Language", "Sec-CH-UA", "Sec-CH-UA-Platform"
    assert [[asked.headers[name] for name in names] for asked in served.log] == [json.loads(item["out"])] * 3
    assert ("macOS" in item["out"] and "de-CH" in item["out"]) if given else "Scrapy" in item["out"]


def test_a_given_cookie_goes_beside_the_sites_and_no_referer_if_it_is_off(project, site):
    def end(asked):
        return f"<p id=out>{asked.headers['Cookie']} {asked.headers['Referer']}"

    start = Answer("<a href=/end>x</a><a href=/end onclick=1>x</a>", headers={"Set-Cookie": ["site=1", "both=new"]})
    settings = {"DEFAULT_REQUEST_HEADERS": {"Cookie": "both=old; user=1"}, "REFERER_ENABLED": False}
    result = project.run(site({"/": start, "/end": end}).url, click_each("a"), settings, Leaf=SAVE)
    assert [set(item["out"].replace(";", "").split()) for item in result.items] == [
        {"site=1", "both=new", "user=1", "None"}
    ] * 2


def test_visitors_in_one_tab_share_only_what_http_allows(project, site):
    def script(headers):
        return lambda asked: as_script(f"seen.push('{asked.cookies['who']}')", headers=headers)

    def page(asked):
        tags = "".join(f"<script src={path}></script>" for path in scripts)
        html = f"{OUT}<script>seen = []</script>{tags}<script>done(seen.join(''))</script>"
        return Answer(html, headers={"Set-Cookie": f"who={asked.query['who']}"})

    scripts = {
        "/private.js": script({"Cache-Control": ["max-age=600", "private"]}),
        "/vary.js": script({"Cache-Control": "max-age=600", "Vary": "Cookie"}),
        "/by-page.js": script({"Cache-Control": "max-age=600", "Vary": "Referer"}),
        "/checked.js": script({"Cache-Control": "no-cache", "ETag": '"1"'}),
    }
    shared = {"/lib.js": as_script("1", headers={"Cache-Control": "max-age=600"})}
    scripts |= shared
    served = site({"/": "".join(f"<a href=/as?who={who}>x</a>" for who in "abc"), "/as": page, **scripts})
    project.run(served.url, click_each("a"), {"PLAYWRIGHT_MAX_CONTEXTS": 1}, Leaf=SAVE).expect(
        saved("aaaa", "bbbb", "cccc")
    )
    assert served.hits("/lib.js") == 1


def test_a_page_that_is_dropped_too_large_or_cut_short_fails_by_name(project, site):
    def packed(body):
        return Answer(body, headers={"Content-Encoding": "gzip"})

    whole = gzip.compress(b"<p id=out>whole</p>" + bytes(range(32, 127)) * 9)
    tries = iter([whole[:-30], whole])
    pages = {
        "/dropped": "<p id=out>dropped",
        "/cut": packed(whole[:-30]),
        "/cut-once": lambda asked: packed(next(tries)),
        "/bomb": packed(gzip.compress(b" " * (1 << 20)) * 500),
        "/fetches": f"{OUT}<script>fetch('/huge').then(r => r.text()).then(done)</script>",
    }
    huge = Answer(iter([b""]), headers={"Content-Length": 80 << 20})
    served = site({"/": "".join(f"<a href={path}>x</a>" for path in pages), "/huge": huge, **pages})
    project.write(
        "own/drop.py",
        """from scrapy.exceptions import IgnoreRequest
class Drop:
    def process_response(self, request, response):
        if request.url.endswith("/dropped"):
            raise IgnoreRequest("a ban")
        return response
""",
    )
    result = project.run(served.url, click_each("a"), {"DOWNLOADER_MIDDLEWARES": {"own.drop.Drop": 600}}, Leaf=SAVE)
    result.expect(saved("whole"), 1).says(
        "'boded/failures': 4",
        "/dropped: a ban",
        "/cut is cut short",
        "/bomb is larger than the limit of 128 MB",
        "/huge is larger than the limit of 64 MB",
    )


def test_a_stream_outlives_the_time_out_and_ends_with_its_page(project, site):
    hung_up = threading.Event()

    def lines(asked):
        def chunks():
            try:
                yield b"first"
                time.sleep(4)
                yield b"late"
                for _ in range(300):
                    time.sleep(0.1)
                    yield b" "
            finally:
                hung_up.set()

        return Answer(chunks(), type="application/x-ndjson")

    page = """<a href=/next>x</a><script>fetch('/lines', {method: 'POST'}).then(async reply => {
      for await (const text of reply.body.pipeThrough(new TextDecoderStream))
        if (text.includes('late'))
          document.body.append(Object.assign(document.createElement('p'), {id: 'late'})) })</script>"""
    served = site({"/": page, "/lines": lines, "/next": lambda asked: f"<p id=out>{hung_up.wait(2)}"})
    steps = "<WAIT css='#late' timeout='20'/>" + click_each("a")
    project.run(served.url, steps, {"DOWNLOAD_TIMEOUT": 3, "CONCURRENT_REQUESTS": 1}, Leaf=SAVE).expect(
        saved(True)
    ).says()
    assert served.hits("/lines") == 1


def test_a_reply_that_is_only_slow_is_replayed_whole(project, site):
    count = itertools.count()

    def slow(asked):
        def chunks():
            yield b'{"n": '
            time.sleep(2.5)
            yield b"%d}" % next(count)

        return Answer(chunks(), type="application/json")

    cases = {"slow": f"{OUT}<script>fetch('/slow').then(r => r.json()).then(data => done(data.n))</script>"}
    texts, _, result = outputs(project, site, cases, TWICE, {"/slow": slow}, {"DOWNLOAD_TIMEOUT": 3})
    assert texts == {"slow": ["0", "0"]}, result.tail
