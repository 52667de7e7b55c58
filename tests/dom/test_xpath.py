import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from serrano_scrapy.dom.page import Page
from serrano_scrapy.dom.xpath import XPathError, compile_xpath, value_of

URL = "http://shop.example/a/"
QUICK = settings(derandomize=True, max_examples=300, deadline=None, database=None)
ROWS = "<tr><td>a<td>1<tr><td>b<td>2"
PAGE = Page.from_html(
    f"""<html lang=en-GB><h1>Shop<script>x</script><br>two</h1><table id=t><thead><tr><th>N<tbody>{ROWS}</table>
    <p id=p @click=go data-Id=12345678901>one<a HREF=" x y ">next</a>two<!--c-->three</p><img src=i.png>
    <svg viewBox=v><a xlink:href=z /></svg><o:p>word</o:p><div>div</div>""",
    URL,
)
VARIABLES = {
    "s": "b", "n": 2, "yes": True, "none": None, "list": ["b", "", "c"], "json": {"a": [1]}, "größe": 1.5,
    "big": 12345678901, "odd": "a\x00", "Table": PAGE.root.find(".//table"), "Link": compile_xpath("//@href")(PAGE)[0],
}  # fmt: skip


def run(expression, node=None, page=PAGE):
    result = compile_xpath(expression)(page, node, VARIABLES, {"file()": "full/a.pdf"})
    return [value_of(page, each) for each in result] if isinstance(result, list) else result


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("//TABLE[1]/TR/TD[1]", ["a", "b"]),
        ("//table/tbody/tr[2]/td", ["b", "2"]),
        ("//TABLE/TR[1]", ["a 1"]),
        ("//TABLE/THEAD/TR", ["N"]),
        ("//*[@id='t']/TR[last()]", ["b 2"]),
        ("(//TABLE)[1]/TR[2] | $Table/TR[1]", ["a 1", "b 2"]),
        ("count(//TABLE[TR/TD])", 1),
        ("count(//TR)", 3),
        ("HTML/BODY/DIV", ["div"]),
        ("name(/*) = 'HTML' AND count(/) = 1", True),
        ("count(./HTML | ./BODY)", 1),
        ("//A/@Href", [" x y "]),
        ("//@viewBox | //@XLINK:HREF | //O:P", ["v", "z", "word"]),
        ("//@*[name() = '@click']", ["go"]),
        ("//P/text()", ["one", "two", "three"]),
        ("//comment()", ["c"]),
        ("string(//H1)", "Shop two"),
        ("normalize-space(//H1)", "Shop two"),
        ("string(//BLINK)", ""),
        ("string(1 + 1)", "2"),
        ("concat(' ', //H1)", " Shopxtwo"),
        ("//A[.='next']", ["next"]),
        ("//A[.='NEXT']", []),
        ("count(//DIV) div 2 * -4 - -1", -1),
        ("position() + last()", 2),
        ("id('t p')/A", ["next"]),
        ("//DIV[lang('EN')]", ["div"]),
        ("concat(url(), file())", URL + "full/a.pdf"),
        ("//TR[TD = $s]/TD[$n]", ["2"]),
        ("//TD[. = $list]", ["b"]),
        ("$list", ["b", "", "c"]),
        ("string($list[3])", "c"),
        ("$none", []),
        ("$yes", True),
        ("$größe * 2", 3),
        ("concat($json, $big, $odd)", '{"a": [1]}12345678901a\ufffd'),
        ("$Link/..", ["next"]),
        ("//TD[. = count(//TD) div 2]", ["2"]),
        ("//TD[contains(//H1, 'Shop') and . = //TR[2]/TD/text()]", ["b", "2"]),
    ],
)
def test_from_the_document(expression, expected):
    assert run(expression) == expected


@pytest.mark.parametrize("expression", ["/", "."])
def test_the_document_is_its_root_element(expression):
    assert compile_xpath(expression)(PAGE) == [PAGE.root]


@pytest.mark.parametrize(
    ("start", "expression", "expected"),
    [
        ("//TR[TD='b']", ".", ["b 2"]),
        ("//TR[TD='b']", "/", ["b 2"]),
        ("//TR[TD='b']", "TD[2] | /TD[1]", ["b", "2"]),
        ("//TR[TD='b']", "concat(/TD[2], //DIV, count(//TD))", "2div4"),
        ("//TR[TD='b']", "/HTML/BODY/DIV", ["div"]),
        ("//TR[TD='b']", "//TR[TD[1] != /TD[1]]", ["a 1"]),
        ("//TR[TD='b']", "normalize-space()", "b 2"),
        ("//TABLE", "TR[2]/TD[1]", ["b"]),
        ("//TABLE", "/TR[1]", ["a 1"]),
        ("//@href", ".", [" x y "]),
        ("//@href", "/", [" x y "]),
        ("//@href", "string(.)", " x y "),
        ("//@href", "..", ["next"]),
        ("//@href", "name()", "href"),
        ("//P/text()[1]", "string()", "one"),
        ("//P/text()[2]", "../@id", ["p"]),
        ("//P/text()[3]", ".", ["three"]),
        ("//comment()", "string(.)", "c"),
    ],
)
def test_from_a_foreach_node(start, expression, expected):
    (node,) = compile_xpath(start)(PAGE)
    assert run(expression, node) == expected


def test_what_depends_on_the_node_is_not_remembered():
    rows = compile_xpath("//TABLE/TR")(PAGE)
    assert [run("//TD[. = /TD[2]]", row) for row in rows] == [["1"], ["2"]]
    copy = PAGE.copy()
    assert run("count(//TD)", copy.root, copy) == 4
    copy.root.find(".//tbody").clear()
    assert run("count(//TD)", copy.root, copy) == 0


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("//TABLE/TR[1]/TD[1]", ["a", "x"]),
        ("//TABLE[1]/TR[position() > 1]/TD[1]", ["b", "c"]),
        ("//TABLE/TR[last()]/TD[1]", ["c", "x"]),
        ("//TABLE/TR[$n + 1]", ["c"]),
        ("count(//BODY[TABLE/TR[3]])", 1),
        ("//TABLE/TBODY/TR[1]/TD[1]", ["a", "c", "x"]),
    ],
)
def test_rows_are_counted_across_bodies(expression, expected):
    page = Page.from_html(f"<table>{ROWS}<tbody><tr><td>c</table><table><tr><td>x</table>", URL)
    assert run(expression, page=page) == expected


def test_xml_names():
    body = b"<urlSet xmlns='u' xmlns:img='v'><url><loc>/a</loc><img:loc>/b</img:loc></url></urlSet>"
    page = Page.from_xml(body, URL)
    assert run("/URLSET/url/loc", page=page) == run("//any:loc", page=page) == ["/a", "/b"]
    assert run("//img:loc", page=page) == ["/b"]
    assert value_of(page, page.elements[2], "url") == "http://shop.example/a"


@pytest.mark.parametrize(
    ("expression", "form", "value"),
    [
        ("//P/A", "url", URL + "x%20y"),
        ("//IMG", "url", URL + "i.png"),
        ("//@href", "url", URL + "x%20y"),
        ("//DIV", "url", ""),
        ("//P/A", "html", '<a href=" x y ">next</a>'),
    ],
)
def test_forms_of_a_value(expression, form, value):
    assert value_of(PAGE, compile_xpath(expression)(PAGE)[0], form) == value


@pytest.mark.parametrize(
    "expression",
    [
        "//td[1] | //b | //td[2]",
        "//b/text() | //td/text() | //td/@a | //tr/@* | //tr",
        "//tr//b[1]",
        "//tr//text()",
        "//td/..",
        "//b/ancestor::*[2]/following-sibling::tr[1]/td/@a",
        "//tr[td/@a = //td/@a]//comment()",
    ],
)
def test_large_results_are_those_of_libxml2(expression):
    page = Page.from_html("<table>" + "<tr x=1 y=2><td a=1>t<b>u<b>v</b>w</b>x<td>y<!--c-->" * 300, URL)

    def places(nodes):
        return [(node.getparent(), node, node.is_tail) if isinstance(node, str) else node for node in nodes]

    assert places(compile_xpath(expression)(page)) == places(page.root.xpath(expression))


def test_an_expression_tells_what_it_uses():
    xpath = compile_xpath("//A[contains(., $a) or @b = '$c file()'][URL()]/text()")
    assert (xpath.variables, xpath.functions) == ({"a"}, {"contains", "url"})


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("", "ends too early"),
        ("//P[", "'//P[': it ends too early"),
        ("//P]", "unexpected ']' at character 4"),
        ("//A[.='x]", "quote at character 7"),
        ("//A[.=“x”]", "unexpected '“'"),
        ("//A[contain(., 'x')]", "did you mean 'contains'"),
        ("//A[false() and contains(.)]", "contains() takes 2 arguments, not 1"),
        ("folowing::a", "did you mean 'following'"),
        ("count('a')", "needs nodes"),
        ("(" * 99 + "1" + ")" * 99, "limit of 30"),
    ],
)
def test_refused_when_compiled(expression, cause):
    with pytest.raises(XPathError) as caught:
        compile_xpath(expression)
    assert cause in str(caught.value)


@pytest.mark.parametrize(("expression", "cause"), [("$absent", "has no value"), ("$s/A", "holds no nodes")])
def test_refused_when_run(expression, cause):
    with pytest.raises(XPathError, match=cause):
        run(expression)


TOKENS = "/ // . .. TR TABLE A * @ @id [ ] [1] ( ) | = - div , text() last() string( count( id( lang( $s $list 'x' 2"


@QUICK
@given(st.lists(st.sampled_from(TOKENS.split()), max_size=7), st.sampled_from([None, "Table", "Link"]))
def test_any_expression_gives_a_result_or_an_xpath_error(tokens, start):
    try:
        assert isinstance(run(" ".join(tokens), VARIABLES.get(start)), list | str | float | bool)
    except XPathError as error:
        assert "bad XPath" in str(error) or "holds no nodes" in str(error)


STEPS = st.sampled_from(["*", "td", "p", "a", "text()", "@*", "ancestor::*", "following-sibling::*", "preceding::td"])
PREDICATES = st.sampled_from(["", "", "[1]", "[last()]", "[a]", "[. = //td]", "[count(//td) - 3]", "[not(//b)]"])
PATHS = st.lists(st.tuples(st.sampled_from(["/", "//"]), STEPS, PREDICATES).map("".join), max_size=3).map("".join)


@QUICK
@given(st.sampled_from(["//*{}", "//td{} | //p", "(//*{})[2]", "count(//body{})", "//*[.{}]"]), PATHS)
def test_standard_expressions_keep_their_meaning(frame, path):
    expression = frame.format(path)
    assert compile_xpath(expression)(PAGE) == PAGE.root.xpath(expression)


def test_nodes_of_a_list_variable_join_a_large_union():
    page = Page.from_html("<p>a" * 200, URL)
    assert sorted(run("//P | $list", page=page)) == ["", *"a" * 200, "b", "c"]


def test_the_page_is_searched_and_not_that_of_a_node_which_has_gone():
    before, now = (Page.from_html(f"<b>{text}</b><p>{text}", "http://a.example/") for text in ("old", "new"))
    [node] = compile_xpath("//B")(before)
    assert compile_xpath("concat(., //P, /HTML//B)")(now, node) == "oldnewnew"


def test_split():
    page = Page.from_html("<p>a | b c||", "http://a.example/")
    assert compile_xpath("split(//P, '|')")(page) == ["a", "b c"]
    assert compile_xpath("string(split(//P, '')[3])")(page) == "b"
    assert compile_xpath("count(//P[split(., '|') = 'b c'])")(page) == 1
    assert compile_xpath("split(//I, ',')")(page) == []
