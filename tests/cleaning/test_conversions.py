import json
from contextvars import copy_context

import pytest
from babel.numbers import format_decimal
from hypothesis import given, settings
from hypothesis import strategies as st

from serrano_scrapy.cleaning import patterns
from serrano_scrapy.cleaning.dates import FROZEN_TIME, first_date
from serrano_scrapy.cleaning.literals import data_in
from serrano_scrapy.cleaning.locales import lenient_locale, named_locale
from serrano_scrapy.cleaning.markdown import markdown
from serrano_scrapy.cleaning.numbers import first_number
from serrano_scrapy.dom.page import Page
from serrano_scrapy.errors import PageError

quick = settings(derandomize=True, max_examples=150, deadline=None, database=None)

# fmt: off
NUMBERS = [
    ("en", "now $2,450.00!", 2450), ("de", "2.450,75 €", 2450.75), ("de", "2.450", 2450), ("de", "2,450", 2.45),
    ("en", "2.450", 2.45), ("", "2,450", 2450), ("", "2.450 €", 2450), ("de", "19.99", 19.99), ("en", "19,99", 19.99),
    ("de-CH", "CHF 2’450.50", 2450.5), ("fr", "2\xa0450,5", 2450.5), ("hi", "₹2,45,000", 245000),
    ("de", "0.125", 0.125),
    ("en", "-$5", -5), ("en", "$-5", -5), ("en", "\u22123 °C", -3), ("en", "A-17", 17), ("en", "10-20", 10),
    ("en", "Sale - 40%", 40), ("en", ".5 kg", 0.5), ("en", "No.5", 5), ("en", "3.4k stars", 3400), ("en", "5kg", 5),
    ("en", "1.5 million", 1500000), ("en", "2e-3", 0.002), ("en", "7 of 9", 7), ("en", "40.", 40), ("ar", "٣٫٥", 3.5),
    ("en", "12345678901234567890123456789012", 12345678901234567890123456789012), ("en", "4 2024", 4),
    ("en", "ask us", None), ("en", "v1.2.3", None), ("en", "9" * 5000, None), ("no such", "1,200", 1200),
]
DATES = [
    ("en", "9 June 2023", "2023-06-09"), ("en", "June 9th, 2023 at 6:15 pm", "2023-06-09T18:15:00"),
    ("en", "Posted on 9 June 2023 by Ann", "2023-06-09"), ("fr", "le 9 juin 2023 à 18h15", "2023-06-09T18:15:00"),
    ("ja", "2023年6月9日", "2023-06-09"), ("de", "June 9, 2023", "2023-06-09"), ("en", "June 2023", "2023-06"),
    ("en", "2023", "2023"), ("en", "Fri, 09 Jun 2023 18:15:00 GMT", "2023-06-09T18:15:00+00:00"),
    ("de", "2023-06-09", "2023-06-09"), ("", "2023-06-09T18:15:00Z", "2023-06-09T18:15:00+00:00"),
    ("", "2023-06-09 6:15 PM", "2023-06-09T18:15:00"), ("", "1686334500000", "2023-06-09T18:15:00+00:00"),
    ("de", "9.6.2023, 18:15 Uhr", "2023-06-09T18:15:00"), ("en-GB", "09/06/23", "2023-06-09"),
    ("en-US", "due 09/06/2023 6:15 PM", "2023-09-06T18:15:00"), ("en-US", "13/06/2023", "2023-06-13"),
    ("", "06/06/2023", "2023-06-06"), ("ja", "23/06/09", "2023-06-09"), ("en", "3 days ago", "2023-06-06"),
    ("en", "9 June", None), ("en", "31/02/2023", None), ("en", "12", None),
    ("en", "5 min read · June 9, 2023", "2023-06-09"), ("en", "Released: June 2023", "2023-06"),
    ("en", "June 9, 2023 (updated 07/08/2023)", "2023-06-09"), ("", "9. Juni 2023", "2023-06-09"),
    ("en", "03/04", None), ("en", "soon", None), ("", "", None),
]
LITERALS = {
    '{"a": "x\ny", "b": NaN}': [{"a": "x\ny", "b": None}],
    '//<![CDATA[\n{"a": 1}\n//]]>': [{"a": 1}],
    'var a = {"b": 1}, c = [{"d": 2}];': [{"b": 1}, [{"d": 2}]],
    "s = {a: 'it\\'s \\x41\\ud83d\\ude00', 2: -.5, /* } */ c: [!0, undefined, 0x10,], `d`: `t`,}":
        [{"a": "it's A😀", "2": -0.5, "c": [True, None, 16], "d": "t"}],
    "(function () { if (x[0]) { draw({a: new Date(1), b: `${c}`, d, e: 1}) } })()": [{"a": None, "b": None, "e": 1}],
    "f = {run: function () { return {a: 1}; }}": [{"run": None}, {"a": 1}],
    'x = /["{]/g; y = JSON.parse("{\\"a\\": 1}")': [{"a": 1}],
    "a = a || []; a.push({b: 1})": [{"b": 1}],
    '{"a": {"b": 1}, "c": ': [],
    "[" * 100_000: [],
    "plain words": [],
}
# fmt: on


@pytest.mark.parametrize(("tag", "text", "expected"), NUMBERS, ids=lambda value: str(value)[:20])
def test_numbers(tag, text, expected):
    assert repr(first_number(text, lambda: lenient_locale(tag))) == repr(expected)


@quick
@given(st.decimals(-(10**9), 10**9, places=3), st.sampled_from(["en_US", "de", "fr", "de_CH", "en_IN", "pt_BR", "sv"]))
def test_a_number_is_read_as_its_locale_writes_it(number, tag):
    assert first_number(f"only {format_decimal(number, locale=tag)} left", lambda: named_locale(tag)) == float(number)


@pytest.mark.parametrize(("tag", "text", "expected"), DATES)
def test_dates(tag, text, expected):
    context = copy_context()
    context.run(FROZEN_TIME.set, 1686334500)
    assert context.run(first_date, text, lambda: lenient_locale(tag)) == expected


@pytest.mark.parametrize("tag", ["", "en", "en-CA"])
def test_a_date_that_reads_both_ways_is_refused(tag):
    with pytest.raises(PageError, match=r"09/06/2023 may be 2023-06-09 or 2023-09-06.*locale"):
        first_date("on 09/06/2023", lambda: lenient_locale(tag))


@quick
@given(st.lists(st.sampled_from([*"0159./-:, TZk$", "2023", "May", "pm", "ago", "٣", "²", "9999"])).map("".join))
def test_any_text_gives_a_value_or_none(text):
    assert isinstance(first_number(text, lambda: named_locale("en-GB")), int | float | None)
    assert isinstance(first_date(text, lambda: named_locale("en-GB")), str | None)


@pytest.mark.parametrize("text", LITERALS, ids=range(len(LITERALS)))
def test_literals(text):
    assert data_in(text) == LITERALS[text]


DATA = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(), inner, max_size=4),
    max_leaves=10,
)


@quick
@given(DATA, st.booleans())
def test_json_in_a_script_reads_as_json(data, is_ascii):
    assert data_in(f"start({{data: {json.dumps(data, ensure_ascii=is_ascii)}}});") == [{"data": data}]


@quick
@given(st.lists(st.sampled_from([*"{}[]():,;='\"`/*\\-!a1 \n", "JSON.parse(", "0x", "1e999"])).map("".join))
def test_any_script_gives_json(text):
    json.dumps(data_in(text), allow_nan=False)


def test_markdown():
    page = Page.from_html(
        "<main><h2>Pans</h2><p>See <a href=all>a <b>list</b></a>.<i hidden>x</i><script>y</script>"
        "<ul><li>2 &lt; 3<li><img src=/p.png alt=Pan></ul></main>",
        "https://shop.example/pans/",
    )
    assert markdown(page, page.root.find(".//main")) == (
        "## Pans\n\nSee [a **list**](https://shop.example/pans/all).\n\n- 2 < 3\n- ![Pan](https://shop.example/p.png)"
    )


def test_a_pattern_gives_its_first_group_that_took_part():
    assert [patterns.Pattern(each).search("id=7") for each in (r"\d", r"id=(\d)", r"(x)|=(\d)", "x")] == [*"777", None]


def test_a_pattern_that_runs_away_is_stopped(monkeypatch):
    monkeypatch.setattr(patterns, "SECONDS", 0.05)
    with pytest.raises(PageError, match="ran over the limit"):
        patterns.Pattern(r"(a|aa)+$").search("a" * 80 + "!")
    with pytest.raises(ValueError, match="multiply to more than"):
        patterns.Pattern("(a{1000}){1000}")
