import os
import re
from base64 import b64decode

from lxml import html

from tests.support.project import SAVE, click_each, saved
from tests.support.server import Answer

TRACE = {"BODED_TRACE": "out/trace"}
IDLE = "<script>window.seen = 1</script>"


def report(project):
    (path,) = (project.root / "out/trace").iterdir()
    return path.read_text()


def summaries(page):
    return [each.find("summary").text_content() for each in page.find_class("branch")]


def verdicts(page):
    return {row[0].text: row[3].text_content() for row in page.xpath("//table[.//th='Service']//tr[td]")}


def test_the_tree_and_where_no_browser_is_needed(project, site):
    services = ["Static", "Drawn", "Changed", "Clicked", "Cookie", "Plain"]
    server = site(
        {
            "/": IDLE + "".join(f"<a id={name} href=/{name}>go</a>" for name in services),
            "/Static": Answer("", 302, {"Location": "/moved"}),
            "/moved": IDLE + "<p id=out>static</p>",
            "/Drawn": "<p id=out></p><script>out.textContent = 'drawn'</script>",
            "/Changed": "<p id=out>sent</p><script>out.textContent = 'changed'</script>",
            "/Clicked": "<button onclick=\"out.textContent='clicked'\">go</button><p id=out></p>",
            "/Cookie": "<script>document.cookie = 'a=1'</script><a href=/Plain>go</a>",
            "/Plain": "<p id=out>plain</p>",
        }
    )
    project.run(
        server.url,
        "".join(f"<EVENT service='{name}' css='#{name}'/>" for name in services),
        TRACE,
        Static=SAVE,
        Drawn=SAVE,
        Changed=SAVE,
        Clicked=click_each("button"),
        Leaf=SAVE,
        Cookie=click_each("a", "Plain"),
        Plain=SAVE,
    ).expect(saved("static", "drawn", "changed", "clicked", "plain", "plain")).says("out/trace/trace.html")
    assert [server.hits(path) for path in ("/", "/Static", "/moved", "/Drawn")] == [1] * 4
    page = html.fromstring(report(project))
    found = verdicts(page)
    assert {name for name, verdict in found.items() if 'render="if-needed"' in verdict} == {"Main", "Static"}
    assert "more than the server sends" in found["Drawn"]
    assert "other items" in found["Changed"]
    assert "cookies" in found["Cookie"]
    tree = [(each.get("data-depth"), each.findtext("summary/b")) for each in page.find_class("branch")]
    assert len(tree) == 9
    assert tree[tree.index(("1", "Clicked")) + 1] == ("2", "Leaf")
    assert [cell.text_content() for cell in page.find_class("branch")[0].xpath(".//tr[td]")[0]][:4] == [
        "2",
        "EVENT Static #Static",
        "1",
        "1",
    ]


def test_failures_show_their_pages_as_text(project, site):
    server = site(
        {
            "/": "".join(f"<a href=/{name}>go</a>" for name in ("live", "still", "gone", "hung")),
            "/live": "<h1>Drawn</h1><script>document.title = '</pre><img src=x onerror=alert(1)>'</script>",
            "/still": "<h1>Unscripted</h1>",
            "/gone": Answer("<h1>No such page</h1>", 404),
            "/hung": "<script>for (;;);</script>",
        }
    )
    settings = TRACE | {"BODED_TIMEOUT": 2}
    project.run(server.url, click_each("a"), settings, Leaf="<DO css='#none'/>" + SAVE).expect([], 1).says()
    page = html.fromstring(report(project))
    failures = {re.search(r"/(\w+): ", each.findtext("p"))[1]: each for each in page.find_class("failure")}
    assert {name: len(each.findall("img")) for name, each in failures.items()} == {
        "live": 1,
        "still": 0,
        "gone": 0,
        "hung": 0,
    }
    assert b64decode(failures["live"].find("img").get("src").partition(",")[2]).startswith(b"\xff\xd8")
    places = {line.split(" · ")[0].rpartition("/")[2]: line.split(" · ")[2] for line in summaries(page)}
    assert (places["hung"], places["still"]) == ("browser failed", "no browser failed")
    for name, text in {"live": "<h1>Drawn", "still": "<h1>Unscripted", "gone": "<h1>No such page"}.items():
        assert text in failures[name].findtext(".//pre")
    assert not page.xpath("//script | //link | //iframe | //*[@onerror] | //*[@src][not(starts-with(@src, 'data:'))]")


def test_neither_the_text_nor_the_screenshot_depends_on_a_secret(project, site):
    form = '<input id=a oninput="echo.textContent = this.value; location.hash = this.value"><p id=echo></p>'
    server = site({"/": form + "<style>* { outline: 0; caret-color: transparent }</style>"})
    project.script("<DO css='#a' type='ONCHANGE' value='{{word}}'/><DO css='#none'/>" + SAVE)
    screenshots = set()
    for word in ("first <s3cret>", "other <s3cret>"):
        words = project.words("test", settings=TRACE, start=server.url)
        project.scrapy(*words, env=os.environ | {"BODED_ARG_WORD": word}).expect([], 1).says()
        assert "s3cret" not in report(project)
        screenshots.add(html.fromstring(report(project)).find(".//img").get("src"))
    assert len(screenshots) == 1


def test_a_big_crawl_gives_a_bounded_report(project, site):
    server = site(lambda asked: "".join(f"<a href=/{n}>go</a>" for n in range(1250)) if asked.path == "/" else "<p>")
    leaf = "<VAR name='a' css='b' required='true'/><BODEDLET code='save'/>"
    project.run(server.url, click_each("a"), TRACE | {"LOG_LEVEL": "CRITICAL"}, Leaf=leaf).expect([], 1)
    text = report(project)
    assert "1,200 of 1,251 are shown" in text
    assert text.count("<pre>") == 20


def test_a_wrapper_and_a_bad_folder(project, site):
    server = site({"/": IDLE + "<h1>Title</h1>"})
    project.write("wrappers/title.json", {"result": {"title": ["=h1"]}})
    project.crawl("serrano", settings=TRACE, wrapper="title", url=server.url).expect([{"title": "Title"}])
    assert "-a render=if-needed" in report(project)
    result = project.crawl("serrano", settings={"BODED_TRACE": "scrapy.cfg"}, wrapper="title", url=server.url)
    assert result.says("BODED_TRACE is 'scrapy.cfg'").status == 1


def test_a_stopped_crawl_says_so(project, site):
    server = site(lambda asked: f"<a href={asked.path}x>on</a><p id=out>{asked.path}</p>")
    project.run(server.url, SAVE + "<EVENT css='a' service='Main'/>", TRACE | {"CLOSESPIDER_ITEMCOUNT": 2})
    assert "Stopped early (closespider_itemcount)" in report(project)
