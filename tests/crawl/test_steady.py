"""A page is read when all that an event set off has ended, and endless work does not hold it."""

import time
from threading import Thread

import pytest
import websockets.sync.server

from tests.crawl.cases import OUT, TWICE, outputs
from tests.support.project import SAVE, click_each, saved
from tests.support.server import Answer, as_json, as_script


def slowly(answer, seconds=0.4):
    return lambda asked: time.sleep(seconds) or answer


def drip(asked):
    def chunks():
        for part in b'{"text": ', b'"ready"}':
            time.sleep(0.3)
            yield part

    return Answer(chunks(), type="application/json")


def event_stream(asked):
    def chunks():
        for _ in range(100):
            yield b"data: ready\n\n"
            time.sleep(0.3)

    return Answer(chunks(), type="text/event-stream")


PAGES = {
    "/slow": slowly(as_json("ready")),
    "/drip": drip,
    "/stream": event_stream,
    "/beat": as_json(1),
    "/page": as_json(1),
    "/late.js": slowly(as_script("done()")),
    "/outer.js": slowly(as_script("import {text} from '/inner.js'; export default text")),
    "/inner.js": slowly(as_script("export const text = 'ready'")),
    "/worker.js": as_script("onmessage = async () => postMessage(await (await fetch('/slow')).json())"),
    "/shared.js": as_script("onconnect = event => event.ports[0].postMessage('ready')"),
    "/late.css": slowly(Answer("p { color: red }", type="text/css")),
    "/frame": slowly("<script>setTimeout(() => parent.postMessage('ready', '*'), 2000)</script>"),
    "/end": "<p id=out>ready",
    "/nothing": Answer(status=204),
    "/sw.js": as_script("onfetch = event => event.respondWith(new Response('\"from a service worker\"'))"),
}
ADD = "document.body.append(Object.assign(document.createElement('%s'), %s))"
ENDING = {
    "timers": "setTimeout(() => setTimeout(() => setTimeout(done, 3000), 3000), 3000)",
    "a string timer": "setTimeout('done()', 50)",
    "fetch": "fetch('/slow').then(r => r.json()).then(done)",
    "a body that drips": "fetch('/drip').then(r => r.json()).then(data => done(data.text))",
    "a stream reader": "fetch('/drip').then(async r => { for await (const _ of r.body); done() })",
    "a stream that the page feeds and leaves open": (
        "(async () => { for await (const last of new ReadableStream({ start: async feed => { "
        "for await (const _ of (await fetch('/drip')).body) feed.enqueue(false); "
        "setTimeout(() => feed.enqueue(true), 2000) } })) if (last) done() })()"
    ),
    "xhr": "const x = new XMLHttpRequest; x.open('GET', '/slow'); x.onload = () => done(); x.send()",
    "synchronous xhr": "const x = new XMLHttpRequest; x.open('GET', '/slow', false); x.send(); done()",
    "its own time-out": "fetch('/slow', {signal: AbortSignal.timeout(5000)}).then(r => r.json()).then(done)",
    "a race with a timer": (
        "Promise.race([fetch('/slow').then(r => r.json()), new Promise(f => setTimeout(f, 2000, 'late'))]).then(done)"
    ),
    "frames by count": "let n = 0; (function f() { ++n < 200 ? requestAnimationFrame(f) : done() })()",
    "frames by time": (
        "const t = performance.now(); (function f(now) { now - t > 3000 ? done() : requestAnimationFrame(f) })(t)"
    ),
    "an idle callback": "requestIdleCallback(() => done())",
    "a scheduled task": "scheduler.postTask(() => done(), {delay: 700})",
    "messages": (
        "const c = new MessageChannel; let n = 0; "
        "c.port1.onmessage = () => ++n < 300 ? c.port2.postMessage(0) : done(); c.port2.postMessage(0)"
    ),
    "window messages": "let n = 0; onmessage = () => ++n < 50 ? postMessage(0) : done(); postMessage(0)",
    "a script tag": ADD % ("script", "{src: '/late.js'}"),
    "a style sheet": ADD % ("link", "{rel: 'stylesheet', href: '/late.css', onload: () => done()}"),
    "modules": "import('/outer.js').then(module => done(module.default))",
    "a module inside a time-out": (
        "const t = setTimeout(done, 3000, 'late'); "
        "import('/outer.js').then(() => { clearTimeout(t); out.textContent == 'early' && done() })"
    ),
    "an image": "Object.assign(new Image, {onload: () => done(), src: '/picture.png'})",
    "a worker": "const w = new Worker('/worker.js'); w.onmessage = event => done(event.data); w.postMessage(0)",
    "a new frame": "onmessage = event => done(event.data);" + ADD % ("iframe", "{src: '/frame'}"),
    "a transition": (
        "out.ontransitionend = () => done(); out.style.transition = 'opacity 5s'; out.offsetTop; "
        "out.style.opacity = 0.5"
    ),
    "an animation": "out.animate({opacity: [0, 1]}, 4000).finished.then(() => done())",
    "an observer": "new IntersectionObserver(() => done()).observe(out)",
    "a resize observer": "new ResizeObserver(() => done()).observe(out)",
    "IndexedDB": (
        "const o = indexedDB.open('d'); "
        "o.onupgradeneeded = () => o.result.createObjectStore('s').put('ready', 1); "
        "o.onsuccess = () => o.result.transaction('s').objectStore('s').get(1).onsuccess = e => "
        "done(e.target.result)"
    ),
    "a file reader": "const r = new FileReader; r.onload = () => done(r.result); r.readAsText(new Blob(['ready']))",
    "a digest": "crypto.subtle.digest('SHA-256', new Uint8Array(5e6)).then(() => done())",
    "a paced chain": (
        "let n = 0; (function f() { fetch('/page?' + n).then(() => ++n < 6 ? setTimeout(f, 300) : done()) })()"
    ),
    "a view transition": "document.startViewTransition(() => 1).finished.then(() => done())",
    "smooth scrolling": (
        "document.body.style.height = '9000px'; onscrollend = () => done(); scrollTo({top: 999, behavior: 'smooth'})"
    ),
    "private files": (
        "navigator.storage.getDirectory().then(async d => "
        "{ for await (const _ of d.keys()) return; await d.getFileHandle('f', {create: true}); done() })"
    ),
    "a sandboxed frame": ADD % ("iframe", "{src: '/end', sandbox: '', onload: () => done()}"),
    "a busy loop": "const end = Date.now() + 200; while (Date.now() < end); done()",
    "a script redirect": "setTimeout(() => location = '/end', 3000)",
    "a navigation that is cancelled": "location = '/nothing'; setTimeout(done, 500)",
    "a hash change": "onhashchange = () => setTimeout(done, 100); location.hash = 'x'",
    "a router": (
        "navigation.onnavigate = e => e.intercept({handler: () => fetch('/slow').then(() => done())}); "
        "location = '/routed'"
    ),
    "back in the app": "history.pushState(1, '', '?a'); onpopstate = () => done(); history.back()",
    "document.write": "setTimeout(() => { document.write('<p id=out>ready</p>') }, 100)",
    "an animation in a shadow root": (
        "const root = document.body.appendChild(document.createElement('div')).attachShadow({mode: 'closed'}); "
        "root.innerHTML = '<p>'; root.firstChild.animate({opacity: [0, 1]}, 4000).onfinish = () => done()"
    ),
    "a packed stream": (
        "(async () => { const packed = (await fetch('/slow')).body.pipeThrough(new CompressionStream('gzip')); "
        "for await (const _ of packed.pipeThrough(new DecompressionStream('gzip'))); done() })()"
    ),
    "locks": (
        "navigator.locks.request('held', () => new Promise(() => {})); const name = Math.random(); "
        "navigator.locks.request(name, () => new Promise(f => setTimeout(f, 2000))); "
        "navigator.locks.request(name, () => done())"
    ),
    "the machine's services": (
        "(async () => { for (let n = 0; n < 5; n++) { await navigator.permissions.query({name: 'camera'}); "
        "await navigator.mediaDevices.enumerateDevices(); await indexedDB.databases(); await document.fonts.ready; "
        "await new Promise(f => navigator.geolocation.getCurrentPosition(f, f)); "
        "await new Promise(f => document.createElement('canvas').toBlob(f)) } done() })()"
    ),
    "a broadcast": "new BroadcastChannel('c').onmessage = () => done(); new BroadcastChannel('c').postMessage(0)",
    "a shared worker": "new SharedWorker('/shared.js').port.onmessage = event => done(event.data)",
    "an active service worker": (
        "const workers = navigator.serviceWorker; workers.oncontrollerchange = async () => { location.reload(); "
        "(await workers.ready).active.state == 'activated' && done() }; workers.register('/sw.js')"
    ),
    "a service worker": (
        "navigator.serviceWorker.register('/sw.js').finally(() => fetch('/slow').then(r => r.json()).then(done))"
    ),
}
ENDLESS = {
    "a clock": "setInterval(() => document.title = new Date, 1000)",
    "a spinner": "(function spin(t) { out.style.rotate = t + 'deg'; requestAnimationFrame(spin) })(0)",
    "a tight timer": "(function again() { setTimeout(again) })()",
    "a CSS spinner": "out.animate({opacity: [0, 1]}, {duration: 500, iterations: Infinity})",
    "a logout": "setTimeout(done, 600000, 'logged out')",
    "a heartbeat": "setInterval(() => fetch('/beat'), 200)",
    "a heartbeat with a cache buster": (
        "(async () => { for (;;) { await fetch('/beat?' + Date.now()); "
        "await new Promise(f => setTimeout(f, 100)) } })()"
    ),
    "a heartbeat that counts": "let n = 0; setInterval(() => fetch('/beat?n=' + n++), 100)",
    "an event source": "new EventSource('/stream')",
    "a fetched event stream": "fetch('/stream').then(async r => { for await (const _ of r.body); })",
    "a socket that fails": "new WebSocket('ws://' + location.host + '/socket')",
}


def on_click(code):
    return f"{OUT}<button>go</button><script>document.querySelector('button').onclick = () => {{ {code} }}</script>"


def on_load(code):
    return f"{OUT}<button>go</button><script>{code}</script>"


@pytest.mark.parametrize("page", [on_click, on_load])
def test_work_that_ends_is_waited_for_and_replayed(project, site, page):
    cases = {name: page(code) for name, code in ENDING.items()}
    steps = ("<DO css='button'/>" if page is on_click else "") + TWICE
    texts, _, result = outputs(project, site, cases, steps, PAGES)
    assert texts == {name: ["ready", "ready"] for name in cases}, result.tail


def test_endless_work_holds_nothing(project, site):
    # An event that changed nothing would get a second look, in real time.
    answer = "setTimeout(done, 1500); onkeydown = () => out.append('!')"
    cases = {name: on_click(f"{answer}; {code}") for name, code in ENDLESS.items()}
    texts, served, result = outputs(project, site, cases, "<DO css='button'/>" + TWICE, PAGES)
    assert texts == {name: ["ready!", "ready!"] for name in cases}, result.tail
    assert served.hits("/beat") <= 2 + 9 + 10  # an interval, what may be a retry, and one answer again and again


def test_a_socket_is_waited_for_until_it_has_answered(project, site):
    def serve(socket):
        for question in socket:
            time.sleep(0.2)
            socket.send(f"{question} ready")

    with websockets.sync.server.serve(serve, "127.0.0.1", 0) as sockets:
        Thread(target=sockets.serve_forever, daemon=True).start()
        address = f"ws://127.0.0.1:{sockets.socket.getsockname()[1]}"
        page = on_load(
            f"const s = new WebSocket('{address}'); s.onopen = () => s.send('is'); s.onmessage = e => done(e.data)"
        )
        project.run(site({"/": page}).url, TWICE, Leaf=SAVE).expect(saved("is ready", "is ready"))


def test_refreshes(project, site):
    cases = {
        f"{name} {len(script)}": page + script
        for script in ("", "<script>1</script>")
        for name, page in {
            "at once": "<meta http-equiv=refresh content='0; url=/end'><p id=out>early",
            "soon": "<meta http-equiv=REFRESH content=\"8;URL='/end'\"><p id=out>early",
            "late": "<meta http-equiv=refresh content='600;url=/elsewhere'><p id=out>ready",
            "of itself": "<meta http-equiv=refresh content=2><p id=out>ready",
        }.items()
    }
    cases["by header"] = Answer("<p id=out>early<script>1</script>", headers={"Refresh": "1; url=/end"})
    cases["by script, for ever"] = "<p id=out>ready</p><script>setTimeout(() => location.reload(), 3000)</script>"
    texts, served, result = outputs(project, site, cases, SAVE, PAGES)
    assert texts == {name: ["ready"] for name in cases}, result.tail
    assert served.hits("/end") == 5


def test_a_late_timer_never_comes_however_many_events_pass(project, site):
    page = """<p id=out>0</p><button onclick="setTimeout(() =>
        ++out.textContent == 9 && this.remove(), 9000)">go</button>
      <script>setTimeout(() => out.textContent = 'logged out', 20000)</script>"""
    project.run(site({"/": page}).url, SAVE + click_each("button", "Main")).expect(saved(*range(10)))


def test_the_horizon_is_a_setting(project, site):
    served = site({"/": on_load("setTimeout(done, 25000)")})
    project.run(served.url, SAVE, {"BODED_TIMER_HORIZON": 30}).expect(saved("ready"))
    project.run(served.url, SAVE, {"BODED_TIMER_HORIZON": "soon"}).expect(saved("ready"), 1).says("BODED_TIMER_HORIZON")


def test_wait_lets_real_time_pass_and_is_replayed(project, site):
    page = on_load(
        "const poll = setInterval(async () => await (await fetch('/job')).json() && done(clearInterval(poll)), 300)"
    )
    served = site({"/": page, "/job": lambda asked: as_json(served.hits("/job") > 5)})
    project.run(served.url, "<WAIT xpath='//P[.=\"ready\"]'/>" + TWICE, Leaf=SAVE).expect(saved("ready", "ready"))
    assert served.hits("/job") <= 10
    project.run(served.url, "<WAIT css='.never' timeout='0.3'/>" + SAVE).expect([], 1).says("test.xml:2", ".never")


NEXT = "<button id=next onclick='setTimeout(() => done(Math.min((+out.textContent || 0) + 1, 3)), 200)'>next</button>"
BY_ITSELF = {
    "a clock": "setInterval(() => side.textContent = new Date().toISOString(), 1000)",
    "a slow carousel": "let n = 0; setInterval(() => side.innerHTML = `<img alt=${n++}>`, 4000)",
    "a growing log": "setInterval(() => side.append(document.createElement('i')), 500)",
    "a spinner": "(function spin(t) { side.style.rotate = t + 'deg'; requestAnimationFrame(spin) })(0)",
    "a loop that draws all again": (
        "setInterval(() => { out.innerHTML = out.innerHTML; side.innerHTML = `<b>${Date.now()}</b>` }, 50)"
    ),
}


def test_loops_end_whatever_changes_by_itself(project, site):
    cases = {name: f"{OUT}{NEXT}<div id=side></div><script>{code}</script>" for name, code in BY_ITSELF.items()}
    texts, _, result = outputs(
        project, site, cases, SAVE + "<EVENT service='Case' css='#next'/>", settings={"DEPTH_LIMIT": 9}
    )
    assert texts == {name: ["1", "2", "3", "early"] for name in cases}, result.tail
