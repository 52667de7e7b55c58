"""The recipes in docs/packages.md, with the real packages."""

import gzip
import io
from collections import defaultdict

from PIL import Image

from tests.crawl.cases import OUT
from tests.crawl.test_scrapy_rules import basic
from tests.support.project import SAVE, click_each, saved
from tests.support.server import Answer, as_json, as_script


def test_impersonate(project, site, follow_recipe):
    follow_recipe("scrapy-impersonate")
    button = "<b onclick=\"fetch('/echo', {method: 'POST', body: 'sent'}).then(r => r.json()).then(done)\">x</b>"
    pages = {"/": Answer(OUT + button * 2, headers={"Set-Cookie": "id=7"})}
    served = site(pages | {"/echo": lambda asked: as_json(asked.body.decode() + asked.cookies["id"])})
    result = project.run(served.url, click_each("b"), Leaf=SAVE).expect(saved("sent7", "sent7"))
    result.says("impersonate/response_bytes")
    # Only curl's imitation offers to upgrade a plain connection.
    assert [asked.headers["Upgrade"] for asked in served.log] == ["h2c"] * 3


def test_spidermon(project, site, follow_recipe):
    follow_recipe("Spidermon")
    served = site({"/": "<a href=/a>x</a><a href=/a>x</a><a href=/gone>x</a>", "/a": "<p id=out>a"})
    result = project.run(served.url, click_each("a"), Leaf=SAVE).expect(saved("a", "a"), 1)
    assert "Extracted Items Monitor/test_stat_monitor... OK" in result.output
    assert "Failures/test_stat_monitor... FAIL" in result.output


def test_files_and_images_have_each_branchs_login(project, site, follow_recipe):
    picture = io.BytesIO()
    Image.new("RGB", (2, 2)).save(picture, "JPEG")

    def account(asked):
        who = asked.query["who"]
        login = f"<script>document.cookie = 'who={who}'</script>" * (who == "a")
        links = f"<a class=invoice href=/{who}.txt>x</a><img src=/{who}.jpg>"
        return Answer(login + links, headers={} if login else {"Set-Cookie": f"who={who}"})

    def media(asked):
        if asked.cookies.get("who") != asked.path[1] or "/account" not in asked.headers.get("Referer", ""):
            return Answer(status=403)
        return Answer(picture.getvalue() if asked.path.endswith(".jpg") else f"for {asked.path[1]}")

    pages = {"/": "<a href=/account?who=a>x</a><a href=/account?who=b>x</a>", "/account": account}
    served = site(pages | {f"/{who}.{kind}": media for who in "ab" for kind in ("txt", "jpg")})
    follow_recipe("Files and images", served.url)
    recipe = (project.root / "wrappers/shop.xml").read_text()
    steps = recipe.partition('<SERVICE name="Account">')[2].partition("</SERVICE>")[0]
    result = project.run(served.url, click_each("a"), Leaf=steps).says()
    assert sorted(path.read_text() for path in (project.root / "files").rglob("*.txt")) == ["for a", "for b"]
    assert [len(item["images"]) for item in result.items] == [1, 1]


def test_a_visitor_keeps_one_of_the_rotating_proxies(project, site, follow_recipe):
    """Each proxy answers for the shop itself."""
    follow_recipe("scrapy-rotating-proxies")
    calls = "".join(f"fetch('/data?{n}');" for n in range(5))
    account = f"{OUT}<script>{calls}</script>" + "<a href=/order>x</a>" * 3 + "<b onclick=\"fetch('/data')\">x</b>"
    used = defaultdict(set)

    def proxy(number):
        def answer(asked):
            assert asked.headers["Proxy-Authorization"] == basic(f"user{number}:pw")
            who = asked.query.get("who") or asked.cookies.get("who")
            used[who].add(number)
            if asked.path == "/":
                return "".join(f"<a href=/account?who={n}>x</a>" for n in range(8))
            return Answer(account, headers={"Set-Cookie": f"who={who}"}) if asked.path == "/account" else "<p id=out>x"

        return site(answer).url.replace("//", f"//user{number}:pw@")

    project.write("proxies.txt", "\n".join(map(proxy, range(6))))
    origin = site({})
    result = project.run(origin.url, click_each("a", "Account"), Account=click_each("a, b"), Leaf=SAVE)
    result.expect(saved("x", "x", "x", "early") * 8)
    del used[None]
    assert [len(proxies) for proxies in used.values()] == [1] * 8
    assert len(set().union(*used.values())) > 1  # chance draws the same one eight times in 1 of 280,000 runs
    assert not origin.log


def test_a_ban_moves_the_visitor_and_repeats_no_post(project, site, follow_recipe):
    follow_recipe("scrapy-rotating-proxies")
    order = "fetch('/order', {method: 'POST'}).then(r => r.text()).then(done)"
    page = f'{OUT}<script src=/a.js></script><script src=/b.js></script><b onclick="{order}">x</b>'
    refusal = Answer(gzip.compress(b"refused"), 403, {"Content-Encoding": "gzip"})
    log = []

    def proxy(number):
        def answer(asked):
            log.append((number, asked.path))
            if asked.path == "/":
                return page
            if asked.path == "/order":
                return refusal
            return Answer(status=403) if number == log[0][0] else as_script("1")

        return site(answer).url

    project.write("proxies.txt", "\n".join(map(proxy, range(4))))
    settings = {"HTTPERROR_ALLOWED_CODES": 403}
    project.run(site({}).url, click_each("b"), settings, Leaf=SAVE).expect(saved("refused"))
    assert [path for _, path in log].count("/order") == 1
    assert len({number for number, _ in log}) == 2
