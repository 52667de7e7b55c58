"""Which rows a round of a repeating DO only shows again. Each letter is a row."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from serrano_scrapy.boded.overlap import is_turned, shown_again


def news(before, now, scrolled, backwards=False):
    old = shown_again(before, now, scrolled, backwards)
    return [row for position, row in enumerate(now) if position not in old]


@pytest.mark.parametrize(
    ("before", "now", "new"),
    [
        ("ax", "xb", "xb"),
        ("xa", "xb", "xb"),
        ("ax", "x", "x"),
        ("xxyx", "xyxx", "xyxx"),
        ("ax", "axxb", "xb"),
        ("ab", "cdab", "cd"),
        ("abc", "a1bc", "1"),
        ("abc", "abc", ""),
        ("abcd", "aBcd", "B"),
        ("abcd", "cdef", "ef"),
        ("", "aa", "aa"),
    ],
)
def test_after_a_click(before, now, new):
    assert news(before, now, scrolled=False) == list(new)


@pytest.mark.parametrize(
    ("before", "now", "new"),
    [
        ("ax", "xb", "b"),
        ("xab", "bcx", "cx"),
        ("abx", "bxxc", "xc"),
        ("abcd", "efcd", "ef"),
        ("abcd", "dbce", "e"),
        ("Pabc", "Pcde", "de"),
        ("abc", "bc", ""),
    ],
)
def test_after_scrolling(before, now, new):
    assert news(before, now, scrolled=True) == list(new)


def test_after_scrolling_up():
    assert news("bcx", "xab", scrolled=True, backwards=True) == list("xa")


def test_a_page_that_grows_is_not_turned():
    assert is_turned("Order 1: paid", "Order 2: paid")
    assert not is_turned("2 of 9: a b", "5 of 9: a b c d e")
    assert not is_turned("a b more", "a b")


@settings(derandomize=True, max_examples=60)
@given(st.integers(2, 9), st.integers(1, 9), st.booleans())
def test_windows_give_each_row_once(size, step, reuses_elements):
    given_rows, before = [], []
    for first in range(0, 30, min(step, size)):
        now = sorted(range(first, first + size), key=lambda row: row % size if reuses_elements else row)
        given_rows += news(before, now, scrolled=True)
        before = now
    assert sorted(given_rows) == list(range(max(before) + 1))
