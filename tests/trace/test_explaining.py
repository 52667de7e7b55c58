"""One crawl that meets all that a trace explains."""

import shutil
from datetime import datetime, timedelta
from queue import Queue

import pytest
from lxml import html
from playwright.sync_api import sync_playwright

from tests.support.club import LATE, PASSWORD, TOKEN, Club, with_login
from tests.support.project import SAVE, Project, saved
from tests.support.server import Answer, Site

HOME = """<ul><li><b>Ely</b> <button onclick="out.textContent = 'first'">Show <i>all</i> rows</button>
<li><b>Rye</b> <button aria-label="More" onclick="out.textContent = 'second'; null.x"></button></ul><p id=out></p>
<a href=/moved>Old  address</a><a href=/late>Late</a><a href=/none>None</a><a href=/bare>Bare</a><a href=/bad>Bad</a>
<a href=/live id=live>Live</a><script>document.addEventListener('click', () => {})</script>"""
LIVE = """<button>A</button><button>B</button><p id=out></p><script>
new EventSource('/answers?id=ID').onmessage = e => out.textContent = e.data;
onclick = e => fetch('/say?id=ID&word=' + e.target.textContent)</script>"""
SESSIONS = []


def live_page(asked):
    SESSIONS.append(Queue())
    return LIVE.replace("ID", str(len(SESSIONS) - 1))


def answers(asked):
    def stream():
        yield b": open\n\n"
        while True:
            yield f"data: {SESSIONS[int(asked.query['id'])].get(timeout=60)}\n\n".encode()

    return Answer(stream(), type="text/event-stream")


def say(asked):
    SESSIONS[int(asked.query["id"])].put(asked.query["word"])
    return Answer("", 204)


PAGES = {
    "/": lambda asked: f"{HOME}<a href=/new>{asked.cookies['visit']} {PASSWORD}</a>",
    "/moved": Answer("", 302, {"Location": "/new"}),
    "/new": "<p id=out>new</p><script>fetch('/gone'); setTimeout(() => { throw Error(document.cookie) })</script>",
    "/late": LATE,
    "/none": "<p class=none>Nothing here</p><script>1</script>",
    "/bare": "<p>Bare</p><a id=on href=/new>on</a>",
    "/bad": "<h1>Too many requests</h1>",
    "/live": live_page,
    "/answers": answers,
    "/say": say,
}
MAIN = """<FOREACH css='li'><VAR name='town' css='b' take='first'/><EVENT css='button' service='Leaf'/></FOREACH>
<FOREACH css='a:not(#live)'><EVENT xpath='.' service='Leaf'/></FOREACH><EVENT css='#live' service='Live'/>"""
# Each text's colour, and the nearest background behind it.
COLOURS = """() => [...document.querySelectorAll('body *')].filter(each => each.textContent.trim()).map(each => {
    let behind = each;
    while (getComputedStyle(behind).backgroundColor === 'rgba(0, 0, 0, 0)') behind = behind.parentElement;
    return [getComputedStyle(each).color, getComputedStyle(behind).backgroundColor];
})"""


@pytest.fixture(scope="module")
def text(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("explained"))
    live = "<FOREACH css='button'><EVENT xpath='.' service='Leaf'/></FOREACH>"
    script = project.script(MAIN, Leaf=SAVE + "<EVENT css='#on' service='End'/>", Live=live, End=SAVE)
    script.write_text(script.read_text().replace("name='Leaf'", "name='Leaf' empty='.none'"))
    with_login(script)
    with Site(Club(PAGES)) as server:
        result = project.crawl("test", settings={"BODED_TRACE": "trace"}, start=server.url + "/", word=PASSWORD)
    towns = [{"town": "Ely", "out": "first"}, {"town": "Rye", "out": "second"}]
    result.expect([*towns, *saved("new", "new", "new", "late", "A", "B")], 1).says()
    return (project.root / "trace/trace.html").read_text().replace(server.url, "")


def texts(text, path):
    return [each.text_content() for each in html.fromstring(text).xpath(path)]


@pytest.mark.parametrize(
    "words",
    [
        'Leaf ONCLICK on <button> “Show all rows” for “Ely Show all rows” town="Ely"',
        'Leaf ONCLICK on <button> “More” for “Rye” town="Rye"',
        "Leaf link “Old address” /moved → /new",
        "“Late” /late · 1 item · browser · 1 second look",
        "1 login",
        "links tried",
        "1 live session loaded anew",
    ],
)
def test_branches_are_named(text, words):
    assert words in "\n".join(texts(text, "//summary"))


def test_pages_that_gave_nothing_are_kept(text):
    none, bare = sorted(texts(text, "//section[@class='empty']"), reverse=True)
    assert "rightly empty" in none
    assert "Nothing here" in none
    assert "No VAR matched" in bare
    assert "<p>Bare" in bare
    assert "Too many requests" in texts(text, "//section[@class='failure']")[0]


def test_script_errors_and_failed_requests_are_listed(text):
    errors, requests = texts(text, "//table[contains(., 'First in')]")
    assert "TypeError: Cannot read properties of null" in errors
    assert "Error: visit=***" in errors
    assert "404" in requests
    assert "/gone" in requests


def test_it_says_when_it_ran_and_holds_no_secret(text):
    age = datetime.now().astimezone() - datetime.fromisoformat(texts(text, "//time")[0])
    assert timedelta(0) < age < timedelta(hours=1)
    assert "came to its end" in text
    assert "s3same" not in text
    assert TOKEN not in text


def luminance(colour):
    """As WCAG 2 defines it, of an opaque colour."""
    channels = (int(each) / 255 for each in colour.removeprefix("rgb(").removesuffix(")").split(","))
    red, green, blue = (each / 12.92 if each <= 0.04045 else ((each + 0.055) / 1.055) ** 2.4 for each in channels)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def test_all_text_has_the_contrast_that_wcag_asks_for(text):
    pairs = set()
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium-headless-shell")).new_page()
        page.set_content(text)
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            pairs |= set(map(tuple, page.evaluate(COLOURS)))
    assert len(pairs) > 10
    for pair in pairs:
        darker, lighter = sorted(map(luminance, pair))
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5, pair
