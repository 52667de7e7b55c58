import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from serrano_scrapy.dom.serialize import outer_html
from serrano_scrapy.serrano import WrapperError, compile_unit, scrape
from serrano_scrapy.serrano.finds import finds_anything
from tests.serrano.support import HTML, evaluate, page


class Slides:
    """A live page that moves on to its next snapshot at each click."""

    def __init__(self, *snapshots):
        self.snapshots, self.log = [page(html) for html in snapshots], []

    def page(self):
        return self.snapshots[0]

    def wait(self, selector, seconds):
        self.log.append(("wait", selector.source, seconds))
        return bool(selector(self.page()))

    def click(self, element):
        self.log.append(("click", element.tag))
        del self.snapshots[0]

    def fill(self, element, value):
        self.log.append(("fill", element.tag, value))

    def change(self, element, operation, *arguments):
        self.log.append((operation, element.tag, *arguments))


class Following(Slides):
    def current(self, element):
        return next(self.page().root.iter(element.tag), element)


CLICK = [["$a"], [">!call", "click"]]


def test_actions_go_to_the_live_page():
    live = Slides("<a></a><input>", "<b></b>")
    first = [[["$input"], [">!apply", "val", ["!concat", "{{q}}"]]], ["!insert", ["$a"], "after", "<hr>"], CLICK]
    unit = compile_unit({"waitActionsLoop": [{"name": "a"}, first, {"name": "b", "millis": 0}], "result": ["=b"]})
    before = live.page()
    assert unit.act(live, {"q": 7}) == {}
    assert live.log == [
        ("wait", "a", 2),
        ("fill", "input", "7"),
        ("after", "a", "<hr>"),
        ("click", "a"),
        ("wait", "b", None),
    ]
    assert "<hr>" not in outer_html(before.root)


def test_an_unmet_wait_fails_the_page():
    with pytest.raises(WrapperError, match="the wait for 'b' was not met"):
        compile_unit({"wait": {"name": "b"}, "result": ["=b"]}).act(Slides("<a>"), {})


@pytest.mark.parametrize(("kind", "expected"), [(Slides, "typed"), (Following, "new")])
@pytest.mark.parametrize("change", [[], [[">!apply", "addClass", ["x"]]]], ids=["reading", "changing"])
def test_stored_elements_stay_readable(kind, expected, change):
    live = kind("<a></a><input value=old>", "<input value=new>")
    snapshots = list(live.snapshots)
    live.page().set_value(next(live.page().root.iter("input")), "typed")
    result = [["!getVal", "k"], *change, [">!call", "val"]]
    unit = compile_unit({"actions": [["!setVal", ["$input"], "k"], CLICK], "result": result})
    storage = unit.act(live, {})
    assert evaluate(unit.records(live.page(), {}, storage)) == ([expected], [])
    assert not any("class" in outer_html(each.root) for each in snapshots)


def test_records_search_within_an_element_of_a_copy():
    shared = page()
    within = list(shared.root.iter("li"))[1]
    result = {"id": [">!attr", "data-isbn"], "gone": ["!len", ["!remove", ["$i"]]], "left": ["=*"]}
    unit = compile_unit({"wait": {"name": "never"}, "result": result})
    assert evaluate(unit.records(shared, {}, within=within)) == ([{"id": "22", "gone": 1, "left": "Moss12"}], [])
    assert within.find("i") is not None


def test_a_page_is_copied_only_for_changes():
    shared = page()
    [reading] = compile_unit({"each": "h1", "result": [">!apply", "attr", ["id"]]}).records(shared, {})
    [changing] = compile_unit({"each": "h1", "result": [">!apply", "attr", ["id", 1]]}).records(shared, {})
    assert reading.element in shared.elements
    assert changing.element not in shared.elements


@pytest.mark.parametrize("nested", [False, True])
def test_many_records_are_each_searched_alone(nested):
    html = "<b>out</b><p class=r>" + "".join(
        f"<div class=r><p><b>{n}</b></p>{'' if nested else '</div>'}" for n in range(9)
    )
    result = {"b": ["=b"], "outer": ["=.r b"], "child": ["=> p > b"], "first": ["=b:first"], "next": ["=+ div > p"]}
    records = scrape({"each": "div.r", "result": result}, html)
    if nested:
        assert records[6] == {"b": "678", "outer": "78", "child": "6", "first": "6", "next": ""}
    else:
        assert records[6] == {"b": "6", "outer": "", "child": "6", "first": "6", "next": "7"}


def test_a_failed_temp_is_reported_and_undefined():
    unit = compile_unit({"temp": {"t": ["!trim", 1]}, "result": {"a": ["!getVal", "t"], "b": ["=em"]}})
    values, [error] = evaluate(unit.records(page(), {}, {"t": "old"}))
    assert values == [{"a": None, "b": "books"}]
    assert error.cause.startswith("t: ")


@pytest.mark.parametrize(
    ("directive", "expected"),
    [(["=[id={{x}}]"], False), (["!trim", "a:hidden"], False), (["!jQuery", ["!constant", "a:hidden"]], True)],
)
def test_needs_layout(directive, expected):
    assert compile_unit(directive).needs_layout is expected


def test_nothing_lasts_between_runs():
    unit, storage = (
        {"result": {"list": ["!constant", ["a"]], "n": [["!getVal", "n"], [">!+", 1], [">!setVal", "n"]]}},
        {"n": 1},
    )
    scrape(unit, "", storage=storage)["list"].append("b")
    assert scrape(unit, "", storage=storage) == {"list": ["a"], "n": 2}


def test_equal_data_is_compiled_once():
    assert compile_unit(["!constant", 1]) is compile_unit(["!constant", 1])
    assert compile_unit(["!constant", 1]) is not compile_unit(["!constant", True])


def test_python_objects_are_no_wrapper():
    with pytest.raises(WrapperError, match="must be JSON data"):
        scrape(["!constant", print], "")


def test_threads_share_a_unit():
    unit = compile_unit([["=.fee"], [">!match", ["!regexp", "[a-z]+"]]])
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda _: scrape(unit, HTML), range(12))) == [["free"]] * 12


def test_heavy_libraries_are_not_imported():
    code = "import sys, serrano_scrapy.serrano as s; s.scrape(['=a'], ''); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"scrapy", "playwright", "quickjs"} & set(loaded)


def test_a_nested_each_in_records_that_are_searched_together():
    unit = {"each": "ul", "result": {"all": ["=b"], "parts": {"each": "li", "result": ["=b"]}}}
    html = "".join(f"<ul><li><b>{n}</b><li><b>x</b></ul>" for n in range(20))
    assert scrape(unit, html) == [{"all": f"{n}x", "parts": [str(n), "x"]} for n in range(20)]


@pytest.mark.parametrize(("html", "found"), [("<p>Price: 4", True), ("<h1>Are you a robot?", False)])
def test_a_label_that_is_not_there_is_no_find(html, found):
    unit, given = compile_unit({"result": {"price": ["!label", "Price"]}}), page(html)
    assert finds_anything(unit, given, unit.records(given), {}) is found
