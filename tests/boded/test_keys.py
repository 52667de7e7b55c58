"""The `key` of BODEDLET and SCRAPE."""

import pytest

from serrano_scrapy.boded.keys import Key
from serrano_scrapy.errors import PageError, ScriptError
from tests.boded.test_script import script


@pytest.mark.parametrize(
    ("key", "cause"), [("titel", "did you mean 'title'"), ("_id", "field '_id'"), ("a,,b", "not a list of fields")]
)
def test_a_key_that_no_item_can_have_is_refused(key, cause):
    with pytest.raises(ScriptError, match=cause):
        script(f"<VAR name='title' css='a'/><VAR name='_id' css='b'/><BODEDLET code='rows' key='{key}'/>")


def test_only_the_named_fields_count_in_whatever_order():
    key = Key.parse("a, b")
    assert key.of({"a": 1, "b": 2, "c": 3}, ()) == Key.parse("b,a").of({"b": 2, "a": 1}, ())
    assert key.of({"a": "1,", "b": "2"}, ()) != key.of({"a": "1", "b": ",2"}, ())


def test_an_item_has_no_key_if_its_fields_are_empty_and_fails_if_it_lacks_one():
    key = Key.parse("a,b")
    assert key.of({"a": ""}, {"b"}) is None
    assert key.of({"a": 0}, {"b"})
    with pytest.raises(PageError, match="field 'b'"):
        key.of({"a": 1}, ())
