"""The page's clock, timers and random numbers."""

import time
from datetime import UTC, datetime

from tests.crawl.cases import OUT, TWICE, outputs
from tests.crawl.test_serrano import own_spider
from tests.support.project import SAVE, click_each, saved
from tests.support.server import as_json

LOOP = SAVE + "<EVENT service='Case' css='#next'/>"
SLIDES = f"{OUT}<button id=next>next</button><script>let at = 0; const turn = () => done(at = (at + 1) % 7); done(0);"
CAROUSELS = {
    "a click starts it again": """let timer = setTimeout(step, 2400);
        function step() { turn(); clearTimeout(timer); timer = setTimeout(step, 2400) } next.onclick = step""",
    "it keeps its own beat": "setInterval(turn, 1500); next.onclick = turn",
    "it is very slow": "(function wait() { setTimeout(() => { turn(); wait() }, 7000) })(); next.onclick = turn",
    "a transition starts it again": """let timer; const wait = () => timer = setTimeout(step, 3000); wait();
        function step() { clearTimeout(timer); turn(); out.animate({opacity: [0, 1]}, 300).onfinish = wait }
        next.onclick = step""",
    "another one turns beside it": """const side = document.body.appendChild(document.createElement('i'));
        setInterval(() => side.textContent++, 1700); next.onclick = turn""",
}


def test_a_loop_over_a_carousel_gives_each_slide_once(project, site):
    cases = {name: f"{SLIDES}{code}</script>" for name, code in CAROUSELS.items()}
    texts, _, result = outputs(project, site, cases, LOOP, settings={"DEPTH_LIMIT": 20})
    assert texts == {name: list("0123456") for name in cases}, result.tail


TWO_ASK_AND_ONE_DRAWS = """later(() => fetch('/same'));
  later(() => fetch('/same'));
  fetch('/slow').then(() => later(() => done()))"""
FRAME = "document.body.append(Object.assign(document.createElement('iframe'), {src: %s}))"
ORDERS = {
    "bound timers": f"const later = f => setTimeout(f.bind(null)); {TWO_ASK_AND_ONE_DRAWS}",
    "wrapped timers": f"const later = f => setTimeout(() => f(), 200); {TWO_ASK_AND_ONE_DRAWS}",
    "asking again": """let tries = 0;
        (function ask() { fetch('/same').then(() => ++tries < 6 ? setTimeout(ask, 400) : done()) })()""",
    "requests that differ only in their bodies": """(async () => {
          for (let n = 0; n < 27; n++) {
            const form = new FormData(), method = 'POST';
            form.set('n', n);
            await fetch(new Request('/same', {method, body: `${n}`}).clone());
            for (const body of [form, Uint8Array.of(n)]) await fetch('/same', {method, body});
          }
          done() })()""",
    "a frame in a shadow root answers in time": """let late; setTimeout(() => late = true, 900);
        onmessage = () => late || done();
        const root = document.body.appendChild(document.createElement('div')).attachShadow({mode: 'open'});
        root.innerHTML = '<iframe src=/answer?100></iframe>'""",
    "a frame answers in time": "const t = setTimeout(done, 900, 'late'); "
    "onmessage = () => out.textContent == 0 && (clearTimeout(t), done());" + FRAME % "'/answer?700'",
    "a frame answers too late": "let late; setTimeout(() => late = true, 700); onmessage = () => late && done();"
    + FRAME % "`//localhost:${location.port}/answer?900`",
    "a frame answers a counted wait": "let n = 0; setInterval(() => n++, 50); onmessage = () => n < 20 && done();"
    + FRAME % "'/answer?300'",
    "a frame's answer comes at its time": "const t = performance.now(); "
    "onmessage = () => Math.abs(performance.now() - t - 3000) < 50 && done();" + FRAME % "'/answer?3000'",
}


def test_timers_run_in_the_order_of_a_real_browser(project, site):
    pages = {
        "/same": as_json(1),
        "/slow": lambda asked: time.sleep(0.3) or as_json(1),
        "/answer": "<script>setTimeout(() => parent.postMessage(1, '*'), location.search.slice(1))</script>",
    }
    cases = {name: f"{OUT}<script>onclick = () => {{ done(0); {code} }}</script>" for name, code in ORDERS.items()}
    texts, _, result = outputs(project, site, cases, "<DO css='#out'/>" + TWICE, pages)
    assert texts == {name: ["ready", "ready"] for name in cases}, result.tail


def test_a_long_listing_keeps_near_the_present_and_never_goes_back(project, site):
    page = f"""{OUT}<button>more</button><script>let last = 0, pages = 0;
      onclick = () => {{
        if (Date.now() - last < 900) return;
        fetch('/now?at=' + (last = Date.now())).then(() => done(++pages));
        setTimeout(() => new Date, 8000);
      }}</script>"""
    leads = []
    served = site({"/": page, "/now": lambda asked: leads.append(int(asked.query["at"]) / 1000 - time.time()) or "ok"})
    project.run(served.url, "<DO css='button' repeat='true' max='30'/>" + SAVE).expect(saved(30))
    assert max(leads) < 90


def test_an_event_starts_at_the_present_and_its_replays_at_the_same_time(project, site):
    page = f"{OUT}<button onclick='done(Date.now())'>now</button>"
    asked_at = []

    def gate(asked):
        time.sleep(2)
        asked_at.append(time.time())
        return "ok"

    served = site({"/": page + "<script>fetch('/gate')</script>", "/gate": gate})
    first, second = project.run(served.url, "<DO css='button'/>" + TWICE, Leaf=SAVE).items
    assert first == second
    assert asked_at[0] <= int(first["out"]) / 1000 <= time.time()


def test_an_event_that_waits_out_the_download_delay_has_the_time_of_its_turn(project, site):
    page = OUT + """<b onclick="fetch('/now?at=' + Date.now()).then(() => done())">x</b>""" * 4
    times = []
    served = site({"/": page, "/now": lambda asked: times.append(int(asked.query["at"])) or "ok"})
    settings = {"DOWNLOAD_DELAY": 1, "DOWNLOAD_DELAY_JITTER": 0}
    project.run(served.url, click_each("b"), settings, Leaf=SAVE).expect(saved(*["ready"] * 4))
    assert max(times) - min(times) > 1900


def test_siblings_draw_their_own_numbers_and_replicas_the_same(project, site):
    draws = {
        "in the page": "done(crypto.randomUUID())",
        "by Math.random": "done(Math.random())",
        "in a frame without a URL": """const frame = document.createElement('iframe');
          frame.srcdoc = '<script>parent.done(crypto.randomUUID() + new Date().getUTCFullYear())<' + '/script>';
          document.body.append(frame)""",
    }
    cases = {name: f"{OUT}<script>onclick = () => {{ {code} }}</script>" for name, code in draws.items()}
    index = "".join(f"<a href=/{n}>{name}</a>" for n, name in enumerate(cases))
    served = site({"/": index, **{f"/{n}": page for n, page in enumerate(cases.values())}})
    twins = "<EVENT service='Drawn' css='#out'/>" * 2
    result = project.run(served.url, click_each("a", "Case"), Case=twins, Drawn=TWICE, Leaf=SAVE)
    drawn = [item["out"] for item in result.items]
    assert [drawn.count(each) for each in set(drawn)] == [2] * 6, result.tail
    assert sum(each.endswith(str(datetime.now(UTC).year)) and "-" in each for each in drawn) >= 4


def test_a_transition_in_a_shadow_root_that_the_markup_declares(project, site):
    page = f"""{OUT}<div><template shadowrootmode=open><p style='transition: opacity 4s'>x</template></div><script>
      const panel = document.querySelector('div').shadowRoot.firstChild;
      panel.ontransitionend = () => done();
      onclick = () => done(panel.style.opacity = 0)</script>"""
    project.run(site({"/": page}).url, "<DO css='#out'/>" + SAVE).expect(saved("ready"))


def test_the_page_of_a_users_own_spider_has_the_date_and_numbers_of_its_own(project, site):
    served = site({"/": f"{OUT}<script>done(Date.now() + ' ' + crypto.randomUUID())</script>"})
    start = f"yield scrapy.Request('{served.url}', meta={{'serrano_render': True}}, dont_filter=True)\n" * 2
    began = time.time()
    result = own_spider(project, start, "yield {'out': response.css('#out::text').get()}")
    dates, numbers = zip(*(item["out"].split() for item in result.items), strict=True)
    assert all(began <= int(date) / 1000 <= time.time() for date in dates)
    assert len(set(numbers)) == 2
