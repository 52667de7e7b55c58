"""Recognises the control that leads to more of a list, and finds it again on the following pages."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice
from typing import Self

from serrano_scrapy.dom.page import Element, Page
from serrano_scrapy.dom.reading import is_seen
from serrano_scrapy.dom.text import squash, text_of
from serrano_scrapy.infer.controls import captions_of, control_around, is_control
from serrano_scrapy.infer.names import classes
from serrano_scrapy.infer.pages import around, path_to

_NEXT = re.compile(
    r"\W*(go to )?(next|older|weiter|suivant|siguiente|volgende|próxim[oa]|nächste)"
    r"( (page|posts|entries|results|articles|seite|\d+))?\W*",
    re.IGNORECASE,
)
_MORE = re.compile(r"\W*((load|show|view|see) more\b.*|more( results)?\W*)", re.IGNORECASE)
_ARROW = re.compile(r"RIGHT.*(ARROW|ANGLE|POINTER)|GREATER-THAN")  # In the name of a character.
_NEXT_NAME = re.compile(r"(?<![a-z])next(?![a-z])|Next")
_PAGER_NAME = re.compile(r"pag(er|es|ing|inat)", re.IGNORECASE)
_PRESENT = re.compile(r"(^|[-_])(active|current|selected|this)|(Active|Current|Selected)")
_NUMBER = re.compile(r"\W?(?:page )?(\d{1,6})\W?", re.IGNORECASE)
_LOOKS = ("class", "d", "href", "src", "points", "data-icon", "data-testid")


@dataclass(frozen=True)
class Pager:
    """A control is known by the tags above it, and by its looks. Without looks, it is the following number."""

    tags: tuple[str, ...]
    looks: tuple[str, ...] | None

    @classmethod
    def of(cls, control: Element) -> Self:
        return cls(_tags(control), None if _numbers_around(control) else _looks(control))

    def controls(self, page: Page) -> list[Element]:
        """Those that lead on from this page. It may have a pager above the list and one below."""
        found = [each for each in page.root.iter(self.tags[-1]) if self._fits(page, each) and _is_usable(page, each)]
        # A later page may be laid out otherwise. To take it for the last one would lose the rest in silence.
        return [each for each in found if _tags(each) == self.tags] or found

    def _fits(self, page: Page, control: Element) -> bool:
        return _is_following_number(page, control) if self.looks is None else _looks(control) == self.looks

    def to_last_page(self, page: Page) -> Element | None:
        """The highest number in the pager, if that lies ahead."""
        numbered = (each for each in page.root.iter(self.tags[-1]) if _tags(each) == self.tags)
        usable = [each for each in numbered if _numbers_around(each) and _is_usable(page, each)]
        present = _present_number(page, usable[0]) if usable else 0
        return max((each for each in usable if 0 < present < _number(each)), key=_number, default=None)


def looks_like_paging(control: Element) -> bool:
    if _says_next(control) or _numbers_around(control):
        return True
    if any(map(_MORE.fullmatch, captions_of(control))):
        # One in each record opens that record.
        return sum(text_of(each) == text_of(control) for each in control.getroottree().iter(control.tag)) <= 2
    boxes = " ".join(f"{node.get('class')} {node.get('aria-label')}" for node in islice(control.iterancestors(), 3))
    return not any(map(str.isalnum, text_of(control))) and bool(_PAGER_NAME.search(boxes))


def paging_controls(page: Page, records: Collection[Element]) -> list[Element]:
    """One for each way in which the page seems to go on, the likeliest first. Only a trial can tell."""
    controls = (each for each in page.elements if is_control(each) and _is_usable(page, each))
    found = [each for each in controls if looks_like_paging(each) and not _sends_a_form(each)]
    found = [each for each in found if around(each, records) is None]
    named = sorted(filter(_says_next, found), key=_arrows)
    numbered = [each for each in found if _is_following_number(page, each)]
    more = [each for each in found if any(map(_MORE.fullmatch, captions_of(each)))]
    icons = [each for each in found if not captions_of(each)][-1:]
    return list({Pager.of(each): each for each in (*named[:2], *numbered[:1], *more[:1], *icons)}.values())


def words_of(page: Page) -> Counter[str]:
    """The pieces of text that a page shows."""
    shown = (each for each in page.elements if is_seen(page, each))
    pieces = (piece for each in shown for piece in (each.text, *(child.tail for child in each)) if piece)
    return Counter(filter(None, map(squash, pieces)))


def outlines_of(page: Page) -> set[tuple[str, ...]]:
    """The tags down to each of its texts, which tell what kinds of thing a page has."""
    return {_tags(each) for each in page.elements if each.text and not each.text.isspace()}


def _sends_a_form(control: Element) -> bool:
    is_submit = control.tag == "button" and control.get("type", "submit") == "submit"
    return is_submit and any(form.get("method", "").lower() == "post" for form in control.iterancestors("form"))


def _says_next(control: Element) -> bool:
    nodes = (control, *(parent for parent in islice(control.iterancestors(), 1) if parent.tag in ("li", "span")))
    names = " ".join(node.get(name, "") for node in nodes for name in ("rel", "class"))
    return bool(any(map(_NEXT.fullmatch, captions_of(control))) or _NEXT_NAME.search(names) or _arrows(control))


def _arrows(control: Element) -> int:
    """How many arrows to the right it shows, if that is all. Two often lead to the last page."""
    names = [unicodedata.name(sign, "") for sign in text_of(control)[:4].replace(" ", "")]
    if not all(_ARROW.search(name) for name in names):
        return 0
    return sum(1 + ("DOUBLE" in name) for name in names)


def _tags(control: Element) -> tuple[str, ...]:
    return tuple(node.tag for node in path_to(control, ()))


def _looks(control: Element) -> tuple[str, ...]:
    if "next" in control.get("rel", ""):
        return ("next",)
    if captions := captions_of(control):
        return (re.sub(r"\d+", "", captions[0]),)
    drawn = [node.get(name, "") for node in control.iterdescendants("*") for name in _LOOKS]
    return (*drawn, *(node.tag for node in control.iter("*"))) if len(control) else tuple(classes(control))


def _is_usable(page: Page, control: Element) -> bool:
    names = [name for node in (control, *islice(control.iterancestors(), 1)) for name in classes(node)]
    return not (page.disabled(control) or page.hidden(control) or any("disabled" in name.lower() for name in names))


def _number(element: Element) -> int:
    number = _NUMBER.fullmatch(text_of(element))
    return int(number[1]) if number else 0


def _numbers_around(control: Element) -> list[Element]:
    """The rising page numbers that the control is one of, each as a child of their box."""
    if not _number(control):
        return []
    for item in (control, *islice(control.iterancestors(), 2)):
        box = item.getparent()
        if box is None or not _number(item) or item.tag == "tr":
            break
        items = [each for each in box.iterchildren("*") if _number(each)]
        numbers = list(map(_number, items))
        if len(items) > 1:
            is_run = numbers == sorted(set(numbers)) and any(number + 1 in numbers for number in numbers)
            return items if is_run and len(items) <= 200 else []
    return []


def _is_following_number(page: Page, control: Element) -> bool:
    return 0 < _present_number(page, control) == _number(control) - 1


def _present_number(page: Page, control: Element) -> int:
    """In the control's pager: the number that is marked, or else the only one that is drawn otherwise."""
    items = _numbers_around(control)
    looks = [tuple(node.get("class") for node in item.iter("*")) for item in items]
    odd = [item for item, own in zip(items, looks, strict=True) if looks.count(own) == 1]
    marked = [item for item in items if _is_present(page, item)] or (odd if len(odd) == 1 else [])
    return _number(marked[0]) if marked else 0


def _is_present(page: Page, item: Element) -> bool:
    nodes = list(item.iter("*"))
    if any(node.get("aria-current", "false") != "false" or any(map(_PRESENT.search, classes(node))) for node in nodes):
        return True
    control = control_around(nodes[-1])
    return not is_control(control) or page.disabled(control)
