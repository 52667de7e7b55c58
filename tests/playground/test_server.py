"""What the server refuses, and how it starts and ends."""

import json
from http.client import HTTPConnection
from signal import SIGINT
from urllib.parse import urlsplit

import psutil

from tests.support.processes import browser_processes, is_alive, wait_until

UNIT = {"kind": "unit", "text": '{"result": ["=h1"]}'}


def ask(address, path, body=None, **headers):
    """Gives the status. A path that starts with a slash leaves the token out."""
    url = urlsplit(address)
    connection = HTTPConnection(url.netloc)
    path = path if path.startswith("/") else url.path + path
    connection.request("GET" if body is None else "POST", path, None if body is None else json.dumps(body), headers)
    with connection.getresponse() as response:
        response.read()
    connection.close()
    return response.status


def test_only_its_own_page_is_answered_and_ctrl_c_ends_all(demo, start):
    process, address = start("bib/index.html")
    host = urlsplit(address).netloc
    listening = [each for each in psutil.Process(process.pid).net_connections() if each.status == "LISTEN"]
    assert {each.laddr.ip for each in listening} == {"127.0.0.1"}
    assert ask(address, "") == ask(address, "show", UNIT, Origin=f"http://{host}") == 200
    for path in ("/", "/app.js", "/wrong/", "/wrong/app.js"):
        assert ask(address, path) == 403
    assert ask(address, "/wrong/save", UNIT | {"name": "a"}) == 403
    for origin in ("http://other.example", "null", "http://127.0.0.1"):
        assert ask(address, "save", UNIT | {"name": "a"}, Origin=origin) == 403
    assert ask(address, "", Host=host.replace("127.0.0.1", "other.example")) == 403
    assert ask(address, "..%2Fserver.py") == 404
    for body in ([], {"kind": "py"}, UNIT | {"text": 1}, UNIT | {"gesture": {"kind": "pick", "position": "1"}}):
        assert ask(address, "show", body) == 400

    assert ask(address, "show", UNIT | {"sends": True}) == 200
    browsers = browser_processes(process)
    assert browsers
    process.send_signal(SIGINT)
    assert process.wait(30) == 0
    wait_until(lambda: not any(map(is_alive, browsers)))


def test_saving_writes_only_plain_names_and_asks_before_replacing(demo, project, play):
    user = play("bib/index.html")
    outside = project.write("outside.json", "mine")
    (project.root / "wrappers/link.json").symlink_to(outside)
    for name in ("../up", "bib/in", str(project.root / "up"), ".hidden", "a.py", "a\\b", "a\0", "a" * 300, "link"):
        assert ask(user.address, "save", UNIT | {"name": name, "overwrite": True}) == 400
    assert outside.read_text() == "mine"
    assert sorted(path.name for path in (project.root / "wrappers").iterdir()) == ["bib", "link.json"]

    old = project.write("wrappers/old.xml", "mine")
    assert "exists already" in user.save("old")
    assert old.read_text() == "mine"
    user.press("Save")
    user.press("Replace it")
    assert "Saved wrappers/old.xml" in user.sees("dialog:has(h2)")
    assert old.read_text() == user.text


def test_a_wrong_url_or_a_busy_port_is_refused(site, project):
    assert project.scrapy("wrappers", "play", "nowhere.html", "--no-open").says("neither an http://").status == 1
    busy = site({})
    words = "wrappers", "play", busy.url, "--no-open", "--port", str(busy.server_port)
    assert project.scrapy(*words).says("cannot listen on port").status == 1
