"""Changes to the members of JSON objects that leave the rest of the text, with its comments, as it is."""

import json
import re
from typing import Any, NamedTuple

from serrano_scrapy.serrano.source import TOKEN

Path = tuple[str, ...]


class _Span(NamedTuple):
    key: int
    start: int
    end: int


def put(text: str, path: Path, value: Any, before: str | None = None) -> str:
    """Sets a member. A new one goes `before` a sibling, or last."""
    spans, indent = _spans(text), "\n" + "  " * len(path)
    written = _write(value).replace("\n", indent)
    if span := spans.get(path):
        return text[: span.start] + written + text[span.end :]
    member = f"{_write(path[-1])}: {written}"
    if before:
        place = spans[(*path[:-1], before)].key
        return f"{text[:place]}{member},{indent}{text[place:]}"
    if ends := [span.end for other, span in spans.items() if other and other[:-1] == path[:-1]]:
        return f"{text[: max(ends)]},{indent}{member}{text[max(ends) :]}"
    parent = spans[path[:-1]]
    return f"{text[: parent.end - 1].rstrip()}{indent}{member}{indent[:-2]}{text[parent.end - 1 :]}"


def rename(text: str, path: Path, name: str) -> str:
    span = _spans(text)[path]
    return f"{text[: span.key]}{_write(name)}: {text[span.start :]}"


def remove(text: str, path: Path) -> str:
    span = _spans(text)[path]
    head, tail = text[: span.key], text[span.end :]
    if comma := re.match(r"\s*,\s*", tail):
        return head + tail[comma.end() :]
    return head.rstrip().removesuffix(",") + tail


def _write(value: Any) -> str:
    """A directive takes one line; a list of them, one line each."""
    if isinstance(value, tuple):
        return "[" + ",".join(f"\n  {_write(each)}" for each in value) + "\n]"
    return json.dumps(value, ensure_ascii=False)


def _spans(text: str) -> dict[Path, _Span]:
    """Of valid JSON: where each value is that lies in objects only."""
    tokens = [token for token in TOKEN.finditer(text) if token[0][0] not in "\n/,"]
    tokens.reverse()
    spans: dict[Path, _Span] = {}

    def read(path: Path | None, key: int) -> None:
        first = last = tokens.pop()
        if first[0] in "[{":
            while tokens[-1][0] not in "]}":
                name = tokens.pop() if first[0] == "{" else None
                read((*path, json.loads(name[0])) if name and path is not None else None, name.start() if name else 0)
            last = tokens.pop()
        if path is not None:
            spans[path] = _Span(key, first.start(), last.end())

    read((), 0)
    return spans
