import json
import os
from base64 import b64encode
from html import escape
from urllib.parse import quote_plus

from tests.support.project import NO_BROWSER
from tests.support.server import Answer, as_json
from tests.upkeep.shop import SCRIPT, UNIT, Shop

OFFLINE = ("-s", f"PLAYWRIGHT_LAUNCH_OPTIONS={json.dumps(NO_BROWSER['PLAYWRIGHT_LAUNCH_OPTIONS'])}")
PASSWORD, KEY, SESSION = "s3cret & <Sauce>", "key-from-the-environment", "a81f09c2d7e64b55"


def stored(project):
    return "".join(path.read_text() for path in (project.root / "wrappers/fixtures").glob("*/*"))


def test_edits_are_noticed_offline(project, wrappers, shop, edit):
    shop.log.clear()
    edit("shop.xml", '<SERVICE name="List">', '<SERVICE name="List"><VAR name="_unused" css="main"/>')
    edit("shop.xml", 'css="a.next"', "xpath=\"//a[.='Next']/@href\"")
    wrappers("test").says("ok wrappers/shop.xml (30 items from 7 pages)")
    for old, new, *expected in [
        (".price", ".maker", f'shop.xml:14: page 2 ({shop.url}/?s=0): item 1, field price: was "$5.50", now "Iris'),
        (".card", ".card:first", "1 item; recorded: 5", "lost the item"),
        ("a.section", "a.section:first", "shop.xml:4: page 1", f"no longer follows the link {shop.url}/?s=1"),
        ("a.next", "a.prev", "shop.xml:18: page 2", "no longer follows"),
        ("string(.)", "string(@href)", "shop.xml:5: page 2", "field section", "27 more like that"),
        ("{{start}}", "{{start}}x", "shop.xml:2: INIT"),
    ]:
        project.write("wrappers/shop.xml", SCRIPT.replace(old, new))
        wrappers("test", "shop", status=1).says(*expected)
    assert not shop.log


def test_a_huge_first_level_leaves_pages_for_the_rest(project, site, wrappers):
    server = site(Shop(sections=3000, pages=500))
    project.write("wrappers/shop.xml", SCRIPT)
    with (project.root / "own/settings.py").open("a") as settings:
        settings.write("FEEDS = {'feed.csv': {}}\nJOBDIR = 'job'\nITEM_PIPELINES = {'no.such.Pipeline': 1}\n")
    wrappers("record", "shop", "-a", f"start={server.url}/", "--pages", "5").says("from 5 pages")
    assert len(server.log) == 5
    assert sum("p" in asked.query for asked in server.log) == 2
    assert {path.name for path in project.root.iterdir()} == {"own", "scrapy.cfg", "wrappers"}


def test_damaged_fixtures_and_failed_recordings(project, wrappers, shop):
    folder = project.root / "wrappers/fixtures/shop.xml"
    wrappers("record", "shop", status=1).says("give -a start=")
    shop.pages = {}
    wrappers("record", "shop", "-a", f"start={shop.url}/", status=1).says("HTTP 404", "nothing recorded")
    for name, change, message in [
        ("fixture.json", lambda text: text.replace('"format": 2', '"format": 3'), "has format 3"),
        ("002.json", lambda text: text[:100], "002.json is damaged"),
        ("002.json", lambda text: text.replace('"calls": []', '"calls": [1]'), "002.json is damaged"),
        ("003-0.xml", lambda text: text[:100], "003-0.xml is damaged"),
    ]:
        text = (folder / name).read_text()
        (folder / name).write_text(change(text))
        wrappers("test", status=1).says(message)
        (folder / name).write_text(text)


def test_a_json_wrapper_with_frozen_time_and_a_sitemap(project, site, wrappers, edit):
    sitemap = "<urlset xmlns='urn:a' xmlns:i='urn:b'><url><loc>/?s=0</loc><i:Title>A &amp; B</i:Title></url></urlset>"
    server = site({"/": Shop(), "/map": Answer(sitemap, type="text/xml")})
    project.write("wrappers/cards.json", f'{{"domain": "127.0.0.1", "rules": {{"scraping": {UNIT}}}}}')
    project.write("urls.txt", "\n".join(f"{server.url}/?s={n}" for n in range(50)))
    project.script(
        "<VAR name='title' xpath='//i:title'/><EVENT service='Cards' xpath='//loc'/>", Cards="<SCRAPE wrapper='cards'/>"
    )
    assert "Offline" not in wrappers("record", "cards", "-a", "urls=urls.txt", "--pages", "2").says("10 items").output
    assert "Offline" not in wrappers("record", "test", "-a", f"start={server.url}/map").says("5 items").output
    wrappers("test").says("2 passed")
    edit("cards.json", "=.price", "=.maker")
    assert wrappers("test", status=1).says("0 passed, 2 failed").output.count("cards.json:5: page") == 6


LOGIN = """<form action=/in><input name=user><input name=pw type=password><input name=k><button>Go</button></form>"""
ACCOUNT = """<h1>Hello</h1><p hidden title="{echo}">{echo} {packed} {session}<template>{echo}</template></p>
<ul></ul><button id=more onclick="add()">More</button><iframe src=/frame></iframe>
<div class=row><button onclick="out.textContent='one'">1</button></div>
<div class=row><button onclick="out.textContent='two'">2</button></div><p id=out></p>
<script>let n = 0; localStorage.authToken = 'stored-0123456789'; fetch('/data.json');
function add() {{ document.querySelector('ul').innerHTML = `<li>row ${{++n}}`; if (n == 3) more.remove() }}
setTimeout(() => document.body.insertAdjacentHTML('beforeend', '<b>late</b>'), 300)</script>"""
STEPS = """<DO css="[name=user]" type="ONCHANGE" value="ann"/>
<DO css="[name=pw]" type="ONCHANGE" value="{{word}}"/>
<DO css="[name=k]" type="ONCHANGE" value="{{extra}}"/>
<EVENT service="Account" css="button"/>"""
ACCOUNT_STEPS = """<WAIT css="b"/><VAR name="late" css="b" take="first"/>
<VAR name="total" response="data" jmespath="total"/>
<FRAME css="iframe"><VAR name="inner" css="i" take="first"/></FRAME>
<FOREACH css=".row"><DO css="button"/><VAR name="out" xpath="string(//p[@id='out'])"/><BODEDLET code="save"/></FOREACH>
<DO css="#more" repeat="true"><VAR name="row" css="li"/><BODEDLET code="rows"/></DO>
<SCRAPE wrapper="acting"/>"""
ACTING = {"actions": [[["$.row:last button"], [">!call", "click"]]], "result": {"clicked": ["=#out"]}}


def test_a_login_with_every_kind_of_step_keeps_no_secret(project, site, wrappers, edit):
    def account(asked):
        word = asked.query["pw"]
        page = ACCOUNT.format(echo=escape(word), packed=b64encode(word.encode()).decode(), session=SESSION)
        return Answer(page, headers={"Set-Cookie": f"sid={SESSION}"})

    data = as_json({"total": 7, "access_token": "token-9876543210"})
    server = site({"/": LOGIN, "/in": account, "/frame": "<i>framed</i>", "/data.json": data})
    project.write("wrappers/acting.json", ACTING)
    with (project.root / "own/settings.py").open("a") as settings:
        settings.write("BODED_TIMER_HORIZON = 0\n")  # so that the WAIT has to wait
    project.script(STEPS, Account=ACCOUNT_STEPS)
    arguments, env = ("-a", f"start={server.url}/", "-a", f"word={PASSWORD}"), os.environ | {"BODED_ARG_EXTRA": KEY}
    assert "Offline" not in wrappers("record", "test", *arguments, env=env).says("6 items from 4 pages").output
    text = stored(project)
    assert all(word in text for word in ('"late"', '"framed"', '"two"', '"row 3"', '"total": 7'))
    for secret in ("s3cret", "Sauce", quote_plus(PASSWORD), "czNjcmV0", KEY, SESSION, "9876543210", "Set-Cookie"):
        assert secret not in text
    server.log.clear()
    wrappers("test", *OFFLINE).says("1 passed")
    wrappers("test", "--live", status=1).says("give -a word=")
    for name, old, new, message in [
        ("test.xml", 'value="ann"', 'value="bob"', "test.xml:2: page 1"),
        ("test.xml", 'jmespath="total"', 'jmespath="sum"', "field total: was 7, now null"),
        ("test.xml", 'css="#more"', 'css=".row button"', 'now issues ONCLICK on <button> "1"; recorded: ONCLICK on'),
        ("acting.json", ":last", ":first", "the step now issues"),
    ]:
        edit(name, old, new)
        wrappers("test", *OFFLINE, status=1).says(message)
        edit(name, new, old)
    assert not server.log
    wrappers("test", "--live", *arguments[2:], env=env).says("1 passed")
