"""jQuery's methods that act on the page, whether it is live or a copy."""

import re
from collections.abc import Callable

from serrano_scrapy.dom.page import Element
from serrano_scrapy.dom.serialize import inner_html, outer_html
from serrano_scrapy.serrano import elements
from serrano_scrapy.serrano.limits import Failure
from serrano_scrapy.serrano.live import Live
from serrano_scrapy.serrano.run import Run
from serrano_scrapy.serrano.selections import as_selection, matching
from serrano_scrapy.serrano.values import (
    UNDEFINED,
    Selection,
    Value,
    describe,
    flatten,
    is_nothing,
    join,
    selection_text,
    to_string,
    truthy,
)

# jQuery 1 reads <span/> as <span></span>.
_SELF_CLOSED = re.compile(r"<(?!area|br|col|embed|hr|img|input|link|meta|param)(([\w:]++)[^<>]*)/>", re.IGNORECASE)


def _live(run: Run) -> Live:
    if run.live is None:
        raise Failure("this page is shared and cannot be changed")
    return run.live


def _change(run: Run, selection: Selection, operation: str, *arguments: str) -> Selection:
    run.charge_insertion(len(selection) * sum(map(len, arguments)))
    for element in selection:
        _live(run).change(element, operation, *arguments)
    return run.refresh(selection) if selection else selection


def click(run: Run, selection: Selection) -> Selection:
    if run.live is None or not selection:
        return selection
    for element in selection:
        run.live.click(element)
    return run.refresh(selection)


def with_content(operation: str) -> Callable[..., Selection]:
    """A method that takes HTML, or elements to move."""

    def method(run: Run, selection: Selection, *contents: Value) -> Selection:
        pieces: list[str] = []
        moved: list[Element] = []
        for content in flatten(list(contents)):
            if isinstance(content, Element | Selection):
                moved += as_selection(content)
                pieces += run.each(lambda run, element: outer_html(element), as_selection(content))
            elif not is_nothing(content):
                pieces.append(run.charge_for(_SELF_CLOSED.sub(r"<\1></\2>", to_string(content))))
        changed = _change(run, selection, operation, join(pieces, ""))
        if selection:
            _change(run, Selection(moved), "remove")
        return changed

    return method


def insert(run: Run, selection: Value, side: Value, html: Value) -> Selection:
    if side not in ("before", "after"):
        raise Failure(f'expected "before" or "after", not {side[:100] if type(side) is str else describe(side)}')
    return with_content(side)(run, as_selection(selection), html)


def remove(run: Run, selection: Selection, test: Value = UNDEFINED) -> Selection:
    _change(run, Selection(matching(run, selection, test)) if truthy(test) else selection, "remove")
    return selection


def empty(run: Run, selection: Selection) -> Selection:
    return _change(run, selection, "empty")


def with_names(operation: str) -> Callable[[Run, Selection, Value], Selection]:
    """A method that takes names with spaces between them."""

    def method(run: Run, selection: Selection, names: Value = UNDEFINED) -> Selection:
        if operation == "removeClass" and names is UNDEFINED:
            return _change(run, selection, "attr", "class", "")
        return _change(run, selection, operation, names) if type(names) is str and names else selection

    return method


def text(run: Run, selection: Selection, value: Value = UNDEFINED) -> Value:
    return selection_text(selection) if value is UNDEFINED else _change(run, selection, "text", to_string(value))


def html(run: Run, selection: Selection, value: Value = UNDEFINED) -> Value:
    if value is not UNDEFINED:
        return with_content("html")(run, selection, value)
    return inner_html(selection[0]) if selection else UNDEFINED


def val(run: Run, selection: Selection, *given: Value) -> Value:
    if not given:
        return elements.val(run, selection[0]) if selection else UNDEFINED
    value = run.each(lambda run, item: join([item], ""), given[0]) if type(given[0]) is list else join(given[:1], "")
    run.charge_insertion(len(selection) * len(to_string(value)))
    for element in selection:
        _live(run).fill(element, value)
    return run.refresh(selection) if selection else selection


def attr(run: Run, selection: Selection, name: Value = UNDEFINED, *given: Value) -> Value:
    if type(name) is not dict and not given:
        return elements.attr(run, selection, name)
    for key, value in (name if type(name) is dict else {to_string(name): given[0]}).items():
        key = key.lower()
        is_boolean = key in elements.BOOLEAN_ATTRIBUTES
        if value is None or (is_boolean and value is False):
            selection = _change(run, selection, "removeAttr", key)
        elif value is not UNDEFINED:
            selection = _change(run, selection, "attr", key, key if is_boolean else to_string(value))
    return selection
