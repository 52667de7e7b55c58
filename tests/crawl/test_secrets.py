"""A password reaches its field and nowhere else; a crawl can start from a saved login."""

import gzip
import html
from base64 import b64encode

import pytest

from serrano_scrapy.web.http import digest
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


def leaks(project, result, mark="Qx7"):
    def content(path):
        data = path.read_bytes()
        return gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data

    files = [path for folder in ("job", ".scrapy") for path in (project.root / folder).rglob("*") if path.is_file()]
    assert len(files) > 5
    return [path for path in files if mark.encode() in content(path)] + ["the log"] * (mark in result.output)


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


def test_what_a_page_makes_of_a_password_is_not_stored(project, site):
    derive = """const all = JSON.stringify([JSON.stringify(p.value), btoa(p.value), [...p.value].join('.')]);
      localStorage.login = all;
      fetch('/echo', {method: 'POST', body: all}).then(() => location = '/in?auth=' + btoa('me:' + p.value))"""
    served = site(
        {
            "/": f'<input id=p type=password><b onclick="{derive}">go</b>',
            "/echo": lambda asked: Answer(asked.body),
            "/in": "<p id=out>~sealed.61.0.0123456789abcdef~</p><a href=/gone>x</a>",
        }
    )
    steps = "<DO css='#p' type='ONCHANGE' value='{{word}}'/><DO css='b'/>" + SAVE + click_each("a")
    password = 'Qx7"long word'
    marks = [password[:3], "Q.x.7", *(b64encode(text.encode()).decode()[4:12] for text in (password, f"me:{password}"))]
    for settings in EVERYTHING_ON, {"HTTPCACHE_ENABLED": True}:  # the second crawl lives on the cache
        result = project.run(served.url, steps, settings, {"word": password}, Leaf=SAVE)
        result.expect(saved("~sealed.61.0.0123456789abcdef~"), 1)
        assert not [leak for mark in marks for leak in leaks(project, result, mark)]
    assert [asked.path for asked in served.log] == ["/", "/echo", "/in", "/gone"]


def test_an_argument_is_a_secret_by_its_name(project, site):
    served = site({"/": "<p>start", "/key": lambda asked: f"<p id=out>{len(asked.query['k'])}"})
    steps = "".join(f"<EVENT service='Leaf' url='/{path}?k={{{{token}}}}' once='true'/>" for path in ("key", "gone"))
    for token, settings in ("Qx7-one", EVERYTHING_ON), ("Qx7-another", {"HTTPCACHE_ENABLED": True}):
        result = project.run(served.url, steps, settings, {"token": token}, Leaf=SAVE)
        assert not leaks(project, result.expect(saved(len(token)), 1).says("/gone?k=***"))
    assert not leaks(project, result, digest(f"Leaf {served.url}/key?k=Qx7-one".encode()))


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
