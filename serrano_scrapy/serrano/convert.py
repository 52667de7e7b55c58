"""Turns the language's values into JSON and Python values, and back."""

import math
from collections.abc import Callable, Mapping
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from numbers import Real

from serrano_scrapy.dom.page import Element
from serrano_scrapy.dom.serialize import outer_html
from serrano_scrapy.serrano.dates import Date
from serrano_scrapy.serrano.limits import ITEM_SIZE, MAX_NESTING, MAX_OUTPUT, SMALL, Failure, check_items
from serrano_scrapy.serrano.members import PROPERTIES
from serrano_scrapy.serrano.run import Run
from serrano_scrapy.serrano.strings import characters
from serrano_scrapy.serrano.values import (
    UNDEFINED,
    BrowserObject,
    RegExp,
    Selection,
    Value,
    as_double,
    is_list,
    to_string,
)

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_FEW = 10
_TOO_DEEP = f"the value is nested over the limit of {MAX_NESTING} levels"


def _number(number: float) -> float:
    return int(number) if number.is_integer() and abs(number) <= 2**53 else number


def _json_leaf(value: Value) -> Value:
    kind = type(value)
    if kind is str:
        # Half a surrogate pair cannot be written as UTF-8.
        return value if value.isascii() else characters(value, "replace")
    if kind is float:
        return _number(value) if math.isfinite(value) else None
    if kind is Date:
        return value.iso() if value.valid else None
    if kind is RegExp:
        return _json_leaf(to_string(value))
    return outer_html(value) if isinstance(value, Element) else None if value is UNDEFINED else value


def _python_leaf(value: Value) -> Value:
    if type(value) is Date:
        return _EPOCH + timedelta(milliseconds=value.time) if value.valid else None
    return _number(value) if type(value) is float else None if value is UNDEFINED else value


def _copy(run: Run, value: Value, leaf: Callable[[Value], Value], room: int) -> tuple[Value, int]:
    """A deep copy and its size. Parts may be shared, so the copy can be vastly larger than the value."""
    size = items = 0

    def copy(value: Value, depth: int) -> Value:
        nonlocal size, items
        if type(value) is BrowserObject:
            value = {name: read(run, value) for name, read in PROPERTIES[value.name].items()}
        if is_list(value) or type(value) is dict:
            if depth > MAX_NESTING:
                raise Failure(_TOO_DEEP)
            size, items = size + len(value) * ITEM_SIZE, items + len(value)
            check_items(items)
            if type(value) is dict:
                value = {characters(key, "replace"): copy(part, depth + 1) for key, part in value.items()}
            else:
                parts = [copy(part, depth + 1) for part in value]
                value = Selection(parts) if type(value) is Selection and leaf is _python_leaf else parts
        elif type(value := leaf(value)) is str:
            size += len(value)
        if size > room and size > SMALL:
            raise Failure(f"the page's output is over the limit of {MAX_OUTPUT:,} characters")
        return value

    return copy(value, 0), size


def to_json(run: Run, value: Value) -> Value:
    kind = type(value)
    if kind is float:
        return _number(value) if value.is_integer() else value if math.isfinite(value) else None
    if kind is list and len(value) <= _FEW:
        # The usual array is a few short texts.
        for item in value:
            if type(item) is not str or not item.isascii() or len(item) > SMALL // _FEW:
                break
        else:
            return value.copy()
    elif kind in (int, bool) or value is UNDEFINED or (kind is str and len(value) <= SMALL):
        return _json_leaf(value)
    result, size = _copy(run, value, _json_leaf, MAX_OUTPUT - run.output)
    run.output += size
    return result


def to_python(run: Run, value: Value) -> Value:
    """What a user's command gets."""
    return _copy(run, value, _python_leaf, MAX_OUTPUT)[0]


def from_python(value: object, depth: int = 0) -> Value:
    """A private copy of a value from a user's Python code or from a wrapper's data."""
    if depth > MAX_NESTING:
        raise Failure(_TOO_DEEP)
    if (
        value is None
        or value is UNDEFINED
        or isinstance(value, bool | Element | Selection | Date | RegExp | BrowserObject)
    ):
        return value
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, int):
        return as_double(int(value))
    if isinstance(value, Real | Decimal):
        return float(value)
    if isinstance(value, list | tuple):
        return [from_python(part, depth + 1) for part in value]
    if isinstance(value, Mapping):
        return {str(key): from_python(part, depth + 1) for key, part in value.items()}
    if isinstance(value, date):
        moment = value if isinstance(value, datetime) else datetime.combine(value, time())
        return Date.at((moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH) // timedelta(milliseconds=1))
    raise Failure(f"a Python {type(value).__name__} is not a Serrano value")
