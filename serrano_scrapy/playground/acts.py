"""Guesses what a click in act mode is meant as."""

import re
from itertools import islice

from serrano_scrapy.dom.forms import input_type
from serrano_scrapy.dom.page import Element, Page
from serrano_scrapy.dom.suggest import like
from serrano_scrapy.dom.text import text_of

_CLICKABLE = ("a", "area", "button", "input", "label", "summary")
_NOT_TYPED = ("button", "submit", "reset", "image", "checkbox", "radio", "file", "hidden")
_NEXT = re.compile(r"\W*(next|older|weiter|suivant|siguiente)( (page|posts|entries|results|\d+))?\W*|[›»→>❯]+", re.I)
_MORE = re.compile(r"\W*(load|show) more\b.*", re.I)


def entry_kind(element: Element) -> str | None:
    """text, password or select for what takes a value instead of a click."""
    if element.tag == "input":
        kind = input_type(element)
        # A "show password" button changes the type.
        is_secret = kind == "password" or "password" in element.get("autocomplete", "") + element.get("name", "")
        return None if kind in _NOT_TYPED else "password" if is_secret else "text"
    if element.tag == "textarea" or element.get("contenteditable") in ("", "true"):
        return "text"
    return "select" if element.tag == "select" else None


def control_around(element: Element) -> Element:
    """The link or button that an icon or a word is part of."""
    for node in (element, *islice(element.iterancestors(), 6)):
        if node.tag in _CLICKABLE or node.get("role") in ("button", "link", "tab") or node.get("onclick"):
            return node
    return element


def guess(page: Page, control: Element) -> str:
    """next, more, each, follow or do."""
    captions = [text_of(control), *(control.get(name, "") for name in ("aria-label", "title", "value"))]
    names = " ".join(
        node.get(name, "") for node in (control, *islice(control.iterancestors("li"), 1)) for name in ("rel", "class")
    )
    if any(map(_NEXT.fullmatch, captions)) or re.search(r"(?<![a-z])next(?![a-z])", names):
        return "next"
    twins = like(page, [control])
    if any(map(_MORE.fullmatch, captions)) and sum(text_of(twin) == captions[0] for twin in twins) == 1:
        return "more"
    is_link = control.tag in ("a", "area") or control.get("role") == "link"
    # Buttons side by side do different things; one in each record does the same.
    in_records = len({twin.getparent() for twin in twins}) > 1 and {text_of(twin) for twin in twins} == {captions[0]}
    if len(twins) > 1 and (is_link or control.tag not in _CLICKABLE or (control.tag == "button" and in_records)):
        return "each"
    return "follow" if is_link and not control.get("href", "#").startswith(("#", "javascript:")) else "do"
