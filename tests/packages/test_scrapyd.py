"""A real Scrapyd, on loopback, runs a script from an egg."""

import json
import socket
import subprocess
import sys
from contextlib import suppress
from urllib.parse import urlencode
from urllib.request import urlopen

import pytest

from tests.support.processes import descendants, kill, wait_until
from tests.support.project import click_each, in_any_order, saved
from tests.support.server import Answer


class Scrapyd:
    def __init__(self, folder):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        self.folder, self.url = folder, f"http://127.0.0.1:{port}"
        (folder / "scrapyd.conf").write_text(f"[scrapyd]\nhttp_port = {port}\nitems_dir = items\npoll_interval = 0.1")
        self.process = subprocess.Popen([sys.executable, "-m", "scrapyd"], cwd=folder, stdout=subprocess.DEVNULL)

    def call(self, address, **form):
        with urlopen(f"{self.url}/{address}", urlencode(form, doseq=True).encode() or None) as reply:
            return json.load(reply)

    def is_up(self):
        assert self.process.poll() is None
        with suppress(OSError):
            return self.call("daemonstatus.json")

    def run(self, spider, **form):
        scheduled = self.call("schedule.json", project="own", spider=spider, **form)
        assert scheduled["status"] == "ok", scheduled
        wait_until(lambda: self.call(f"status.json?job={scheduled['jobid']}")["currstate"] == "finished")
        feed = self.folder / "items" / "own" / spider / f"{scheduled['jobid']}.jl"
        return in_any_order(map(json.loads, feed.read_text().splitlines()))


@pytest.fixture
def scrapyd(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("scrapyd")
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder / "cache"))
    server = Scrapyd(folder)
    try:
        wait_until(server.is_up)
        yield server
    finally:
        kill([*descendants(server.process), server.process])
        server.process.wait()


def test_an_egg_with_wrappers_and_a_resumed_job(project, site, scrapyd, follow_recipe):
    follow_recipe("Scrapyd")
    project.script(click_each("a"), Leaf="<SCRAPE wrapper='parts/out.json'/>")
    project.write("wrappers/parts/out.json", {"result": {"out": ["=#out"]}})
    project.write("scrapy.cfg", f"[settings]\ndefault = own.settings\n[deploy]\nurl = {scrapyd.url}/\nproject = own")
    subprocess.run([sys.executable, "-m", "scrapyd_client.deploy"], cwd=project.root, check=True)

    served = site({"/": "<a href=/a>x</a><a href=/b>x</a>", "/a": "<p id=out>a", "/b": Answer(status=403)})
    job = {"start": served.url, "setting": "JOBDIR=jobs/test"}
    assert scrapyd.run("test", **job) == in_any_order(saved("a"))
    served.pages["/b"] = "<p id=out>b"
    assert scrapyd.run("test", **job) == in_any_order(saved("a", "b"))
    assert (served.hits("/"), served.hits("/a"), served.hits("/b")) == (1, 1, 2)
