"""Names for fields and services, from what the page calls things."""

import re
from collections.abc import Collection, Iterator
from itertools import count, islice

from serrano_scrapy.dom.css_tree import previous_element
from serrano_scrapy.dom.page import Element
from serrano_scrapy.dom.suggest_like import position
from serrano_scrapy.dom.suggest_names import NameKind, classes, kind_of, stable_id
from serrano_scrapy.dom.text import text_of

_BY_TAG = {"img": "image", "time": "date", "address": "address", **{f"h{n}": "title" for n in range(1, 7)}}
_VAGUE = {"a", "link", "item", "value", "cell", "row", "col", "field", "content", "text", "data", "app", "root"}
_LEVELS = 3


def name_for(element: Element, fallback: str = "text") -> str:
    line = [element, *islice(element.iterancestors(), _LEVELS - 1)]
    text = text_of(element)
    # What holds more than this value is named after something else.
    hints = (hint for node in line if node is element or text_of(node) == text for hint in _hints(node))
    return next((name for name in map(_identifier, hints) if name and name not in _VAGUE), fallback)


def unused(name: str, taken: Collection[str]) -> str:
    lower = {each.lower() for each in taken}
    return next(each for n in count(1) if (each := name + str(n) * (n > 1)).lower() not in lower)


def _hints(element: Element) -> Iterator[str]:
    yield from (element.get(name, "") for name in ("itemprop", "data-field", "data-label", "data-testid"))
    yield from (name.rpartition("__")[2] for name in classes(element) if kind_of(name) is NameKind.MEANING)
    yield stable_id(element) or ""
    if (label := previous_element(element)) is not None:
        text = text_of(label)
        yield text if label.tag in ("dt", "th", "label") or text.endswith(":") else ""
    if element.tag == "td" and (table := next(element.iterancestors("table"), None)) is not None:
        headings = next(table.iter("tr")).findall("th")
        yield from map(text_of, headings[position(element) - 1 :][:1])
    yield _BY_TAG.get(element.tag, "")


def _identifier(hint: str) -> str:
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", hint).lower())
    return "_".join(words) if words and len(words) <= 4 and not words[0][0].isdigit() else ""
