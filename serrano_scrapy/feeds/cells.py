"""Turns an item into the named cells of one CSV row."""

import re
from collections.abc import Container, Iterable
from typing import Any

from scrapy.utils.serialize import ScrapyJSONEncoder

_FORMULA = re.compile(r"[\t\r]|\s*[-=+@－＝＋＠].", re.DOTALL)
_NUMBER = re.compile(r" *[-+]?(?:[0-9]+(?:[.,][0-9]+)*\.?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?%? *")
_JSON = ScrapyJSONEncoder(ensure_ascii=False)


def defuse(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running the text as a formula."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def cell(value: Any) -> str:
    if isinstance(value, str):
        return defuse(value)
    if value is None:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, list | tuple | dict):
        return _JSON.encode(value)
    if isinstance(value, bytes):
        return defuse(value.decode(errors="backslashreplace"))
    return defuse(str(value))


def flatten(fields: Iterable[tuple[Any, Any]], whole: Container[str] = ()) -> dict[str, Any]:
    """Values by dotted name. An object whose name is in `whole` is left as it is."""
    flat: dict[str, Any] = {}

    def visit(prefix: str, pairs: Iterable[tuple[Any, Any]]) -> None:
        for key, value in pairs:
            name = path = f"{prefix}{key}"
            if isinstance(value, dict) and value and path not in whole:
                visit(f"{path}.", value.items())
                continue
            copy = 1
            while name in flat:  # {"a.b": 1, "a": {"b": 2}}
                copy += 1
                name = f"{path} ({copy})"
            flat[name] = value

    visit("", fields)
    return flat
