"""Events reach the page as a person's do."""

import pytest

from tests.crawl.cases import OUT, outputs
from tests.support.project import NO_BROWSER, SAVE, click_each, saved
from tests.support.server import Answer

TRUSTED = "onclick='done(event.isTrusted)'"
PAGES = {
    "/end": "<p id=out>true",
    "/echo": lambda asked: f"<p id=out>{asked.method} {' '.join(f'{k}={v}' for k, v in asked.query.items())}",
    "/child": "<p id=out></p><script>out.textContent = opener.word</script>",
    "/closing": "<script>opener.done(true); close()</script>",
}
CLICKS = {
    "far down": f"<div style='height:5000px'></div><b id=e {TRUSTED}>x</b>",
    "in a scrolled pane": (
        f"<div style='height:40px;overflow:auto'><div style='height:900px'></div><b id=e {TRUSTED}>x</b></div>"
    ),
    "under two banners": f"<b id=e {TRUSTED}>x</b>"
    + "<div style='position:fixed;inset:0' onclick='done(0)'></div>" * 2,
    "wrapped over two lines": f"<p style='width:9ch'>aaaaa <a id=e {TRUSTED}>b c d e</a> fffff</p>",
    "moved by the hover": (
        f"<div onmouseenter='gap.hidden = false'><p id=gap hidden onclick='done(0)'>gap</p>"
        f"<p id=e {TRUSTED}>x</p></div>"
    ),
    "around a button": f"<div id=e style='text-align:center' {TRUSTED}><button onclick='out.remove()'>x</button></div>",
    "with no box": "<b id=e hidden onclick='done(true)'>x</b>",
    "a javascript: link": "<a id=e href='javascript:done(true)'>x</a>",
    "in an SVG": f"<svg><circle id=e cx=20 cy=20 r=9 {TRUSTED} /></svg>",
    "with dialogs": "<b id=e onclick='alert(1); done(confirm(2))'>x</b>",
    "leaving a page that objects": (
        "<b id=e onclick=\"onbeforeunload = e => e.preventDefault(); location = '/end'\">x</b>"
    ),
    "a link for a new window": "<a id=e href=/end target=_blank onclick='1'>x</a>",
    "a pop-up": "<b id=e onclick=\"window.open('/end')\">x</b>",
    "a pop-up that reads its opener": (
        "<b id=e onclick=\"word = true; window.open('/child', 'name', 'width=300')\">x</b>"
    ),
    "a pop-up that is written to": (
        "<b id=e onclick=\"const w = window.open(); w.document.write('<p id=out>true'); w.document.close()\">x</b>"
    ),
    "a pop-up that closes": "<b id=e onclick=\"window.open('/closing')\">x</b>",
    "a late pop-up": "<b id=e onclick=\"fetch('/end').then(() => setTimeout(window.open, 900, '/end'))\">x</b>",
}
CHANGES = {
    "text with keys": ("<input id=e value=old onkeyup='done(event.isTrusted && value)'>", "b"),
    "text on change": ("<input id=e value=old onchange='done(event.isTrusted && value)' onblur='done(0)'>", "b"),
    "a text area": ("<textarea id=e oninput='done(value)'>old</textarea>", "b"),
    "editable": ("<div id=e contenteditable oninput='done(textContent)'>old</div>", "b"),
    "by value": (
        "<select id=e onchange='done(event.isTrusted && value)'><option>a<option disabled>x<option>b</select>",
        "b",
    ),
    "by label": (
        "<select id=e onchange='done(event.isTrusted && value)'><option value=1>b<option selected>c</select>",
        "1",
    ),
    "a hidden select": ("<select id=e hidden onchange='done(value)'><option>a<option>b</select>", "b"),
    "a box": ("<input id=e type=checkbox onchange='done(event.isTrusted && checked)'>", "true"),
    "a ticked box": ("<input id=e type=checkbox checked onchange='done(checked)'>", "early"),
}
TWO_REPLICAS = "<EVENT service='Leaf' type='ONKEYPRESS' value='Shift'/>" * 2


def test_clicks(project, site):
    cases = {name: OUT + markup for name, markup in CLICKS.items()}
    texts, _, result = outputs(project, site, cases, "<DO css='#e'/>" + TWO_REPLICAS, PAGES)
    assert texts == {name: ["true", "true"] for name in cases}, result.tail


def test_changes(project, site):
    cases = {name: OUT + markup for name, (markup, _) in CHANGES.items()}
    texts, _, result = outputs(project, site, cases, "<EVENT service='Leaf' css='#e' type='ONCHANGE' value='b'/>")
    assert texts == {name: [text] for name, (_, text) in CHANGES.items()}, result.tail


def test_the_other_event_types(project, site):
    page = f"""{OUT}<p id=twice ondblclick='done(event.type)'>x</p><p id=hover onmouseenter='done(event.type)'>x</p>
      <form action=/echo method=post><input name=q value=1><button name=go value=2>go</button></form>
      <input type=date onchange='done(value)'><div style='height:3000px'></div>
      <script>onscroll = () => scrollY > 2000 && done('scrolled')</script>"""
    events = [
        "css='#twice' type='ONDBLCLICK'",
        "css='#hover' type='onmouseover'",
        "css='form' type='ONSUBMIT'",
        "css='[name=q]' type='ONKEYPRESS' value='Enter'",
        "css='[type=date]' type='ONCHANGE' value='2024-02-29'",
        "type='ONSCROLL'",
        "type='ONLOAD'",
        "url='echo?q={{word}}'",
    ]
    steps = "".join(f"<EVENT service='Leaf' {event}/>" for event in events)
    served = site({"/": page, **PAGES})
    expected = (
        "dblclick",
        "mouseenter",
        "POST q=1 go=2",
        "POST q=1 go=2",
        "2024-02-29",
        "scrolled",
        "early",
        "GET q=a&b",
    )
    project.run(served.url, steps, arguments={"word": "a&b"}, Leaf=SAVE).expect(saved(*expected))
    assert served.hits("/") == 2


def test_scrolling_sideways_and_by_the_wheel(project, site):
    cases = {
        "sideways": OUT + "<div id=e style='overflow:auto' onscroll='done()'><p style='width:9000px'>x</p></div>",
        "wheel": OUT + "<div id=e onwheel='done()'>x</div>",
    }
    texts, _, result = outputs(project, site, cases, "<EVENT service='Leaf' css='#e' type='ONSCROLL'/>")
    assert texts == {name: ["ready"] for name in cases}, result.tail


def test_what_cannot_be_done_is_a_named_failure(project, site):
    steps = (
        """<EVENT service='Leaf' css='select' type='ONCHANGE' value='z'/>
      <EVENT service='Leaf' css='select' type='ONKEYPRESS' value='Entr'/>
      <EVENT service='Leaf' css='button'/><EVENT service='Leaf' css='.absent'/>
      <DO css='.absent' optional='true'/>"""
        + SAVE
        + "\n<DO css='.absent'/>"
        + SAVE
    )
    result = project.run(
        site({"/": OUT + "<select><option>a</select><button disabled>x</button>"}).url, steps, Leaf=SAVE
    )
    result.expect(saved("early"), 1).says("test.xml:2", 'no option "z"', "test.xml:3", "Entr", "test.xml:6")


@pytest.mark.parametrize("script", ["", "<script>document.onclick = () => 1</script>"], ids=["static", "scripted"])
def test_only_http_is_loaded(project, site, script):
    private = project.write("private.html", "<p id=out>private").as_uri()
    links = "".join(f"<a href='{url}'>x</a>" for url in (private, "mailto:a@b.example", "/away", "/refresh", "/end"))
    pages = {
        "/away": Answer(status=302, headers={"Location": private}),
        "/refresh": f"<meta http-equiv=refresh content='0;url={private}'>",
    }
    result = project.run(
        site({"/": f"<p id=out>list</p>{links}{script}", **pages, **PAGES}).url, click_each("a"), Leaf=SAVE
    )
    result.expect(saved("true")).says("'boded/skipped': 4")


def test_links_need_no_browser(project, site):
    served = site({"/": "<a href=end><b>x</b></a><a href='#more'>x</a><p id=out>here", **PAGES})
    steps = "<EVENT service='Leaf' css='b'/><EVENT service='Leaf' css='a:last'/><DO css='a'/>" + SAVE
    project.run(served.url, steps, NO_BROWSER, Leaf=SAVE).expect(saved("true", "here", "true"))
    assert served.hits("/") == 1


def test_a_form_on_a_script_free_page_gets_a_browser(project, site):
    served = site({"/": "<form action=/echo><input name=q><input type=submit></form>", **PAGES})
    steps = "<DO css='[name=q]' type='ONCHANGE' value='Ž'/><DO css='[type=submit]'/>" + SAVE
    project.run(served.url, steps).expect(saved("GET q=Ž"))
    assert served.hits("/") == 1
    project.run(served.url, steps, root="render='never'").expect([], 1).says('render="never"')


def test_back_goes_to_the_branchs_own_page(project, site):
    pages = {f"/{n}": f"<p id=out>{n}</p><b onclick=\"location = '/detail'\">x</b>" for n in range(4)}
    served = site(
        {
            "/": "".join(f"<a href={path}>x</a>" for path in pages),
            "/detail": "<i onclick='history.back()'>x</i>" * 2,
            **pages,
        }
    )
    result = project.run(served.url, click_each("a", "List"), List="<DO css='b'/>" + click_each("i"), Leaf=SAVE)
    result.expect(saved(*range(4), *range(4)))
