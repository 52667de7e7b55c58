"""What a click on a link, a button or a form field is likely to be meant as."""

import re
from itertools import islice

from serrano_scrapy.dom.forms import input_type
from serrano_scrapy.dom.page import Element, Page
from serrano_scrapy.dom.text import text_of
from serrano_scrapy.infer.likeness import like, marks
from serrano_scrapy.infer.pages import Pages

_CLICKABLE = ("a", "area", "button", "input", "label", "summary")
_NOT_TYPED = ("button", "submit", "reset", "image", "checkbox", "radio", "file", "hidden")
_LEAVING = re.compile(r"\b(log|sign)[ _-]?(out|off)\b", re.IGNORECASE)
_MENUS = ("navigation", "menu", "menubar", "banner")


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


def is_control(element: Element) -> bool:
    is_marked = element.get("role") in ("button", "link", "tab") or element.get("onclick")
    return bool(element.tag in _CLICKABLE or is_marked or entry_kind(element))


def control_around(element: Element) -> Element:
    """The link or button that an icon or a word is part of, or the field that a label is for."""
    control = next(filter(is_control, (element, *islice(element.iterancestors(), 6))), element)
    if control.tag != "label":
        return control
    named = control.getroottree().getroot().iter("input", "select", "textarea")
    fields = (each for each in named if each.get("id") == control.get("for")) if control.get("for") else control.iter()
    return next(filter(entry_kind, fields), control)


def captions_of(control: Element) -> list[str]:
    """What it says to the eye, or to a screen reader."""
    nodes = islice(control.iter("*"), 5)
    named = (node.get(name, "") for node in nodes for name in ("aria-label", "title", "value", "alt"))
    return list(filter(None, (text_of(control), *named)))


def label_of_option(option: Element) -> str:
    return option.get("label") or text_of(option)


def leads_away(control: Element) -> bool:
    return control.tag in ("a", "area") and not control.get("href", "#").startswith(("#", "javascript:"))


def controls_like(page: Page, control: Element) -> list[Element]:
    """Never the one that ends the user's login."""
    twins = like(Pages(page), [control])
    return [each for each in twins if each is control or not _LEAVING.search(f"{text_of(each)} {each.get('href')}")]


def is_one_of_a_list(page: Page, control: Element) -> bool:
    """The entries of a menu, and controls side by side, each do something else."""
    twins = controls_like(page, control)
    for node in control.iterancestors():
        if node.tag in ("article", "main"):
            break
        if node.tag in ("nav", "header", "footer") or node.get("role") in _MENUS:
            return False
    if len(twins) < 2 or len(twins) < len(like(Pages(page), [control])):
        return False
    are_apart = len({twin.getparent() for twin in twins}) > 1
    if control.tag == "button":
        return are_apart and len(set(map(text_of, twins))) == 1
    if control.tag in ("a", "area") or control.get("role") == "link":
        return leads_away(control) or are_apart or (bool(marks(control)) and len(twins) > 2)
    return control.tag not in _CLICKABLE
