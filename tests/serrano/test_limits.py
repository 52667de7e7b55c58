"""Hostile wrappers fail one field. Limits are lowered here, to keep the tests quick."""

import pytest

from serrano_scrapy.serrano import compile_unit, convert, limits, regexp, run
from tests.serrano.support import evaluate, page

EVIL = "a" * 40 + "!"
RUNAWAY = [">!match", ["!regexp", "^(a+)+$"]]
GET = ["!getVal", "k"]


@pytest.fixture(autouse=True)
def low_limits(monkeypatch):
    monkeypatch.setattr(regexp, "REGEXP_SECONDS", 0.1)
    monkeypatch.setattr(regexp, "_GRACE_IN_ALL", 0.1)
    monkeypatch.setattr(limits, "MAX_ITEMS", 20_000)
    monkeypatch.setattr(run, "MAX_BUILT", 50_000_000)
    monkeypatch.setattr(run, "MAX_INSERTED", 50_000)
    monkeypatch.setattr(convert, "MAX_OUTPUT", 5_000_000)


def repeated(start, step, times=50):
    return [["!setVal", start, "k"], *[step, [">!setVal", "k"]] * times]


def pad(length):
    return ["!apply", "", "padStart", [length, "a"]]


SHARED = repeated([1], ["!interpretArray", [GET, GET]])
BOMBS = {
    "regexp": [["!constant", [EVIL] * 500], RUNAWAY],
    "slow regexps": [["!constant", ["a" * 17 + "!"] * 5000], RUNAWAY],
    "padStart": pad(1e12),
    "mapped padStart": ["!apply", [""] * 1000, "padStart", [10_000_000]],
    "array concat": repeated([1], ["!concat", GET, GET]),
    "string concat": repeated("ab", ["!apply", GET, "concat", ["!concat", GET]]),
    "replace": repeated("ab", ["!replace", GET, "", "$'" * 100]),
    "replaceAll": repeated("ab", ["!replaceAll", GET, "", GET]),
    "join": ["!join", [1] * 1000, pad(1_000_000)],
    "split": ["!split", pad(1_000_000), ""],
    "shared parts as output": SHARED,
    "shared parts as text": [*SHARED, [">!join", ""]],
    "shared parts flattened": [*SHARED, [">!union"]],
    "one text many times": [["!concat", pad(1_000_000)], [">!at", [0] * 1000]],
    "nesting": repeated([1], ["!interpretArray", [GET]], 100),
    "page growth": [["!apply", ["$body"], "append", ["!concat", ["!call", ["$body"], "html"]]]] * 50,
}


@pytest.mark.parametrize("name", BOMBS)
def test_a_bomb_fails_only_its_field(name):
    unit = compile_unit({"result": {"bomb": BOMBS[name], "kept": ["!match", "ab", "b"]}})
    values, [error] = evaluate(unit.records(page(), {}))
    assert values == [{"bomb": None, "kept": ["b"]}]
    assert "over the limit of" in error.cause


def test_a_runaway_pattern_is_given_up_for_the_page():
    unit = compile_unit({"each": "p", "result": RUNAWAY})
    values, errors = evaluate(unit.records(page(f"<p>{EVIL}<p>aa" + f"<p>{EVIL}" * 3000 + "<p>aa"), {}))
    assert (values[1], values[-1], len(errors)) == (["aa", "aa"], None, 3002)
    assert evaluate(unit.records(page("<p>a"), {})) == ([["a", "a"]], [])
