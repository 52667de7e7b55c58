"""The first number in a text, such as a price."""

import re
from collections.abc import Callable
from decimal import Decimal

from serrano_scrapy.cleaning.locales import Locale

MAX_LENGTH = 100

_SCALES = {"k": 3, "K": 3, "thousand": 3, "M": 6, "million": 6, "bn": 9, "B": 9, "billion": 9}
_NUMBER = re.compile(
    r"""
    (?P<minus>(?<![\w)-])[-\u2212\u2013](?:[A-Z]{0,3}[$\u00a2-\u00a5\u20a0-\u20bf]\s?)?)?
    (?P<digits>
        \d{1,3}(?:[\ \u00a0\u2009\u202f'\u2019]\d{3}(?!\d))++(?:[.,]\d++)?
        | \d++(?:[.,]\d++)*+
        | (?<![\w.])\.\d++
    )
    (?:[eE](?P<exponent>[-+]?\d\d?)\b | (?P<scale>[kKMB]|bn|\s(?:thousand|million|billion))\b)?
    """,
    re.VERBOSE,
)
_GROUPED = re.compile(r"(?!0)\d{1,3}(?:([.,])\d{2,3})*?(?(1)\1|[.,])\d{3}")
_ARABIC_SEPARATORS = {0x066B: ".", 0x066C: "'"}


def first_number(text: str, locale: Callable[[], Locale]) -> int | float | None:
    """Only a text such as 1.299, which can be read in two ways, asks for the `locale`."""
    found = _NUMBER.search(text if text.isascii() else text.translate(_ARABIC_SEPARATORS))
    if not found or len(found["digits"]) > MAX_LENGTH:
        return None
    whole, fraction = _parts(found["digits"], lambda: _has_decimal_comma(locale(), text))
    if ("." in whole or "," in whole) and not _GROUPED.fullmatch(whole):
        return None  # a version or a date
    power = int(found["exponent"] or 0) + _SCALES.get((found["scale"] or "").strip(), 0)
    number = Decimal(f"{'-' if found['minus'] else ''}{re.sub(r'\D', '', whole)}.{fraction}0e{power}")
    return int(number) if number == number.to_integral_value() else float(number)


def _has_decimal_comma(locale: Locale, text: str) -> bool:
    return locale.decimal_comma if locale.language else text.rstrip().endswith("€")


def _parts(digits: str, has_decimal_comma: Callable[[], bool]) -> tuple[str, str]:
    """The whole part, with its separators, and the fraction."""
    at = max(digits.rfind("."), digits.rfind(","))
    if at < 0:
        return digits, ""
    whole, separator, fraction = digits[:at], digits[at], digits[at + 1 :]
    if separator in whole:
        return digits, ""
    if _GROUPED.fullmatch(digits) and (separator == ",") != has_decimal_comma():
        return digits, ""
    return whole, fraction
