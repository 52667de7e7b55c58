"""FOREACH over values, shared turns, `into` and conditions."""

import gzip

from serrano_scrapy.boded.series import BATCH, parts_of
from tests.lists.support import sitemap
from tests.support.project import NO_BROWSER, SAVE, saved
from tests.support.server import Answer

EMIT = "<BODEDLET code='save'/>"


def out(xpath):
    return f'<VAR name="out" xpath="{xpath}" take="first"/>{EMIT}'


def test_values_and_conditions(project, site):
    page = "<li data-tags='a, b,'><b>one</b><li data-tags=c><b>two</b></li><p id=out>page"
    project.write("wrappers/towns.jsonl", '{"town": "Oslo", "Size": 7}\n{"town": "Brno"}')
    steps = f"""
      <FOREACH css='li'><FOREACH name='tag' from="split(@data-tags, ',')">
        <VAR name='_b' css='b' take='first'/>{out("concat($_b, $tag, .)")}</FOREACH></FOREACH>
      <FOREACH name='n' range='08..10'>{out("$n")}</FOREACH>
      <FOREACH name='x' range='0..1'><FOREACH name='y' range='5..6'>{out("$x * 10 + $y")}</FOREACH></FOREACH>
      <FOREACH name='row' file='towns.jsonl'>
        <IF xpath='$row.size'><IF css='.none'>{out("'never'")}</IF>{out("$row.size")}</IF><ELSE>{out("$row")}</ELSE>
      </FOREACH>
      <FOREACH name='each' from="split($objects, ';')">{out("$each.id")}</FOREACH>"""
    arguments = {"objects": '{"id": "p"}; {"id": "q"}', "_job": "1", "colunm": "x"}
    result = project.run(site({"/": page}).url, steps, NO_BROWSER, arguments)
    values = "oneaa", "onebb", "twocc", "08", "09", "10", 5, 6, 15, 16, 7, "Brno", "p", "q"
    result.expect([{"out": value} for value in values]).says("argument 'colunm'; did you mean 'column'")
    assert result.output.count("Nothing reads") == 1


def test_parts_cover_a_series_once():
    for size in BATCH + 1, BATCH**2, BATCH**2 + 1, 10**17:
        parts = parts_of(range(5, 5 + size))
        assert 1 < len(parts) <= BATCH
        assert [part.start for part in parts] + [5 + size] == [5] + [part.stop for part in parts]


def test_a_long_serial_range_keeps_its_order_and_resumes(project, site):
    order, broken = [], {"1000"}

    def page(asked):
        order.append(int(asked.query["n"]))
        return Answer(status=404) if asked.query["n"] in broken else f"<p id=out>{asked.query['n']}"

    url, numbers = site({"/": page}).url, range(250, 2501, 250)
    event = "<IF xpath='$n mod 250 = 0'><EVENT service='Leaf' url='{{start}}/?n={{n}}'/></IF>"
    path = project.script(f"<FOREACH name='n' range='1..2500' serial='true'>{event}</FOREACH>", Leaf=SAVE)
    path.write_text(path.read_text().replace("<INIT url='{{start}}'", "<INIT"))
    settings = NO_BROWSER | {"JOBDIR": "job"}
    assert project.crawl("test", settings=settings, start=url).status == 1
    broken.clear()
    project.crawl("test", settings=settings, start=url).expect(saved(*numbers))
    assert order == [*numbers, 1000]


def test_a_sitemap_index_takes_the_place_of_the_first_page(project, site):
    pages = {"/1": "<p id=out>1", "/2": "<p id=out>2"}
    served = site(lambda asked: pages.get(asked.path) or Answer(status=404))
    index = sitemap(*(served.url + path for path in ("/a.xml.gz", "/b.xml", "/index.xml")), kind="sitemap")
    pages["/index.xml"] = index
    pages["/a.xml.gz"] = Answer(gzip.compress(sitemap(served.url + "/1").encode()), type="application/gzip")
    pages["/b.xml"] = sitemap(*(f"{served.url}/{n}" for n in (1, 2, 3)))
    project.script(SAVE)
    result = project.crawl("test", settings=NO_BROWSER, urls=served.url + "/index.xml")
    result.expect(saved(1, 2), status=1).says(f"index.xml: {served.url}/3")


def test_shared_turns_follow_their_nodes_and_a_resume_gives_each_item_once(project, site):
    """The buttons look alike, and each one goes when it is pressed."""
    page = """<p id=out></p><div id=list></div><script>for (let n = 0; n < 12; n++) {
      const button = list.appendChild(document.createElement('button')); button.textContent = 'x';
      button.onclick = async () => { button.remove(); out.textContent = await (await fetch('/api?n=' + n)).text() } }
    </script>"""
    broken = {"3"}
    served = site({"/": page, "/api": lambda asked: " " if asked.query["n"] in broken else asked.query["n"]})
    turn = f"<DO xpath='.'/><VAR name='out' xpath='string(//P)' required='true'/>{EMIT}"
    steps, settings = f"<FOREACH css='button' shared='true'>{turn}</FOREACH>", {"JOBDIR": "job"}
    project.run(served.url, steps, settings).expect(saved(*set(range(12)) - {3}), status=1)
    assert (served.hits("/"), served.hits("/api")) == (1, 12)
    broken.clear()
    project.run(served.url, steps, settings).expect(saved(*range(12)))


def test_into(project, site):
    page = """<h1>Pan</h1><ul><li>a<li>b</ul><ul></ul><p id=out>1</p>
      <button onclick='disabled = ++out.textContent > 2'>more</button>"""
    project.write("wrappers/unit.json", {"result": {"letter": ["=li"]}})
    steps = f"""<VAR name='name' css='h1'/>
      <FOREACH css='ul' into='lists'><VAR name='name' xpath='count(LI)'/>
        <FOREACH css='li' into='items'>{out(".")}</FOREACH>{EMIT}</FOREACH>
      <FOREACH css='ul:first' into='scraped'><SCRAPE wrapper='unit'/></FOREACH>
      <DO css='button' repeat='true' into='pages'>{SAVE}</DO><BODEDLET code='rows'/>"""
    lists = [{"name": 2, "items": saved("a", "b")}, {"name": 0, "items": []}]
    item = {"name": "Pan", "lists": lists, "scraped": [{"letter": "ab"}], "pages": saved(1, 2, 3)}
    project.run(site({"/": page}).url, steps).expect([item])


def test_a_blank_first_page_in_a_fixture_and_a_trace(project, site):
    served = site(lambda asked: f"<p id=out>{asked.path}")
    terms = project.write("terms.txt", "pan\npot")
    steps = f"<FOREACH name='row' file='{{{{input}}}}'><DO url='{{{{start}}}}/{{{{row}}}}'/>{SAVE}</FOREACH>"
    path = project.script(steps)
    path.write_text(path.read_text().replace("<INIT url='{{start}}'", "<INIT"))
    words = "-a", f"start={served.url}", "-a", "input=terms.txt", "-s", "BODED_TRACE=trace"
    project.scrapy("wrappers", "record", "test", *words).says("Recorded 2 items from 3 pages")
    assert "terms" not in project.scrapy("wrappers", "test").says("1 passed").output
    assert "{{input}}" in (project.root / "trace/trace.html").read_text()
    terms.write_text("pan\nwok")
    project.scrapy("wrappers", "test").says("FOREACH wok", "1 failed")
