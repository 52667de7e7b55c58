"""Reads an element's attributes, properties and form state, and the browser's own objects."""

import json
import re
from collections.abc import Callable

from ada_url import URL

from serrano_scrapy.dom.css_filters import has_word
from serrano_scrapy.dom.css_tree import text_content
from serrano_scrapy.dom.names import tree_name, written_name
from serrano_scrapy.dom.page import Element, Page
from serrano_scrapy.dom.serialize import inner_html, outer_html
from serrano_scrapy.serrano import strings
from serrano_scrapy.serrano.limits import Failure
from serrano_scrapy.serrano.run import Run
from serrano_scrapy.serrano.selections import as_selection
from serrano_scrapy.serrano.values import UNDEFINED, Selection, Value, as_double, number_text, to_number, to_string

# jQuery gives the name of one of these attributes as its value.
BOOLEAN_ATTRIBUTES = frozenset(
    """async autofocus autoplay checked controls defer disabled hidden ismap loop multiple open readonly required
    scoped selected""".split()  # noqa: SIM905
)
_HTML_SPACES = re.compile(r"[ \t\n\f\r]+")
_HAVE_SRC = ("img", "script", "iframe", "frame", "embed", "source", "track", "video", "audio", "input")


def collapsed(text: str) -> str:
    return _HTML_SPACES.sub(" ", text).strip(" ")


def get_attribute(run: Run, element: Element, name: Value = UNDEFINED) -> str | None:
    return element.get(tree_name(name)) if (name := to_string(name)) else None


def attr(run: Run, selection: Value, name: Value) -> Value:
    if type(selection) is not Selection and type(selection) is not Element:
        selection = as_selection(selection)
    key = tree_name(name if type(name) is str else to_string(name))
    if not key or (type(selection) is Selection and not selection):
        return UNDEFINED
    value = (selection[0] if type(selection) is Selection else selection).get(key)
    return UNDEFINED if value is None else key if key in BOOLEAN_ATTRIBUTES else value


def has_class(run: Run, selection: Selection, name: Value = UNDEFINED) -> bool:
    return any(has_word(element.get("class", ""), to_string(name)) for element in selection)


def option_value(option: Element) -> str:
    return option.get("value", collapsed(text_content(option)))


def val(run: Run, element: Element) -> Value:
    page = run.page_of(element)
    if element.tag != "select":
        return (_value(run, element) or "").replace("\r", "")
    picked = [option_value(option) for option in element.iter("option") if _is_picked(page, option)]
    return None if not picked else picked if element.get("multiple") is not None else picked[0]


def _is_picked(page: Page, option: Element) -> bool:
    holders = (option, *option.iterancestors("optgroup"))
    return page.selected(option) and all(holder.get("disabled") is None for holder in holders)


def _value(run: Run, element: Element) -> Value:
    page = run.page_of(element)
    if element.tag == "select":
        return next((option_value(option) for option in element.iter("option") if page.selected(option)), "")
    if element.tag in ("input", "textarea"):
        return page.value(element)
    if element.tag in ("button", "data", "param"):
        return element.get("value", "")
    return option_value(element) if element.tag == "option" else UNDEFINED


def data(run: Run, selection: Selection, key: Value = UNDEFINED, *value: Value) -> Value:
    if value:
        raise Failure("data() only reads; set the attribute with attr()")
    if not selection:
        return UNDEFINED
    if key is UNDEFINED:
        named = {
            written_name(str(name))[5:]: str(text)
            for name, text in selection[0].items()
            if str(name).startswith("data-")
        }
        return {re.sub("-([a-z0-9])", lambda m: m[1].upper(), name): _data_value(text) for name, text in named.items()}
    text = get_attribute(run, selection[0], "data-" + re.sub("([A-Z])", r"-\1", to_string(key)))
    return UNDEFINED if text is None else _data_value(text)


def _data_value(text: str) -> Value:
    if number_text(number := to_number(text)) == text:
        return number
    if text in ("true", "false", "null") or text[:1] + text[-1:] in ("{}", "[]"):
        try:
            return json.loads(text, parse_int=lambda digits: as_double(int(digits)), parse_constant=int)
        except ValueError:
            pass
    return text


def prop(run: Run, selection: Selection, name: Value = UNDEFINED, *value: Value) -> Value:
    if value:
        raise Failure("prop() only reads; use val() or attr() to set")
    read = ELEMENT_PROPERTIES.get("className" if name == "class" else to_string(name))
    return read(run, selection[0]) if read and selection else UNDEFINED


def _link(name: str, tags: tuple[str, ...]) -> Callable[[Run, Element], Value]:
    def read(run: Run, element: Element) -> Value:
        if element.tag not in tags:
            return UNDEFINED
        link = element.get(name)
        return "" if link is None else run.page_of(element).absolute(link)

    return read


def _tag_name(run: Run, element: Element) -> str:
    """Only HTML's own elements are in upper case."""
    name = re.match(r"<([^\s>]+)", outer_html(element)) if _is_foreign(run, element) else None
    return name[1] if name else written_name(element.tag).upper()


def _is_foreign(run: Run, element: Element) -> bool:
    nearest = next(element.iterancestors("svg", "math", "foreignobject"), element)
    return run.page.is_xml or element.tag in ("svg", "math") or (nearest.tag in ("svg", "math"))


ELEMENT_PROPERTIES: dict[str, Callable[[Run, Element], Value]] = {
    "innerHTML": lambda run, element: inner_html(element),
    "outerHTML": lambda run, element: outer_html(element),
    "textContent": lambda run, element: text_content(element),
    "tagName": _tag_name,
    "id": lambda run, element: element.get("id", ""),
    "className": lambda run, element: element.get("class", ""),
    "href": _link("href", ("a", "area", "link", "base")),
    "src": _link("src", _HAVE_SRC),
    "value": _value,
    "checked": lambda run, element: run.page_of(element).checked(element) if element.tag == "input" else UNDEFINED,
    "length": lambda run, element: strings.length(text_content(element)),
}


def title(page: Page) -> str:
    titles = (each for each in page.root.iter("title") if next(each.iterancestors("svg"), None) is None)
    return next((collapsed(text_content(each)) for each in titles), "")


def location(url: str, part: str) -> str:
    try:
        return str(getattr(URL(url), part))
    except ValueError:
        if part == "href":
            return url
        raise Failure(f"the page's URL {url!r} is not valid") from None
