"""Each feature of the language survives a fixture."""

import json

from tests.support.club import LATE, PASSWORD, TOKEN, Club, with_login
from tests.support.project import SAVE, click_each, in_any_order, saved
from tests.support.server import Answer, as_json

EMIT = "<BODEDLET code='save'/>"
IDLE = "<script>window.seen = 1</script>"


def recorded_items(project):
    tapes = (project.root / "wrappers/fixtures/test.xml").glob("0*.json")
    return in_any_order(item for tape in tapes for item in json.loads(tape.read_text())["items"])


def test_logins_second_looks_and_empty_pages(project, site, wrappers):
    pages = {
        "/": "<a href=/late>a</a><a href=/served>b</a><a href=/none>c</a><a id=deep href=/deep>d</a>",
        "/late": LATE,
        "/served": lambda asked: f"{IDLE}<p id=out>served</p><i>{asked.cookies['visit']} {PASSWORD}</i>",
        "/none": "<p class=none>Nothing here</p>",
        "/deep": "<a href=/deeper>on</a>",
        "/deeper": "<p id=out>deeper</p>",
    }
    server = site(Club(pages, logs_out=["/served", "/deeper"]))
    main = click_each("a:not(#deep)") + "<EVENT css='#deep' service='Deep'/>"
    script = project.script(main, "render='if-needed'", Leaf=SAVE, Deep="<DO css='a'/>" + SAVE)
    script.write_text(script.read_text().replace("name='Leaf'", "name='Leaf' empty='.none'"))
    with_login(script)
    wrappers("check")
    result = wrappers("record", "test", "-a", f"start={server.url}/", "-a", f"word={PASSWORD}")
    assert result.output == "Recorded 3 items from 5 pages in wrappers/fixtures/test.xml\n"
    assert recorded_items(project) == in_any_order(saved("late", "served", "deeper"))
    stored = "".join(path.read_text() for path in project.root.glob("wrappers/fixtures/*/*"))
    assert "s3same" not in stored
    assert TOKEN not in stored
    wrappers("test")
    wrappers("test", "--live", "-a", f"word={PASSWORD}")


TABLE = """<table><tr><th>Town<th>People<tr><td>Ely<td>20,000<tr><td>Rye<td>4,500</table>
<style>.old { display: none }</style><dl><dt>Mayor<dd>Jo<span class=old>Al</span></dl>
<script type=application/ld+json>{"founded": 673}</script>
<script>fetch('/data'); fetch('/gone?k=' + document.cookie)</script>"""
TABS = """<ul class=tabs><li onclick="shown.textContent = 'one'">1
<li class=hot onclick="shown.textContent = 'two'">2</ul>
<p id=shown></p>"""
UPLOAD = "<input type=file onchange='this.files[0].text().then(text => out.textContent = text)'><p id=out></p>"
SERVICES = {
    "Table": f"""<VAR name='people' column='People' as='number'/>
        <VAR name='mayor' label='Mayor' as='shown' take='first'/>
        <VAR name='founded' css='script[type]' jmespath='founded'/><VAR name='size' response='/data' jmespath='size'/>
        <VAR name='lost' response='/gone'/><VAR name='twice' js='vars.founded * 2'/>{EMIT}""",
    "Tabs": f"""<FOREACH css='.tabs li' shared='true' into='tabs'><DO xpath='.'/>
        <IF xpath='self::*[@class="hot"]'><VAR name='shown' xpath='string(//*[@id="shown"])'/></IF>
        <ELSE><VAR name='plain' xpath='string(.)'/></ELSE>{EMIT}</FOREACH>{EMIT}""",
    "Upload": f"<DO css='input' type='ONCHANGE' value='note.txt'/><VAR name='_picture' xpath='screenshot()'/>"
    f"<VAR name='pictured' xpath='contains($_picture, \".png\")'/>{SAVE}",
    "Leaf": "<VAR name='out' css='#out' take='first'/><BODEDLET code='save' key='out'/>",
}


def test_values_loops_and_events(project, site, wrappers):
    pages = {
        "/": "<h1>Start</h1>",
        "/Table": Answer(TABLE, headers={"Set-Cookie": f"visit={TOKEN}"}),
        "/data": as_json({"size": 7}),
        "/Tabs": TABS,
        "/Upload": UPLOAD,
        "/leaf": lambda asked: f"<p id=out>{asked.query['q']}</p>",
    }
    server = site(pages)
    main = "".join(f"<EVENT url='/{name}' service='{name}'/>" for name in ("Table", "Tabs", "Upload"))
    main += "<FOREACH name='n' range='1..2'><EVENT url='/leaf?q={{n}}' service='Leaf'/></FOREACH>"
    main += "<FOREACH name='row' file='towns.csv'><EVENT url='/leaf?q={{row.town}}' service='Leaf'/></FOREACH>"
    project.script(main, **SERVICES)
    project.write("wrappers/note.txt", "uploaded")
    project.write("wrappers/towns.csv", "id,town\n1,Ely\n2,Rye\n")
    files = "-s", "FILES_STORE=files"
    wrappers("check")
    result = wrappers("record", "test", "-a", f"start={server.url}/", *files)
    assert result.output == "Recorded 7 items from 8 pages in wrappers/fixtures/test.xml\n"
    table = {"people": [20000, 4500], "mayor": "Jo", "founded": 673, "size": 7, "lost": None, "twice": 1346}
    others = [table, {"tabs": [{"plain": "1"}, {"shown": "two"}]}, {"pictured": True, "out": "uploaded"}]
    assert recorded_items(project) == in_any_order([*others, *saved(1, 2, "Ely", "Rye")])
    assert not [path for path in project.root.glob("wrappers/fixtures/*/*") if TOKEN in path.read_text()]
    wrappers("test")

    pages["/Tabs"] = TABS.replace("class=tabs", "class=panes")
    result = wrappers("test", "--live", *files, status=1).says("has the recorded shape again")
    (proposal,) = [line for line in result.output.splitlines() if " -> " in line]
    assert ".tabs li -> " in proposal


def test_repairs_tell_a_broken_selector_from_an_empty_late_or_failing_page(project, site, wrappers):
    pages = {
        "/": "<h1>Start</h1>",
        "/none": "<ul class=tips><li>Try this<li>Or that</ul><p class=none>Nothing</p>",
        "/list": "<ul class=hits><li>Ely<li>Rye</ul>",
        "/beacon": "<p id=out>Deal</p><script>fetch('/gone')</script>",
        "/down": "<p id=out>Bath</p><script>fetch('/gone')</script>",
        "/slow": "<body><button id=out onclick='textContent = 1'>Go</button>",
    }
    server = site(club := Club(pages))
    visits = {"none": "Hits", "list": "Hits", "beacon": "Leaf", "down": "Down", "slow": "Slow"}
    main = "".join(f"<EVENT url='/{path}' service='{service}'/>" for path, service in visits.items())
    hits = f"<FOREACH css='.hits li'><VAR name='hit' xpath='string(.)'/>{EMIT}</FOREACH>"
    script = project.script(main, Hits=hits, Leaf=SAVE, Down=SAVE, Slow="<DO css='#out'/>" + SAVE)
    script.write_text(script.read_text().replace("name='Hits'", "name='Hits' empty='.none'"))
    with_login(script)
    word = "-a", f"word={PASSWORD}"
    wrappers("record", "test", "-a", f"start={server.url}/", *word)
    club.pages["/list"] = pages["/none"]
    club.pages["/beacon"] = pages["/beacon"].replace("id=out", "id=town")
    club.pages["/down"] = "<script>fetch('/gone')</script>"
    club.pages["/slow"] = LATE.replace("<body>", "<body><button id=wrong onclick=\"fetch('/wrong')\">Go</button>")
    result = wrappers("test", "--live", *word, status=1).says("/down: the page seems unfinished")
    assert [line.partition(": ")[2] for line in result.output.splitlines() if " -> " in line] == ["#out -> #town"]
    assert not server.hits("/wrong")
