"""Runs the files in cases/. A case `gives` a value, `fails` as a field, or `raises` for the whole page."""

import pytest

from serrano_scrapy.dom.serialize import outer_html
from serrano_scrapy.serrano import WrapperError, scrape
from tests.serrano.support import CASES, HTML, URL, page, same

CONTEXT = {"user": {"name": "Ida"}, "zero": 0, "list": ["a", "b"], "isbn": 22, "gone": None}


@pytest.mark.parametrize("shared", [False, True], ids=["text", "page"])
@pytest.mark.parametrize("name", CASES)
def test_case(name, shared, caplog):
    case, given = CASES[name], page()
    before = outer_html(given.root), given.digest()
    if "raises" in case:
        with pytest.raises(WrapperError) as raised:
            scrape(case["unit"], given if shared else HTML, URL, CONTEXT)
        assert case["raises"] in raised.value.cause
    else:
        value = scrape(case["unit"], given if shared else HTML, URL, CONTEXT)
        assert same(value, case.get("gives")), value
        assert case["fails"] in caplog.text if "fails" in case else not caplog.text
    assert (outer_html(given.root), given.digest()) == before
