"""jQuery's methods that find elements."""

import re
from collections.abc import Callable, Iterable
from itertools import chain, takewhile

from serrano_scrapy.dom.css import Css, SelectorError, compile_css
from serrano_scrapy.dom.css_tree import in_order, next_element, previous_element, until_seen
from serrano_scrapy.dom.page import Element
from serrano_scrapy.dom.xpath import XPathError, compile_xpath, value_of
from serrano_scrapy.serrano.limits import Failure
from serrano_scrapy.serrano.run import Run
from serrano_scrapy.serrano.values import (
    DOCUMENT,
    UNDEFINED,
    Selection,
    Value,
    describe,
    is_list,
    is_nothing,
    to_integer,
    to_number,
    truthy,
)

_ENDS_IN_TEXT = re.compile(r"(?:@[\w*:.-]+|(?:text|comment)\(\))\s*(?:\[[^\]]*\]\s*)*$")


def as_selection(value: Value) -> Selection:
    if type(value) is Selection:
        return value
    if isinstance(value, Element):
        return Selection((value,))
    raise Failure(f"expected an element or a selection, not {describe(value)}")


def as_css(selector: Value) -> Css:
    if type(selector) is not str:
        raise Failure(f"expected a selector, not {describe(selector)}")
    try:
        return compile_css(selector)
    except SelectorError as error:
        raise Failure(str(error)) from None


def search(run: Run, within: Value, css: Css) -> list[Element]:
    if isinstance(within, Element):
        return css.search(run.page_of(within), within)
    if within is DOCUMENT:
        return css.search(run.page, None)
    parts = [found for element in as_selection(within) if (found := css.search(run.page_of(element), element))]
    return parts[0] if len(parts) == 1 else in_order(chain.from_iterable(parts))


def jquery(run: Run, first: Value, *selector: Value) -> Value:
    if selector:
        return Selection(search(run, first, as_css(selector[0])))
    if type(first) is str:
        return Selection(as_css(first).search(run.page, run.scope))
    return first if first is DOCUMENT else Selection() if is_nothing(first) else as_selection(first)


def xpath(run: Run, *arguments: Value) -> Value:
    *within, expression = arguments
    if type(expression) is not str:
        raise Failure(f"expected an XPath, not {describe(expression)}")
    starts = [run.scope] if not within else [None] if within[0] is DOCUMENT else list(as_selection(within[0]))
    nodes: list[Value] = []
    try:
        evaluate = compile_xpath(expression)
        # With nothing to start from, the page tells what kind of value the expression has.
        for start in starts or [None]:
            found = evaluate(run.page if start is None else run.page_of(start), start, run.context)
            if not isinstance(found, list):
                return (str(found) if isinstance(found, str) else found) if starts else UNDEFINED
            nodes += run.charge_for(found) if starts else []
    except XPathError as error:
        raise Failure(str(error)) from None
    if not nodes:
        return [] if _ENDS_IN_TEXT.search(expression[-200:]) else Selection()
    if all(isinstance(node, Element) and isinstance(node.tag, str) for node in nodes):
        return Selection(nodes if len(starts) == 1 else in_order(nodes))
    if len(starts) > 1:
        nodes = list({_node_key(node): node for node in nodes}.values())
    return [value_of(run.page, node) for node in nodes]


def _node_key(node: Value) -> object:
    """lxml makes a new string for a text or an attribute each time that it is found."""
    if isinstance(node, str) and hasattr(node, "getparent"):
        text: Value = node
        return text.getparent(), text.attrname, text.is_tail
    return id(node)


def matching(run: Run, elements: Iterable[Element], test: Value) -> list[Element]:
    """Those that match a selector, or are among some elements."""
    given = list(elements)
    if not given or not truthy(test):
        return []
    if type(test) is str:
        return as_css(test).filter(run.page_of(given[0]), given)
    wanted = _element_set(test)
    return [element for element in given if element in wanted]


def _element_set(value: Value) -> set[Element]:
    return {element for part in (value if is_list(value) else [value]) for element in as_selection(part)}


def _in_page(run: Run, test: Value) -> Value:
    """In `is` and `closest`, positions such as ``:first`` count over the whole page."""
    return Selection(css(run.page)) if type(test) is str and test and (css := as_css(test)).positional else test


def find(run: Run, selection: Selection, test: Value = UNDEFINED) -> Selection:
    if type(test) is str and test:
        return Selection(search(run, selection, as_css(test)))
    starts = set(selection)
    inner = _element_set(test) if truthy(test) else ()
    return Selection(in_order(element for element in inner if not starts.isdisjoint(element.iterancestors())))


def filter_(run: Run, selection: Selection, test: Value = UNDEFINED) -> Selection:
    return Selection(matching(run, selection, test))


def not_(run: Run, selection: Selection, test: Value = UNDEFINED) -> Selection:
    dropped = set(matching(run, selection, test))
    return Selection(element for element in selection if element not in dropped)


def has(run: Run, selection: Selection, test: Value = UNDEFINED) -> Selection:
    holders = set(until_seen(element.iterancestors() for element in find(run, selection, test)))
    return Selection(element for element in selection if element in holders)


def is_(run: Run, selection: Selection, test: Value = UNDEFINED) -> bool:
    return bool(matching(run, selection, _in_page(run, test)))


def index(run: Run, selection: Selection, among: Value = UNDEFINED) -> int:
    if not truthy(among):
        return sum(1 for _ in selection[0].itersiblings("*", preceding=True)) if selection else -1
    elements, wanted = (as_css(among)(run.page), selection) if type(among) is str else (selection, as_selection(among))
    return elements.index(wanted[0]) if wanted and wanted[0] in elements else -1


def item_at(items: Value, position: Value) -> Value:
    number = to_number(position) if type(position) in (int, float, str) and position != "" else 0.5
    return items[int(number)] if number % 1 == 0 and -len(items) <= number < len(items) else UNDEFINED


def get(run: Run, selection: Selection, position: Value = UNDEFINED) -> Value:
    return list(selection) if is_nothing(position) else item_at(selection, position)


def eq(run: Run, selection: Selection, position: Value = UNDEFINED) -> Selection:
    element = item_at(selection, to_number(position))
    return Selection(() if element is UNDEFINED else (element,))


def slice_(run: Run, items: Value, start: Value = 0, end: Value = UNDEFINED) -> Value:
    return type(items)(items[to_integer(start) : to_integer(end, len(items))])


def closest(run: Run, selection: Selection, test: Value = UNDEFINED) -> Selection:
    test = _in_page(run, test)
    lines = [[element, *element.iterancestors()] for element in selection]
    hits = set(matching(run, until_seen(lines), test))
    nearest = (next((element for element in line if element in hits), None) for line in lines)
    return Selection(in_order(element for element in nearest if element is not None))


def _siblings(selection: Selection) -> Iterable[Element]:
    after = until_seen(element.itersiblings("*") for element in selection)
    return after + until_seen(element.itersiblings("*", preceding=True) for element in selection)


def _traversal(
    reach: Callable[[Selection], Iterable[Element | None]], backwards: bool = False
) -> Callable[[Run, Selection, Value], Selection]:
    def traverse(run: Run, selection: Selection, test: Value = UNDEFINED) -> Selection:
        found = in_order(element for element in reach(selection) if element is not None)
        # From one element jQuery filters nearest first, so that prevAll("h2:first") is the last heading.
        if backwards and len(selection) == 1:
            found.reverse()
        if type(test) is str and test:
            found = matching(run, found, test)
        return Selection(found[::-1] if backwards and len(selection) > 1 else found)

    return traverse


parent = _traversal(lambda selection: (element.getparent() for element in selection))
parents = _traversal(lambda selection: until_seen(element.iterancestors() for element in selection), backwards=True)
children = _traversal(lambda selection: chain.from_iterable(element.iterchildren("*") for element in selection))
siblings = _traversal(_siblings)
next_ = _traversal(lambda selection: map(next_element, selection))
prev = _traversal(lambda selection: map(previous_element, selection))
next_all = _traversal(lambda selection: until_seen(element.itersiblings("*") for element in selection))
prev_all = _traversal(
    lambda selection: until_seen(element.itersiblings("*", preceding=True) for element in selection), backwards=True
)


def next_until(run: Run, selection: Selection, stop: Value = UNDEFINED, test: Value = UNDEFINED) -> Selection:
    stop = _in_page(run, stop)
    walks = [takewhile(lambda e: not matching(run, [e], stop), element.itersiblings("*")) for element in selection]
    return _traversal(lambda _: until_seen(walks))(run, selection, test)
