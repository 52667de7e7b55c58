"""The first date in a text, as ISO 8601 with no more precision than the text has."""

import re
import time
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from datetime import UTC, date, datetime

lazy from dateparser.data import language_order
lazy from dateparser.date import DateDataParser
lazy from dateparser.search import search_dates

from serrano_scrapy.cleaning.locales import Locale
from serrano_scrapy.errors import PageError

# Seconds since 1970. A fixture sets it, so that its items stay the same.
FROZEN_TIME: ContextVar[float] = ContextVar("FROZEN_TIME")
SEARCHED_LENGTH = 500

_ISO = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?:Z|[+-]\d\d:?\d\d)?(?!\s?[a-zA-Z]|[\d:])")
_NUMERIC = re.compile(r"(?<![\d./-])(\d{1,4})([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d?)(?!\d|[./]\d)")
_CLOCK = re.compile(r"\d[:h]\d\d|\d ?[ap]\.?m\b", re.IGNORECASE)
_YEAR = re.compile(r"(?<!\d)(?:1[5-9]|20)\d\d(?!\d)")
_LENGTHS = {"year": 4, "month": 7, "week": 10, "day": 10}


def first_date(text: str, locale: Callable[[], Locale]) -> str | None:
    """Raises PageError if the day cannot be told from the month."""
    text = " ".join(text[:SEARCHED_LENGTH].split())
    if text.isdecimal():
        return _from_digits(text)
    if found := _ISO.search(text):
        with suppress(ValueError):
            return datetime.fromisoformat(found[0]).isoformat()
    if not (found := _NUMERIC.search(text)):
        may_be_date = _YEAR.search(text) or _has_letters(text)  # and 03/04 is not March 2004
        return _from_words(text, locale(), {}) if may_be_date else None
    if _YEAR.search(before := text[: found.start()]) and (earlier := _from_words(before, locale(), {})):
        return earlier
    if not (day := _numeric_day(found, locale)):
        return None
    if not _CLOCK.search(text):
        return day.isoformat()
    spelt = f"{text[: found.start()]}{day.isoformat()}{text[found.end() :]}"
    moment = _from_words(spelt, locale(), {"DATE_ORDER": "YMD"})
    return moment if moment and moment.startswith(day.isoformat()) else day.isoformat()


def _has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))


def _from_digits(digits: str) -> str | None:
    """A year, a day, or seconds or milliseconds since 1970."""
    if len(digits) in (10, 13):
        return datetime.fromtimestamp(int(digits[:10]), UTC).isoformat()
    with suppress(ValueError):
        return date.fromisoformat(digits).isoformat()
    return digits if len(digits) == 4 else None


def _numeric_day(found: re.Match[str], locale: Callable[[], Locale]) -> date | None:
    parts = found[1], found[3], found[4]
    orders = ["YMD"] if len(parts[0]) > 2 else ["DMY", "MDY"]
    if len(parts[0]) == 2 and len(parts[2]) < 4 and locale().day_order == "YMD":
        orders = ["YMD"]
    days = {order: day for order in orders if (day := _day(dict(zip(order, parts, strict=True))))}
    if len(set(days.values())) < 2:
        return next(iter(days.values()), None)
    if day := days.get(locale().day_order):
        return day
    raise PageError(
        f"the date {found[0]} may be {days['DMY']} or {days['MDY']}: name a locale with its region, "
        "such as en-GB or en-US, in <BODED locale> or after !isoDate"
    )


def _day(parts: dict[str, str]) -> date | None:
    year = "%Y" if len(parts["Y"]) == 4 else "%y"
    try:
        return datetime.strptime(f"{parts['Y']} {parts['M']} {parts['D']}", f"{year} %m %d").date()
    except ValueError:
        return None


def _from_words(text: str, locale: Locale, settings: dict[str, object]) -> str | None:
    # Pages leave English dates under any lang.
    if locale.language in language_order:
        return _in_languages(text, list(dict.fromkeys([locale.language, "en"])), settings)
    # Trying every language is slow, so it takes a year to make that worth while.
    in_english = _in_languages(text, ["en"], settings)
    return _in_languages(text, None, settings) if not in_english and _YEAR.search(text) else in_english


def _in_languages(text: str, languages: list[str] | None, settings: dict[str, object]) -> str | None:
    # The library keeps each distinct set of settings, so the clock goes by the minute.
    now = datetime.fromtimestamp(FROZEN_TIME.get(time.time()), UTC).replace(second=0, microsecond=0, tzinfo=None)
    settings = settings | {"RELATIVE_BASE": now, "RETURN_TIME_AS_PERIOD": True, "REQUIRE_PARTS": ["year"]}
    parser = DateDataParser(languages=languages, settings=settings)
    try:
        found = parser.get_date_data(text)
        if not found.date_obj and any(map(str.isdecimal, text)):
            # Where a year is written, "5 min read" is not the date. Where none is, only a whole date will do.
            has_year = bool(_YEAR.search(text))
            parts = [
                part for part, _ in search_dates(text, languages, settings | {"STRICT_PARSING": not has_year}) or ()
            ]
            if has_year:
                parts = [part for part in parts if _YEAR.search(part) and (_has_letters(part) or _NUMERIC.search(part))]
            found = parser.get_date_data(parts[0]) if parts else found
    except ValueError, OverflowError:
        return None
    return str(found.date_obj.isoformat()[: _LENGTHS.get(found.period)]) if found.date_obj else None
