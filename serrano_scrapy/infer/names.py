"""Tells the names that an author chose from those that a tool made, and writes them as CSS."""

import re
from enum import Enum, auto
from functools import lru_cache

from serrano_scrapy.dom.page import Element


class NameKind(Enum):
    MEANING = auto()  # Says what the element is.
    LOOK = auto()  # Says how it is drawn.
    STATE = auto()  # Comes and goes.
    GENERATED = auto()  # Changes with the site's next build.
    NUMBERED = auto()  # Changes from one record to the next.


# What a test costs: the cheapest selector that is exact is the one written. A class that a tool made may be gone after
# the site's next build, and then finds nothing. That is better than a position, which finds something else.
GOOD, GENERATED, FAIR, LOOK, POSITION, STATE = 1.0, 2.0, 2.5, 3.8, 5.0, 8.0
_CLASS_COSTS = {NameKind.MEANING: GOOD, NameKind.GENERATED: GENERATED, NameKind.LOOK: LOOK, NameKind.STATE: STATE}

_ATTRIBUTES = {
    **dict.fromkeys(("itemprop", "data-testid", "data-test", "data-test-id", "data-qa", "data-cy"), 0.9),
    **dict.fromkeys(("name", "property", "data-field", "data-label", "itemtype"), 1.2),
    **dict.fromkeys(("rel", "role", "type"), FAIR),
}
_CAPTIONS = {"aria-label": 2.0, "title": 2.0, "placeholder": 2.0, "alt": 2.0, "href": LOOK}
_STATES = ("aria-current", "disabled")
_CONTROLS = ("button", "input", "select", "textarea")
_EMPTY_RELS = re.compile(r"nofollow|noopener|noreferrer|ugc|external")
_TOOL = re.compile(r"(css|sc|jsx|svelte|emotion|astro|ng|makeStyles|radix|headlessui|mui)-|(jss|ember)\d|_\w{5,}$")
_MODULE = re.compile(r"_?([A-Za-z][A-Za-z-]*(?:_{1,2}[A-Za-z][A-Za-z-]*?)+_{1,3})(?=[a-z]*[A-Z\d])[\w-]{5,8}")
_STATE = re.compile(
    r"(is|has)-.*|first|last|alt|(.*[-_])?(active|selected|current|open|closed|hover|focus(ed)?|disabled|hidden|visible|"
    r"show|odd|even|loaded|loading|lazy\w*|expanded|collapsed|checked|visited|highlight(ed)?)|row[0-2]"
)
_LOOK = re.compile(
    r".*[:/\[].*|-?[mp][trblxyse]?-(\d.*|auto|px|(sm|md|lg|xl)-.*)|"
    r"(col|d|w|h|g|bg|gap|text|font|flex|grid|items|justify|align|self|border|rounded|shadow|space|leading|tracking|"
    r"max|min|z|opacity|overflow|float|pull|fa|fs|fw|u|object|cursor|transition|ring|btn)-"
    r"(\d.*|\w+-\d+|.?.?(xs|sm|md|lg|xl)(-.*)?|[a-z]|auto|full|none|center|left|right|start|end|between|top|bottom|"
    r"bold|semibold|medium|light|normal|base|white|black|dark|muted|primary|secondary|default|flex|block|col|row|wrap|"
    r"tight|cover|pointer|hidden|inline.*|[wh]-.*)|"
    r"flex|grid|block|inline(-.*)?|relative|absolute|fixed|sticky|clearfix|container(-fluid)?|wrapper|inner|col|btn|"
    r"border|rounded|shadow|truncate|underline|uppercase|italic|bold|small|large|left|right|center|group|transition"
)
_PLAIN = re.compile(r"-?[A-Za-z_][\w-]*", re.ASCII)


@lru_cache(maxsize=8192)
def kind_of(name: str) -> NameKind:
    """What sort of class name this is."""
    if _LOOK.fullmatch(name):
        return NameKind.LOOK
    if re.search(r"[-_]\d+$", name) and not _TOOL.match(name):
        return NameKind.NUMBERED
    if _TOOL.match(name) or any(map(_is_hash, re.split(r"[-_]+", name))):
        return NameKind.GENERATED
    if re.search(r"__(?=\w*[A-Z])(?![A-Z]?[a-z]{3,}([A-Z][a-z]{2,})*$)[\w-]{5}$", name):
        return NameKind.GENERATED
    return NameKind.STATE if _STATE.fullmatch(name) else NameKind.MEANING


def _is_hash(piece: str) -> bool:
    if re.search(r"\d{3}", piece) or (len(piece) > 4 and re.search(r"\d[A-Za-z]", piece)):
        return True
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]", piece)
    scrambled = len(words) > 2 and not piece.isupper() and len(piece) / len(words) < 2.7
    return scrambled or (len(piece) > 5 and piece.isascii() and not re.search("[aeiouy]", piece, re.IGNORECASE))


def module_stem(name: str) -> str | None:
    """Of a class such as Card_title__3xYz1, the part that its author chose."""
    module = _MODULE.fullmatch(name)
    return module[1] if module else None


def classes(element: Element) -> list[str]:
    return (element.get("class") or "").split()


def stable_id(element: Element) -> str | None:
    name = element.get("id") or ""
    is_stable = _PLAIN.fullmatch(name) and not re.search(r"\d$|\d\d", name) and kind_of(name) is not NameKind.GENERATED
    return name if is_stable else None


def quoted(text: str) -> str:
    """A CSS string, in the quotes that need no escape in JSON or in an XML attribute."""
    return "'" + re.sub(r"['\\]", r"\\\g<0>", text) + "'"


def tests_for(element: Element, *, captions: bool = False) -> dict[str, float]:
    """The simple selectors that name an element, each with its cost."""
    tests: dict[str, float] = {}
    if name := stable_id(element):
        tests[f"#{name}"] = 0.8
    for name in classes(element):
        kind = kind_of(name)
        if kind is NameKind.GENERATED and (stem := module_stem(name)):
            tests[f"[class*={quoted(stem)}]"] = GENERATED - 0.2
        elif kind in _CLASS_COSTS and _PLAIN.fullmatch(name):
            tests[f".{name}"] = _CLASS_COSTS[kind]
    tests |= {f"[{name}]": STATE for name in _STATES if element.get(name) is not None}
    costs = _ATTRIBUTES | _CAPTIONS if captions or element.tag in _CONTROLS else _ATTRIBUTES
    for attribute, value in element.items():
        if attribute in costs and _is_wording(text := str(value)):
            cost = 0.7 if attribute == "rel" and text in ("next", "prev", "author") else costs[str(attribute)]
            tests[f"[{attribute!s}={text if _PLAIN.fullmatch(text) else quoted(text)}]"] = cost
    return tests


def _is_wording(value: str) -> bool:
    return 0 < len(value) < 50 and value.isprintable() and not re.search(r"\d", value) and not _EMPTY_RELS.search(value)
