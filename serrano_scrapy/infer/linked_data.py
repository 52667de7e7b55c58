"""The thing that a page describes in JSON-LD, as JMESPath expressions for its values."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from serrano_scrapy.dom.css import compile_css
from serrano_scrapy.dom.page import Page
from serrano_scrapy.infer.naming import identifier

SCRIPTS = "script[type='application/ld+json']"
_OF_THE_SITE = {"WebSite", "WebPage", "BreadcrumbList", "SiteNavigationElement", "ImageObject", "ItemList"}
_MOST_FIELDS = 20
_DEEPEST = 2


class LinkedData(NamedTuple):
    type: str
    paths: dict[str, str]  # by the name of the field


def linked_data(page: Page) -> LinkedData | None:
    """The thing with the most values. It is found by its type, since other pages may have it elsewhere."""
    found: list[LinkedData] = []
    for script in compile_css(SCRIPTS)(page):
        with suppress(ValueError, RecursionError):
            found += _things(json.loads(script.text or ""))
    return max((each for each in found if each.paths), key=lambda each: len(each.paths), default=None)


def _things(data: object) -> Iterator[LinkedData]:
    is_graph = isinstance(data, dict) and "@graph" in data
    things = data["@graph"] if isinstance(data, dict) and is_graph else data
    for thing in things if isinstance(things, list) else [things]:
        if not isinstance(thing, dict):
            continue
        if isinstance(kind := thing.get("@type"), str) and kind.isalnum() and kind not in _OF_THE_SITE:
            start = f"""to_array({'"@graph"' if is_graph else "@"})[?"@type"=='{kind}'] | [0]"""
            paths = {name: start + path for name, path in _values(thing, "", 1)}
            yield LinkedData(kind, dict(list(paths.items())[:_MOST_FIELDS]))


def _values(thing: dict[str, object], prefix: str, depth: int) -> Iterator[tuple[str, str]]:
    for key, value in thing.items():
        if not re.fullmatch(r"[A-Za-z]\w*", key, re.ASCII):
            continue
        name, members = identifier(f"{prefix} {key}"), value if isinstance(value, list) else [value]
        if not members or not isinstance(members[0], dict):
            yield name, f".{key}"
        elif depth < _DEEPEST:
            step = f".{key}[]" if isinstance(value, list) else f".{key}"
            yield from ((inner, step + path) for inner, path in _values(members[0], name, depth + 1))
