"""The commands that come from the Magneto calendar: text with line breaks, times and event dates."""

import re

from serrano_scrapy.dom.page import Element
from serrano_scrapy.serrano.dates import DAY, INVALID, MINUTE, Date, now, parse_date
from serrano_scrapy.serrano.limits import Failure
from serrano_scrapy.serrano.run import Run
from serrano_scrapy.serrano.values import (
    SPACE,
    UNDEFINED,
    Selection,
    Value,
    as_text,
    element_as_text,
    is_list,
    is_number,
    truthy,
)

_FLAGS = re.ASCII | re.IGNORECASE
_TIME = re.compile(rf"(\d\d?)(?:[:.](\d\d))?[{SPACE}]?(?:([ap])m?\b)?", _FLAGS)
_D = r"\b([a-z]{3,9}\.? \d\d?, \d{4})"
_T = r"(\d\d?(?:[:.]\d\d)?(?: ?[ap]m?\b)?)"
_W = r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}"
_EVENTFUL_ONE_DAY = re.compile(rf"{_D} {_W} {_T}(?: - {_T})?", _FLAGS)
_EVENTFUL_DAYS = re.compile(rf"{_D} - {_D}(?: {_W} {_T} - {_W} {_T})?", _FLAGS)
_PINGG_ONE_DAY = re.compile(rf"{_D}, {_T}(?: - {_T})?", _FLAGS)
_PINGG_DAYS = re.compile(rf"{_D} @ {_T} to {_D} @ {_T}", _FLAGS)
_ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b", _FLAGS)
_SPACE_TAG = re.compile(r"\n|<img[^>]*>|<br ?/?>", re.IGNORECASE)
_TAG = re.compile(r"<[^>]*>")
_SPACES = re.compile(f"[{SPACE}]{{2,}}")


def to_date(value: Value) -> Date:
    value = element_as_text(value)
    if type(value) is Date:
        return value
    return Date.at(value) if is_number(value) else parse_date(value) if type(value) is str else INVALID


def text_with_breaks(run: Run, value: Value) -> str:
    if isinstance(value, Element):
        value = Selection([value])
    if type(value) is not Selection:
        return as_text(value)
    parts: list[str] = []
    stack: list[Element | str] = [part for element in reversed(value) for part in _content(element)]
    while stack:
        node = stack.pop()
        if isinstance(node, str):
            parts.append(node)
        elif isinstance(node.tag, str):
            if node.tag in ("div", "p", "br", "hr") and not node.attrib:
                parts.append("\n")
            stack += ["\n" if node.tag in ("div", "p") else "", *_content(node)]
    return re.sub(r"\n{3,}", "\n\n", "".join(parts))


def _content(element: Element) -> list[Element | str]:
    """Its text and children, last first."""
    return [*(part for child in reversed(element) for part in (child.tail or "", child)), element.text or ""]


def clean_up(run: Run, value: Value) -> str:
    if not truthy(value):
        return ""
    text = as_text(value).replace("\t", "")
    for tag, replacement in ((_SPACE_TAG, " "), (_TAG, "")):
        # No tag starts after the last ">", and looking for one there takes quadratic time.
        end = text.rfind(">") + 1
        text = tag.sub(replacement, text[:end]) + text[end:].replace("\n", " ")
    return _SPACES.sub(" ", text)


def _find_time(value: Value) -> tuple[int, int] | None:
    found = _TIME.search(as_text(value))
    if not found:
        return None
    hour, half = int(found[1]), (found[3] or "").lower()
    if half and hour <= 12:
        hour = hour % 12 + 12 * (half == "p")
    return hour, int(found[2] or 0)


def _time(value: Value) -> tuple[int, int]:
    if found := _find_time(value):
        return found
    raise Failure(f"no time in {as_text(value)[:100]!r}")


def _clock(value: Value) -> str:
    return "{}:{:02}".format(*_time(value))


def _minutes(value: Value) -> int:
    hour, minute = _time(value)
    return hour * 60 + minute


def parse_time(run: Run, value: Value) -> Value:
    hour, minute = _find_time(value) or (UNDEFINED, UNDEFINED)
    return {"hour": hour, "minute": minute}


def to_24_hours(run: Run, value: Value) -> str:
    return _clock(value)


def until(run: Run, start: Value, times: Value, as_date: Value = False) -> Value:
    if not is_list(times) or len(times) < 2:
        raise Failure("expected a list of two times")
    end = Date.at(to_date(start).time + (_minutes(times[1]) - _minutes(times[0])) * MINUTE % DAY)
    if truthy(as_date):
        return end
    if not end.valid:
        raise Failure("the start is not a date")
    return end.iso()


def _one_day(found: re.Match[str] | None) -> dict[str, Value]:
    if not found:
        return {}
    day, start, end = found.groups()
    event = {"start": f"{day} {_clock(start)}"}
    if end:
        last_day = Date.at(parse_date(day).time + DAY * (_minutes(end) < _minutes(start)))
        event["end"] = f"{last_day.day_text()} {_clock(end)}"
    return event


def _days(first: str, start: str, last: str, end: str) -> dict[str, Value]:
    return {"start": f"{first} {_clock(start)}", "end": f"{last} {_clock(end)}"}


def _whole_days(first: str, last: str) -> dict[str, Value]:
    return {"start": first, "end": last, "notimes": True}


def eventful_date(run: Run, value: Value) -> Value:
    text = " ".join(as_text(value).split())
    if found := _EVENTFUL_DAYS.search(text):
        first, last, start, end = found.groups()
        return _days(first, start, last, end) if start else _whole_days(first, last)
    return _one_day(_EVENTFUL_ONE_DAY.search(text))


def pingg_time(run: Run, value: Value) -> Value:
    text = _ORDINAL.sub("", " ".join(as_text(value).split()))
    found = _PINGG_DAYS.search(text)
    return _days(*found.groups()) if found else _one_day(_PINGG_ONE_DAY.search(text))


def imdb_date(run: Run, value: Value) -> Value:
    text = as_text(value)
    is_day = re.fullmatch(r"\d{4}-\d\d-\d\d", text.strip(SPACE))
    return _whole_days(text, text) if is_day and parse_date(text).time > now().time else {}
