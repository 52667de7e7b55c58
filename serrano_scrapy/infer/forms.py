"""The forms in which values can be read, and which of them lose nothing."""

import re
from collections.abc import Sequence

from serrano_scrapy.dom.links import link_around
from serrano_scrapy.dom.page import Element
from serrano_scrapy.dom.text import text_of

_CURRENCY = r"(?:[A-Z]{0,2}[$€£¥₹₩₽]|USD|EUR|GBP|CHF|kr\.?|zł)"
_DIGITS = r"-?(?:0|[1-9]\d{0,11}|[1-9]\d{0,2}(?:[,. ]\d{3})+)(?:[.,](\d+))?"
_PRICE = re.compile(rf"{_CURRENCY} ?{_DIGITS}|{_DIGITS} ?{_CURRENCY}")
_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,11}|[1-9]\d{0,2}(?:,\d{3})+)(?:\.(\d+))?")
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_DATE = re.compile(rf"\d{{4}}-\d\d-\d\d(?:[T ]\d\d:\d\d\S*)?|(?:{_MONTH} {_DAY}|{_DAY} {_MONTH}),? \d{{4}}")
# Where a script keeps the real image until it is scrolled to. It stays there afterwards, so it comes first.
_SOURCES = ("data-src", "data-original", "data-lazy-src", "src", "data-srcset", "srcset")


def is_price(text: str) -> bool:
    return bool(_PRICE.fullmatch(text))


def type_of(values: Sequence[Element]) -> str | None:
    """number or date, if every value is one and nothing else."""
    if values and all(_DATE.fullmatch(value.get("datetime", "")) for value in values):
        return "date"
    if not (texts := [text for text in map(text_of, values) if text]):
        return None
    if all(map(_DATE.fullmatch, texts)):
        return "date"
    if all(map(is_price, texts)):
        return "number" if len({re.sub(r"[-\d., ]", "", text) for text in texts}) == 1 else None
    numbers = [number for number in map(_NUMBER.fullmatch, texts) if number]
    # Among 3.9 and 3.10, the last digit counts: they are versions.
    decimals = [number[1] or "" for number in numbers]
    is_version = len(set(map(len, decimals))) > 1 and any(each[1:].endswith("0") for each in decimals)
    return "number" if len(numbers) == len(texts) and not is_version else None


def link_of(value: Element) -> Element | None:
    """The link around a value, or the only one in it."""
    if (link := link_around(value)) is not None:
        return link
    inside = [link for link in value.iter("a") if link.get("href")]
    return inside[0] if len(inside) == 1 else None


def source_of(images: Sequence[Element]) -> str | None:
    """The attribute that has the real URL of each image."""

    def is_real(link: str) -> bool:
        return bool(link.strip()) and not link.startswith("data:")

    return next((name for name in _SOURCES if all(is_real(image.get(name, "")) for image in images)), None)
