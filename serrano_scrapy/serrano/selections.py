"""jQuery's methods that find elements."""

import re
from collections.abc import Callable, Iterable
from itertools import chain, count, islice, takewhile

from serrano_scrapy.dom.css import Css, SelectorError, compile_css
from serrano_scrapy.dom.css_tree import in_order, next_element, previous_element, until_seen
from serrano_scrapy.dom.page import Element
from serrano_scrapy.dom.xpath import XPathError, compile_xpath, value_of
from serrano_scrapy.dom.xpath_nodes import TreeText
from serrano_scrapy.serrano.limits import Failure
from serrano_scrapy.serrano.run import Run
from serrano_scrapy.serrano.values import (
    DOCUMENT,
    UNDEFINED,
    Selection,
    Value,
    concat,
    describe,
    is_list,
    is_nothing,
    to_integer,
    to_number,
    truthy,
)

NEEDS_ELEMENTS = "::text and ::attr() give texts, and elements are needed here"

_ENDS_IN_TEXT = re.compile(r"(?:@[\w*:.-]+|(?:text|comment)\(\))\s*(?:\[[^\]]*\]\s*)*$")


def as_selection(value: Value) -> Selection:
    if type(value) is Selection:
        return value
    if isinstance(value, Element):
        return Selection((value,))
    raise Failure(f"expected an element or a selection, not {describe(value)}")


def as_css(selector: Value) -> Css:
    if (css := _compiled(selector)).gives_text:
        raise Failure(NEEDS_ELEMENTS)
    return css


def texts(run: Run, within: Value, selector: str) -> list[str]:
    css = _compiled(selector)
    if within is DOCUMENT:
        return list(map(str, css.nodes(run.page)))
    return [str(node) for element in as_selection(within) for node in css.nodes(run.page_of(element), element)]


def _compiled(selector: Value) -> Css:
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
        return run.page.remembered(css, lambda: css.search(run.page, None))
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
    if isinstance(node, TreeText):
        return node.getparent(), node.attrname, node.is_tail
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
    is_positional = type(test) is str and test and as_css(test).positional
    return search(run, DOCUMENT, as_css(test)) if is_positional else test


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
        if not selection or (holder := selection[0].getparent()) is None:
            return 0 if selection and selection[0].tag == "html" else -1
        positions = run.page.remembered(("children", holder), lambda: dict(zip(holder.iterchildren("*"), count())))
        return positions[selection[0]]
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


def _narrowed(run: Run, found: Iterable[Element | None], test: Value) -> list[Element]:
    elements = [element for element in found if element is not None]
    return matching(run, elements, test) if type(test) is str and test else elements


def _step(reach: Callable[[Element], Iterable[Element | None]]) -> Callable[[Run, Selection, Value], Selection]:
    """A move that cannot reach an element twice, whose results jQuery therefore does not sort."""

    def step(run: Run, selection: Selection, test: Value = UNDEFINED) -> Selection:
        return Selection(_narrowed(run, chain.from_iterable(map(reach, selection)), test))

    return step


def _walk(
    *axes: Callable[[Element], Iterable[Element]], backwards: bool = False
) -> Callable[[Run, Selection, Value], Selection]:
    def walk(run: Run, selection: Selection, test: Value = UNDEFINED) -> Selection:
        if type(test) is str and test and as_css(test).positional:
            # jQuery counts before it sorts and drops repeats, so prevAll("h2:first") is the nearest heading.
            found = concat([node for axis in axes for node in axis(element)] for element in selection)
        else:
            found = [node for axis in axes for node in until_seen(map(axis, selection))]
        found = in_order(_narrowed(run, found, test))
        return Selection(found[::-1] if backwards else found)

    return walk


def _later(element: Element) -> Iterable[Element]:
    return element.itersiblings("*")


def _earlier(element: Element) -> Iterable[Element]:
    return element.itersiblings("*", preceding=True)


children = _step(lambda element: element.iterchildren("*"))
next_ = _step(lambda element: [next_element(element)])
prev = _step(lambda element: [previous_element(element)])
parent = _walk(lambda element: islice(element.iterancestors(), 1))
parents = _walk(Element.iterancestors, backwards=True)
next_all = _walk(_later)
prev_all = _walk(_earlier, backwards=True)


def siblings(run: Run, selection: Selection, test: Value = UNDEFINED) -> Selection:
    if len(selection) > 1 and not (type(test) is str and test and as_css(test).positional):
        return _walk(_earlier, _later)(run, selection, test)
    return _walk(lambda element: reversed(list(_earlier(element))), _later)(run, selection, test)


def next_until(run: Run, selection: Selection, stop: Value = UNDEFINED, test: Value = UNDEFINED) -> Selection:
    stop = _in_page(run, stop)
    return _walk(lambda start: takewhile(lambda node: not matching(run, [node], stop), _later(start)))(
        run, selection, test
    )
