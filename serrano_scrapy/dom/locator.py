"""Describes an element as plain data, so that a replica finds it again or knows that it cannot.

browser/page/tree/locate.js reads these descriptions by the same rules.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from typing import NotRequired, TypedDict

from serrano_scrapy.dom.page import Element, Page

TEXT_LENGTH = 200
TEXTLESS = {"script", "style", "noscript", "template", "textarea"}
UNCOMPARED = re.compile("[^!-~\u00a1-\ud7ff]+")
PLAIN_TAG = re.compile(r"[a-z][a-z0-9-]*")
IDENTIFYING = re.compile(r"id|name|href|onclick|title|aria-label|data-[a-z0-9-]+")


class _Likeness(TypedDict):
    tag: str  # empty if it is no plain name
    attributes: dict[str, str]  # those that tend to tell elements apart
    text: str


class _Surrounding(TypedDict):
    up: int  # the levels up to the element's record; 0 if its own text tells it apart
    around: str  # that record's text


class Locator(_Likeness, _Surrounding):
    path: list[int]  # from the root, each step a position among the element children
    alike: bool  # another element fits too, so only the one on the path will do
    # In the tab that took the snapshot, these name the very element.
    serial: NotRequired[str]
    position: NotRequired[int]


class Locators:
    """The locators of one page. `volatile` is as `Page.digest` takes it."""

    def __init__(self, page: Page, volatile: Collection[int] = ()) -> None:
        self._page = page
        self._changing = {page.elements[n] for n in volatile if n >= 0}
        self._changing_within = {page.elements[-n - 1] for n in volatile if n < 0}
        self._positions: dict[Element, dict[Element, int]] = {}
        self._texts: dict[Element, str] = {}
        self._likenesses: dict[tuple[str, bool], Counter[str]] = {}

    def of(self, element: Element) -> Locator:
        """Twenty buttons may all read "Open". Then the text of each one's record tells them apart."""
        likeness = self._likeness(element)
        if self._twins(element.tag, False)[likeness["text"]] < 2:
            return {**likeness, "up": 0, "around": "", "path": self.path(element), "alike": False}
        record = self._record(element)
        # Without a twin, the element may be taken wherever it turns up.
        alike = self._twins(element.tag, True)[repr((likeness, record))] > 1
        return {**likeness, **record, "path": self.path(element), "alike": alike}

    def find(self, locator: Locator) -> Element | None:
        wanted = _Likeness(tag=locator["tag"], attributes=locator["attributes"], text=locator["text"])
        record = _Surrounding(up=locator["up"], around=locator["around"])

        def fits(element: Element) -> bool:
            return self._likeness(element) == wanted and (not record["up"] or self._record(element) == record)

        on_path = self.at(locator["path"])
        if on_path is not None and fits(on_path):
            return on_path
        fitting = [] if locator["alike"] else list(filter(fits, self._page.root.iter(locator["tag"] or "*")))
        if len(fitting) > 1:  # it may be wrapped in its likes
            fitting = [each for each in fitting if len(self.path(each)) == len(locator["path"])]
        return fitting[0] if len(fitting) == 1 else None

    def at(self, path: list[int]) -> Element | None:
        element = self._page.root
        for index in path:
            children = list(element.iterchildren("*"))
            if index >= len(children):
                return None
            element = children[index]
        return element

    def path(self, element: Element) -> list[int]:
        path = []
        while (parent := element.getparent()) is not None:
            if parent not in self._positions:
                self._positions[parent] = {child: n for n, child in enumerate(parent.iterchildren("*"))}
            path.append(self._positions[parent][element])
            element = parent
        return path[::-1]

    def _likeness(self, element: Element) -> _Likeness:
        tag = element.tag if PLAIN_TAG.fullmatch(element.tag) else ""
        return {"tag": tag, "attributes": self.attributes(element), "text": self.text(element)}

    def attributes(self, element: Element) -> dict[str, str]:
        changing = element in self._changing or any(
            each in self._changing_within for each in (element, *element.iterancestors()) if self._changing_within
        )
        return {
            str(name): UNCOMPARED.sub("", str(value))[:TEXT_LENGTH]
            for name, value in element.items()
            if IDENTIFYING.fullmatch(str(name)) and not changing
        }

    def around(self, element: Element) -> Element | None:
        """The nearest element around this one that has more text."""
        # What surrounds a frame changes as the frame is used.
        for ancestor in () if element.tag in ("iframe", "frame") else element.iterancestors():
            if ancestor.tag not in ("body", "html") and self.text(ancestor) != self.text(element):
                return ancestor
        return None

    def _record(self, element: Element) -> _Surrounding:
        if (around := self.around(element)) is None:
            return {"up": 0, "around": ""}
        return {"up": list(element.iterancestors()).index(around) + 1, "around": self.text(around)}

    def _twins(self, tag: str, with_record: bool) -> Counter[str]:
        if (tag, with_record) not in self._likenesses:
            self._likenesses[tag, with_record] = Counter(
                repr((self._likeness(each), self._record(each))) if with_record else self.text(each)
                for each in self._page.root.iter(tag)
                if with_record or not self._is_wrapped(each)
            )
        return self._likenesses[tag, with_record]

    def _is_wrapped(self, element: Element) -> bool:
        """In one of its own kind with no more text, which is no twin."""
        wrapper = next(element.iterancestors(element.tag), None)
        text = self.text(element)
        return wrapper is not None and 0 < len(text) < TEXT_LENGTH and self.text(wrapper) == text

    def text(self, element: Element) -> str:
        if element not in self._texts:
            text = ""
            for piece in self._pieces(element):
                text += UNCOMPARED.sub("", piece)
                if len(text) >= TEXT_LENGTH:
                    break
            self._texts[element] = text[:TEXT_LENGTH]
        return self._texts[element]

    def _pieces(self, element: Element) -> Iterator[str]:
        stack: list[Iterator[Element | str | None]] = [iter([element])]
        while stack:
            for part in stack[-1]:
                if isinstance(part, str):
                    yield part
                elif part is not None and isinstance(part.tag, str) and part.tag not in TEXTLESS:
                    stack.append(self._content(part))
                    break
            else:
                stack.pop()

    def _content(self, element: Element) -> Iterator[Element | str | None]:
        if element in self._changing_within:
            return
        steady = element not in self._changing
        yield element.text if steady else None
        for child in element:
            yield child
            yield child.tail if steady else None
