"""JavaScript's arithmetic, and its ways to print a number."""

import math
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Context, Decimal

from serrano_scrapy.serrano.limits import Failure
from serrano_scrapy.serrano.run import Run
from serrano_scrapy.serrano.values import NAN, UNDEFINED, Value, is_list, number_text, parse_float, to_integer

_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"


def divide(a: float, b: float) -> float:
    return a / b if b else a * math.copysign(math.inf, b)


def arithmetic(operation: Callable[[float, float], float]) -> Callable[[Run, Value, Value], Value]:
    def calculate(run: Run, a: Value, b: Value) -> Value:
        if type(a) is not list and type(b) is not list:
            return operation(parse_float(a), parse_float(b))
        count = len(a if type(a) is list else b)
        a, b = (map(parse_float, each) if type(each) is list else [parse_float(each)] * count for each in (a, b))
        try:
            return [operation(x, y) for x, y in zip(a, b, strict=True)]
        except ValueError:
            return NAN

    return calculate


def total(run: Run, items: Value) -> float:
    if not is_list(items):
        return NAN
    # Not sum(): from Python 3.12 it corrects rounding errors, which JavaScript does not.
    result = 0.0
    for item in items:
        result += parse_float(item)
    return result


def average(run: Run, items: Value) -> float:
    return divide(total(run, items), len(items)) if is_list(items) else NAN


def to_fixed(run: Run, number: float, digits: Value = 0) -> str:
    places = to_integer(digits)
    if not 0 <= places <= 100:
        raise Failure("toFixed takes 0 to 100 digits")
    if not abs(number) < 1e21:
        return number_text(number)
    return format(Decimal(number or 0).quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP, Context(prec=130)), "f")


def to_base(run: Run, number: float, radix: Value = UNDEFINED) -> str:
    base = to_integer(radix, 10)
    if not 2 <= base <= 36:
        raise Failure("toString takes a base from 2 to 36")
    if base == 10 or not math.isfinite(number):
        return number_text(number)
    # The fewest places that still tell the number from its neighbours.
    top, bottom = abs(float(number)).as_integer_ratio()
    places = 0
    while (scaled := (2 * top * base**places + bottom) // (2 * bottom)) / base**places != abs(number):
        places += 1
    digits = ""
    while scaled or len(digits) <= places:
        scaled, digit = divmod(scaled, base)
        digits = _DIGITS[digit] + digits
    return "-" * (number < 0) + (f"{digits[:-places]}.{digits[-places:]}" if places else digits)
