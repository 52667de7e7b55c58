"""Waits and actions on a page of our own, where no script runs."""

import re
from collections.abc import Callable, Iterable
from copy import deepcopy

from lxml import etree

from serrano_scrapy.dom.css import Css
from serrano_scrapy.dom.forms import radio_group
from serrano_scrapy.dom.names import storable, tree_name
from serrano_scrapy.dom.page import Element, Page
from serrano_scrapy.dom.serialize import parse_fragment
from serrano_scrapy.errors import PageError
from serrano_scrapy.serrano.elements import collapsed
from serrano_scrapy.serrano.limits import Failure

_FIRST_TAG = re.compile(r"<([a-z]+)", re.IGNORECASE)
_BAD_NAME = re.compile(r"^$|[\s\0/>=]")
# jQuery parses new HTML inside the element that its first tag needs, wherever it is to go.
_HOLDERS = {
    **dict.fromkeys(("thead", "tbody", "tfoot", "caption", "colgroup"), "table"),
    **dict.fromkeys(("td", "th"), "tr"),
    "tr": "tbody",
    "col": "colgroup",
}


def copier(pages: Iterable[Page]) -> tuple[Callable[[Element], Element], dict[Element, Page]]:
    """A function that gives an element's twin in a private copy, and the copies made so far by root."""
    originals = {page.root: page for page in pages}
    copies: dict[Element, Page] = {}
    roots: dict[Element, Element] = {}
    twins: dict[Element, Element] = {}

    def twin(element: Element) -> Element:
        if element not in twins:
            root = [element, *element.iterancestors()][-1]
            if root not in roots and root in originals:
                page = originals[root].copy()
                roots[root], copies[page.root] = page.root, page
            elif root not in roots:
                roots[root] = deepcopy(root)
            if element is root:
                return roots[root]
            twins.update(zip(root.iter("*"), roots[root].iter("*"), strict=True))
        return twins[element]

    return twin, copies


class PrivatePage:
    """The `Live` protocol, on a tree that nobody else reads."""

    def __init__(self, page: Page, page_of: Callable[[Element], Page] | None = None) -> None:
        self._page = page
        self._page_of = page_of or (lambda element: page)

    def page(self) -> Page:
        return self._page

    def wait(self, selector: Css, seconds: float | None) -> bool:
        return bool(selector(self._page))

    def click(self, element: Element) -> None:
        """Does nothing."""

    def fill(self, element: Element, value: str | list[str]) -> None:
        page, values = self._page_of(element), [value] if isinstance(value, str) else value
        page.changed()
        is_box = element.tag == "input" and element.get("type", "").lower() in ("checkbox", "radio")
        if element.tag == "select":
            for option in element.iter("option"):
                page.set_selected(option, page.value(option) in values)
        elif is_box and isinstance(value, list):
            page.set_checked(element, page.value(element) in values)
        elif is_box or element.tag in ("option", "button") or element.get("type", "").lower() == "hidden":
            # These keep their value in the attribute.
            self.change(element, "attr", "value", ",".join(values))
            page.set_value(element, ",".join(values))
        else:
            page.set_value(element, ",".join(values))

    def change(self, element: Element, operation: str, *arguments: str) -> None:
        page = self._page_of(element)
        added = _CHANGES[operation](element, *arguments)
        page.changed()
        controls = [each for node in added or () for each in node.iter("input", "option")]
        ticked = [each for each in controls if each.get("checked") is not None]
        # Only the last radio button of a group stays ticked, and ticking one visits all the others.
        last_ticked = {radio_group(each) or each: each for each in ticked}
        for control in [*last_ticked.values(), *(each for each in controls if each.tag == "option")]:
            _follow_markup(page, control)
        if operation in ("attr", "removeAttr") and arguments[0] in ("checked", "selected"):
            _follow_markup(page, element)


def _follow_markup(page: Page, control: Element) -> None:
    if control.tag == "input":
        page.set_checked(control, control.get("checked") is not None)
    elif control.tag == "option":
        page.set_selected(control, control.get("selected") is not None)
        for select in control.iterancestors("select"):
            if select.get("multiple") is None and not any(map(page.selected, select.iter("option"))):
                page.set_selected(next(select.iter("option")), True)


def _first_tag(html: str) -> str:
    found = _FIRST_TAG.search(html)
    return found[1].lower() if found else ""


def _parse(html: str, context: Element | None = None) -> list[Element | str]:
    try:
        return parse_fragment(
            html, etree.Element(_HOLDERS.get(_first_tag(html), "div")) if context is None else context
        )
    except PageError as error:
        raise Failure(str(error)) from None


def _place(parent: Element, previous: Element | None, nodes: list[Element | str], after_text: bool) -> list[Element]:
    """Puts nodes after a child, or at the start; lxml holds the text at that place as its tail or as `text`."""
    text = (parent.text if previous is None else previous.tail) or ""
    _set_text_after(parent, previous, "")
    pending = ""
    for node in [text, *nodes] if after_text else [*nodes, text]:
        if isinstance(node, str):
            pending += node
            continue
        if previous is None:
            parent.insert(0, node)
        else:
            previous.addnext(node)
        _set_text_after(parent, previous, pending)
        previous, pending = node, ""
    _set_text_after(parent, previous, pending)
    return [node for node in nodes if not isinstance(node, str)]


def _set_text_after(parent: Element, previous: Element | None, text: str) -> None:
    if previous is None:
        parent.text = storable(text) or None
    else:
        previous.tail = storable(text) or None


def _row_holder(element: Element, html: str) -> Element:
    """Rows added to a table go in its body."""
    if element.tag != "table" or _first_tag(html) != "tr":
        return element
    body = next(element.iterdescendants("tbody"), None)
    return etree.SubElement(element, "tbody") if body is None else body


def _append(element: Element, html: str) -> list[Element]:
    element = _row_holder(element, html)
    return _place(element, next(element.iterchildren(reversed=True), None), _parse(html), after_text=True)


def _prepend(element: Element, html: str) -> list[Element]:
    return _place(_row_holder(element, html), None, _parse(html), after_text=False)


def _before(element: Element, html: str) -> list[Element]:
    parent = element.getparent()
    return [] if parent is None else _place(parent, element.getprevious(), _parse(html), after_text=True)


def _after(element: Element, html: str) -> list[Element]:
    parent = element.getparent()
    return [] if parent is None else _place(parent, element, _parse(html), after_text=False)


def _remove(element: Element) -> None:
    if (parent := element.getparent()) is not None:
        if element.tail:
            _place(parent, element.getprevious(), [element.tail], after_text=True)
        element.tail = None
        parent.remove(element)


def _replace_with(element: Element, html: str) -> list[Element]:
    added = _before(element, html)
    _remove(element)
    return added


def _text(element: Element, text: str = "") -> None:
    for child in list(element):
        child.tail = None
        element.remove(child)
    element.text = storable(text) or None


def _html(element: Element, html: str) -> list[Element]:
    nodes = _parse(html, element)
    _text(element)
    return _place(element, None, nodes, after_text=True)


def _attr(element: Element, name: str, value: str) -> None:
    if _BAD_NAME.search(name):
        raise Failure(f"{name[:100]!r} cannot be the name of an attribute")
    element.set(tree_name(name), storable(value))


def _remove_attr(element: Element, names: str) -> None:
    for name in names.split():
        element.attrib.pop(tree_name(name), "")


def _words(text: str) -> list[str]:
    return collapsed(text).split(" ") if collapsed(text) else []


def _add_class(element: Element, names: str) -> None:
    present = dict.fromkeys(words := _words(element.get("class", "")))
    _attr(element, "class", " ".join(words + [name for name in dict.fromkeys(_words(names)) if name not in present]))


def _remove_class(element: Element, names: str) -> None:
    if classes := element.get("class"):
        dropped = set(_words(names))
        _attr(element, "class", " ".join(name for name in _words(classes) if name not in dropped))


# Each gives the elements that it added, if it can add any.
_CHANGES: dict[str, Callable[..., list[Element] | None]] = {
    "text": _text,
    "empty": _text,
    "html": _html,
    "attr": _attr,
    "removeAttr": _remove_attr,
    "addClass": _add_class,
    "removeClass": _remove_class,
    "remove": _remove,
    "append": _append,
    "prepend": _prepend,
    "before": _before,
    "after": _after,
    "replaceWith": _replace_with,
}
