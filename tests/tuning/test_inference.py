import random

import pytest

from serrano_scrapy.boded.script import Script
from serrano_scrapy.dom.page import Page
from serrano_scrapy.tuning.choice import spread
from serrano_scrapy.tuning.endpoints import Endpoint
from serrano_scrapy.tuning.evidence import Unproven, check_distinct
from serrano_scrapy.tuning.json_paging import Counting, next_page_test
from serrano_scrapy.tuning.json_values import Spot, variable_edit
from serrano_scrapy.tuning.page_values import Need, source_in_page
from serrano_scrapy.tuning.survey import DataReply, Pass, Visit

URL = "http://stall.example"


def test_a_sample_has_both_ends_and_meets_every_short_period():
    for size in random.Random(1).sample(range(31, 5000), 50):
        chosen = spread(range(size), 30)
        assert len(set(chosen)) == 30 and (chosen[0], chosen[-1]) == (0, size - 1)
        assert all(len({each % period for each in chosen}) == period for period in range(2, 11))


def path_for(attributes, values, datas):
    steps = f"<VAR name='cost' css='b' {attributes}/><BODEDLET code='save'/>"
    step = Script(f"<BODED><INIT service='A'/><SERVICE name='A'>{steps}</SERVICE></BODED>", "a.xml").steps[1]
    page = Page.from_html("", URL)
    spots = [Spot(Pass(page, values={1: value}), data) for value, data in zip(values, datas, strict=True)]
    return variable_edit(step, spots, {}, "_whole").attributes["jmespath"]


@pytest.mark.parametrize(
    ("attributes", "values", "datas", "path"),
    [
        ("take='first'", ["a b", "c"], [{"x-y": {"z": " a\xa0 b"}}, {"x-y": {"z": "c"}}], '"x-y".z'),
        ("take='first' as='number'", [1.5, 2], [{"a": 1.5}, {"a": 2}], "a"),
        ("take='first'", ["7", "1200"], [{"a": 7}, {"a": 1200}], "a"),
        ("", [["a", "b"], ["c"]], [{"r": [{"n": "a"}, {"n": "b"}]}, {"r": [{"n": "c"}]}], "r[*].n"),
        ("", [["a"], ["c"]], [{"n": "a"}, {"n": "c"}], "n"),
    ],
)
def test_a_field_is_found_in_json(attributes, values, datas, path):
    assert path_for(attributes, values, datas) == path


@pytest.mark.parametrize(
    ("attributes", "values", "datas", "cause"),
    [
        ("", ["$12.99", "$5.00"], [{"a": 1299}, {"a": 500}], "no JSON has"),
        ("", ["7", "12"], [{"a": 7}, {"a": 12}], "no JSON has"),
        ("", ["7.25", "1200.5"], [{"a": 7.25}, {"a": 1200.5}], "no JSON has"),
        ("as='number'", [1, 2], [{"a": 1.0}, {"a": 2.0}], "no JSON has"),
        ("", ["x", None], [{"a": "x"}, {"a": None}], "no JSON has"),
        ("", ["x", "x"], [{"a": "x"}, {"a": "x"}], "only one value"),
        ("", ["x", "y"], [{"a": "x", "b": "x"}, {"a": "y", "b": "y"}], "could be a or b"),
    ],
)
def test_a_doubtful_field_is_not(attributes, values, datas, cause):
    with pytest.raises(Unproven, match=cause):
        path_for(f"take='first' {attributes}", values, datas)


def test_fields_that_agree_prove_nothing():
    with pytest.raises(Unproven, match="cost and total agree"):
        check_distinct({"cost": [1, 2], "size": [2, 1], "total": [1, 2]})


@pytest.mark.parametrize(
    ("paths", "template"),
    [
        (["/v2/good/1.json?limit=20", "/v2/good/2.json?limit=20"], "/v2/good/{{x}}.json?limit=20"),
        (["/build-7f3/good/a", "/build-7f3/good/b"], "/{{x}}/good/{{x}}"),
        (["/g?shop=17&apikey=abc&q=&sort=new"], "/g?shop={{x}}&apikey={{x}}&q=&sort=new"),
        (["/data/fruit/all"], "/data/{{x}}/all"),
    ],
)
def test_no_value_of_the_sample_stays_in_a_url(paths, template):
    endpoint = Endpoint({(number,): DataReply(URL + path, None) for number, path in enumerate(paths)})
    assert endpoint.template(dict.fromkeys(endpoint.slots([f"{URL}/shop/fruit/"]), "x")) == template


def source_of(markup):
    page = Page.from_html("".join(markup.format(each) for each in ("17", "230")), URL)
    needs = [Need(page, row, {}, value) for row, value in zip(page.root.iter("li"), ("17", "230"), strict=True)]
    found = source_in_page("the id", needs)
    return found["xpath"], found["match"]


def test_an_id_is_found_in_the_page_before():
    assert source_of("<li data-code={}>") == ("@data-code", None)
    assert source_of("<li data-rank={0}><a href='/good?id={0}&x=1'></a>") == (".//a/@href", r"\?id=(\d+)\&")
    assert source_of("<li><a href=/5/{}></a>") == (".//a/@href", r"^(?:[^/]*/){2}(\d+)(?:[/?#]|$)")
    with pytest.raises(Unproven, match="could be"):
        source_of("<li data-code={0} data-rank={0}>")
    with pytest.raises(Unproven, match="does not hold"):
        source_of("<li>{}")


@pytest.mark.parametrize(
    ("datas", "test"),
    [
        ([{"on": True}, {"on": False}], "$more"),
        ([{"next": "c2"}, {"next": None}], "$more"),
        ([{"pages": 2, "size": 2}, {"pages": 2, "size": 2}], "$page <= $total"),
    ],
)
def test_the_end_of_a_listing(datas, test):
    assert next_page_test(datas, [True, False], Counting("page", 1, [2, 3]), str)[1] == test


def test_types_and_the_order_of_fields_count():
    visit = Visit((0,), items=[{"a": 1, "b": 2}])
    assert not visit.difference(Visit((0,), items=[{"a": 1, "b": 2}]))
    for other in {"a": 1.0, "b": 2}, {"a": True, "b": 2}, {"a": "1", "b": 2}, {"b": 2, "a": 1}, {"a": 1}:
        assert visit.difference(Visit((0,), items=[other]))
