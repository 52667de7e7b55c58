from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from serrano_scrapy.dom.css import Scopes, SelectorError, compile_css
from serrano_scrapy.dom.css_tree import in_order
from serrano_scrapy.dom.page import Page

PAGE = Page.from_html(
    """<!doctype html><body>
<ul id=u lang=en-GB>
  <li id=a class="x\t2col">One (1)</li><!-- gap -->
  <li id=b class=xy data-n=-1><ul id=v><li id=c class=x>It's two</li><li id=d hidden><!-- none --></li></ul></li>
  <li id=e title="">Three</li>
</ul>
<h3 id=h></h3><o:p id=o @click=go></o:p>
<fieldset id=f disabled><legend id=l><input id=i type=TEXT></legend><input id=j type=checkbox checked></fieldset>
<button id=k aria-disabled=true></button><select id=s><option id=p><option id=q></select>""",
    "https://a.example/#h",
)
BY_ID = {element.get("id"): element for element in PAGE.elements}
quick = settings(derandomize=True, max_examples=200, deadline=None, database=None)


def ids(elements):
    return "".join(element.get("id", "?") for element in elements)


@pytest.mark.parametrize(
    ("selector", "expected"),
    [
        ("LI.x", "ac"),
        (".2col", "a"),
        ("ul > li", "abcde"),
        ("li + li", "bde"),
        ("li ~ li", "bde"),
        ("#e, #a, .x", "ace"),
        ("[data-n=-1]", "b"),
        ("[title='']", "e"),
        ("[title^='']", ""),
        ("[class=XY i]", "b"),
        ("[type=text]", "i"),
        ("[lang|=en]", "u"),
        ("li[class!=x]", "abde"),
        (r"o\:p[\@click]", "o"),
        ("li:first, li:last", "ae"),
        ("li:odd", "bd"),
        ("li:gt(0):lt(2)", "bc"),
        ("li:eq(-1)", "e"),
        ("li:lt(-3)", "ab"),
        ("li:gt(-1)", ""),
        ("li:odd:last", "d"),
        ("li:not(:first):not(:last):even", "bd"),
        ("ul:eq(1) li", "cd"),
        # jQuery gives these with repeats, out of order, and as if :not() were absent.
        ("ul:lt(2) li", "abcde"),
        ("ul:lt(2) > li:last", "e"),
        ("li:not(ul:last li)", "abe"),
        ("li:not(:first, ul ul *)", "be"),
        ("li:not(:not(.x))", "ac"),
        (":is(h3, .xy)", "bh"),
        ("li:has(> ul .x)", "b"),
        ("li:contains(One (1))", "a"),
        ('li:contains("It\'s")', "bc"),
        ("li:nth-child(2)", "bd"),
        ("li:nth-child( 2n + 1 )", "ace"),
        ("li:nth-last-child(-n+2)", "bcde"),
        ("body > :nth-of-type(1)", "uhofks"),
        ("#u :last-of-type", "vde"),
        ("li:empty", "d"),
        ("li:parent:visible", "abce"),
        ("li:hidden", "d"),
        ("ul:lang(en)", "uv"),
        (":header:target", "h"),
        (":disabled", "fj"),
        (":input:enabled", "iks"),
        (":checked", "jp"),
        (":text, :submit", "ik"),
    ],
)
def test_matches(selector, expected):
    assert ids(compile_css(selector)(PAGE)) == expected


@pytest.mark.parametrize(
    ("selector", "expected"), [("li", "cd"), ("li li", ""), ("> *", "v"), ("+ li", "e"), (":first", "v")]
)
def test_the_whole_selector_matches_within(selector, expected):
    assert ids(compile_css(selector)(PAGE, BY_ID["b"])) == expected


@pytest.mark.parametrize(
    ("selector", "cause"),
    [
        ("", "expected a selector at the end"),
        ("a,,b", "expected a selector at column 3"),
        ("a)", "expected a selector at column 2"),
        ("[a='b]", "unclosed string"),
        ("a:frist", "did you mean 'first'"),
        ("a:eq", "takes an argument"),
        ("a:first(1)", "takes no argument"),
        ("a:eq(x)", "whole number"),
        ("a:nth-child(x)", r"an\+b"),
        ("a::before", "only ::text and ::attr"),
        ("a::text b", "must end the selector"),
        ("a:not(::text)", "must end the selector"),
        ("a[title=\u201cx\u201d]", "\u201c is a curly quote"),
        ("a:contains(\u2018x\u2019)", "\u2018 is a curly quote"),
        ("li\xa0a", "no-break space"),
        (".x\xa0a", "no-break space"),
        (":not(" * 30 + "a" + ")" * 30, "limit of 20 levels"),
        ("a " * 40, "limit of 32 parts"),
    ],
)
def test_refusals(selector, cause):
    with pytest.raises(SelectorError, match=cause):
        compile_css(selector)


def test_needs_layout():
    assert compile_css("a:has(b:not(:visible))").needs_layout
    assert not compile_css("a:contains(':hidden')").needs_layout


PIECES = [*"a.#[]=!():,>+~*'\\ 1-", "li", ":not(", ":has(", ":eq(", ":nth-child(", ":first", "\0", "n"]
COMPOUNDS = st.sampled_from(["li", "ul", "*", ".x", ":first-child", ":nth-child(odd)", ":not(ul > .x)", ":has(li)"])
CHAINS = st.builds(
    lambda first, rest: first + "".join(map("".join, rest)),
    COMPOUNDS,
    st.lists(st.tuples(st.sampled_from(" >+~,"), COMPOUNDS), max_size=3),
)


@quick
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_any_text_matches_or_is_refused(selector):
    with suppress(SelectorError):
        compile_css(selector)(PAGE)


@quick
@given(CHAINS)
def test_the_three_ways_to_match_agree(selector):
    css = compile_css(selector)
    assert css(PAGE) == css.filter(PAGE, PAGE.elements)
    scopes = [BY_ID[name] for name in "abef"]
    assert css.search_each(PAGE, Scopes(scopes)) == {each: css(PAGE, each) for each in scopes if css(PAGE, each)}


@quick
@given(st.lists(st.sampled_from(range(len(PAGE.elements)))))
def test_document_order(positions):
    assert in_order(PAGE.elements[at] for at in positions) == [PAGE.elements[at] for at in sorted(set(positions))]


@pytest.mark.parametrize(
    ("selector", "within", "expected"),
    [
        ("#u > li::text", None, ["One (1)", "Three"]),
        ("#u ::text", None, ["One (1)", "It's two", "Three"]),
        ("#e::attr(ID), #a::text, #a::attr(class)", None, ["x\t2col", "One (1)", "e"]),
        ("::attr(data-n)", "b", ["-1"]),
        ('li:contains("It\u2019s")::text', None, []),
    ],
)
def test_texts_and_attributes(selector, within, expected):
    assert compile_css(selector).nodes(PAGE, BY_ID[within] if within else None) == expected
