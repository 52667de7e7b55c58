from datetime import timedelta
from decimal import Decimal

import pytest

from serrano_scrapy.errors import SetupError
from serrano_scrapy.serrano import WrapperError, command, command_table, scrape
from tests.serrano.support import HTML, page


@command(count=(1, None), raw=[1])
def each_way(value, *directives):
    return [directive(value) for directive in directives]


@command(changes_page=True)
def rename(selection):
    for element in selection:
        element.tag = "u"


COMMANDS = {
    "twice": command(maps=True)(lambda text, times=2: text * times),
    "eachWay": each_way,
    "rename": rename,
    "words": "string.capwords",
    "tomorrow": lambda day: day + timedelta(days=1),
    "half": lambda: (Decimal("0.5"),),
    "leak": lambda: open,
    "href": None,
}


@pytest.mark.parametrize(
    ("directive", "expected"),
    [
        ([["!constant", ["a", "b"]], [">!twice", ["!+", 1, 2]]], ["aaa", "bbb"]),
        (["!eachWay", "aB", [">!upper"], [">!lower"], [">!len"]], ["AB", "ab", 2]),
        ([["=h1"], [">!words"]], "New Books"),
        (["!tomorrow", ["!date", "2024-02-28"]], "2024-02-29T00:00:00.000Z"),
        (["!half"], [0.5]),
        (["!leak"], None),
    ],
)
def test_values(directive, expected):
    assert scrape(directive, HTML, commands=COMMANDS) == expected


def test_an_exception_fails_the_field(caplog):
    assert scrape(["!twice", None], HTML, commands=COMMANDS) is None
    assert "result: !twice: TypeError" in caplog.text


def test_a_command_that_changes_the_page_gets_a_copy():
    shared = page()
    assert scrape([["!rename", ["$em"]], ["=u"]], shared, commands=COMMANDS) == "books"
    assert scrape(["=u"], shared) == ""


@pytest.mark.parametrize(
    ("directive", "cause"),
    [(["!twice"], "takes 1 to 2 arguments"), (["!eachWay", 1, 2], "expected a directive"), (["!href"], "unknown")],
)
def test_calls_are_checked_at_load(directive, cause):
    with pytest.raises(WrapperError, match=cause):
        scrape(directive, HTML, commands=COMMANDS)


@pytest.mark.parametrize(
    ("overrides", "cause"),
    [
        ({"a": "string.nothing"}, "cannot be imported"),
        ({"a": [1]}, "must be a plain function"),
        ({"!a": len}, "without the leading"),
        ({"trimm": None}, "did you mean 'trim'"),
        ({"a": command(count=1, raw=[1])(lambda x: x)}, "bad count"),
        ({"a": command(count="2")(lambda x: x)}, "bad count"),
        (["a"], "must map names"),
    ],
)
def test_a_bad_entry_is_refused(overrides, cause):
    with pytest.raises(SetupError, match=cause):
        command_table(overrides)
