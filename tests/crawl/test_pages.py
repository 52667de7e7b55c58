"""Lists that grow, frames, shadow roots, fetched JSON, downloads and encodings."""

import pytest

from tests.crawl.cases import OUT, outputs
from tests.support.project import NO_BROWSER, SAVE, click_each, saved
from tests.support.server import Answer, as_json

ROWS = "<VAR name='out' css='li'/><BODEDLET code='rows'/>"
GROWING = """<!doctype html><style>li {height: 120px}</style><ul id=list></ul><div id=end><button>more</button></div>
  <footer style='height:%dpx'></footer><script>let next = 0;
  async function more() {
    const rows = await (await fetch('/rows?from=' + next)).json();
    if (rows[0] !== next) return rows.length;
    next += rows.length;
    list.insertAdjacentHTML('beforeend', rows.map(n => `<li>${n}</li>`).join(''));
    return rows.length;
  }
  more().then(() => { %s })</script>"""


@pytest.mark.parametrize(
    ("footer", "code", "step", "count"),
    [
        (0, "end.onclick = async () => await more() || end.remove()", "css='button'", 50),
        (
            0,
            (
                "end.onclick = async () => { end.innerHTML = 'wait'; "
                "end.innerHTML = await more() ? '<button>more</button>' : '' }"
            ),
            "css='button'",
            50,
        ),
        (0, "end.onclick = async () => { await more(); end.hidden = next == 50 }", "css='button'", 50),
        (
            0,
            "end.onclick = async () => { await more(); end.className = next == 30 ? 'last' : '' }",
            "css='div:not(.last) button'",
            30,
        ),
        (0, "end.onclick = more; setInterval(() => document.title = Date.now(), 500)", "css='button'", 50),
        (0, "end.onclick = more", "css='button' max='2'", 30),
        (0, "onscroll = () => scrollY + innerHeight >= document.body.offsetHeight && more()", "type='ONSCROLL'", 50),
        (
            2000,
            "new IntersectionObserver(([entry]) => entry.isIntersecting && more()).observe(end)",
            "type='ONSCROLL'",
            50,
        ),
    ],
)
def test_lists_that_grow(project, site, footer, code, step, count):
    def rows(asked):
        return as_json(list(range(50))[int(asked.query["from"]) :][:10])

    served = site({"/": GROWING % (footer, code), "/rows": rows})
    project.run(served.url, f"<DO {step} repeat='true'/>{ROWS}").expect(saved(*range(count)))


def test_a_list_that_recycles_its_rows_and_their_details(project, site):
    page = f"""{OUT}<div id=pane style='height:100px;overflow:auto'>
        <ul id=list style='height:600px;margin:0;position:relative'></ul></div>
      <script>(pane.onscroll = () => list.innerHTML = Array.from({{length: 30}}, (_, n) =>
        Math.abs(n * 20 - pane.scrollTop - 40) > 60 ? ''
        : `<li style='position:absolute;top:${{n * 20}}px'
          onclick='done("detail ${{n}}")'>${{n}}</li>`).join(''))()</script>"""
    steps = f"<DO css='#pane' type='ONSCROLL' repeat='true'>{ROWS}{click_each('li')}</DO>"
    expected = saved(*range(30), *(f"detail {n}" for n in range(30)))
    project.run(site({"/": page}).url, steps, Leaf=SAVE).expect(expected)


def test_a_repeated_link_needs_no_browser(project, site):
    served = site(lambda asked: f"<li>{asked.path[1:]}</li><a href=/{(int(asked.path[1:]) + 1) % 4}>next</a>")
    project.run(served.url + "/0", f"<DO css='a' repeat='true'>{ROWS}</DO>", NO_BROWSER).expect(saved(*range(4)))


@pytest.mark.parametrize("flags", [[], ["--site-per-process"]], ids=["one process", "isolated"])
def test_frames_of_any_origin(project, site, flags):
    inner = site(
        {
            "/": "<div style='height:900px'></div><iframe src=/deep style='border:9px solid;padding:7px'></iframe>",
            "/deep": f"""{OUT}<b onclick="fetch('/n').then(r => r.text()).then(t =>
                done(t + event.isTrusted), trusted = event.isTrusted)">x</b>
          <b onclick='setTimeout(done, 3000, event.isTrusted)'>x</b><a href=/next>x</a>
                <a href=/top target=_top>x</a>""".replace("t + event.isTrusted", "t + trusted"),
            "/n": "fetched ",
            "/next": "<p id=out>next",
            "/top": "<p id=out>top",
        }
    )
    outer = site(
        {"/": f"<p id=out>outer</p><div style='height:2000px'></div><iframe src={inner.other_host_url}></iframe>"}
    )
    steps = f"<FRAME css='iframe'><FRAME css='iframe'>{click_each('b, a')}</FRAME></FRAME>{SAVE}"
    result = project.run(outer.url, steps, {"PLAYWRIGHT_LAUNCH_OPTIONS": {"args": flags}}, Leaf=SAVE)
    result.expect(saved("fetched true", "true", "next", "top", "outer"))
    assert (inner.hits("/"), inner.hits("/deep")) == (1, 1)


def test_a_do_in_a_frame_changes_the_page_around_it(project, site):
    page = OUT + (
        "<iframe srcdoc='<b onclick=\"parent.postMessage(1, `*`)\">x</b>'></iframe>"
        "<script>onmessage = () => setTimeout(done, 900)</script>"
    )
    project.run(site({"/": page}).url, f"<FRAME css='iframe'><DO css='b'/></FRAME>{SAVE}").expect(saved("ready"))


def test_a_missing_frame_is_a_failure_only_if_it_is_entered(project, site):
    served = site({"/": "<p id=out>outer</p><iframe src=/gone></iframe>"})
    project.run(served.url, f"{SAVE}<FRAME css='iframe'>{SAVE}</FRAME>").expect(saved("outer"), 1).says("404", "/gone")


def test_shadow_roots(project, site):
    page = """<x-list></x-list><script>
      const root = document.querySelector('x-list').attachShadow({mode: 'open'});
      root.innerHTML = '<input><b>1</b><b>2</b><p id=out></p>';
      root.addEventListener('click', ({target}) =>
        root.lastChild.append(root.firstChild.value + target.textContent))</script>"""
    steps = "<DO xpath='//X-LIST/INPUT' type='ONCHANGE' value='n'/>" + click_each("x-list > b")
    project.run(site({"/": page}).url, steps, Leaf=SAVE).expect(saved("n1", "n2"))


def test_the_json_that_the_page_fetched(project, site):
    page = "<b onclick=\"fetch('/api?n=2')\">x</b><b onclick='1'>x</b><script>fetch('/api?n=1')</script>"
    served = site(
        {
            "/": page,
            "/api": lambda asked: as_json([{"id": int(asked.query["n"]), "tags": ["a"]}, {"id": 0, "tags": []}]),
        }
    )
    leaf = """<VAR name='id' response='api\\?' jmespath='[].id'/><VAR name='tags' response='api' jmespath='[*].tags'/>
      <VAR name='none' response='other'/><BODEDLET code='rows'/>"""
    rows = [(1, ["a"]), (0, []), (2, ["a"]), (0, [])]
    project.run(served.url, click_each("b"), Leaf=leaf).expect(
        [{"id": n, "tags": tags, "none": None} for n, tags in rows]
    )


def test_downloads(project, site):
    def file(asked):
        return Answer(
            asked.query["n"],
            type="application/pdf",
            headers={"Content-Disposition": 'attachment; filename="..\\..\\a b.pdf"'},
        )

    page = """<p id=out>list</p><a href=/file?n=link>x</a><b onclick="location = '/file?n=script'">x</b>
      <b onclick="window.open('/file?n=window')">x</b><form action=/file method=post>
        <button name=n value=form>x</button></form>
      <a href=/note.txt download onclick=1>x</a><a href="data:text/plain,data" download=d>x</a>
      <b onclick="Object.assign(document.createElement('a'), {download: 'made.csv',
        href: window.URL.createObjectURL(new Blob(['blob']))}).click()">x</b>
      <b onclick="window.open(window.URL.createObjectURL(new Blob(['opened'], {type: 'application/pdf'})))">x</b>
      <b onclick="location = window.URL.createObjectURL(new Blob(['shown'], {type: 'application/pdf'}))">x</b>"""
    served = site({"/": page, "/file": file, "/note.txt": Answer("note", type="text/plain")})
    leaf = "<VAR name='file' xpath='file()'/>" + SAVE
    result = project.run(served.url, click_each("a, b, button"), {"FILES_STORE": "files"}, Leaf=leaf)
    assert {item["out"] for item in result.items} == {"list"}, result.tail
    assert all(item["file"] for item in result.items), result.items
    contents = {(project.root / "files" / item["file"]).read_text(): item["file"] for item in result.items}
    assert sorted(contents) == ["blob", "data", "form", "link", "note", "opened", "script", "shown", "window"]
    assert contents["link"].startswith("a_b-")
    assert contents["blob"].endswith(".csv")
    assert project.run(served.url, click_each("a"), Leaf=leaf).says("FILES_STORE").status == 1


@pytest.mark.parametrize("render", ["never", "always"])
def test_encodings_and_media_types(project, site, render):
    def encoded(head, text, codec, label=""):
        return Answer(f"{head}<p id=out>{text}".encode(codec), type="text/html" + label)

    cases = {
        "日本語①": encoded("", "日本語①", "cp932", "; charset=Shift_JIS"),
        "한국어": encoded("<meta charset=euc-kr>", "한국어", "euc-kr"),
        "€ é": encoded("", "€ é", "cp1252", "; charset=iso-8859-1"),
        "Привет": encoded(f"<!-- {'x' * 900} --><meta charset=koi8-r>", "Привет", "koi8-r"),
        "wide ž": encoded("", "wide ž", "utf-16"),
        "undeclared ž": encoded("", "undeclared ž", "utf-8"),
        "marked ž": encoded("", "marked ž", "utf-8-sig", "; charset=windows-1252"),
        "xml é": Answer(
            "<?xml version='1.0' encoding='latin1'?><a xmlns='urn:x'><b id='out'>xml é</b></a>".encode("latin1"),
            type="text/xml",
        ),
    }
    index = "".join(f"<a href=/{n}>x</a>" for n in range(len(cases)))
    served = site({"/": index, **{f"/{n}": page for n, page in enumerate(cases.values())}})
    project.run(served.url, click_each("a"), root=f"render='{render}'", Leaf=SAVE).expect(saved(*cases))


def test_a_sitemap_reached_by_a_click(project, site):
    pages = {
        "/map.xml": Answer("<urlset xmlns='urn:map'><url><loc> /end </loc></url></urlset>", type="application/xml"),
        "/end": "<p id=out>end",
    }
    cases = {"click": "<b onclick=\"location = '/map.xml'\">x</b>"}
    texts, _, result = outputs(
        project,
        site,
        cases,
        "<DO css='b'/><FOREACH from='//URL/LOC'><EVENT service='Leaf' xpath='.'/></FOREACH>",
        pages,
    )
    assert texts == {"click": ["end"]}, result.tail


@pytest.mark.parametrize(
    ("context", "width"), [({}, 1280), ({"viewport": {"width": 500, "height": 900}}, 500), ({"no_viewport": True}, 800)]
)
def test_a_page_sees_a_window_of_the_viewport_s_size(project, site, context, width):
    page = f"""{OUT}<b style='position:fixed;right:0;bottom:0'
        onclick='done([innerWidth, outerWidth, visualViewport.width, event.isTrusted])'>x</b>"""
    result = project.run(site({"/": page}).url, f"<DO css='b'/>{SAVE}", {"PLAYWRIGHT_CONTEXTS": {"default": context}})
    result.expect(saved(f"{width},{width},{width},true"))
