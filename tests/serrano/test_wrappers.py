import json

import pytest

from serrano_scrapy.serrano import WrapperError, combine, load_wrapper, select_unit
from tests.serrano.support import evaluate, page

COMMENTED = """\ufeff{ // "a": [
  "$schema": "serrano.json", /* ,
  } */ "each": ".book",
  "required": ["by.name"],
  "result": {
    "url//": ["=a"],
    "by": {"name": [
      ["$i"],
      [">!apply", "not", [":hidden"]],
    ]},
    "bad": ["!upper", 1],
  },
} // end""".replace("\n", "\r\n")


def unit(label):
    return {"result": ["!constant", label]}


def item(domain, label, **more):
    return {"domain": domain, "rules": {"scraping": unit(label)}, **more}


def load(data, file="w.json"):
    return load_wrapper(json.dumps(data, indent=1), file)


def test_a_file_describes_itself():
    wrapper = load_wrapper(COMMENTED, "w.json")
    [found] = wrapper.units()
    assert wrapper.select("https://any.example/") is found
    assert (wrapper.routed, found.is_live, found.needs_layout) == (False, False, True)
    assert (found.file, found.line, found.source["each"]) == ("w.json", 1, ".book")
    assert (found.columns, found.required) == (["url//", "by.name", "bad"], ["by.name"])
    assert [(each.field, each.text, each.line) for each in found.selectors] == [
        ("each", ".book", 3),
        ("url//", "a", 6),
        ("by.name", "i", 8),
        ("by.name", ":hidden", 9),
    ]


def test_failures_on_a_page_have_lines():
    records = load_wrapper(COMMENTED, "w.json").units()[0].records(page())
    _, [error] = evaluate(records[:1])
    assert str(error) == "w.json:11: bad: !upper: expected text, not a number"
    with pytest.raises(WrapperError, match=r"^w.json:7: by.name: this required field is empty"):
        evaluate(records)


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("", 1, "bad JSON: the document is empty"),
        ('{"doc": "ééééé",\n"result":\n["=a"] "b"}', 3, "bad JSON: missing a comma"),
        ('{\n"result": ["!match", "a", "\\d"]}', 2, "write a backslash as"),
        ('{"result": ["!constant",\nNaN]}', 2, "bad JSON"),
        ('{\0"\0', 1, "save the file as UTF-8"),
        ('{"result": {"a": ["=a"],\n"\\u0061": ["=b"]}}', 2, "given twice; first on line 1"),
        ("[" * 100_000, 1, "limit of 64 levels"),
        (" " * 10_000_001, 1, "limit of 10,000,000 characters"),
        ("\n7", 2, "expected a unit, page rules"),
        ('{"result":\n[\u201c=a\u201d]}', 2, "curly quote"),
        ('{"result":\n["=a\u201d]\n}', 2, "curly quote"),
        ('{"result":\n\xa0["=a"]}', 2, "no-break space"),
        ('{"scrapping":\n{}}', 2, "did you mean 'scraping'?"),
        ('{"scraping": {"list":\n{"reslt": ["=a"]}}}', 2, "did you mean 'result'? (at scraping.list.reslt)"),
        ('{"scraping":\n{"reslt": {"a": ["=a"]}}}', 2, "did you mean 'result'? (at scraping.reslt)"),
        ('{"actions": {"go":\n["!clik"]}}', 2, "unknown command 'clik'"),
        ('[\n{"domain": "a.example"}]', 2, "has no 'rules' (at [0])"),
        ('{"domain": "a.example", "rules":\n{}}', 2, "need 'scraping' or 'actions'"),
        ('{"rules": {}, "domain":\n"https://a.example"}', 2, "expected a domain"),
        ('{"rules": {}, "domain": "*", "regexp":\n"("}', 2, "bad regular expression"),
        ('{"rules": {}, "domain": "*", "regexp": "a",\n"path": "/"}', 2, "cannot be used together"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_wrong_file_is_refused(text, line, cause):
    with pytest.raises(WrapperError) as raised:
        load_wrapper(text, "w.json")
    assert (raised.value.file, raised.value.line) == ("w.json", line)
    assert cause in raised.value.cause


DOCUMENT = [
    item("*", "star", path="/x"),
    item("Maps.example", "site"),
    item("maps.example", "late"),
    item("maps.example", "path", path="/é"),
    item("maps.example", "regexp", regexp=r"\?z=\d"),
    item("old.maps.example", "old"),
    item("bücher.example", "idn"),
]


@pytest.mark.parametrize(
    ("url", "label"),
    [
        ("http://user@a.b.MAPS.example.:81/x", "site"),
        ("http://maps.example/%C3%A9?y", "path"),
        ("http://maps.example/é?z=1", "regexp"),
        ("http://old.maps.example/é?z=1", "old"),
        ("http://xn--bcher-kva.example/", "idn"),
        ("http://roadmaps.example/x", "star"),
        ("http://roadmaps.example/", None),
        ("http://[", None),
    ],
)
def test_routing(url, label):
    expected = label and unit(label)
    assert select_unit(DOCUMENT, url) == expected
    assert getattr(load(DOCUMENT).select(url), "source", None) == expected


def test_names():
    rules = {"scraping": {"list": unit(1), "detail": unit(2)}, "actions": {"open": ["!setVal", ["$:visible"], "k"]}}
    wrapper, url = load(rules), "http://a.example/"
    assert select_unit({"domain": "*", "rules": rules}, url, "detail") is rules["scraping"]["detail"]
    assert select_unit({"domain": "*", "rules": rules}, url, "other") is None
    assert not wrapper.select(url).is_live
    chosen = wrapper.select(url, "detail", "open")
    assert (chosen.source, chosen.is_live, chosen.needs_layout) == (unit(2), True, True)
    wrapper.check_names("detail", "open")
    for names, nearest in (({"unit": "detial"}, "detail"), ({"action": "opn"}, "open")):
        with pytest.raises(WrapperError, match=f"did you mean '{nearest}'"):
            wrapper.check_names(**names)
        with pytest.raises(WrapperError, match=f"did you mean '{nearest}'"):
            wrapper.select(url, **names)


def test_rules_without_a_unit_give_none():
    assert load({"actions": ["$a"]}).select("http://a.example/") is None


def test_files_combine_in_order_and_clashes_name_both():
    first, second = (
        load(item("a.example", 1), "one.json"),
        load([item("b.example", 2), item("A.example", 3)], "two.json"),
    )
    both = combine([first, second])
    assert [both.select(f"http://{host}.example/").source for host in "ab"] == [unit(1), unit(2)]
    [clash] = both.clashes
    assert clash.file == "two.json"
    assert clash.cause.startswith("one.json:1 has the same domain")
    assert not load(DOCUMENT).clashes
