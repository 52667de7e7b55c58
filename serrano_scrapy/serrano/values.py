"""JavaScript's values, and its rules for converting and comparing them.

null is None, an array a list, an object a dict, and a number an int or a float.
"""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from serrano_scrapy.dom.css_tree import text_content
from serrano_scrapy.dom.page import Element
from serrano_scrapy.serrano.dates import Date
from serrano_scrapy.serrano.limits import MAX_ITEMS, Failure, check_items, check_text

Value = Any
NAN = math.nan
SPACE = "\t\n\v\f\r \xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff" + "".join(map(chr, range(0x2000, 0x200B)))

_DECIMAL = r"[+-]?(?:Infinity|(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)"
_leading_number = re.compile(f"[{SPACE}]*({_DECIMAL})").match
_other_base = re.compile("0(?:x[0-9a-f]{1,250}|o[0-7]{1,250}|b[01]{1,1000})", re.IGNORECASE).fullmatch


class _Undefined:
    def __bool__(self) -> bool:
        return False

    def __repr__(self) -> str:
        return "undefined"


UNDEFINED: Value = _Undefined()


class Selection(tuple[Element, ...]):
    """A jQuery object: a list of elements that commands do not map over."""

    __slots__ = ()


@dataclass(frozen=True, eq=False)
class RegExp:
    source: str
    flags: str


@dataclass(frozen=True, eq=False)
class BrowserObject:
    """One of the browser's own objects."""

    name: str


WINDOW, DOCUMENT, LOCATION = BrowserObject("window"), BrowserObject("document"), BrowserObject("location")

_KINDS: dict[type, str] = {
    _Undefined: "undefined",
    type(None): "null",
    bool: "boolean",
    int: "number",
    float: "number",
    str: "string",
    list: "array",
    dict: "object",
    Selection: "selection",
    RegExp: "RegExp",
    Date: "Date",
}
_PRIMITIVES = frozenset((_Undefined, type(None), bool, int, float, str))


def kind_of(value: Value) -> str:
    return _KINDS.get(type(value)) or (value.name if type(value) is BrowserObject else "element")


def describe(value: Value) -> str:
    kind = kind_of(value)
    return kind if is_nothing(value) else f"{'an' if kind[0] in 'aeo' else 'a'} {kind}"


def is_nothing(value: Value) -> bool:
    return value is None or value is UNDEFINED


def is_list(value: Value) -> bool:
    return type(value) is list or type(value) is Selection


def is_number(value: Value) -> bool:
    return type(value) is float or type(value) is int


def as_double(number: float) -> float:
    """A Python int can be more exact, and larger, than any JavaScript number."""
    if abs(number) <= 2**53 or isinstance(number, float):
        return number
    return float(number) if abs(number) < 1e308 else math.inf if number > 0 else -math.inf


def truthy(value: Value) -> bool:
    return type(value) not in _PRIMITIVES or (bool(value) and value == value)


def selection_text(elements: Sequence[Element]) -> str:
    if len(elements) == 1 and not len(elements[0]):
        return elements[0].text or text_content(elements[0])  # an empty slot may show something
    return "".join(map(text_content, elements))


def element_as_text(value: Value) -> Value:
    """An element's or a selection's text. Other values are kept."""
    if type(value) is Selection:
        return selection_text(value)
    return text_content(value) if isinstance(value, Element) else value


def as_text(value: Value) -> str:
    """The subject of a text command."""
    if type(value) is not str and type(value := element_as_text(value)) is not str:
        raise Failure(f"expected text, not {describe(value)}")
    return value


def number_text(number: float) -> str:
    if number != number:
        return "NaN"
    if math.isinf(number):
        return "Infinity" if number > 0 else "-Infinity"
    if abs(number) < 2**53 and number == int(number):
        return str(int(number))
    shortest = Decimal(repr(float(number))).normalize()
    return format(shortest, "f" if 1e-6 <= abs(number) < 1e21 else "e")


def to_string(value: Value) -> str:
    kind = type(value)
    if kind is str:
        return value
    if kind is float or kind is int:
        return number_text(value)
    if kind is bool:
        return "true" if value else "false"
    if kind is list:
        return join(value, ",")
    if kind is RegExp:
        return f"/{value.source}/{value.flags}"
    if kind is Date:
        return value.text()
    if kind is dict or kind is BrowserObject:
        return "[object Object]"
    return kind_of(value) if is_nothing(value) else element_as_text(value)


def join(items: Iterable[Value], separator: str) -> str:
    # Nested arrays may share their parts, so a small value can stand for a vast text.
    visited = 0

    def joined(items: Iterable[Value], separator: str) -> str:
        nonlocal visited
        parts, length = [], 0
        for item in items:
            visited += 1
            part = joined(item, ",") if type(item) is list else "" if is_nothing(item) else to_string(item)
            length += len(part)
            check_text(length)
            check_items(visited)
            length += len(separator)
            parts.append(part)
        return separator.join(parts)

    return joined(items, separator)


def flatten(items: list[Value]) -> Iterator[Value]:
    stack = items[::-1]
    for _ in range(MAX_ITEMS + 1):
        if not stack:
            return
        item = stack.pop()
        if type(item) is list:
            stack += reversed(item)
            check_items(len(stack))
        else:
            yield item
    check_items(math.inf)


def concat(parts: Iterable[Value]) -> list[Value]:
    joined: list[Value] = []
    for part in parts:
        joined += part if type(part) is list else [part]
        check_items(len(joined))
    return joined


def to_number(value: Value) -> float:
    if type(value) is Date:
        return value.time
    if value is UNDEFINED:
        return NAN
    if type(value) is not str and type(value) in _PRIMITIVES:
        return 0.0 if value is None else float(value)
    text = to_string(value).strip(SPACE)
    if (found := _leading_number(text)) and found.end() == len(text):
        return float(text)
    return float(int(text, 0)) if _other_base(text) else NAN if text else 0.0


def parse_float(value: Value) -> float:
    if type(value) is float or type(value) is int:
        return float(value)
    text = value if type(value) is str else to_string(value)
    if text.isascii() and text.replace(".", "", 1).isdigit():
        return float(text)
    found = _leading_number(text)
    return float(found[1]) if found else NAN


def to_integer(value: Value, default: int = 0) -> int:
    """A position or a count. Infinity is held as a number past any real length."""
    if type(value) is int:
        return value
    if value is UNDEFINED:
        return default
    number = to_number(value)
    return int(max(-(2.0**53), min(number, 2.0**53))) if number == number else 0


def identity(value: Value) -> object:
    """A key that is equal for two values just when they are ``===``."""
    if type(value) not in _PRIMITIVES:
        return ("object", id(value))
    return (kind_of(value), value) if value == value else object()


def loosely_equal(a: Value, b: Value) -> bool:
    a, b = element_as_text(a), element_as_text(b)
    if is_nothing(a) or is_nothing(b):
        return is_nothing(a) and is_nothing(b)
    if type(a) not in _PRIMITIVES and type(b) not in _PRIMITIVES:
        return a is b
    a, b = (each if type(each) in _PRIMITIVES else to_string(each) for each in (a, b))
    return a == b if type(a) is str and type(b) is str else to_number(a) == to_number(b)


def sort_key(text: str) -> bytes:
    """JavaScript orders strings by UTF-16 code unit."""
    return text.encode("utf-16-be", "surrogatepass")


def compare(holds: Callable[[Any, Any], bool], a: Value, b: Value) -> bool:
    a, b = (each if type(each) in _PRIMITIVES or type(each) is Date else to_string(each) for each in (a, b))
    if type(a) is str and type(b) is str:
        return holds(sort_key(a), sort_key(b))
    return holds(to_number(a), to_number(b))
