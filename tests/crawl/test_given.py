"""Which items of a failed branch's second run are new."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from serrano_scrapy.crawl.given import not_given


def items(text):
    """Items are divided by semicolons, and their fields by bars."""
    return [{str(n): value for n, value in enumerate(item.split("|"))} for item in text.split(";")]


@pytest.mark.parametrize(
    ("before", "now", "new"),
    [
        ("Pan|1 view;Pot|999 views", "Pan|2 views;Pot|1,000 views;Wok|1 view", "Wok|1 view"),
        ("Pan|just now;Pot|59 minutes ago", "Wok|just now;Pan|a minute ago;Pot|an hour ago", "Wok|just now"),
        ("Pan|2027-01-05T23:59:59Z", "Pan|2027-01-06T00:00:07Z;Pot|2027-01-06T00:00:07Z", "Pot|2027-01-06T00:00:07Z"),
        ("Post 1|5;Post 2|6", "Post 1|6;Post 2|7;Post 3|5", "Post 3|5"),
        ("Post 1, seen 5;Post 2, seen 9", "Post 0, seen 5;Post 1, seen 6;Post 2, seen 12", "Post 0, seen 5"),
        ("1-0|7;1-1|7", "1-0|8;1-1|8;2-0|8;2-1|8", "2-0|8;2-1|8"),
        ("17|3", "17|4;18|3", "18|3"),
        ("1. Pan;2. Pot", "1. Wok;2. Pan", "1. Wok"),
        ("Row 3;Row 2;Row 1", "Row 4;Row 3;Row 2", "Row 4"),
        ("Pan|5;Pot|6", "Wok|6;Pan|5", "Wok|6"),
        ("tea;tea", "tea;tea;tea", "tea"),
        ("tea|1;tea|1", "tea|2;tea|2;tea|2", "tea|2"),
        ("Row 1|5;Row 2|6;Row 3|7", "Row 4|7;Row 5|8;Row 6|9", "Row 4|7;Row 5|8;Row 6|9"),
    ],
)
def test_a_row_is_known_though_its_numbers_move(before, now, new):
    assert [items(now)[position] for position in not_given(items(now), items(before))] == items(new)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(st.text("ab1 ,.é_", max_size=8), max_size=6), st.integers(0, 6))
def test_on_an_unchanged_page_just_the_rest_is_new(texts, count):
    now = [{"text": text} for text in texts]
    assert not_given(now, now[:count]) == list(range(count, len(now)))
