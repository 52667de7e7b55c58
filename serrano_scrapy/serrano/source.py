"""Reads a wrapper's JSON, and keeps the line of each value for the errors."""

import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any

import rapidjson

from serrano_scrapy.errors import WrapperError, odd_characters, unknown
from serrano_scrapy.serrano.limits import MAX_FILE_CHARACTERS, MAX_NESTING

Path = tuple[str | int, ...]

TOKEN = re.compile(r'"(?:[^"\\\n]++|\\.)*+"?|//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)|[\[\]{},\n]|[^\s\[\]{},:"/]+')
_PARSE_ERROR = re.compile(r"Parse error at offset (\d+): (.*?)\.?$")
_TOO_DEEP = f"nested over the limit of {MAX_NESTING} levels"


@dataclass(frozen=True, slots=True)
class Node:
    """A value of a wrapper, and where it stands."""

    value: Any
    file: str | None = None
    path: Path = ()
    lines: dict[Path, int] = field(default_factory=dict, repr=False)

    @property
    def line(self) -> int | None:
        return self.lines.get(self.path)

    def __getitem__(self, key: str | int) -> Node:
        return Node(self.value[key], self.file, (*self.path, key), self.lines)

    def __contains__(self, key: str) -> bool:
        return key in self.value

    def error(self, cause: str) -> WrapperError:
        place = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in self.path).removeprefix(".")
        return WrapperError(f"{cause} (at {place})" if place else cause, self.file, self.line)

    def expected(self, what: str) -> WrapperError:
        shown = json.dumps(self.value, ensure_ascii=False, default=repr)
        return self.error(f"expected {what}, not {shown if len(shown) <= 60 else shown[:57] + '...'}")

    def text(self, what: str) -> str:
        if not isinstance(self.value, str):
            raise self.expected(what)
        return self.value

    def items(self, what: str) -> list[Node]:
        if not isinstance(self.value, list):
            raise self.expected(what)
        return [self[index] for index in range(len(self.value))]

    def members(self, what: str, keys: Collection[str] | None = None) -> dict[str, Node]:
        if not isinstance(self.value, dict):
            raise self.expected(what)
        for key in self.value:
            if keys is not None and key not in keys and (key != "$schema" or self.path):
                raise self[key].error(unknown("key", str(key), keys))
        return {key: self[key] for key in self.value}

    def at_most_one(self, *keys: str) -> Node | None:
        given = [key for key in self.value if key in keys]
        if len(given) > 1:
            raise self[given[1]].error(f"{given[0]!r} and {given[1]!r} cannot be used together")
        return self[given[0]] if given else None


def read_text(text: str, file: str | None) -> Node:
    """Reads JSON that may have comments and trailing commas."""
    if len(text) > MAX_FILE_CHARACTERS:
        raise WrapperError(f"the wrapper is over the limit of {MAX_FILE_CHARACTERS:,} characters", file, 1)
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise WrapperError("bad JSON: a NUL character; save the file as UTF-8", file, line)
    # First, because the parser would recurse without end on deep input.
    lines, repeat = _find_lines(text, file)
    data = text.encode(errors="replace")
    try:
        value = rapidjson.loads(
            data, parse_mode=rapidjson.PM_COMMENTS | rapidjson.PM_TRAILING_COMMAS, number_mode=rapidjson.NM_NONE
        )
    except ValueError as error:
        found = _PARSE_ERROR.match(str(error))
        offset, cause = (int(found[1]), found[2]) if found else (0, str(error))
        hint = r"; write a backslash as \\" if "escape character" in cause else ""
        line = data.count(b"\n", 0, offset) + 1
        # A curly quote that should close a string is only missed further on.
        hint = (
            hint
            or odd_characters(data[offset : offset + 4].decode(errors="ignore"))
            or odd_characters(text.split("\n")[line - 1])
        )
        raise WrapperError(f"bad JSON: {cause[0].lower()}{cause[1:]}{hint}", file, line) from None
    if repeat:
        raise repeat
    return Node(value, file, (), lines)


def _tokens(text: str) -> Iterator[tuple[str, int]]:
    line = 1
    for token in TOKEN.findall(text):
        if token[0] in "\n/":
            line += token.count("\n")
        else:
            yield token, line


def _find_lines(text: str, file: str | None) -> tuple[dict[Path, int], WrapperError | None]:
    """The line of each value, and the first repeated key. Bad syntax is left for the parser to name."""
    lines: dict[Path, int] = {}
    repeat = None
    path: list[Any] = []  # Its last part is None while an object waits for a key.
    for token, line in _tokens(text):
        if token in "]}":
            del path[-1:]
        elif token == ",":
            path[-1:] = [last + 1 if isinstance(last, int) else None for last in path[-1:]]
        elif path and path[-1] is None and token not in "[{":
            path[-1] = _key(token)
            if not repeat and tuple(path) in lines:
                repeat = WrapperError(f"the key {token} is given twice; first on line {lines[tuple(path)]}", file, line)
        else:
            lines[tuple(path)] = line
            if token in "[{":
                path.append(0 if token == "[" else None)
                if len(path) > MAX_NESTING:
                    raise WrapperError(_TOO_DEEP, file, line)
    return lines, repeat


def _key(token: str) -> str:
    try:
        return str(json.loads(token)) if "\\" in token else token[1:-1]
    except ValueError:
        return token


def as_json(data: object) -> str:
    """The text of a wrapper given as Python data: a private copy, and a key for a cache."""
    try:
        return json.dumps(data, allow_nan=False)
    except RecursionError:
        raise WrapperError(_TOO_DEEP) from None
    except (TypeError, ValueError) as error:
        raise WrapperError(f"a wrapper must be JSON data: {error}") from None


def read_data(text: str) -> Node:
    """Reads what `as_json` wrote. Its values have no lines."""
    _find_lines(text, None)
    return Node(json.loads(text))
