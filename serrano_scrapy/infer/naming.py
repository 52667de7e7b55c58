"""Names for fields and services, from what the page calls things."""

import re
from collections.abc import Collection, Iterator
from itertools import count, islice

from serrano_scrapy.dom.page import Element, Page
from serrano_scrapy.dom.tables import column_of, is_cell
from serrano_scrapy.dom.text import text_of
from serrano_scrapy.infer.captions import label_of
from serrano_scrapy.infer.forms import is_price
from serrano_scrapy.infer.names import NameKind, classes, kind_of, module_stem, stable_id

_BY_TAG = {"img": "image", "time": "date", "address": "address", **{f"h{n}": "title" for n in range(1, 7)}}
_VAGUE = {"url", "a", "link", "item", "value", "cell", "row", "col", "field", "content", "text", "data", "app", "root"}
_LEVELS = 3
_MOST_WORDS = 6


def name_for(page: Page, element: Element, fallback: str = "text", by_label: bool = True) -> str:
    text = text_of(element)
    # What holds more than this value is named after something else.
    line = [element, *(node for node in islice(element.iterancestors(), _LEVELS - 1) if text_of(node) == text)]
    hints = [caption for node in line for caption in _captions(page, node, by_label)]
    hints += [hint for node in line for hint in _names(node) if identifier(hint) not in _VAGUE]
    return next(filter(None, map(identifier, hints)), "price" if is_price(text) else fallback)


def unused(name: str, taken: Collection[str]) -> str:
    lower = {each.lower() for each in taken}
    return next(each for n in count(1) if (each := name + str(n) * (n > 1)).lower() not in lower)


def _captions(page: Page, element: Element, by_label: bool) -> Iterator[str]:
    if is_cell(element) and (column := column_of(page, element)):
        yield column.heading
    if by_label and (label := label_of(element)) is not None:
        yield text_of(label)


def _names(element: Element) -> Iterator[str]:
    yield from (element.get(name, "") for name in ("itemprop", "data-field", "data-label", "data-testid", "name"))
    for name in classes(element):
        if kind_of(name) is NameKind.MEANING:
            yield name.rpartition("__")[2]
        elif stem := module_stem(name):
            yield stem.rstrip("_").rpartition("_")[2]
    yield stable_id(element) or ""
    yield _BY_TAG.get(element.tag, "")


def identifier(hint: str) -> str:
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", hint).lower())
    return "_".join(words) if 0 < len(words) <= _MOST_WORDS else ""
