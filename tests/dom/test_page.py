import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from serrano_scrapy.dom import tree
from serrano_scrapy.dom.names import tree_name, written_name
from serrano_scrapy.dom.page import Page
from serrano_scrapy.dom.serialize import inner_html, outer_html, parse_fragment
from serrano_scrapy.dom.text import text_of
from serrano_scrapy.errors import PageError

URL = "http://shop.example/a/b"
QUICK = settings(derandomize=True, max_examples=150, deadline=None, database=None)


def page_of(html):
    return Page.from_html(html, URL)


def marked(html):
    """The page, and its element with the id "e"."""
    page = page_of(html)
    return page, page.root.find(".//*[@id='e']")


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<p id=e> a&nbsp;\n b ", "a b"),
        ("<p id=e></p>tail", ""),
        ("<div id=e>a<b>b</b>c<br>d<p>e<i>f</i></p>g<!--x-->h</div>", "abc d ef gh"),
        ("<div id=e>a<script>x</script><style>x</style><noscript><img></noscript><template>x</template>b", "ab"),
        ("<table id=e><tr><td>a<td>b</table>", "a b"),
        ("<script id=e>{ }</script>", "{ }"),
        ("<p id=e>a\x01\ud800", "a\x01\ufffd"),
    ],
)
def test_text(html, text):
    assert text_of(marked(html)[1]) == text


@pytest.mark.parametrize(
    ("html", "can_run"),
    [
        ("<script>a</script>", True),
        ("<script type=' Module ' src=a></script>", True),
        ("<svg><script href=a></script></svg>", True),
        ("<body onLoad=a>", True),
        ("<a href=' Java\nScript:a'>", True),
        ("<form action=javascript:a>", True),
        ("<div><template shadowrootmode=open><script>a</script></template></div>", True),
        ("<script type=application/ld+json>{}</script><script type=text/template>a</script><script> </script>", False),
        ("<template><script>a</script></template><noscript><p onclick=a></noscript>", False),
        ("<iframe src=a></iframe><object data=a></object><a href=/javascript:a title=javascript:a>onclick=a", False),
    ],
)
def test_can_run(html, can_run):
    assert page_of(html).can_run is can_run


@pytest.mark.parametrize(
    ("content", "refresh"),
    [
        ("2;url=/end", (2, "http://shop.example/end")),
        ("0.5 , URL = 'c d'x", (0, "http://shop.example/a/c%20d")),
        ("1; next", (1, "http://shop.example/a/next")),
        ("300", (300, URL)),
        ("url=/end", None),
        ("1x", None),
        ("0;url=javascript:a", None),
    ],
)
def test_refresh(content, refresh):
    meta = f'<meta http-equiv=Refresh content="{content}">'
    assert page_of(meta).refresh == refresh
    assert page_of(f"<noscript>{meta}</noscript>").refresh is None


def test_a_query_is_in_the_pages_encoding():
    page = Page.from_html("", URL, "windows-1252")
    assert page.absolute("/é?é☃#é") == "http://shop.example/%C3%A9?%E9%26%239731%3B#%C3%A9"


@pytest.mark.parametrize(
    ("html", "hidden"),
    [
        ("<title id=e>", True),
        ("<input id=e type=HIDDEN>", True),
        ("<div hidden><p id=e>", True),
        ("<div style='color:red; DISPLAY : none !important;display:block'><p id=e>", True),
        ("<p id=e style='display:none;display:block'>", False),
        ("<p id=e style='--display:none'>", False),
    ],
)
def test_hidden_in_plain_html(html, hidden):
    page, element = marked(html)
    assert page.hidden(element) is hidden


@pytest.mark.parametrize(
    ("html", "disabled"),
    [
        ("<button id=e disabled>", True),
        ("<button disabled><b id=e>", True),
        ("<li aria-disabled=true><a id=e>", True),
        ("<fieldset disabled><input id=e>", True),
        ("<select><optgroup disabled><option id=e>", True),
        ("<fieldset disabled><legend><input id=e>", False),
        ("<fieldset disabled><a id=e>", False),
        ("<a id=e aria-disabled=false>", False),
    ],
)
def test_disabled(html, disabled):
    page, element = marked(html)
    assert page.disabled(element) is disabled


def test_a_copy_is_changed_alone():
    page = page_of("<input type=radio name=r checked><input type=radio name=r><select><option>a<option>b</select>")
    before, copy = page.digest(), page.copy()
    first, second, select, _, option = copy.elements[3:]
    copy.set_checked(second, True)
    copy.set_selected(option, True)
    assert (copy.checked(first), copy.checked(second), copy.value(select)) == (False, True, "b")
    copy.set_value(select, "a")
    assert not copy.selected(option)
    (added,) = parse_fragment("<p>", copy.root[1])
    copy.root[1].insert(0, added)
    assert (copy.index(added), copy.index(first)) == (3, 4)
    assert page.digest() == before != copy.digest()
    with pytest.raises(ValueError, match="not in the page"):
        page.index(added)


@pytest.mark.parametrize(
    ("other", "volatile", "same"),
    [
        ("<meta name=t><p>a<!--c--><script>x</script><b>1<input type=hidden></b>z</p><i><script></script>", [], True),
        ("<p>a<b>2</b>z</p><i>", [], False),
        ("<p>a<b class=x>2</b>z</p><i>", [4], True),
        ("<p>x<b>1</b>y</p><i>", [3, 99, -99], True),
        ("<p>a<b>2</b>z</p><i>", [3], False),
        ("<p><input value=2></p><i>", [-4], True),
        ("<p>a<b>2</b>y</p><i>", [-5], False),
    ],
)
def test_digest(other, volatile, same):
    digest = page_of("<p>a<b>1</b>z</p><i>").digest(volatile)
    assert len(digest) == 16
    assert (page_of(other).digest(volatile) == digest) is same


def test_digest_tells_control_characters_from_none():
    assert len({page_of(html).digest() for html in ("<p>a\x01b", "<p>a\x01c", "<p>ab")}) == 3


@pytest.mark.parametrize(
    ("context", "html", "nodes"),
    [
        ("<p id=e>", "a<b>x</b>c<!--d-->", ["a", "<b>x</b>", "c", "<!--d-->"]),
        ("<p id=e>", "<td>x", ["x"]),
        ("<p id=e>", "", []),
        ("<table><tr id=e>", "<td>x", ["<td>x</td>"]),
        ("<textarea id=e>", "<b>&amp;", ["<b>&"]),
        ("<svg id=e>", "<g/><g/>", ["<g></g>", "<g></g>"]),
    ],
)
def test_fragments(context, html, nodes):
    parsed = parse_fragment(html, marked(context)[1])
    assert [node if isinstance(node, str) else outer_html(node) for node in parsed] == nodes


def test_xml_loads_no_dtd(tmp_path):
    (tmp_path / "local.dtd").write_text("<broken")
    for place in tmp_path / "local.dtd", "http://shop.example/feed.dtd":
        assert Page.from_xml(f'<!DOCTYPE a SYSTEM "{place}"><a>1</a>'.encode(), URL).root.text == "1"


def test_xml_is_read_as_sent():
    text = '\n<?xml version="1.0" encoding="latin-1"?>'
    text += '<Feed xmlns="u"><x:pubDate x:Id="1"><![CDATA[é<]]></x:pubDate><link>a</link></Feed>'
    page = Page.from_xml(text.encode("latin-1"), URL).copy()
    assert [element.tag for element in page.elements] == ["feed", "pubdate", "link"]
    assert inner_html(page.root) == '<pubDate Id="1">é&lt;</pubDate><link>a</link>'
    assert page.is_xml


def test_entities_are_never_expanded(tmp_path):
    (tmp_path / "note").write_text("private")
    note = (tmp_path / "note").as_uri()
    body = f'<!DOCTYPE a [<!ENTITY i "inner"><!ENTITY f SYSTEM "{note}">]><a b="&i;">&i;&f;&lt;</a>'
    root = Page.from_xml(body.encode(), URL).root
    assert (root.get("b"), text_of(root)) == ("&i;", "&i;&f;<")


BOMB = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("", "not well-formed"),
        ("<a><b></a>", "not well-formed"),
        pytest.param(f'<!DOCTYPE a [<!ENTITY e0 "x">{BOMB}]><a b="&e9;">&e9;</a>', "amplification", id="bomb"),
        pytest.param("<a>" * 3000 + "</a>" * 3000, "limit of 2,048", id="deep"),
    ],
)
def test_bad_xml(body, cause):
    with pytest.raises(PageError, match=cause):
        Page.from_xml(body.encode(), URL)


@pytest.mark.parametrize(("limit", "cause"), [("MAX_ELEMENTS", "more elements than"), ("MAX_PAGE_SIZE", "larger than")])
def test_limits(monkeypatch, limit, cause):
    monkeypatch.setattr(tree, limit, 10)
    with pytest.raises(PageError, match=cause):
        Page.from_xml(b"<a>" + b"<b/>" * 20 + b"</a>", URL)
    with pytest.raises(PageError, match=cause):
        page_of("<br>" * 20)


@QUICK
@given(st.text("_x3a:A@1é😀", min_size=1))
def test_any_name_survives(name):
    page = page_of(f"<p {name}=1>")
    assert page.elements[3].keys() == [tree_name(name)]
    assert written_name(tree_name(name)) == name.lower()


@QUICK
@given(st.text("<>/!-=&#;'\" \nabp?\x00\x0c\ufffe"))
def test_any_text_is_a_page(html):
    page = page_of(html)
    assert outer_html(page.root).endswith("</html>")
    assert page.digest() == page.copy().digest()
