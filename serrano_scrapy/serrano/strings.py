"""JavaScript's string methods. Positions count UTF-16 code units, so an emoji has two."""

import re

from serrano_scrapy.serrano.limits import MAX_ITEMS, Failure, check_items, check_text
from serrano_scrapy.serrano.regexp import checked
from serrano_scrapy.serrano.run import Run
from serrano_scrapy.serrano.values import SPACE, UNDEFINED, RegExp, Value, join, to_integer, to_number, to_string

_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_DOLLAR = re.compile(r"\$[$&`']")


def units(text: str) -> str:
    """The text with one character for each code unit."""
    return text if text.isascii() else _ASTRAL.sub(_as_pair, text)


def _as_pair(found: re.Match[str]) -> str:
    high, low = divmod(ord(found[0]) - 0x10000, 0x400)
    return chr(0xD800 + high) + chr(0xDC00 + low)


def characters(text: str, errors: str = "surrogatepass") -> str:
    """Undoes `units`. `errors` says what becomes of half a pair."""
    if text.isascii() or not _SURROGATE.search(text):
        return text
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", errors)


def length(text: str) -> int:
    return len(units(text))


def trim(run: Run, text: str) -> str:
    return text.strip(SPACE)


def char_at(run: Run, text: str, at: Value = 0) -> str:
    index = to_integer(at)
    return units(text)[index : index + 1] if index >= 0 else ""


def concat(run: Run, text: str, *others: Value) -> str:
    return characters(join([text, *(other if type(other) is list else to_string(other) for other in others)], ""))


def _position(value: Value, text: str, default: int = 0) -> int:
    return max(0, min(to_integer(value, default), len(text)))


def index_of(run: Run, text: str, part: Value = UNDEFINED, start: Value = 0) -> int:
    text = units(text)
    return text.find(units(to_string(part)), _position(start, text))


def last_index_of(run: Run, text: str, part: Value = UNDEFINED, start: Value = UNDEFINED) -> int:
    text, part, number = units(text), units(to_string(part)), to_number(start)
    return text.rfind(part, 0, (_position(number, text) if number == number else len(text)) + len(part))


def _plain(part: Value) -> str:
    if type(part) is RegExp:
        raise Failure("expected text to look for, not a RegExp")
    return units(to_string(part))


def includes(run: Run, text: str, part: Value = UNDEFINED, start: Value = 0) -> bool:
    return index_of(run, text, _plain(part), start) >= 0


def starts_with(run: Run, text: str, part: Value = UNDEFINED, start: Value = 0) -> bool:
    text = units(text)
    return text.startswith(_plain(part), _position(start, text))


def ends_with(run: Run, text: str, part: Value = UNDEFINED, end: Value = UNDEFINED) -> bool:
    text = units(text)
    return text.endswith(_plain(part), 0, _position(end, text, len(text)))


def pad_start(run: Run, text: str, width: Value = 0, filler: Value = UNDEFINED) -> str:
    missing = to_integer(width) - length(text)
    filler = " " if filler is UNDEFINED else units(to_string(filler))
    if missing <= 0 or not filler:
        return text
    check_text(missing + len(text))
    return characters((filler * (missing // len(filler) + 1))[:missing] + text)


def slice_(run: Run, text: str, start: Value = 0, end: Value = UNDEFINED) -> str:
    text = units(text)
    return characters(text[to_integer(start) : to_integer(end, len(text))])


def substr(run: Run, text: str, start: Value = 0, count: Value = UNDEFINED) -> str:
    rest = units(text)[to_integer(start) :]
    return characters(rest[: _position(count, rest, len(rest))])


def substring(run: Run, text: str, start: Value = 0, end: Value = UNDEFINED) -> str:
    text = units(text)
    low, high = sorted((_position(start, text), _position(end, text, len(text))))
    return characters(text[low:high])


def split(run: Run, text: str, separator: Value = UNDEFINED, limit: Value = UNDEFINED) -> list[Value]:
    most = MAX_ITEMS + 1 if limit is UNDEFINED else min(to_integer(limit, -1) % 2**32, MAX_ITEMS + 1)
    if type(separator) is RegExp:
        parts = run.search.run("split", separator, text, most)
    elif separator is UNDEFINED:
        parts = [text][:most]
    elif separator := to_string(separator):
        parts = text.split(separator, most)[:most]
    else:
        parts = list(units(text)[:most])
    check_items(len(parts))
    return parts


def regexp(source: Value, flags: Value = UNDEFINED) -> RegExp:
    if type(source) is RegExp:
        if flags is UNDEFINED:
            return source
        source = source.source
    return checked("" if source is UNDEFINED else to_string(source), "" if flags is UNDEFINED else to_string(flags))


def match(run: Run, text: str, pattern: Value = UNDEFINED) -> Value:
    return run.search.run("match", pattern if type(pattern) is RegExp else regexp(pattern), text)


def execute(run: Run, pattern: RegExp, text: Value = UNDEFINED) -> Value:
    return run.search.run("exec", pattern, to_string(text))


def replace(run: Run, text: str, old: Value = UNDEFINED, new: Value = UNDEFINED) -> str:
    new = to_string(new)
    if type(old) is RegExp:
        replaced = run.search.run("replace", old, text, new)
        check_text(len(replaced))
        return replaced
    old = to_string(old)
    at = text.find(old)
    if at < 0:
        return text
    before, after = text[:at], text[at + len(old) :]
    meanings = {"$$": "$", "$&": old, "$`": before, "$'": after}
    dollars = _DOLLAR.findall(new) if "$" in new else ()
    check_text(len(before) + len(new) + len(after) + sum(len(meanings[dollar]) for dollar in dollars))
    return before + (_DOLLAR.sub(lambda found: meanings[found[0]], new) if dollars else new) + after
