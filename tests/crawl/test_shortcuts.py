"""Replays inside the page give the replica that real input and requests give."""

from time import sleep

import pytest

from tests.crawl.cases import OUT
from tests.support.project import SAVE, click_each, saved
from tests.support.server import Answer, as_json

PAGES = 4
LISTING = click_each("b") + "<EVENT service='Main' css='#next'/>"
SHORTCUTS, REPEATED = "boded/replays/shortcuts", "boded/replays/repeated"


def listing(turn, more=""):
    """Each page's two details show `log`, to which the async code `turn` adds. The DOM does not depend on it."""
    return f"""{OUT}<b onclick='done(log)'>a</b><b onclick='done(log)'>b</b> <button id=next><i>next</i></button>
      <script>const log = []; let page = 0; {more}
      next.onclick = async event => {{ {turn};
        next.title = ++page; if (page == {PAGES - 1}) next.remove() }}</script>"""


def logs(entry):
    return saved(*[",".join(entry(n) for n in range(pages)) for pages in range(PAGES)] * 2)


def took_shortcuts(result):
    return SHORTCUTS in result.output and REPEATED not in result.output


def echo(asked):
    headers = {"X-Page": asked.query["n"], "Access-Control-Allow-Origin": "*"}
    return as_json(f"é{asked.query['n']}{asked.body.decode()}", headers=headers)


XHR = """const xhr = new XMLHttpRequest(); xhr.open('GET', '/echo?n=' + page); xhr.responseType = 'json'; xhr.send();
  await new Promise(done => xhr.onload = done);"""
REPLIES = {
    "fetch": (
        "const r = await fetch('/echo?n=' + page); log.push(r.type + r.clone().url.slice(-3) + await r.json())",
        "basicn={0}é{0}",
    ),
    "headers": ("const r = await fetch('/echo?n=' + page); log.push(r.status + r.headers.get('x-page'))", "200{0}"),
    "another origin": (
        "const r = await fetch(`//localhost:${location.port}/echo?n=${page}`);"
        "log.push(r.type + r.headers.get('x-page') + await r.json())",
        "corsnullé{0}",
    ),
    "a missing page": ("const r = await fetch('/gone'); log.push(r.status + await r.text())", "404missing"),
    "XHR": (f"{XHR} log.push(xhr.status + xhr.getResponseHeader('X-Page') + xhr.response)", "200{0}é{0}"),
}


@pytest.mark.parametrize(("turn", "entry"), REPLIES.values(), ids=REPLIES)
def test_replies_read_the_same(project, site, turn, entry):
    served = site({"/": listing(turn), "/echo": echo})
    result = project.run(served.url, LISTING, {"HTTPERROR_ALLOWED_CODES": 404}, Leaf=SAVE)
    assert took_shortcuts(result.expect(logs(entry.format)))
    assert len(served.log) == PAGES


def test_posts_to_one_url_get_their_own_replies(project, site):
    turn = """const ask = body => fetch('/echo?n=' + page, {method: 'POST', body}).then(r => r.json());
      log.push((await Promise.all(['slow', 'quick'].map(ask))).join(''))"""
    served = site({"/": listing(turn), "/echo": lambda asked: sleep(0.3 * (asked.body == b"slow")) or echo(asked)})
    project.run(served.url, LISTING, Leaf=SAVE).expect(logs("é{0}slowé{0}quick".format))


def test_a_click_has_the_same_events(project, site):
    watch = """const seen = [];
      for (const type of 'pointerdown mousedown focusin pointerup mouseup click'.split(' ')) {
        next.addEventListener(type, e => seen.push([type, e.target.localName, e.constructor.name, e.button, e.buttons,
          e.detail, e.clientX, e.screenY, e.pointerType, e.pointerId, e.isPrimary,
          e.composed, e.cancelable].join(' ')));
      }"""
    turn = "log.push(seen.splice(0) + document.activeElement.id + navigator.userActivation.isActive)"
    steps = "<DO css='#next'/>" + click_each("b")
    result = project.run(site({"/": listing(turn, watch)}).url, steps, Leaf=SAVE)
    assert took_shortcuts(result)
    first, second = result.items
    assert first == second
    assert "mousedown i MouseEvent" in first["out"]


@pytest.mark.parametrize("test", ["event.isTrusted", "next.matches(':hover')", "next.matches(':focus')"])
def test_a_page_that_asks_about_its_input_gets_real_input(project, site, test):
    result = project.run(site({"/": listing(f"log.push({test})")}).url, LISTING, Leaf=SAVE)
    assert SHORTCUTS not in result.expect(logs(lambda _: "true")).output


def test_a_page_that_comes_out_differently_is_replayed_for_real(project, site):
    turn = "if (!event['isTr' + 'usted']) return; log.push(page)"
    project.run(site({"/": listing(turn)}).url, LISTING, Leaf=SAVE).expect(logs(str)).says(REPEATED)


def test_cookies_from_replies_are_kept(project, site):
    served = site(
        {
            "/": listing("await fetch('/set?n=' + page); log.push(document.cookie)"),
            "/set": lambda asked: Answer(headers={"Set-Cookie": f"n={asked.query['n']}"}),
        }
    )
    project.run(served.url, LISTING, Leaf=SAVE).expect(logs("n={}".format))


def test_a_database_that_the_clicks_made_reaches_the_next_page(project, site):
    page = f"""{OUT}<button onclick="indexedDB.open('made')">x</button>{"<b onclick=location='/end'>x</b>" * 3}"""
    end = f"{OUT}<i onclick='indexedDB.databases().then(all => done(all.length))'>x</i><i onclick='done(1)'>x</i>"
    steps = "<DO css='button'/>" + click_each("b", "End")
    result = project.run(site({"/": page, "/end": end}).url, steps, End=click_each("i"), Leaf=SAVE)
    assert took_shortcuts(result.expect(saved(*[1] * 6)))


@pytest.mark.parametrize(
    "turn",
    [
        "const xhr = new XMLHttpRequest(); xhr.open('GET', '/echo?n=0'); xhr.send(); xhr.abort()",
        "const stop = new AbortController(); fetch('/echo?n=0', {signal: stop.signal}).catch(() => {}); stop.abort()",
        "await fetch('/cookie')",
    ],
    ids=["XHR", "fetch", "cookie"],
)
def test_one_real_round_of_a_repeat_leaves_the_others_their_shortcut(project, site, turn):
    page = f"""{OUT}<b onclick='done(rounds)'>a</b><b onclick='done(rounds)'>b</b><button>more</button><script>
      let rounds = 0;
      document.querySelector('button').onclick = async () => {{
        if (++rounds == 2) {{ {turn} }}
        document.body.append(document.createElement('hr'));
      }}</script>"""
    served = site({"/": page, "/echo": echo, "/cookie": Answer(headers={"Set-Cookie": "a=1"})})
    result = project.run(served.url, "<DO css='button' repeat='true' max='5'/>" + click_each("b"), Leaf=SAVE)
    assert took_shortcuts(result.expect(saved(5, 5)))


@pytest.mark.parametrize("read", ["out.innerText + out.checkVisibility() + out.offsetHeight", "Math.round(scrollY)"])
def test_what_depends_on_layout_reads_the_same_in_a_long_replay(project, site, read):
    slow = "for (let n = 0; n < 3e7; n++) Math.sqrt(n); await fetch('/echo?n=' + page)"  # so that frames come between
    page = listing(f"{slow}; log.push({read})", "next.setAttribute('style', 'margin-top:2000px')").replace(
        f"== {PAGES - 1}", "== 6"
    )
    result = project.run(site({"/": page, "/echo": echo}).url, LISTING, Leaf=SAVE)
    entry = min(filter(None, (item["out"] for item in result.items)), key=len)
    assert took_shortcuts(result.expect(saved(*[",".join([entry] * pages) for pages in range(7)] * 2)))
    assert entry.startswith("earlytrue") or int(entry) > 1000


OTHER = "`//localhost:${location.port}/other?${page}`"
DENIED = {
    "XHR": f"""const xhr = new XMLHttpRequest(); xhr.open('GET', {OTHER}); xhr.send();
      await new Promise(done => xhr.onloadend = done); log.push(xhr.status + xhr.responseText)""",
    "opaque": f"const r = await fetch({OTHER}, {{mode: 'no-cors'}}); log.push(r.status + await r.text())",
    "opaque, though allowed": f"""const r = await fetch({OTHER} + '&open=1', {{mode: 'no-cors'}});
      log.push(r.status + await r.text())""",
    "a header": f"""const r = await fetch({OTHER} + '&login=1', {{credentials: 'include'}});
      log.push(r.headers.get('X-Private') ?? 0)""",
}


def test_a_replay_shows_nothing_that_cors_denied(project, site):
    def other(asked):
        headers = {"X-Private": "private", "Access-Control-Expose-Headers": "*"}
        if "open" in asked.query:
            headers["Access-Control-Allow-Origin"] = "*"
        if "login" in asked.query:
            headers["Access-Control-Allow-Origin"] = served.url.rstrip("/")
            headers["Access-Control-Allow-Credentials"] = "true"
        return Answer("private", headers=headers)

    index = "".join(f"<a href=/{n}>{name}</a>" for n, name in enumerate(DENIED))
    served = site({"/": index, "/other": other, **{f"/{n}": listing(code) for n, code in enumerate(DENIED.values())}})
    result = project.run(served.url, click_each("a", "Case"), Case="<DO css='#next'/>" + click_each("b"), Leaf=SAVE)
    assert REPEATED not in result.expect(saved(*[0] * 2 * len(DENIED))).output
