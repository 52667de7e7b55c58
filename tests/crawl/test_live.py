"""Pages whose content comes over a socket, a stream or a long poll."""

import json
import time
from collections import defaultdict
from contextlib import contextmanager, suppress
from itertools import count
from queue import Empty, Queue
from threading import Thread, Timer

import websockets.sync.server

from tests.support.project import SAVE
from tests.support.server import Answer

PICK = "<FOREACH css='button'><VAR name='picked' xpath='string(.)'/><EVENT service='Leaf' xpath='.'/></FOREACH>"
BUTTONS = "".join(f"<button onclick=\"pick('{name}')\">{name}</button>" for name in "abc") + "<p id=out>old</p>"
OWN_TEXT = "<VAR name='out' xpath='string(.)'/><BODEDLET code='save'/>"
RIGHT = [{"picked": name, "out": name} for name in "abc"]


@contextmanager
def socket_server(talk):
    with websockets.sync.server.serve(talk, "127.0.0.1", 0) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"ws://127.0.0.1:{server.socket.getsockname()[1]}"


class Sessions:
    """A click posts a job, whose result goes to whoever listens for the page's session."""

    def __init__(self, page):
        self._queues, loads = defaultdict(Queue), count(10**9)
        self.pages = {"/": lambda asked: BUTTONS + page.replace("LOAD", str(next(loads))), "/job": self.job}
        self.pages |= {"/stream": self.stream, "/poll": self.poll, "/note": "noted"}

    def job(self, asked):
        Timer(0.3, self._queues[asked.query["session"]].put, [asked.body.decode()]).start()
        return "taken"

    def stream(self, asked):
        def messages():
            yield b": open\n\n"
            with suppress(Empty):
                while True:
                    yield f"data: {self._queues[asked.query['session']].get(timeout=20)}\n\n".encode()

        return Answer(messages(), type="text/event-stream")

    def poll(self, asked):
        if "session" not in asked.query:
            return str(time.monotonic_ns())
        if asked.method == "POST":
            return self.job(asked)
        with suppress(Empty):
            return self._queues[asked.query["session"]].get(timeout=25)
        return ""


LISTEN = "new EventSource('/stream?session=' + session).onmessage = ({data}) => out.textContent = data"
POST = "fetch('/job?session=' + session, {method: 'POST', body: name})"


def test_a_slow_answer_after_an_acknowledgement(project, site):
    def talk(socket):
        for message in socket:
            if message != "hello":
                socket.send("running")
                time.sleep(1.5)
                socket.send(f"={message}")

    with socket_server(talk) as address:
        page = f"""<script>const socket = new WebSocket('{address}'), pick = name => socket.send(name);
          socket.onopen = () => pick('hello');
          socket.onmessage = ({{data}}) => {{
            if (data[0] == '=') out.textContent = data.slice(1); else document.title = data;
            clearTimeout(window.watchdog);
            watchdog = setTimeout(() => socket.close(), 6000);
          }}</script>"""
        url = site({"/": BUTTONS + page}).url
        project.run(url, PICK, Leaf=SAVE).expect(RIGHT)
        project.run(url, f"<DO css='button'/><DO css='.next' repeat='true'>{SAVE}</DO>").expect([{"out": "a"}])
        loop = f"<FOREACH xpath='//P' shared='true'>{OWN_TEXT}<DO xpath='.'/></FOREACH>"
        project.run(url, "<DO css='button'/>" + loop).expect([{"out": "a"}])


def test_the_late_answer_to_the_load_is_not_taken_for_that_to_a_click(project, site):
    def talk(socket):
        for message in socket:
            socket.send("running")
            time.sleep(0.9)
            socket.send(f"={message}")

    with socket_server(talk) as address:
        page = f"""<script>const socket = new WebSocket('{address}'), pick = name => socket.send(name);
          socket.onopen = () => pick('default');
          socket.onmessage = ({{data}}) => {{
            if (data[0] == '=') box.innerHTML = '<p id=out>' + data.slice(1);
          }}</script>"""
        served = site({"/": BUTTONS.replace("<p id=out>old</p>", "<div id=box></div>") + page})
        project.run(served.url, PICK, Leaf=SAVE).expect(RIGHT)


def test_each_replica_gets_a_session_of_its_own_and_no_post_is_repeated(project, site):
    page = f"""<i onclick="fetch('/note', {{method: 'POST'}}); document.body.id = 'noted'">note</i>
      <script>const session = LOAD, pick = name => {POST}; {LISTEN}</script>"""
    served = site(Sessions(page).pages)
    project.run(served.url, "<DO css='i'/>" + PICK.replace("button", "#noted button"), Leaf=SAVE).expect(RIGHT)
    assert [served.hits(path) for path in ("/", "/note", "/job")] == [3, 1, 3]


def test_a_session_that_the_page_names_and_joins_only_at_the_click(project, site):
    page = f"<script>const session = Math.random(), pick = async name => {{ await {POST}; {LISTEN} }}</script>"
    served = site(Sessions(page).pages)
    project.run(served.url, PICK, Leaf=SAVE).expect(RIGHT)
    assert served.hits("/job") == 3


def test_a_post_that_a_new_session_would_need_is_a_failure(project, site):
    served = site(Sessions(f"<script>const session = LOAD, pick = name => {POST}; {LISTEN}</script>").pages)
    result = project.run(
        served.url,
        "<DO css='button'/><WAIT css='#out:contains(a)'/>" + PICK.replace("button", "button + *:not(p)"),
        Leaf=SAVE,
    )
    result.expect(RIGHT[2:], 1).says("needs a session of its own, and that would repeat the POST")
    assert served.hits("/job") == 2


def test_a_step_waits_for_more_than_an_acknowledgement(project, site):
    def talk(socket):
        for message in socket:
            socket.send("running")
            time.sleep(0.5)
            socket.send(f"={message}")

    with socket_server(talk) as address:
        page = f"""<script>const socket = new WebSocket('{address}'), pick = name => socket.send(name);
          socket.onopen = () => pick('default');
          socket.onmessage = ({{data}}) => {{ if (data[0] == '=') out.textContent = data.slice(1); }}</script>"""
        steps = SAVE + "<DO css='button'/><DO css='button + button'/>" + SAVE
        project.run(site({"/": BUTTONS + page}).url, steps).expect([{"out": "default"}, {"out": "b"}])


def test_long_polling(project, site):
    page = """<script>let url; const pick = name => fetch(url, {method: 'POST', body: name});
      (async () => {
        url = '/poll?v=1&session=' + await (await fetch('/poll?v=1')).text();
        pick('ready');
        for (;;) out.textContent = await (await fetch(url)).text() || out.textContent;
      })()</script>"""
    project.run(site(Sessions(page).pages).url, PICK, Leaf=SAVE).expect(RIGHT)


def test_a_socket_that_only_notifies_changes_nothing(project, site):
    def talk(socket):
        with suppress(websockets.ConnectionClosed):
            for number in count():
                socket.send(json.dumps(number))
                time.sleep(0.2)

    with socket_server(talk) as address:
        # Until a socket has spoken unasked, its message after a click may be the answer. So the buttons come later.
        page = f"""<b id=unread></b><div id=box></div><script>
          new WebSocket('{address}/?user=7').onmessage = ({{data}}) => {{
            unread.textContent = data;
            if (data == 8) box.innerHTML = {json.dumps(BUTTONS)};
          }};
          const pick = async name => out.textContent = await (await fetch('/item?name=' + name)).text()</script>"""
        served = site({"/": page, "/item": lambda asked: asked.query["name"]})
        project.run(served.url, "<WAIT css='button'/>" + PICK, Leaf=SAVE).expect(RIGHT)
    assert served.hits("/") == 1


def test_a_navigation_that_a_message_starts_during_a_wait(project, site):
    def turn(asked):
        def messages():
            yield b": open\n\n"
            time.sleep(2)
            yield b"data: go\n\n"

        return Answer(messages(), type="text/event-stream")

    queue = "<h1>Wait</h1><script>new EventSource('/turn').onmessage = () => location = '/shop'</script>"
    served = site({"/": queue, "/turn": turn, "/shop": "<p id=out>shop"})
    project.run(served.url, "<WAIT css='#out'/>" + SAVE).expect([{"out": "shop"}])
