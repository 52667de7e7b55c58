"""What differs on Windows and macOS, as far as Linux can imitate it."""

import mimetypes
import os
import ssl
import subprocess
import sys
from urllib.request import urlopen

import pytest

from serrano_scrapy.crawl.files import safe_name
from serrano_scrapy.crawl.folder import FolderServer
from serrano_scrapy.errors import SetupError
from serrano_scrapy.serrano import regexp
from serrano_scrapy.web.documents import Download
from tests.crawl.cases import OUT
from tests.support.project import SAVE, SETTINGS, click_each, saved
from tests.support.server import as_json

LIKE_WINDOWS = """
import asyncio, pathlib, certifi, OpenSSL.SSL
class NoProcesses(asyncio.SelectorEventLoop):
    async def subprocess_exec(self, *words, **options):
        raise NotImplementedError
ASYNCIO_EVENT_LOOP = "own.settings.NoProcesses"
OpenSSL.SSL.Context.set_default_verify_paths = lambda context: None
certifi.where = lambda: "root.pem"
"""


def test_a_loop_without_processes_and_openssl_without_roots(project, site):
    pem = project.root / "root.pem"
    make = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=shop -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*make.split(), "-keyout", pem, "-out", pem], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pem)
    # More than a pipe holds goes to the browser, and comes back.
    button = "<b onclick=\"fetch('/big').then(r => r.json()).then(text => done(text.length, title = text))\">x</b>"
    served = site({"/": OUT + button * 2, "/big": as_json("x" * 1_000_000)}, tls=tls)
    project.write("own/settings.py", SETTINGS + LIKE_WINDOWS)
    result = project.run(served.url, click_each("b"), Leaf=SAVE).expect(saved(1_000_000, 1_000_000)).says()
    assert "Warning" not in result.output


def test_the_systems_media_types_do_not_reach_a_served_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(mimetypes, "guess_file_type", lambda path: ("text/plain", None))
    (tmp_path / "module.js").touch()
    server = FolderServer(tmp_path, stable=False)
    try:
        with urlopen(f"{server.url}/module.js") as reply:
            assert reply.headers["Content-Type"] == "text/javascript"
    finally:
        server.close()


def test_a_download_is_not_named_like_a_device():
    assert safe_name(Download("nul.tar.gz", "application/gzip", b"")).startswith("_nul.tar-")


def test_without_quickjs_the_error_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "quickjs", None)
    monkeypatch.setattr(regexp._engines, "engine", None)
    with pytest.raises(SetupError, match="pip install quickjs-ng"):
        regexp.checked("a pattern that no other test has")


def test_a_static_script_imports_neither_the_browser_nor_the_wrappers(project, site):
    project.script(SAVE)
    words = project.words("test", start=site({"/": "<p id=out>x</p>"}).url)
    result = project.scrapy(*words, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).expect(saved("x"))
    imported = {line.rpartition("|")[2].strip() for line in result.output.splitlines()}
    assert "serrano_scrapy.boded.run" in imported
    assert not {"playwright", "serrano_scrapy.serrano", "dateparser", "openpyxl", "redis"} & imported
