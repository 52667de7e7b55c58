import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

from serrano_scrapy.boded.expressions import anchor
from serrano_scrapy.boded.rows import align
from serrano_scrapy.dom.page import Page
from serrano_scrapy.dom.xpath import compile_xpath, value_of
from serrano_scrapy.errors import PageError


def items(html, paths):
    page = Page.from_html(html, "http://shop.example/")
    return align(
        {path: [(value_of(page, node), anchor(node)) for node in compile_xpath(path)(page)] for path in paths.split()}
    )


def brief(found):
    """Items as "a 1; b -; c x+y"."""
    cells = ([value or "-" for value in item.values()] for item in found)
    return "; ".join(" ".join("+".join(cell) if isinstance(cell, list) else cell for cell in row) for row in cells)


def wrap(tag, *contents):
    return "".join(f"<{tag}>{content}</{tag.split()[0]}>" for content in contents)


def fill(spec):
    """Markup for "b:x i:y"."""
    return "".join(wrap(*piece.split(":")) for piece in spec.split())


def cards(*specs, tag="div"):
    return wrap(tag, *map(fill, specs))


def table(*specs):
    return wrap("table", wrap("tr", *(wrap("td", *map(fill, spec.split())) for spec in specs)))


def flat(separator, *specs):
    """Records with no element of their own. A piece without a tag is text."""
    pieces = ((fill(piece) if ":" in piece else piece for piece in spec.split()) for spec in specs)
    return wrap("div", separator.join(map("".join, pieces)))


TEXT = "//DIV/text()"

# fmt: off
LAYOUTS = {
    "table": ("<table><tr><th>N<th>P<tr><td>a<td>1<tr><td>b<td>2</table>", "//TD[1] //TD[2]", "a 1; b 2"),
    "short row": ("<table><tr><td>a<td>1<tr><td>b<tr><td>c<td>3</table>", "//TD[1] //TD[2]", "a 1; b -; c 3"),
    "gaps that cancel": (table("b:a", "i:1", "b:c i:3"), "//B //I", "a -; - 1; c 3"),
    "one gap in two rows": (table("b:a i:1", "b:b"), "//B //I", "a 1; b -"),
    "equal counts, unequal records": (cards("b:a i:1 i:2", "b:b"), "//B //I", "a 1+2; b -"),
    "row headers": ("<table><tr><th>a<td>1<tr><th>b<tr><th>c<td>3</table>", "//TH //TD", "a 1; b -; c 3"),
    "a row's attribute": ("<table><tr id=a><td>1<tr id=b><tr><td>3</table>", "//TR/@id //TD", "a 1; b -; - 3"),
    "a cell in two columns": ("<table><tr><td>a<td>1<tr><td>b<td>2</table>", "//TD[1] //TD", "a a+1; b b+2"),
    "cards": (cards("h2:A b:1 i:r", "h2:B i:g i:u", "h2:C b:3"), "//H2 //B //I", "A 1 r; B - g+u; C 3 -"),
    "first column missing": (cards("b:1", "h2:B b:2", "b:3"), "//H2 //B", "- 1; B 2; - 3"),
    "first column several": (cards("i:x i:y b:1", "b:2", "i:z b:3"), "//I //B", "x+y 1; - 2; z 3"),
    "no record is whole": (cards("b:a i:1", "i:2 u:y", "b:c u:z"), "//B //I //U", "a 1 -; - 2 y; c - z"),
    "a field that meets none": (cards("b:a i:1", "u:y", "b:c", "b:d i:4"), "//B //I //U", "a 1 -; - - y; c - -; d 4 -"),
    "no fields meet": (cards("b:a", "i:1", "i:2", "b:d", tag="li"), "//B //I", "a -; - 1; - 2; d -"),
    "two lists in each card": (cards("b:a i:1 i:2 u:x u:y", "b:b i:3 i:4 u:z u:w"), "//B //I //U",
                               "a 1+2 x+y; b 3+4 z+w"),
    "a field in two places": (wrap("li", "<p><b>a</b><i>1</i></p><div><i>2</i></div>", "<p><b>b</b></p>"), "//B //I",
                              "a 1+2; b -"),
    "mixed order in a card": (cards("i:1 b:a i:2", "b:b i:3"), "//B //I", "a 1+2; b 3"),
    "cards of several classes": ("<div class=odd><b>a</b><i>1</i></div><div class=even><b>b</b></div>"
                                 "<div class=sold><b>c</b></div><div class=new><i>4</i></div>"
                                 "<div class=odd><i>5</i></div>",
                                 "//B //I", "a 1; b -; c -; - 4; - 5"),
    "cards at several depths": (cards("b:a i:1") + wrap("section", wrap("div", cards("b:b", "b:c i:3"))), "//B //I",
                                "a 1; b -; c 3"),
    "cards with pairs inside": (wrap("li", fill("h2:A b:1") + cards("i:x u:p", "i:y u:q"), fill("h2:B b:2")),
                                "//H2 //B //I //U", "A 1 x+y p+q; B 2 - -"),
    "threads": ("<ul><li><b>a</b><i>1</i><ul><li><b>b</b><li><b>c</b><i>3</i></ul><li><b>d</b><i>4</i></ul>", "//B //I",
                "a 1; b -; c 3; d 4"),
    "dt and dd": (fill("dt:a dd:1 dd:2 dt:b dt:c dd:3"), "//DT //DD", "a 1+2; b+c 3"),
    "dd first in the script": (fill("dt:a dd:1 dt:b dd:2"), "//DD //DT", "1 a; 2 b"),
    "terms that share a dd": (fill("dt:a dt:b dd:2"), "//DT //DD", "a+b 2"),
    "a dd without a value": ("<dl><dt>a<dd>none<dt>b<dd><i>2</i></dl>", "//DT //I", "a -; b 2"),
    "a heading that lacks a part": (flat("<hr>", "<h3>a<b>1</b></h3> p:x", "<h3>b<b>2</b></h3> p:y", "h3:c p:z"),
                                    "//H3 //B //P", "a1 1 x; b2 2 y; c - z"),
    "rowspan": ("<table><tr><th rowspan=2>x<td>a<tr><td>b<tr><th>y<td>c<tr><td>d</table>", "//TH //TD",
                "x a; x b; y c; - d"),
    "rowspans that overlap": ("<table><tr><td rowspan=2><b>x</b><td><i>1</i><td><u>a</u><tr><td rowspan=0><i>2</i>"
                              "<td><u>b</u><tr><td><b>y</b><td><u>c</u></table>", "//B //I //U", "x 1 a; x 2 b; y 2 c"),
    "one rowspan over all": ("<table><tr><th rowspan=9>x<td>a<tr><td>b<tr><td>c</table>", "//TH //TD", "x a; x b; x c"),
    "a rowspan in a record of two rows": ("<table>" + "<tr><th rowspan=2>x<td><b>a</b><tr><td><i>1</i>" * 2,
                                          "//TH //B //I", "x a 1; x a 1"),
    "records in columns": ("<table><tr><th><th><b>a</b><th><b>b</b><th><b>c</b><tr><th>T<td><td><i>2</i><td><i>3</i>",
                           "//B //I", "a -; b 2; c 3"),
    "columns with gaps that cancel": ("<table><tr><td><b>a</b><td><b>b</b><td><tr><td><td><i>2</i><td><i>3</i>",
                                      "//B //I", "a -; b 2; - 3"),
    "last dt alone": (fill("dt:a dd:1 dt:b"), "//DT //DD", "a 1; b -"),
    "dd before any dt": (fill("dd:0 dt:a dd:1 dt:b"), "//DT //DD", "- 0; a 1; b -"),
    "a dt without a value": ("<dl><dt><b>a</b><dd>1<dt>none<dd>2<dt><b>c</b><dd>3</dl>", "//B //DD", "a 1; - 2; c 3"),
    "several dl": (cards("dt:a dd:1 dt:b dd:2", "dt:c dd:3 dd:4", tag="dl"), "//DT //DD", "a 1; b 2; c 3+4"),
    "flat runs": (fill("h2:A p:1 p:2 h2:B h2:C p:3"), "//H2 //P", "A 1+2; B -; C 3"),
    "flat, no headings": (fill("b:a i:1 u:x b:b u:y b:c i:3"), "//B //I //U", "a 1 x; b - y; c 3 -"),
    "flat, under a title": (fill("h1:T h2:A p:1 h2:B p:2 p:3"), "//H1 //H2 //P", "T A 1; T B 2+3"),
    "flat, a value before the heading": (fill("i:x h2:A p:1 h2:B p:2 i:z h2:C p:3"), "//I //H2 //P",
                                         "x A 1; - B 2; z C 3"),
    "flat, a heading missing": (fill("h2:A b:1 i:x b:2 i:y h2:C b:3 i:z"), "//H2 //B //I", "A 1 x; - 2 y; C 3 z"),
    "flat, a value only once": (fill("h2:A p:1 i:x h2:B p:2"), "//H2 //P //I", "A 1 x; B 2 -"),
    "flat, mixed order": (fill("h2:A p:1 i:x p:2 h2:B i:y p:3"), "//H2 //P //I", "A 1+2 x; B 3 y"),
    "flat, with rules": ("<b>a</b><i>1</i><hr><i>2</i><hr><b>c</b><i>3</i>", "//B //I", "a 1; - 2; c 3"),
    "flat, with lists": ("<h2>A</h2><ul><li>1<li>2</ul><h2>B</h2><ul><li>3</ul>", "//H2 //LI", "A 1+2; B 3"),
    "text after a label": ("<p><b>a</b>1<br><b>b</b><br><b>c</b>3", "//B //P/text()", "a 1; b -; c 3"),
    "text before a value": (flat("<br>", "b:1", "b b:2", "c", "d b:4"), f"{TEXT} //B", "- 1; b 2; c -; d 4"),
    "text around a value": (flat("<br>", "a b:1 x", "b b:2 y"), f"{TEXT} //B", "a+x 1; b+y 2"),
    "text after either field": (flat("<br>", "b:a i:x 1", "b:b 2", "b:c i:z 3"), f"//B //I {TEXT}",
                                "a x 1; b - 2; c z 3"),
    "text after a comment": (flat("<br>", "b:a <!---->1", "b:b", "b:c <!---->3"), f"//B {TEXT}", "a 1; b -; c 3"),
    "comments": ("<p><b>a</b><!--1--><b>b</b><!--2-->", "//B //comment()", "a 1; b 2"),
    "text first, with no breaks": ("<pre>1 <a>a</a>\n2 <a>b</a></pre>", "//A //PRE/text()", "a 1; b 2"),
    "white space between tags": ("<div> <b>a</b>1<br> <b>b</b> <br> <b>c</b>3</div>", f"//B {TEXT}", "a 1; b -; c 3"),
    "lines with gaps": (flat("<br>", "b:a i:1", "b:b", "i:3", "b:d i:4"), "//B //I", "a 1; b -; - 3; d 4"),
    "lines under headings": (flat("<br>", "h1:T h2:X a b:1", "b b:2 h2:Y c b:3"), f"//H1 //H2 {TEXT} //B",
                             "T X a 1; T X b 2; T Y c 3"),
    "lines in several blocks": (flat("<br>", "a b:1", "b", "c b:3") + flat("<br>", "d b:4"), f"{TEXT} //B",
                                "a 1; b -; c 3; d 4"),
    "lines that go on": (flat("<br>", "b:a 1", "2", "3", "b:b 4", "5"), f"//B {TEXT}", "a 1+2+3; b 4+5"),
    "lines in strict turns": (flat("<br>", "b:a i:1", "i:2", "b:b i:3", "i:4"), "//B //I", "a 1+2; b 3+4"),
    "an optional second line": (flat("<br>", "b:a i:1", "b:b i:2", "u:y"), "//B //I //U", "a 1 -; b 2 y"),
    "a break inside each record": (flat("<br>", "b:a", "i:1 b:b b:c", "i:3"), "//B //I", "a 1; b -; c 3"),
    "lines in cards": (wrap("li", "<b>a</b>x<br>1<br>2", "<b>b</b>y<br>3", "<b>c</b><br>4"), "//B //LI/text()",
                       "a x+1+2; b y+3; c 4"),
    "blank lines": (flat("<br><br>", "b:a <br>1", "2", "b:c <br>3"), f"//B {TEXT}", "a 1; - 2; c 3"),
    "paragraphs under headings": (flat("<br><br>", "h3:a 1", "2", "h3:b 3", "h3:c 4"), f"//H3 {TEXT}",
                                  "a 1+2; b 3; c 4"),
    "rules and lines": (flat("<hr>", "h2:a 1<br>2", "3", "h2:c 4"), f"//H2 {TEXT}", "a 1+2; - 3; c 4"),
    "rules, mixed order": (flat("<hr>", "b:a b:b 1", "2 b:c", "b:d 3"), f"//B {TEXT}", "a+b 1; c 2; d 3"),
    "rules in sections": (flat("<hr>", "h2:X b:a i:1", "b:b i:2", "b:c", "h2:Y b:d i:4"), "//H2 //B //I",
                          "X a 1; X b 2; X c -; Y d 4"),
    "rules, an introduction and a footer": (flat("<hr>", "u:T b:a i:1", "b:b i:2", "p:end"), "//U //B //I //P",
                                            "T a 1 end; T b 2 end"),
    "rules under headings": (flat("<hr>", "h2:a", "p:1 h2:b", "p:2"), "//H2 //P", "a 1; b 2"),
    "two items, a field each": (cards("b:x", "i:y", tag="li class=card"), "//B //I", "x -; - y"),
    "a list of properties": ("<ul><li><b>x</b><li><i>y</i></ul>", "//B //I", "x y"),
    "labels in tags": ("<li class=s><u>Size</u> <b>x</b><li class=s><u>Price</u> <i>y</i>", "//B //I", "x y"),
    "items in strict turns": (cards("b:a", "i:1", "b:b", "i:2", tag="li"), "//B //I", "a -; - 1; b -; - 2"),
    "items in two runs": (cards("b:a", "b:b", "i:1", tag="li class=card"), "//B //I", "a -; b -; - 1"),
    "items of two classes": ((cards("b:a", tag="li class=q") + cards("i:1", tag="li class=a")) * 2, "//B //I",
                             "a 1; a 1"),
    "items under a name": ("<h2>A</h2>" + wrap("ul", cards("b:x", "i:y", tag="li")), "//H2 //B //I", "A x y"),
    "items with labels": ("<li>Size: <b>x</b><li>Price: <i>y</i>", "//B //I", "x y"),
    "a list for each record": (wrap("ul", cards("b:a", "i:1", tag="li"), cards("b:b", "i:2", tag="li")), "//B //I",
                               "a 1; b 2"),
    "cells of a grid": (cards("b:a", "i:1", "b:b", "i:2"), "//B //I", "a 1; b 2"),
    "two rows": (table("b:a", "i:1 u:x", "b:b", "b:c", "i:3 u:z"), "//B //I //U", "a 1 x; b - -; c 3 z"),
    "two wide rows": (table("b:a s:p", "i:1 u:x", "b:b", "u:y"), "//B //S //I //U", "a p 1 x; b - - y"),
    "an optional second row": (table("b:a i:1", "u:x", "b:b i:2", "b:c i:3"), "//B //I //U", "a 1 x; b 2 -; c 3 -"),
    "a second row at the end": (table("b:a i:1", "b:b i:2", "u:y"), "//B //I //U", "a 1 -; b 2 y"),
    "grid rows": (wrap("div", cards("b:a i:1", "b:b i:2"), cards("b:c", "i:4"), cards("b:e")), "//B //I",
                  "a 1; b 2; c -; - 4; e -"),
    "several tables": (table("b:a i:1", "b:b") + table("b:c", "b:d") + table("i:5"), "//B //I",
                       "a 1; b -; c -; d -; - 5"),
    "sections": (wrap("section", "<h2>X</h2>" + cards("b:a i:1", "b:b"), "<h2>Y</h2>" + cards("b:c i:3")),
                 "//H2 //B //I", "X a 1; X b -; Y c 3"),
    "a section without a heading": (wrap("section", "<h2>X</h2>" + cards("b:a i:1", "b:b i:2"), cards("b:c i:3")),
                                    "//H2 //B //I", "X a 1; X b 2; - c 3"),
    "flat sections": ("<h2>X</h2>" + cards("b:a i:1", "b:b") + "<h2>Y</h2>" + cards("b:c i:3"), "//H2 //B //I",
                      "X a 1; X b -; Y c 3"),
    "a late heading": (cards("b:a i:1") + "<h2>Y</h2>" + cards("b:b i:2", "b:c"), "//H2 //B //I",
                       "- a 1; Y b 2; Y c -"),
    "a heading after everything": (fill("b:a b:b i:1") + "<ul id=x><b>c</b></ul><h2>Z</h2>", "//B //I //@id //H2",
                                   "a 1 - Z; b 1 - Z; c 1 x Z"),
    "headings over tables": ("<h1>T</h1><h2>X</h2>" + table("b:a i:1", "b:b i:2") + "<h2>Y</h2>" + table("b:c i:3"),
                             "//H1 //H2 //B //I", "T X a 1; T X b 2; T Y c 3"),
    "group rows": (table("u:X", "b:a i:1", "b:b i:2", "u:Y", "b:c i:3"), "//U //B //I", "X a 1; X b 2; Y c 3"),
    "headings over dl runs": (fill("h2:X dt:a dd:1 dt:b dd:2 h2:Y dt:c dd:3"), "//H2 //DT //DD", "X a 1; X b 2; Y c 3"),
    "two levels of headings": (fill("h2:X h3:a p:1 h3:b p:2 p:3 h2:Y h3:c p:4"), "//H2 //H3 //P",
                               "X a 1; X b 2+3; Y c 4"),
    "a title and a footer": ("<h1>T</h1>" + cards("b:a i:1", "b:b") + "<p>end", "//H1 //B //I //P",
                             "T a 1 end; T b - end"),
    "a title in a wrapper": (cards("h1:T", "b:a i:1", "b:b i:2"), "//H1 //B //I", "T a 1; T b 2"),
    "a label in a wrapper": (cards("u:T", "b:a i:1", "b:b i:2"), "//U //B //I", "T a 1; T b 2"),
    "a title over one column": ("<h1>T</h1><ul><li>a<li>b</ul>", "//H1 //LI", "T a; T b"),
    "a label over one column": ("<p>T</p>" + table("b:a", "b:b"), "//P //B", "T a; T b"),
    "crumbs over records": (cards("a:x a:y", tag="nav") + cards("b:a i:1", "b:b i:2"), "//A //B //I",
                            "x+y a 1; x+y b 2"),
    "one record": (cards("h2:A i:x i:y"), "//H2 //I", "A x+y"),
    "one record under a title": ("<h1>T</h1>" + cards("h2:A i:x i:y"), "//H1 //H2 //I", "T A x+y"),
    "one record, two lists": (wrap("div", "<h2>A</h2>" + cards("i:x i:y", "u:1 u:2")), "//H2 //I //U", "A x+y 1+2"),
    "one row": (wrap("table", "<tr><td><b>a</b><td><i>1</i><i>2</i>"), "//B //I", "a 1+2"),
    "one column": (cards("b:a b:b", "b:c"), "//B", "a; b; c"),
    "one element's texts": ("<p>a<br>b", "//P/text()", "a; b"),
    "an empty column": (cards("b:a", "b:b"), "//I //B", "- a; - b"),
    "nothing": ("<p>", "//I //B", ""),
    "links": ("<a href=1>a</a><a>b</a><a href=3>c</a>", "//A //A/@href", "a 1; b -; c 3"),
    "few links": ("<a>a</a><a>b</a><a href=3>c</a>", "//A //A/@href", "a -; b -; c 3"),
    "links in cards": (wrap("div", "<b>A</b><a href=1>a</a><a href=2>b</a>", "<b>B</b><a href=3>c</a>"),
                       "//B //A //A/@href", "A a+b 1+2; B c 3"),
    "a card that is a link": ("<a href=1><b>a</b></a><a href=2></a><a href=3><b>c</b><b>d</b></a>", "//A/@href //B",
                              "1 a; 2 -; 3 c+d"),
    "one record with links": (wrap("div", "<h2>A</h2><p><a href=1>a</a><a href=2>b</a></p>"), "//H2 //A //A/@href",
                              "A a+b 1+2"),
    "parallel lists": (cards("b:a b:b b:c", "i:1 i:2 i:3"), "//B //I", "a 1; b 2; c 3"),
    "parallel lists under a title": ("<h1>T</h1>" + cards("b:a b:b", "i:1 i:2"), "//H1 //B //I", "T a 1; T b 2"),
    "parallel lists with a gap": (wrap("ul", cards("b:a", "b:b", "b:c", tag="li"), cards("i:1", "", "i:3", tag="li")),
                                  "//B //I", "a 1; b -; c 3"),
    "a list beside records": (wrap("ul", cards("b:a u:x", "b:b", tag="li")) + cards("i:1 i:2"), "//B //U //I",
                              "a x 1; b - 2"),
}
# fmt: on


@pytest.mark.parametrize("name", LAYOUTS)
def test_layouts(name):
    html, paths, expected = LAYOUTS[name]
    assert brief(items(html, paths)) == expected


def test_lists_that_cannot_be_paired_fail_by_name():
    with pytest.raises(PageError, match="//B has 3, //I has 2"):
        items(cards("b:a b:b b:c", "i:1 i:2"), "//B //I")


def test_a_long_table():
    found = items(table(*(f"b:n{n} i:{n}" if n % 7 else f"b:n{n}" for n in range(10_000))), "//B //I")
    assert found == [{"//B": f"n{n}", "//I": str(n) if n % 7 else None} for n in range(10_000)]


def test_deep_threads():
    found = items("<div><b>a</b><i>1</i>" * 400 + "<div><b>z</b>", "//B //I")
    assert brief(found) == "a 1; " * 400 + "z -"


TAGS = "b", "i", "u"
COUNTS = st.tuples(*[st.sampled_from([1, 1, 0, 2])] * 3).filter(any)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(
    st.lists(COUNTS, min_size=1, max_size=6).flatmap(lambda rest: st.permutations([(1, 1, 1), *rest])),
    st.sampled_from([("div", "div", "div"), ("table", "tr", "td"), ("ul", "li", "p"), ("div", "article", "span")]),
    st.integers(2, 7),
    st.booleans(),
)
def test_records_in_any_container(counts, tags, group_size, has_cells):
    group, record, cell = tags
    records = [
        [[f"{tag}{n}.{k}" for k in range(count)] for tag, count in zip(TAGS, row, strict=True)]
        for n, row in enumerate(counts)
    ]
    cells = [[wrap(tag, *values) for tag, values in zip(TAGS, each, strict=True)] for each in records]
    markup = [wrap(record, wrap(cell, *each) if has_cells or cell == "td" else "".join(each)) for each in cells]
    groups = wrap(group, *("".join(markup[n : n + group_size]) for n in range(0, len(markup), group_size)))
    expected = "; ".join(" ".join(["T", *("+".join(values) or "-" for values in each)]) for each in records)
    assert brief(items("<h1>T</h1>" + groups, "//H1 //B //I //U")) == expected


TREES = st.recursive(
    st.sampled_from(["b", "i", "h2", "dt", "hr", "br"]).map(lambda tag: wrap(tag, "@")),
    lambda inner: st.builds(
        lambda tag, parts: wrap(tag, "".join(parts)),
        st.sampled_from(["div", "div class=c", "section", "ul id=@", "b"]),
        st.lists(inner, min_size=1, max_size=6),
    ),
    max_leaves=25,
)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(TREES, max_size=6))
def test_no_value_is_lost_on_any_page(trees):
    html = "".join(f"{piece}v{n}" for n, piece in enumerate("".join(trees).split("@")))
    paths = "//B/text() //DIV/text() //I //H2 //DT //@id"
    try:
        found = items(html, paths)
    except PageError:
        reject()
    for path in paths.split():
        cells = [item[path] if isinstance(item[path], list) else [item[path]] for item in found]
        assert {value for cell in cells for value in cell} - {None} == {item[path] for item in items(html, path)}
