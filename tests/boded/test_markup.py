from xml.sax.saxutils import quoteattr

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from serrano_scrapy.boded.markup import MAX_NESTING, MAX_SIZE, Tag, read_markup
from serrano_scrapy.errors import ScriptError

QUICK = settings(derandomize=True, max_examples=200, deadline=None, database=None)


def test_tags_and_attributes_know_their_lines():
    text = (
        '\ufeff<?xml version="1.0"?>\r\n<!DOCTYPE BODED SYSTEM "a>b.dtd"><!-- <no> -- -->\r\n'
        '<boded xmlns="u" xmlns:xsi="v" xsi:schemaLocation="w">\r<Service\n Name=Main><var/></SERVICE >\n</Boded>\n'
    )
    service = Tag("SERVICE", {"name": "Main"}, 4, {"name": 5}, [Tag("VAR", {}, 5)])
    assert read_markup(text, "s.xml") == Tag("BODED", {}, 3, {}, [service])


@pytest.mark.parametrize(
    ("written", "attributes"),
    [
        ("url=http://h/a?b=1&c=2 />", {"url": "http://h/a?b=1&c=2"}),
        ("url=http://h/ />", {"url": "http://h/"}),
        ("code=x.dll/>", {"code": "x.dll"}),
        ("xpath=/ />", {"xpath": "/"}),
        ("xpath=//A[@id='next']/>", {"xpath": "//A[@id='next']"}),
        ("A = 'x' b = y></a>", {"a": "x", "b": "y"}),
        ('a="x"b=""/>', {"a": "x", "b": ""}),
        ('a="1 < 2 > 0 && x />"/>', {"a": "1 < 2 > 0 && x />"}),
        ('a="?x&copy=1&copy;&amp=2"/>', {"a": "?x&copy=1&copy;&amp=2"}),
        ('a="&amp;lt;&lt;&gt;&quot;&apos;&#65;&#x1F600;"/>', {"a": "&lt;<>\"'A\U0001f600"}),
        ("a=\"//A[.='“x”']\"/>", {"a": "//A[.='“x”']"}),
    ],
)
def test_values(written, attributes):
    assert read_markup(f"<a {written}", "s.xml").attributes == attributes


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("<!-- only this -->", 1, "empty"),
        ("<a>\n<b>", 2, "<B> is not closed"),
        ("<a>\n<b>\n</a>", 2, "<B> is not closed before </A>"),
        ("<a>\n</b>", 2, "</B> closes nothing"),
        ("<a/>\n<b/>", 2, "one root"),
        ("<a>\n<b x=1\n<c/></a>", 2, "the tag <B is not closed"),
        ("<a x=1\n X=2/>", 2, "'x' twice"),
        ("<a>\n hello</a>", 2, "stray text 'hello"),
        ("<a>\n< b/></a>", 2, "malformed tag"),
        ("<a\nx=“1”/>", 2, "curly quotes"),
        ('<a\nx="1” y="2"/>', 2, "curly quote"),
        ('<a x="1/>\n<b y="2"/>', 1, "'x' is not closed"),
        ('<a x="//A[.="next"]"/>', 1, "holds the quote"),
        ("<a x=one two/>", 1, "needs quotes"),
        ('<a x= y="1"/>', 1, "'x' has no value"),
        ("<a x=/>", 1, "'x' has no value"),
        ("<a x='&#0;'/>", 1, "not a character"),
        ("<a>\n<!-- x</a>", 2, "comment is not closed"),
        ('\n<!DOCTYPE a [<!ENTITY e "x">]><a x="&e;"/>', 2, "entities"),
        pytest.param("<a>" * 100_000, 1, f"limit of {MAX_NESTING}", id="nesting"),
        pytest.param("<a/>" + " " * MAX_SIZE, 1, "limit of 1 MB", id="size"),
    ],
)
def test_faults(text, line, cause):
    with pytest.raises(ScriptError) as caught:
        read_markup(text, "s.xml")
    assert (caught.value.file, caught.value.line) == ("s.xml", line)
    assert cause in caught.value.cause


@QUICK
@given(st.text(st.characters(exclude_categories=["Cs"])))
def test_any_value_survives_strict_quoting(value):
    assert read_markup(f"<a x={quoteattr(value)}/>", "s.xml").attributes == {"x": value}


@QUICK
@given(st.lists(st.sampled_from([*"<>/=\"' \na“&[", "<a", "</a>", " x=", "<!--", "-->", "<?", "<!DOCTYPE", "&#9;"])))
def test_any_text_gives_a_tag_or_a_script_error(pieces):
    text = "".join(pieces)
    try:
        assert read_markup(text, "s.xml").name
    except ScriptError as error:
        assert 1 <= error.line <= text.count("\n") + 1
