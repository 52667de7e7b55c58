"""The tree made from HTML, and the one made from the live DOM, against Chromium."""

import shutil
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree
from playwright.sync_api import sync_playwright

from serrano_scrapy.browser.linker import link
from serrano_scrapy.browser.scripts import read_module
from serrano_scrapy.dom.css_tree import text_content
from serrano_scrapy.dom.labels import labelled
from serrano_scrapy.dom.page import Page
from serrano_scrapy.dom.reading import plain_text, shown_text
from serrano_scrapy.dom.serialize import inner_html, outer_html
from serrano_scrapy.dom.text import text_of
from serrano_scrapy.web.documents import with_open_roots

URL = "http://localhost/dir/page?q=1"
SCRIPT = link("dom/dump.js", read_module)


class Tab:
    """A tab in which every request is answered with `html`, so that none leaves the browser."""

    def __init__(self, page):
        self.html, self.page, self.run = "", page, page.evaluate
        page.add_init_script(f"window.probe = {SCRIPT}")
        page.route("**", self.answer)

    def answer(self, route):
        is_page = route.request.frame is self.page.main_frame and route.request.is_navigation_request()
        route.fulfill(body=self.html if is_page else "", content_type="text/html; charset=utf-8")

    def load(self, html):
        self.html = with_open_roots(html.encode())
        self.page.goto(URL)
        return self.dump()

    def dump(self, layout=False):
        return Page.from_dump(self.run("layout => probe.dumpDocument(layout).dump", layout), URL)


@pytest.fixture(scope="module")
def tab():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium-headless-shell"))
        yield Tab(browser.new_page())
        browser.close()


def shape(page):
    nodes = (node for node in page.root.iter() if node.tag is not etree.ProcessingInstruction)
    return [(node.tag, node.items(), node.text, node.tail, len(node)) for node in nodes]


def state(page):
    controls = page.root.iter("input", "textarea", "select", "option")
    return [(page.value(each), page.checked(each), page.selected(each)) for each in controls]


PAGES = {
    "empty": "",
    "sloppy": "<a href=x><h2>Card</h2><div><p>x<br>y&nbsp; z</div></a>"
    "<table><b>out</b><tr><td>c</table><p><i>a<p>b</i>",
    "odd names": '<p @click=a :class=b v-on:x.y=c xmlns=u xmlns:o=v 1=d a"b=e _x41_=f é=g 😀=h>'
    "<o:p>x</o:p><a<b>y</a<b>",
    "white space": "<p title='a\n\tb&#13;&nbsp;<>'>a&#13;\r\n</p><img alt='a\nb' @x>"
    "<pre>\n\nx</pre><textarea>\n\na</textarea>",
    "control characters": "<p title='\x01\x0c'>a\x00\x01\x0b\x0c\x1b\x7f\x85\uffff</p><!--\x01--><style>\x02</style>",
    "comments": "<!--a--><p>a<!-- b -- c --->d<!----><!x><?php echo 1 ?>e</p>",
    "raw text": "<head><noscript><img src=a>&amp;</noscript><style>a>b{}&nbsp;]]></style><title>a<b></title></head>"
    "<xmp><b>&lt;</xmp><iframe><p>x</iframe><noembed><i></noembed><script type=x>a<b&&c</script>",
    "a script's own end tag": "<script type=x><!--<script></script><script></script>--></script><p>x",
    "plaintext": "<plaintext>a</plaintext><b>",
    "templates": "<template id=t><td>x?></td><template><br></template></template><p><template></template>y",
    "svg": "<svg viewbox='0 0 1 1' xmlns:xlink=u><clippath/><a xlink:href=x>t</a><style>a{}</style>"
    "<foreignobject><br><p viewbox=1></p></foreignobject></svg><math definitionurl=u><mi><br></mi></math>",
    "svg with HTML's names": "<svg><link>a</link><style>a&lt;<g/></style><template><g/></template></svg>"
    "<template>x</template>",
    "frames": "<frameset><frame><noframes><p></noframes></frameset>",
    "deep": "<div>a" * 600 + "<br>b<i>c</i>d" + "</div>e" * 600,
    "forms": "<form><input value=' a\nb'><input type=url value=' u '><input type=number value=x><input type=range>"
    "<input type=range min=1 max=10 step=2 value=4><input type=color value=#ABCDEF><input type=color>"
    "<input type=date value=2021-02-30><input type=time value=10:30><input type=file value=x><input type=submit>"
    "<input type=datetime-local value='2021-02-03 10:30:00'><input type=hidden value='a\nb'>"
    "<input type=checkbox checked><input type=radio name=r checked><input type=radio name=r checked value=2>"
    "</form><input type=radio name=r checked><textarea>a\n</textarea><select><option disabled>a<option> b  c</select>"
    "<select size=2><option>a</select><select><option selected>a<option selected value=2>b</select>"
    "<select multiple><option selected>a<option selected>b</select><datalist><option>a</datalist>",
    "clobbering": "<form id=f>"
    + "".join(
        f"<input name={name}>"
        for name in ("attributes", "firstChild", "nextSibling", "nodeType", "tagName", "shadowRoot", "getAttribute")
    )
    + "</form><img name=characterSet><p>after",
}
SHADOWS = (
    "<div>light<template shadowrootmode=open>in<p><template shadowrootmode=open><b>x</b></template></p></template>"
    "<i>y</i><template shadowrootmode=open>second</template></div><a><template shadowrootmode=open>no</template></a>"
    "<x-y><template shadowrootmode=closed>closed <slot></slot></template>z</x-y>"
)


@pytest.mark.parametrize("name", PAGES)
def test_html_and_dump_agree(tab, name):
    live, parsed = tab.load(PAGES[name]), Page.from_html(PAGES[name], URL)
    assert shape(parsed) == shape(live)
    assert state(parsed) == state(live)
    assert parsed.digest() == live.digest()
    assert outer_html(parsed.root) == outer_html(live.root)


@pytest.mark.parametrize("name", [name for name in PAGES if name not in ("comments", "control characters")])
def test_serialisation_is_the_browsers(tab, name):
    tab.load(PAGES[name])
    page = Page.from_html(PAGES[name], URL)
    expected = tab.run("probe.dumpDocument(false).elements.slice(0, 20).map(e => [e.outerHTML, e.innerHTML])")
    assert [[outer_html(each), inner_html(each)] for each in page.elements[:20]] == expected


def test_form_defaults_are_the_browsers(tab):
    tab.load(PAGES["forms"])
    expected = tab.run("[...document.querySelectorAll('input,textarea,select,option')].map(e => e.value)")
    assert [value for value, _, _ in state(Page.from_html(PAGES["forms"], URL))] == expected


def test_shadow_roots_read_as_children(tab):
    live = tab.load(SHADOWS)
    assert shape(Page.from_html(SHADOWS, URL)) == shape(live)
    assert text_of(live.root) == "in x closed z"
    children = tab.run("probe.dumpDocument(false).elements.map(e => probe.childrenOf(e).map(c => c.localName))")
    assert children == [[child.tag for child in each.iterchildren("*")] for each in live.elements]


@pytest.mark.parametrize("mode", ["open", "closed"])
def test_slots_read_as_shown(tab, mode):
    page = tab.load(
        "<x-price id=outer>now<b slot=sum>12</b><u slot=none>unslotted</u></x-price><script>"
        f"const root = outer.attachShadow({{mode: '{mode}'}});"
        "root.innerHTML = '<style>i {}</style><slot name=lead>From</slot> <x-sum><slot name=sum>0</slot></x-sum>"
        " <i><slot></slot></i>';"
        f"root.children[2].attachShadow({{mode: '{mode}'}}).innerHTML = '[<slot></slot>]'</script>"
    )
    for each in page, tab.dump(layout=True):
        for read in text_of, text_content, partial(shown_text, each):
            found = [read(each.root.find(f".//{tag}")) for tag in ("x-price", "x-sum", "i")]
            assert found == ["From [12] now", "[12]", "now"]
    assert page.root.find(".//x-price/b").text == "12"
    assert tab.run("outer.shadowRoot === null") is (mode == "closed")


def test_a_script_may_take_over_a_root_that_the_markup_closed(tab):
    page = tab.load(
        "<p id=host><template shadowrootmode=closed>sent</template></p>"
        "<script>host.attachShadow({mode: 'closed'}).append('drawn')</script>"
    )
    assert text_of(page.root) == "drawn"


def test_what_a_person_sees(tab):
    tab.load(
        "<style>.no {display: none} .ghost {visibility: hidden} .aloud {position: absolute; width: 1px; height: 1px;"
        "overflow: hidden}</style><div><b class=no>a</b><b class=ghost>b <i style='visibility: visible'>one</i></b> "
        "<b class=aloud>c</b><span style='display: contents'>two</span><div><p style='float: left'>three</div>"
        "<details><summary>four</summary><p>d</details><input id=a><input class=no value=e>"
        "<input type=password value=f>"
        "<select><option>g<option selected>six</select><textarea id=b>h</textarea></div>"
    )
    tab.run("a.value = 'five'; b.value = 'se  ven'")
    page = tab.dump(layout=True).copy()
    assert shown_text(page, page.root) == "one two three four five six se ven"
    assert [plain_text(page, each) for each in page.root.iter("input", "textarea")] == ["five", "e", "", "se  ven"]


TAGS = (
    "<p> </p> <div> </div> <b> </b> <a> </a> <table> </table> <tr> <td> <li> <br> <svg> </svg> <math> <style> "
    "</style> <template> </template> <textarea> <title> <noscript> </noscript> <!-- --> <o:p> <link> x & \x01"
)
PIECES = [*TAGS.split(), "<i @a='\n<' b>", "&nbsp;", " "]


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), min_size=8, max_size=30).map("".join))
def test_tag_soup(tab, html):
    assert shape(Page.from_html(html, URL)) == shape(tab.load(html))


def test_trees_that_only_scripts_build(tab):
    tab.load("<p id=p></p><table id=t></table><div id=d></div>")
    tab.run(r"""() => {
      p.append(document.createElement('div'), 'a\ud800', '', '\0b');
      t.append(document.createElement('tr'));
      p.setAttributeNS(null, 'ID', 'twice');
      p.setAttributeNS(null, 'Mixed', 'case');
      d.hidden = true;
      for (let n = 0, at = d; n < 2100; n++) at = at.appendChild(document.createElement('b'));
    }""")
    page = tab.dump()
    assert outer_html(page.elements[3]) == '<p id="p" mixed="case"><div></div>a\ufffd\ufffdb</p>'
    assert outer_html(page.elements[5]) == '<table id="t"><tr></tr></table>'
    assert [each.tag for each in page.elements] == tab.run("probe.dumpDocument(false).elements.map(e => e.localName)")


def test_live_form_state(tab):
    before = tab.load(
        "<input id=a value=old><input id=b type=checkbox checked><select id=c><option>x<option>y</select>"
    )
    tab.run("a.value = 'new'; b.checked = false; c.value = 'y'")
    page = tab.dump()
    assert state(page)[:3] == [("new", False, False), ("on", False, False), ("y", False, False)]
    assert state(page.copy()) == state(page)
    assert shape(page) == shape(before)
    assert page.digest() != before.digest()


def test_a_password_is_never_dumped(tab):
    tab.load("<input id=a type=password>")
    tab.run("a.value = 'hunter2'; a.setAttribute('value', a.value)")
    assert "hunter2" not in str(tab.run("probe.dumpDocument(true).dump"))
    tab.run("a.type = 'text'")
    assert "hunter2" not in str(tab.run("probe.dumpDocument(true).dump"))


def test_layout_decides_what_is_hidden(tab):
    plain = tab.load("<style>.x{display:none} i{display:inline}</style><p class=x><b>a</b></p><i hidden>b</i>")
    for page, expected in (plain, ["i"]), (tab.dump(layout=True).copy(), ["p", "b"]):
        assert [each.tag for each in page.root.iter("p", "b", "i") if page.hidden(each)] == expected


def test_links_resolve_as_in_the_browser(tab):
    links = [
        "",
        "#a b",
        "?x= é",
        " a b\n/c ",
        "..\\é\\%7e",
        "//HOST.example:80",
        "HTTP://bücher.example/a/../b",
        "http:x",
    ]
    links += ["mailto:A@b", "http://[", "/%zz?'\"<", "\t//u:p@h/"]
    html = "<base href='../base/'><base href=/other/><a></a>"
    tab.load(html)
    expected = tab.run("links => links.map(href => Object.assign(document.querySelector('a'), { href }).href)", links)
    assert list(map(Page.from_html(html, URL).absolute, links)) == expected


@pytest.mark.parametrize(
    "html",
    [
        "<style>i {position: absolute}</style><i style='left: 99px'>2 kg</i><i style='top: 50px'>Size</i><i>Weight</i>"
        "<i style='top: 50px; left: 99px'>9</i>",
        "<div style='display: grid; grid: auto auto / 99px 99px'><b>Weight</b><b>Size</b><i>2 kg</i><i>9</i></div>",
        "<div style='display: flex'><div><p class=k>Size<p class=k>Weight</div><div><p>9<p>2 <b>kg</b></div></div>",
        "<style>i {position: absolute}</style><i>Weight:</i><i style='top: 30px; left: 99px'>9</i>"
        "<i style='left: 99px'>Size:</i><i style='top: 30px'>2 kg</i>",
        "<p style='width: 16ch; font-family: monospace'><i>Size:</i> <i>9</i> <i>Weight:</i> <u>2&nbsp;kg</u>"
        " <i>Hue:</i> <i>red</i>",
    ],
    ids=["placed", "below", "in two columns", "below a colon", "run on to the next line"],
)
def test_a_label_by_its_place_on_the_screen(tab, html):
    tab.load(html)
    page = tab.dump(layout=True)
    assert [plain_text(page, each.value) for each in labelled(page, page.root, "Weight")] == ["2 kg"]
