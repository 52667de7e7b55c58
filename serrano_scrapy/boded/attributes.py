"""The kinds of attribute. An element declares its attributes once, for the reader and the XML Schema alike."""

import math
from collections.abc import Callable
from dataclasses import MISSING, dataclass, field, fields
from typing import Any

from serrano_scrapy.boded.expressions import Selector, Template
from serrano_scrapy.boded.keys import Key
from serrano_scrapy.cleaning.json_paths import json_path
from serrano_scrapy.cleaning.locales import named_locale
from serrano_scrapy.cleaning.patterns import Pattern
from serrano_scrapy.dom.css import compile_css
from serrano_scrapy.dom.xpath import compile_xpath
from serrano_scrapy.errors import unknown

TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@dataclass(frozen=True)
class AttributeKind:
    parse: Callable[[str], Any]  # raises ValueError with the cause
    schema_type: str = "string"
    choices: tuple[str, ...] = ()


def choice(what: str, *choices: str) -> AttributeKind:
    by_lower = {each.lower(): each for each in choices}

    def parse(text: str) -> str:
        if text.strip().lower() not in by_lower:
            raise ValueError(unknown(what, text, choices))
        return by_lower[text.strip().lower()]

    return AttributeKind(parse, choices=choices)


def _name(text: str) -> str:
    if not text.strip():
        raise ValueError("it is empty")
    return text.strip()


def _flag(text: str) -> bool:
    if text.strip().lower() not in TRUTH:
        raise ValueError(f"{text!r} is neither true nor false")
    return TRUTH[text.strip().lower()]


def _once(text: str) -> str:
    word = text.strip().lower()
    if word != "ever" and word not in TRUTH:
        raise ValueError(f"{text!r} is neither true nor false nor ever")
    return word if word == "ever" else "true" * TRUTH[word]


def _positive(convert: Callable[[str], float], what: str) -> Callable[[str], float]:
    def parse(text: str) -> float:
        try:
            number = convert(text)
        except ValueError:
            number = 0
        if not 0 < number < math.inf:
            raise ValueError(f"{text!r} is not {what} above 0")
        return number

    return parse


NAME = AttributeKind(_name)
TEXT = AttributeKind(str)
TEMPLATE = AttributeKind(Template)
FLAG = AttributeKind(_flag, choices=("true", "false"))
ONCE = AttributeKind(_once, choices=("true", "false", "ever"))
KEY = AttributeKind(Key.parse)
COUNT = AttributeKind(_positive(int, "a whole number"), "positiveInteger")
SECONDS = AttributeKind(_positive(float, "a number of seconds"), "decimal")
PATTERN = AttributeKind(Pattern)
JMESPATH = AttributeKind(json_path)
LOCALE = AttributeKind(named_locale)
XPATH = AttributeKind(lambda text: Selector(compile_xpath(text)))
CSS = AttributeKind(lambda text: Selector(compile_css(text)))
FLAG_OR_CSS = AttributeKind(
    lambda text: TRUTH[text.strip().lower()] if text.strip().lower() in TRUTH else CSS.parse(text)
)
RENDER = choice("render mode", "auto", "always", "if-needed", "never")


def attribute(default: Any = MISSING, **spellings: AttributeKind) -> Any:
    """A field that is read from one of these attributes. A trailing underscore lets a keyword be a name."""
    return field(default=default, metadata={"spellings": {name.rstrip("_"): kind for name, kind in spellings.items()}})


@dataclass(frozen=True)
class Declared:
    field: str
    spellings: dict[str, AttributeKind]
    required: bool


def declared(element: type) -> list[Declared]:
    attributes = (each for each in fields(element) if "spellings" in each.metadata)
    return [Declared(each.name, each.metadata["spellings"], each.default is MISSING) for each in attributes]
