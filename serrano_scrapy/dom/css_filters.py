"""Attribute selectors and pseudo-classes, each as a filter on a list of elements.

Filters take the whole list because jQuery's ``:first`` and ``:eq()`` count over it.
"""

from collections.abc import Callable, Collection, Iterable
from itertools import chain, pairwise
from typing import Any, cast

from serrano_scrapy.dom.css_parser import Attribute, SelectorError, series
from serrano_scrapy.dom.css_tree import next_element, previous_element, text_content
from serrano_scrapy.dom.page import Element, Page

Filter = Callable[[Page, Iterable[Element]], list[Element]]
Test = Callable[[Page, Element], object]

# HTML compares the values of these attributes in any letter case.
_ANY_CASE = frozenset(
    """accept accept-charset align alink axis bgcolor charset checked clear codetype color compact declare defer
    dir direction disabled enctype face frame hreflang http-equiv lang language link media method multiple nohref
    noresize noshade nowrap readonly rel rev rules scope scrolling selected shape target text type valign
    valuetype vlink""".split()  # noqa: SIM905
)
_TO_SPACES = str.maketrans("\t\n\f\r", "    ")
_SMALL_FAMILY = 16
_CONTROLS = ("button", "input", "select", "textarea")
_CAN_BE_DISABLED = (*_CONTROLS, "optgroup", "option", "fieldset")


def has_word(text: str, word: str) -> bool:
    return f" {word} " in f" {text} " or (not text.isprintable() and f" {word} " in f" {text.translate(_TO_SPACES)} ")


_OPERATORS: dict[str, Callable[[str, str], bool]] = {
    "=": str.__eq__,
    "~=": has_word,
    "|=": lambda text, value: text == value or text.startswith(value + "-"),
    "^=": str.startswith,
    "$=": str.endswith,
    "*=": str.__contains__,
}


def attribute_filter(test: Attribute) -> Filter:
    operator, value = test.operator, test.value
    name: Any = test.name.encode()  # lxml would encode a string again for each element.
    if not operator:
        return lambda page, found: [e for e in found if e.get(name) is not None]
    if operator == "!=":
        return lambda page, found: [e for e in found if e.get(name) != value]
    if (not value and operator not in ("=", "|=")) or (operator == "~=" and " " in value):
        return lambda page, found: []
    holds = _OPERATORS[operator]
    if test.flag == "i" or (not test.flag and test.name in _ANY_CASE):
        lower = value.lower()
        return lambda page, found: [e for e in found if (v := e.get(name)) is not None and holds(v.lower(), lower)]
    # The two cheap tests settle nearly every element without a call.
    return lambda page, found: [
        e for e in found if (v := e.get(name)) is not None and value in v and (v == value or holds(v, value))
    ]


def where(test: Test) -> Filter:
    return lambda page, found: [e for e in found if test(page, e)]


def _type(element: Element) -> str:
    return element.get("type", "submit" if element.tag == "button" else "text").lower()


def _of_type(kind: str, *tags: str) -> Test:
    return lambda page, e: e.tag in tags and _type(e) == kind


def _is_empty(element: Element) -> bool:
    return not element.text and not any(isinstance(child.tag, str) or child.tail for child in element)


def _is_checked(page: Page, element: Element) -> bool:
    if element.tag == "option":
        return page.selected(element)
    return element.tag == "input" and _type(element) in ("checkbox", "radio") and page.checked(element)


def _is_disabled(element: Element) -> bool:
    """By HTML's rule. `Page.disabled` also heeds ``aria-disabled``, which CSS does not."""
    if element.get("disabled") is not None:
        return True
    line = [element, *element.iterancestors()]
    holder = "optgroup" if element.tag in ("option", "optgroup") else "fieldset"
    return any(
        parent.tag == holder and parent.get("disabled") is not None and child is not parent.find("legend")
        for child, parent in pairwise(line)
    )


def _first_of_type(element: Element, from_end: bool) -> bool:
    return next(element.itersiblings(element.tag, preceding=not from_end), None) is None


def _is_link(page: Page, element: Element) -> bool:
    return element.tag in ("a", "area") and element.get("href") is not None


STATES: dict[str, Test] = {
    "root": lambda page, e: e is page.root,
    "empty": lambda page, e: _is_empty(e),
    "parent": lambda page, e: not _is_empty(e),
    "first-child": lambda page, e: previous_element(e) is None,
    "last-child": lambda page, e: next_element(e) is None,
    "only-child": lambda page, e: previous_element(e) is None and next_element(e) is None,
    "first-of-type": lambda page, e: _first_of_type(e, False),
    "last-of-type": lambda page, e: _first_of_type(e, True),
    "only-of-type": lambda page, e: _first_of_type(e, False) and _first_of_type(e, True),
    "link": _is_link,
    "any-link": _is_link,
    "target": lambda page, e: e.get("id") == (page.url.partition("#")[2] or False),
    "checked": _is_checked,
    "selected": lambda page, e: e.tag == "option" and page.selected(e),
    "disabled": lambda page, e: e.tag in _CAN_BE_DISABLED and _is_disabled(e),
    "enabled": lambda page, e: e.tag in _CAN_BE_DISABLED and not _is_disabled(e),
    "hidden": lambda page, e: page.hidden(e),
    "visible": lambda page, e: not page.hidden(e),
    "header": lambda page, e: e.tag in ("h1", "h2", "h3", "h4", "h5", "h6"),
    "input": lambda page, e: e.tag in _CONTROLS,
    "button": lambda page, e: e.tag == "button" or (e.tag == "input" and _type(e) == "button"),
    **{kind: _of_type(kind, "input") for kind in ("text", "password", "checkbox", "radio", "file", "image")},
    **{kind: _of_type(kind, "input", "button") for kind in ("submit", "reset")},
    # A snapshot has no pointer, focus or history.
    **dict.fromkeys(("visited", "hover", "active", "focus"), lambda page, e: False),
}

POSITIONS = {"first": slice(1), "last": slice(-1, None), "even": slice(0, None, 2), "odd": slice(1, None, 2)}
COUNTED_POSITIONS: dict[str, Callable[[int], slice]] = {
    "eq": lambda n: slice(n, n + 1 or None),
    "lt": lambda n: slice(n),
    "gt": lambda n: slice(0) if n == -1 else slice(n + 1, None),
}


def position_filter(part: slice) -> Filter:
    return lambda page, found: list(found)[part]


def whole_number(text: str) -> int:
    try:
        return int(text)
    except ValueError:
        raise SelectorError(f"expected a whole number, not {text!r}") from None


def _nth(from_end: bool, of_type: bool) -> Callable[[str], Filter]:
    def build(argument: str) -> Filter:
        a, b = series(argument)
        first = (b - 1) % a if a > 0 and b < 1 else b - 1
        part = slice(0) if first < 0 else slice(first, None, a) if a else slice(first, first + 1)

        def chosen_beside(element: Element, parent: Element | None) -> list[Element]:
            if parent is None:
                return [element][part]
            family: Any = list(parent.iterchildren(element.tag)) if of_type else cast(Any, parent)[:]
            for node in family:
                if type(node) is not Element:  # A comment.
                    family = list(parent.iterchildren("*"))
                    break
            return (family[::-1] if from_end else family)[part]

        def keep(page: Page, found: Iterable[Element]) -> list[Element]:
            # A large family is counted only once, which keeps a long table linear.
            large: dict[object, set[Element]] = {} if page.memo is None else page.memo.setdefault(keep, {})
            chosen: Collection[Element] = ()
            kept = []
            last: object = ()
            for element in found:
                parent = element.getparent()
                key = (parent, element.tag) if of_type else parent
                if key is not last or parent is None:
                    last = key
                    if key in large:
                        chosen = large[key]
                    else:
                        chosen = chosen_beside(element, parent)
                        if parent is not None and len(parent) > _SMALL_FAMILY:
                            chosen = large[key] = set(chosen)
                if element in chosen:
                    kept.append(element)
            return kept

        return keep

    return build


def _contains(text: str) -> Filter:
    return lambda page, found: [e for e in found if text in text_content(e)]


def _lang(code: str) -> Filter:
    def test(page: Page, element: Element) -> bool:
        declared = (e.get("lang") for e in chain([element], element.iterancestors()))
        return _OPERATORS["|="](next((lang for lang in declared if lang is not None), "").lower(), code.strip().lower())

    return where(test)


FUNCTIONS: dict[str, Callable[[str], Filter]] = {
    "contains": _contains,
    "lang": _lang,
    "nth-child": _nth(from_end=False, of_type=False),
    "nth-last-child": _nth(from_end=True, of_type=False),
    "nth-of-type": _nth(from_end=False, of_type=True),
    "nth-last-of-type": _nth(from_end=True, of_type=True),
}
