"""A snapshot of a page: its tree, and what a browser knows that the tree does not show."""

from collections.abc import Callable, Collection, Hashable
from copy import deepcopy
from functools import cached_property
from hashlib import sha256
from typing import Any, NotRequired, TypedDict

from lxml import etree

from serrano_scrapy.dom import activity, forms, layout
from serrano_scrapy.dom.from_html import parse_html
from serrano_scrapy.dom.from_xml import parse_xml
from serrano_scrapy.dom.layout import Box
from serrano_scrapy.dom.tree import Element, build, check_size
from serrano_scrapy.dom.urls import resolve

__all__ = ["Element", "Page"]

_IGNORED = "_x_ignored"  # No page has such an element: see names.py.


class Dump(TypedDict):
    """What ``dumpDocument`` in dump.js says of a live page. Elements are named by their positions."""

    xml: str
    encoding: str
    base: str | None
    values: list[tuple[int, str]]
    chosen: list[int]
    hidden: list[int] | None
    boxes: NotRequired[list[list[int]] | None]  # each a position, then a Box


class Page:
    """Names in `root` are lower-case, with odd characters escaped by `names.tree_name`.

    Treat a page as read-only. To change one, take a `copy`, and call `changed` after moving its elements.
    """

    def __init__(self, root: Element, url: str, *, is_xml: bool = False, encoding: str = "utf-8") -> None:
        self.root = root
        self.url = url
        self.is_xml = is_xml
        self.encoding = encoding
        self.prefixes: dict[Element, str] = {}  # Of XML elements, as sent.
        self.memo: dict[Hashable, Any] | None = {}  # What selectors worked out; None if the tree may change.
        self.boxes: dict[Element, Box] | None = None  # Of the elements whose own text is seen, if that is known.
        self._values: dict[Element, str] = {}
        self._unseen: set[Element] | None = None  # Hidden by layout, if that is known.
        self._positions: dict[Element, int] = {}

    @classmethod
    def from_html(cls, text: str, url: str, encoding: str = "utf-8") -> Page:
        """The page that a browser builds from `text`. The `encoding` it came in decides that of links' queries."""
        return cls(parse_html(text), url, encoding=encoding)

    @classmethod
    def from_xml(cls, body: bytes, url: str) -> Page:
        """An XML document as sent, with namespaces ignored and entities left as written."""
        root, prefixes = parse_xml(body)
        page = cls(root, url, is_xml=True)
        page.prefixes = prefixes
        return page

    @classmethod
    def from_dump(cls, dump: Dump, url: str) -> Page:
        """The live page that ``dumpDocument`` in dump.js described."""
        check_size(len(dump["xml"]))
        page = cls(build(dump["xml"], trusted=True), url, encoding=dump["encoding"])
        page.base_url = dump["base"] or page.base_url
        page._values = {page.elements[position]: value for position, value in dump["values"]}
        page._chosen = {page.elements[position] for position in dump["chosen"]}
        if dump["hidden"] is not None:
            page._unseen = {page.elements[position] for position in dump["hidden"]}
        if (boxes := dump.get("boxes")) is not None:
            page.boxes = {page.elements[position]: Box(*box) for position, *box in boxes}
        return page

    def copy(self) -> Page:
        """A page of the caller's own, which it may change."""
        page = Page(deepcopy(self.root), self.url, is_xml=self.is_xml, encoding=self.encoding)
        page.memo = None
        page.base_url = self.base_url
        if self._values or self._chosen or self._unseen or self.boxes or self.prefixes:
            twins = dict(zip(self.root.iter("*"), page.root.iter("*"), strict=True))
            page.prefixes = {twins[each]: prefix for each, prefix in self.prefixes.items() if each in twins}
            page._values = {twins[each]: value for each, value in self._values.items() if each in twins}
        else:
            twins = {}
        page._chosen = {twins[each] for each in self._chosen if each in twins}
        if self._unseen is not None:
            page._unseen = {twins[each] for each in self._unseen if each in twins}
        if self.boxes is not None:
            page.boxes = {twins[each]: box for each, box in self.boxes.items() if each in twins}
        return page

    def remembered[T](self, key: Hashable, work: Callable[[], T]) -> T:
        """Work that each record may ask for. It is kept while the page cannot change."""
        if self.memo is None:
            return work()
        if key not in self.memo:
            self.memo[key] = work()
        return self.memo[key]

    def changed(self) -> None:
        """Forgets what was worked out from the tree, after elements were added, moved or removed."""
        vars(self).pop("elements", None)
        self._positions = {}
        self.memo = None

    @cached_property
    def elements(self) -> list[Element]:
        """All elements in document order, as in the ``elements`` of ``dumpDocument``."""
        return list(self.root.iter("*"))

    def index(self, element: Element) -> int:
        """The position of `element` in `elements`. Raises ValueError if it is not in the page."""
        if element not in self._positions:
            if self.memo is None:
                self.changed()
            self._positions = self._positions or {each: position for position, each in enumerate(self.elements)}
            if element not in self._positions:
                raise ValueError(f"{element!r} is not in the page")
        return self._positions[element]

    @cached_property
    def base_url(self) -> str:
        links = (base.get("href") for base in self.root.iter("base") if not self.is_xml)
        link = next((link for link in links if link is not None), None)
        url = None if link is None else resolve(self.url, link, self.encoding)
        return url if url and not url.startswith(("data:", "javascript:")) else self.url

    def absolute(self, link: str) -> str:
        """The ``href`` property of a link to `link`: one that is not valid stays as it is."""
        return resolve(self.base_url, link, self.encoding) or link.strip()

    @cached_property
    def can_run(self) -> bool:
        """Whether a script could change or leave this page, by itself or on an event. See also `refresh`."""
        return not self.is_xml and activity.can_run(self.root)

    @cached_property
    def is_styled(self) -> bool:
        """Whether it takes a browser to know what is shown, and where."""
        return not self.is_xml and layout.is_styled(self.root)

    @cached_property
    def refresh(self) -> tuple[float, str] | None:
        """The seconds and the URL of the page's ``<meta http-equiv=refresh>``."""
        for seconds, link in () if self.is_xml else activity.refreshes(self.root):
            url = resolve(self.base_url, link, self.encoding) if link else self.url
            if url and not url.startswith("javascript:"):
                return seconds, url
        return None

    def hidden(self, element: Element) -> bool:
        """jQuery's ``:hidden``: by layout where that is known, else by the markup."""
        if self._unseen is not None:
            return element in self._unseen
        return layout.hides(element) or any(map(layout.hides, element.iterancestors()))

    def disabled(self, element: Element) -> bool:
        return forms.is_disabled(element)

    @cached_property
    def _chosen(self) -> set[Element]:
        """The checked inputs and the selected options."""
        return forms.default_choices(self.root)

    def value(self, element: Element) -> str:
        """The DOM's ``value`` property. Of a select, that of its first selected option."""
        if element.tag == "select":
            return next((self.value(option) for option in element.iter("option") if option in self._chosen), "")
        return self._values[element] if element in self._values else forms.default_value(element)

    def checked(self, element: Element) -> bool:
        return element.tag == "input" and element in self._chosen

    def selected(self, element: Element) -> bool:
        return element.tag == "option" and element in self._chosen

    def set_value(self, element: Element, value: str) -> None:
        """In a select, picks the first option with that value, or none."""
        if element.tag == "select":
            options = list(element.iter("option"))
            self._chosen.difference_update(options)
            self._chosen.update([option for option in options if self.value(option) == value][:1])
        else:
            self._values[element] = value

    def set_checked(self, element: Element, checked: bool) -> None:
        """Checking a radio button unchecks the rest of its group."""
        self._choose(element, checked)

    def set_selected(self, element: Element, selected: bool) -> None:
        """Selecting an option unselects the others, unless the select is ``multiple``."""
        self._choose(element, selected)

    def _choose(self, element: Element, chosen: bool) -> None:
        if chosen:
            self._chosen.difference_update(forms.rivals(element))
            self._chosen.add(element)
        else:
            self._chosen.discard(element)

    def digest(self, volatile: Collection[int] = ()) -> str:
        """A hash of the tree and the form state, apart from scripts, meta tags, comments and hidden inputs.

        For a position n in `volatile`, the attributes and own text of element n are left out too; for
        -n-1, all that it holds.
        """
        root = deepcopy(self.root)
        controls = ("input", "option", "textarea")
        originals = dict(zip(root.iter(*controls), self.root.iter(*controls), strict=True))
        for twin, element in originals.items():
            kind = forms.input_type(element) if element.tag == "input" else ""
            if kind == "hidden":
                twin.tag = _IGNORED
            elif kind == "password":
                twin.attrib.pop("value", "")
        elements = list(root.iter("*")) if volatile else []
        for position in volatile:
            if -len(elements) <= position < len(elements):
                twin = elements[max(position, -position - 1)]
                originals.pop(twin, None)
                _blank(twin, with_children=position < 0)
        if not self.is_xml:
            etree.strip_elements(root, "script", "meta", _IGNORED, with_tail=False)
            etree.strip_attributes(root, "nonce")  # New on each load, and a browser hides it.
        etree.strip_elements(root, etree.Comment, etree.ProcessingInstruction, with_tail=False)
        state = [self._state(originals[twin]) for twin in root.iter(*controls) if twin in originals]
        return sha256(etree.tostring(root, encoding="utf-8") + ascii(state).encode()).hexdigest()[:16]

    def _state(self, control: Element) -> tuple[bool, str | None]:
        value = self._values.get(control)
        is_default = value is None or value == forms.default_value(control)
        return control in self._chosen, None if is_default else value


def _blank(element: Element, *, with_children: bool) -> None:
    element.attrib.clear()
    element.text = None
    if with_children:
        del element[:]
    for child in element:
        child.tail = None
