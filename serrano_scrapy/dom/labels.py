"""Finds the value that belongs to a label: by the page's structure, else by where it stands on the screen."""

import re
from collections.abc import Iterator
from enum import IntEnum
from itertools import dropwhile, islice, pairwise, takewhile
from typing import NamedTuple

from serrano_scrapy.dom import tables
from serrano_scrapy.dom.nearest import nearest_text
from serrano_scrapy.dom.page import Element, Page
from serrano_scrapy.dom.reading import FIELDS, TreeNode, is_concealed, is_seen, unconcealed_text
from serrano_scrapy.dom.text import BLOCKS, squash, text_without, wording

_COLON = re.compile("[:\uff1a]")
_DIVIDER = re.compile(r"\s[|·•]\s")
_NEVER_LABELS = ("head", "nav", "button", "select", "textarea")
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_OWN_LINE = BLOCKS - {"br"}
_MAX_LABEL_PARTS = 8


class Labelled(NamedTuple):
    value: TreeNode  # a string if it has no element of its own
    place: Element  # that marks its record


class _Evidence(IntEnum):
    """Only the best kind counts, so that a table's "Price" is not joined by a filter's."""

    MARKUP = 0  # a DT, a cell, a LABEL, or a colon
    NEARNESS = 1
    LINK = 2  # a link's text is seldom a label


type _Found = tuple[_Evidence, list[Labelled]]


def labelled(page: Page, within: Element, label: str) -> list[Labelled]:
    """The values of each such label in `within`. Letter case and a colon do not matter."""
    wanted = wording(label)
    found = [each for each in _Search(page, within, wanted).results() if each[1]]
    best = min((evidence for evidence, _ in found), default=None)
    return [value for evidence, values in found if evidence is best for value in values]


class _Search:
    def __init__(self, page: Page, within: Element, wanted: str) -> None:
        self._page, self._within, self._wanted = page, within, wanted

    def results(self) -> Iterator[_Found]:
        first_word = self._wanted.partition(" ")[0]
        done: set[Element] = set()
        for node in self._within.iter():
            own = node.text if isinstance(node.tag, str) else None
            for text, is_tail in (own, False), (None if node is self._within else node.tail, True):
                holder = node.getparent() if is_tail else node
                if not text or holder is None or first_word not in text.casefold() or not self._may_label(holder):
                    continue
                if not (line := self._spelling(holder)):
                    yield self._in_text(text, node, is_tail)
                elif line[-1] not in done:
                    done.add(line[-1])
                    yield self._of_element(line)

    def _may_label(self, element: Element) -> bool:
        line = takewhile(lambda each: each is not self._within, (element, *element.iterancestors()))
        if any(each.tag in _NEVER_LABELS or is_concealed(each) for each in line):
            return False
        return self._page.boxes is None or is_seen(self._page, element)

    def _text(self, element: Element) -> str:
        return "" if is_concealed(element) else unconcealed_text(self._page, element)

    def _spelling(self, element: Element) -> list[Element]:
        """The elements around a text that say the label and no more, from the innermost."""
        line = []
        for each in (element, *element.iterancestors()):
            if each is self._within or next(islice(each, _MAX_LABEL_PARTS, None), None) is not None:
                break
            said = wording(text_without(each, _is_no_wording))
            holds_value = each.tag != "label" and next(each.iterdescendants(*FIELDS), None) is not None
            if len(said) > len(self._wanted) or holds_value:
                break
            if said == self._wanted:
                line.append(each)
        return line

    def _in_text(self, text: str, node: Element, is_tail: bool) -> _Found:
        """Of a label that has no element of its own, as in "Price: 40"."""
        *closed, last = _DIVIDER.split(text)
        for part in *closed, last:
            caption, *rest = _COLON.split(part, maxsplit=1)
            if wording(caption) == self._wanted:
                following = iter(()) if part is not last else node.itersiblings() if is_tail else iter(node)
                values = self._rest_of_line("".join(rest), following, node, None)
                return _Evidence.MARKUP if rest else _Evidence.NEARNESS, values
        return _Evidence.NEARNESS, []

    def _of_element(self, line: list[Element]) -> _Found:
        for element in line:
            if (values := self._declared(element)) is not None:
                return _Evidence.MARKUP, values
        label = line[-1]
        if any(element.tag == "a" for element in line):
            evidence = _Evidence.LINK
        else:
            has_colon = _COLON.search(self._text(label) + (label.tail or "").lstrip()[:1])
            evidence = _Evidence.MARKUP if has_colon else _Evidence.NEARNESS
        after = label.getnext()
        if (label.tail or "").strip(": \t\n\xa0") or (
            after is not None and after.tag not in _OWN_LINE and (after.tail or "").strip()
        ):
            return evidence, self._rest_of_line(label.tail or "", label.itersiblings(), label, label)
        return evidence, self._beside(line)

    def _declared(self, label: Element) -> list[Labelled] | None:
        """What HTML ties to the label. None if it is no such label."""
        if label.tag == "dt":
            after = dropwhile(lambda each: each.tag == "dt", label.itersiblings("*"))
            return [Labelled(each, each) for each in takewhile(lambda each: each.tag == "dd", after)]
        if tables.is_cell(label):
            return self._in_table(label)
        ids, named = self._page.remembered(_references, lambda: _references(self._page))
        if label.tag == "label":
            inside = (field for field in label.iter(*FIELDS) if not is_concealed(field))
            if (field := ids.get(label.get("for", ""), next(inside, None))) is not None:
                return [Labelled(field, field)]
        # A section is named by its own heading in the same way.
        described = [each for each in named.get(label.get("id", ""), ()) if each not in label.iterancestors()]
        return [Labelled(each, each) for each in described] or None

    def _in_table(self, label: Element) -> list[Labelled] | None:
        if below := tables.cells_under(self._page, label):
            return [Labelled(cell.element, cell.row) for cell in below]
        after = [each for each in label.itersiblings("*") if tables.is_cell(each) and self._text(each) != ":"]
        if tables.is_heading(label):  # It heads all the cells up to the next heading.
            after = list(takewhile(lambda each: not tables.is_heading(each), after)) or after[:1]
        else:
            after = after[:1]
        return [Labelled(each, each) for each in after] or None

    def _rest_of_line(
        self, text: str, following: Iterator[Element], place: Element, label: Element | None
    ) -> list[Labelled]:
        """From `text` up to a line's end or the next label."""
        parts: list[TreeNode] = [text.lstrip(": \t\n\xa0")]
        for node in following:
            has_value = len(parts) > 1 or bool(parts[0])
            if isinstance(node.tag, str) and not is_concealed(node):
                if self._is_label(node, label) or (node.tag in BLOCKS and has_value):
                    break
                if node.tag in _OWN_LINE:
                    return [Labelled(node, node)]
                if node.tag != "br":
                    parts.append(node)
            tail = node.tail or ""
            if tail.rstrip().endswith(":"):
                break
            if len(parts) > 1 or parts[0]:
                parts.append(tail)
            else:
                parts[0] = tail.lstrip()
        filled = [part for part in parts if not isinstance(part, str) or part.strip()]
        if len(filled) == 1 and not isinstance(filled[0], str):
            return [Labelled(filled[0], filled[0])]
        value = squash("".join(part if isinstance(part, str) else self._text(part) for part in parts)).strip(" |,;·•")
        return [Labelled(value, place)] if value else []

    def _is_label(self, element: Element, like: Element | None) -> bool:
        """Whether it is another label: it ends in a colon, or is marked up as the one in hand."""
        if element.tag in ("label", "dt") or self._text(element).endswith(":"):
            return True
        if like is None or _make(element) != _make(like):
            return False
        return bool(like.get("class")) or like.tag in ("b", "strong") or like.tag in _HEADINGS

    def _is_filled(self, element: Element) -> bool:
        return not is_concealed(element) and (element.tag in (*FIELDS, "img") or self._text(element) not in ("", ":"))

    def _in_its_field(self, line: list[Element]) -> list[Element] | None:
        """What the label's field holds besides, if the field next to it shows its bounds. Often that is nothing."""
        for depth, field in enumerate(line[1:], 1):
            for other in *islice(field.itersiblings("*"), 1), *islice(field.itersiblings("*", preceding=True), 1):
                for label, twin in _counterparts(line[depth::-1], other):
                    is_alike = self._is_label(twin, label) or _later_tags(twin) == _later_tags(label) != []
                    if is_alike and _make(twin) == _make(label) and self._text(twin) and self._filled_beside(twin):
                        return self._filled_beside(label)[:1]
        # Labels and values that take turns in one parent.
        match list(islice(line[-1].itersiblings("*"), 3)):
            case [gap, next_label, value] if (_make(next_label), _make(value)) == (_make(line[-1]), _make(gap)):
                return [] if self._is_filled(value) and not self._is_filled(gap) else None
        return None

    def _filled_beside(self, element: Element) -> list[Element]:
        return list(filter(self._is_filled, (*element.itersiblings("*"), *element.itersiblings("*", preceding=True))))

    def _beside(self, line: list[Element]) -> list[Labelled]:
        if (held := self._in_its_field(line)) is not None:
            return [Labelled(each, each) for each in held]
        label = line[-1]
        earlier = list(islice(filter(self._is_filled, label.itersiblings("*", preceding=True)), 2))
        later = list(islice(filter(self._is_filled, label.itersiblings("*")), 2))
        if len(pair := earlier + later) == 1 and not self._is_label(pair[0], label):
            return [Labelled(pair[0], pair[0])]
        if self._page.boxes:
            # After a colon the value may have run on to the next line, where it need not stand below the label.
            may_wrap = bool(_COLON.search(self._text(label)))
            if (value := nearest_text(self._page, self._within, line, may_wrap)) is not None:
                return [Labelled(value, value)]
            if not may_wrap:
                return []
        if later and not self._is_label(later[0], label):
            return [Labelled(later[0], later[0])]
        before = label.getprevious()
        parent = label.getparent()
        text = "" if parent is None or before is not None or later else squash(parent.text or "")
        return [Labelled(text, label)] if text else []


def _is_no_wording(element: Element) -> bool:
    return element.tag in FIELDS or element.tag == "sup" or is_concealed(element)


def _references(page: Page) -> tuple[dict[str, Element], dict[str, list[Element]]]:
    """The elements by their id, and by the ids in their ``aria-labelledby``."""
    ids: dict[str, Element] = {}
    named: dict[str, list[Element]] = {}
    for element in page.elements:
        if own := element.get("id"):
            ids.setdefault(own, element)
        for name in element.get("aria-labelledby", "").split():
            named.setdefault(name, []).append(element)
    return ids, named


def _make(element: Element) -> tuple[str, str | None]:
    return element.tag, element.get("class")


def _counterparts(descent: list[Element], other: Element) -> Iterator[tuple[Element, Element]]:
    """Each element below the first, with the one that has its place in `other`."""
    for parent, child in pairwise(descent):
        if other.tag != parent.tag or len(other) <= (at := parent.index(child)):
            return
        yield child, (other := other[at])


def _later_tags(element: Element) -> list[str]:
    return [each.tag for each in element.itersiblings("*")]
