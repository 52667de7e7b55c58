"""How a language and region write numbers and dates, by Unicode's CLDR."""

import re
from functools import lru_cache
from typing import NamedTuple

lazy import babel

from serrano_scrapy.dom.page import Element, Page


class Locale(NamedTuple):
    language: str = ""  # empty if it is not known
    decimal_comma: bool = False
    day_order: str = ""  # such as "DMY"; empty where the language alone does not tell


UNKNOWN_LOCALE = Locale()
SCRIPT_LOCALE = "<BODED locale>"  # its key in the context that a SCRAPE gives a wrapper; no variable has such a name


def named_locale(tag: str) -> Locale:
    """From a tag such as ``de`` or ``en-GB``. Raises ValueError."""
    if (locale := _locale(tag)) is UNKNOWN_LOCALE:
        raise ValueError(f"{tag!r} is no locale, such as en-GB, en-US or de")
    return locale


def language_of(page: Page, element: Element | None) -> str:
    """The nearest ``lang`` at or above the element."""
    line = (page.root,) if element is None else (element, *element.iterancestors())
    return next((tag for each in line if (tag := each.get("lang"))), "")


def lenient_locale(tag: str) -> Locale:
    return _locale(tag[:40]) if tag else UNKNOWN_LOCALE


@lru_cache(maxsize=256)
def _locale(tag: str) -> Locale:
    language, *rest = re.split("[-_]", tag.strip())
    for parts in (language, *rest), (language,):
        try:
            known = babel.Locale.parse("_".join(parts))
        except ValueError, babel.UnknownLocaleError:
            continue
        order = "".join(dict.fromkeys(re.findall("[DMY]", known.date_formats["short"].pattern.upper())))
        # English is written both ways, and most pages that say "en" have not chosen it for its dates.
        is_open = known.language == "en" and not known.territory
        return Locale(known.language, known.number_symbols["latn"]["decimal"] == ",", "" if is_open else order)
    return UNKNOWN_LOCALE
