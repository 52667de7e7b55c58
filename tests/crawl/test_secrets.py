"""A password reaches its field and nowhere else; a crawl can start from a saved login."""

import gzip
import html

import pytest

from tests.crawl.cases import OUT
from tests.support.project import SAVE, click_each, saved
from tests.support.server import Answer

PASSWORD = "p&ss 'Qx7~ž\""
EVERYTHING_ON = {"LOG_LEVEL": "DEBUG", "JOBDIR": "job", "HTTPCACHE_ENABLED": True, "COOKIES_DEBUG": True}


def login_site(site, method):
    def login(asked):
        if asked.query.get("pw") != PASSWORD:
            return Answer(status=403)
        page = (
            f"{OUT}<input type=hidden value='{html.escape(PASSWORD)}'><a href=/gone>x</a>"
            + "<b onclick='done()'>x</b>" * 2
        )
        if "gzip" in asked.headers.get("Accept-Encoding", ""):
            return Answer(gzip.compress(page.encode()), headers={"Content-Encoding": "gzip"})
        return page

    return site(
        {
            "/": f"<meta charset=utf-8><form action=/login method={method}><label><input name=pw type=password></form>",
            "/login": login,
        }
    )


def leaks(project, result):
    def content(path):
        data = path.read_bytes()
        return gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data

    files = [path for folder in ("job", ".scrapy") for path in (project.root / folder).rglob("*") if path.is_file()]
    assert len(files) > 5
    return [path for path in files if b"Qx7" in content(path)] + ["the log"] * ("Qx7" in result.output)


@pytest.mark.parametrize(("source", "method"), [("argument", "post"), ("environment", "get"), ("script", "post")])
def test_a_password_is_written_nowhere(project, site, monkeypatch, source, method):
    served = login_site(site, method)
    value = html.escape(PASSWORD) if source == "script" else "{{pw}}"
    arguments = {"pw": PASSWORD} if source == "argument" else {}
    if source == "environment":
        monkeypatch.setenv("BODED_ARG_PW", PASSWORD)
    steps = f"<DO css='label' type='ONCHANGE' value='{value}'/><EVENT service='In' css='form' type='ONSUBMIT'/>"
    for _ in range(2):  # the second run resumes the failed branch
        result = project.run(served.url, steps, EVERYTHING_ON, arguments, In=click_each("a, b"), Leaf=SAVE)
        assert not leaks(project, result.expect(saved("ready", "ready"), 1))
    assert served.hits("/login") == 1


def test_a_saved_login(project, site):
    page = f"""{OUT}<script>const opening = indexedDB.open('auth');
      opening.onsuccess = () => opening.result.transaction('users').objectStore('users').get('me').onsuccess =
        event => done([localStorage.token, event.target.result.name, 'SID'])</script>"""
    served = site({"/": "<a href=/page>x</a>", "/page": lambda asked: page.replace("SID", asked.cookies["sid"])})
    store = {
        "name": "users",
        "autoIncrement": False,
        "keyPath": "id",
        "indexes": [],
        "records": [{"value": {"id": "me", "name": "n"}}],
    }
    project.write(
        "login.json",
        {
            "cookies": [
                {
                    "name": "sid",
                    "value": "s",
                    "domain": "127.0.0.1",
                    "path": "/",
                    "expires": -1,
                    "httpOnly": True,
                    "secure": False,
                    "sameSite": "Lax",
                }
            ],
            "origins": [
                {
                    "origin": served.url,
                    "localStorage": [{"name": "token", "value": "t"}],
                    "indexedDB": [{"name": "auth", "version": 1, "stores": [store]}],
                }
            ],
        },
    )
    project.run(served.url, click_each("a"), arguments={"storage_state": "login.json"}, Leaf=SAVE).expect(
        saved("t,n,s")
    )
    contexts = {"PLAYWRIGHT_CONTEXTS": {"default": {"storage_state": "login.json"}}}
    project.run(served.url + "/page", SAVE, contexts).expect(saved("t,n,s"))
    project.write("login.json", "{\n\nnot JSON")
    assert project.run(served.url, SAVE, contexts).says("login.json:3").status == 1
