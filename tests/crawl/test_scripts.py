"""Scripts from the command line: reading, output, refusals and the last lines."""

import csv

import pytest

from tests.support.archive import STEPS, Archive
from tests.support.project import NO_BROWSER, REPOSITORY, SAVE, click_each, saved


@pytest.mark.parametrize(("build", "settings"), [("static", NO_BROWSER), ("scripted", {}), ("spa", {})])
def test_sections_and_paging(project, site, build, settings):
    archive = Archive(3, 4)
    served = site(archive)
    project.run(f"{served.url}/{build}", STEPS, settings).expect(archive.items)
    assert served.hits("/data") + served.hits("/static") == archive.page_count


def test_the_demo(project):
    result = project.crawl("boded", feed="papers.csv", script=REPOSITORY / "wrappers/bib.xml")
    rows = list(csv.DictReader((project.root / "papers.csv").read_text("utf-8-sig").splitlines()))
    assert (result.status, len(rows), list(rows[0])) == (0, 65, ["Category", "Topic", "Title", "Venue", "Year"])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_script_as_people_type_and_save_it(project, site, encoding):
    served = site({"/": lambda asked: f"<table><tr><td>{asked.query['b']}<td>é</table>"})
    text = f"""<boded>\r\n<!-- loose -->\r\n<Init Service=list url={served.url}/?a=1&b=2 />\r\n<SERVICE name=List>
      <var name=Année xpath="//TABLE/TR/TD[position() < 3]" /><bodedlet code=Keep.dll /></service></boded>"""
    project.write("wrappers/loose.xml", text.encode(encoding))
    project.crawl("loose", settings={"BODED_BODEDLETS": {"Keep": "save"}}).expect([{"Année": ["2", "é"]}])


@pytest.mark.parametrize("render", ["never", "always"])
def test_variables_are_inherited_and_hidden(project, site, render):
    served = site(
        {
            "/": "<h1>Top</h1><table><tr><td><a href=a>A</a><td>1<tr><td><a href=b>B</a><td>2</table>",
            "/a": "<h1>In a</h1><p>x<br>y</p>",
            "/b": "<h1>In b</h1><p>z</p>",
        }
    )
    main = """<VAR name='heading' xpath='string(//H1)'/><VAR name='_rows' xpath='count(//TR)'/>
      <FOREACH name='Row' from='//TABLE/TR[TD[2] != $skip]'><VAR name='link' xpath='.//A' as='url' take='first'/>
      <EVENT service='Leaf' url='{{link}}'/></FOREACH>"""
    leaf = """<VAR name='heading' css='h1' take='first'/><VAR name='text' css='p'/><VAR name='html' css='p' as='html'/>
      <VAR name='rank' xpath='$Row/TD[2] div $_rows'/><VAR name='url' xpath='url()'/><BODEDLET code='save'/>"""
    url = served.url + "/a"
    project.run(served.url, main, arguments={"skip": "2"}, root=f"render='{render}'", Leaf=leaf).expect(
        [{"heading": "In a", "link": url, "text": ["x y"], "html": ["<p>x<br>y</p>"], "rank": 0.5, "url": url}]
    )


def test_a_bodedlet_in_python(project, site):
    code = "def emit(variables, response):\n"
    code += "    yield {'out': str(6 // int(variables['_n'])) + response.css('b::text').get()}"
    project.write("own/lets.py", code)
    steps = "<FOREACH css='i'><VAR name='_n' xpath='string(.)'/><BODEDLET code='Emit'/></FOREACH>"
    result = project.run(
        site({"/": "<i>0</i><i>2</i><b>!</b>"}).url, steps, {"BODED_BODEDLETS": {"Emit": "own.lets.emit"}}
    )
    result.expect(saved("3!"), 1)
    assert "ZeroDivisionError" in result.output.splitlines()[-1]


def test_once_and_optional(project, site):
    links = "".join(f"<a href={path}>x</a>" for path in ("/", "/1", "/1#top", "/2", "/moved", "/gone"))
    pages = {f"/{n}": f"<p id=out>{n or 'start'}</p>{links}" for n in ("", 1, 2)}
    served = site(pages | {"/moved": "<meta http-equiv=refresh content='0;url=/2'>"})
    steps = SAVE + "<FOREACH css='a'><EVENT service='Main' xpath='@href' once='true' optional='true'/></FOREACH>"
    project.run(served.url, steps).expect(saved("start", 1, 2))


def test_the_last_lines_name_failures_and_steps_that_matched_nothing(project, site):
    served = site({"/": "<a href=/gone>x</a><a href=/fine>x</a>", "/fine": "<p id=out>fine"})
    result = project.run(served.url, click_each("a") + "\n<EVENT service='Leaf' css='.typo'/>", Leaf=SAVE)
    unmatched, failure = result.expect(saved("fine"), 1).output.splitlines()[-2:]
    assert "wrappers/test.xml:3: EVENT matched nothing" in unmatched
    assert f"wrappers/test.xml:2: {served.url}/gone: HTTP 404" in failure


def test_a_wrong_script_is_refused_before_any_request(project, site):
    served = site({})
    project.run(served.url, SAVE + "\n<EVNT service='Main'/>").expect([], 1).says("wrappers/test.xml:3", "'EVENT'")
    project.run("file:///etc/hostname", SAVE).expect([], 1).says("wrappers/test.xml:1", "http://")
    project.crawl("boded", script="tset").expect([], 1).says("'tset'", "test.xml")
    project.write("wrappers/test.xml", "<BODED>\n<!-- é -->".encode("cp1252"))
    project.crawl("test").expect([], 1).says("wrappers/test.xml:2", "UTF-8")
    assert not served.log


def test_a_folder_site_serves_nothing_outside_it(project):
    private = project.write("private.html", "<p id=out>private")
    (project.root / "wrappers/link.html").symlink_to(private)
    project.write("wrappers/.env", "<p id=out>private")
    project.write(
        "wrappers/index.html", "".join(f"<a href={to}>x</a>" for to in ("link.html", "%2e%2e%2fprivate.html", ".env"))
    )
    project.run("index.html", click_each("a"), Leaf=SAVE).expect([], 1).says("'boded/failures': 3")
