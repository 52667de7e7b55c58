"""Finds where a parent page holds a value that its child's URL needs."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from serrano_scrapy.boded import attributes as kinds
from serrano_scrapy.boded.expressions import Selector
from serrano_scrapy.cleaning.patterns import Pattern
from serrano_scrapy.dom.page import Element, Page
from serrano_scrapy.dom.xpath import value_of
from serrano_scrapy.tuning.edits import Attributes
from serrano_scrapy.tuning.evidence import Unproven, the_source

_NAME = re.compile(r"[A-Za-z][\w-]*")
_ADDRESSES = ("href", "url()")  # a page's own name for what it leads to, whatever else agrees with it


class Need(NamedTuple):
    page: Page
    element: Element | None  # of the FOREACH
    variables: dict[str, Any]
    value: str


def source_in_page(what: str, needs: Sequence[Need]) -> Attributes:
    """The attributes of a VAR that reads it."""
    found: dict[str, Attributes] = {}
    for holder, xpath in _places(needs[0]):
        selector = kinds.XPATH.parse(xpath)
        if holder in found or needs[0].value not in (first := _text(selector, needs[0])):
            continue
        texts = [_text(selector, need) for need in needs]
        for pattern in _patterns(first, needs):
            cut = [Pattern(pattern).search(text) for text in texts] if pattern else texts
            if cut == [need.value for need in needs]:
                found[holder] = {"xpath": xpath, "take": "first" if "@" in xpath else None, "match": pattern}
                break
    if not found:
        raise Unproven(f"the page before does not hold {what} as an attribute, in its own URL or in a VAR")
    if address := next((holder for holder in _ADDRESSES if holder in found), None):
        return found[address]
    if len(found) == 1:
        return next(iter(found.values()))
    return found[the_source(what, [need.value for need in needs], list(found))]


def _places(need: Need) -> Iterator[tuple[str, str]]:
    """XPaths, the nearest first, each with the name of what it reads."""
    element = need.element
    if element is None:
        around = [(each, f"//{each.tag}/") for each in need.page.elements]
    else:
        around = [(element, "")]
        around += [(each, f".//{each.tag}/") for each in element.iterdescendants("*")]
        around += [(each, f"ancestor::{each.tag}[1]/") for each in element.iterancestors()]
    for each, path in around:
        for name, text in ((str(name), str(text)) for name, text in each.items()):
            if need.value in text and _NAME.fullmatch(name) and _NAME.fullmatch(str(each.tag)):
                yield name, f"{path}@{name}"
    yield "url()", "url()"
    yield from ((f"${name}", f"${name}") for name in need.variables if re.fullmatch(r"\w+", name))


def _text(selector: Selector, need: Need) -> str:
    if not selector.names <= need.variables.keys():
        return ""
    found = selector(need.page, need.element, need.variables, None)
    if isinstance(found, list):
        return value_of(need.page, found[0]) if found else ""
    return "" if found is None else str(found)


def _patterns(text: str, needs: Sequence[Need]) -> Iterator[str | None]:
    """With the word before the value, so that a link to another kind of page fails, and is not misread."""
    value = needs[0].value
    if text == value:
        yield None
        return
    group = r"(\d+)" if all(need.value.isdecimal() for need in needs) else "([^/?#&%]+)"
    for found in re.finditer(rf"(?<![^\W_]){re.escape(value)}(?![^\W_])", text):
        before, after = text[: found.start()], text[found.end() :]
        end = re.escape(after[0]) if after else "$"
        if word := re.search(r"[/?&#]?\b[A-Za-z_-]+[/=(_-]$", before):
            yield f"{re.escape(word[0])}{group}{end}"
        if ("://" in before or before.startswith("/")) and before.endswith("/"):
            yield f"^(?:[^/]*/){{{before.count('/')}}}{group}(?:[/?#]|$)"
        if before.endswith("-"):  # the id after a slug
            yield f"-{group}{end}"
