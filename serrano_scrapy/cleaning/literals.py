"""The data in a text: JSON, or the object and array literals of a script. No code runs."""

import json
import math
import re
from contextlib import suppress
from dataclasses import dataclass, field

from serrano_scrapy.dom.page import Element, Page
from serrano_scrapy.dom.reading import TreeNode, source_text

type Json = bool | int | float | str | list[Json] | dict[str, Json] | None

MAX_DEPTH = 200

_TOKEN = re.compile(
    r"""
    (?P<skipped> (?<=[=(,:!&|?])\s?/(?![/*])(?:[^/\\\n]|\\.){1,500}+/ | \s++ | //[^\n]*+ | /\*.*?(?:\*/|\Z) )
    | (?P<string> "(?:[^"\\\n]++|\\.)*+"? | '(?:[^'\\\n]++|\\.)*+'? | `(?:[^`\\]++|\\.)*+`? )
    | (?P<number> 0[xX][0-9a-fA-F]{1,100} | (?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)? )
    | (?P<name> [\w$]++ )
    | (?P<mark> . )
    """,
    re.VERBOSE | re.DOTALL,
)
_JSON_START = re.compile(r'\{\s*+"|\[\s*+[{"]')
_ESCAPE = re.compile(r"\\(?:u\{([0-9a-fA-F]{1,5})\}|u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(\r\n|.))", re.DOTALL)
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": "", "\r\n": ""}
_CLOSERS = {"{": "}", "[": "]", "(": ")"}


def _finite(text: str) -> float | None:
    return number if math.isfinite(number := float(text)) else None


_decoder = json.JSONDecoder(strict=False, parse_float=_finite, parse_constant=_finite)


def parse_json(text: str) -> Json:
    """Raises ValueError. NaN is null, and a string may hold a line break, as many pages' JSON-LD does."""
    try:
        data: Json = _decoder.decode(text.removeprefix("\ufeff"))
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    return data


def data_in(text: str) -> list[Json]:
    """The text as JSON, or else each outermost literal in it that is not empty. A part that is code is null."""
    try:
        return [parse_json(text)]
    except ValueError:
        return _Scanner(text).literals()


def data_of(page: Page, node: TreeNode) -> list[Json]:
    """As `data_in`. Several fields tend to read one large script, so its data is kept."""
    if isinstance(node, str):
        return data_in(node)
    return page.remembered((data_of, node), lambda: data_in(source_text(page, node)))


def page_data(page: Page) -> list[Element]:
    """The element that holds all the text of a page such as JSON. Empty if the page has markup."""
    if (body := page.root.find("body")) is None:
        return []
    holder = body[0] if len(body) and body[0].tag == "pre" and not (body.text or "").strip() else body
    return [] if len(holder) else [holder]


@dataclass(slots=True)
class _Token:
    kind: str  # a group of _TOKEN; "data" for a literal in brackets, or "code"
    text: str = ""
    value: Json = None
    inside: list[Json] = field(default_factory=list)  # the literals in its code


class _Scanner:
    """Reads each pair of brackets when it closes, so that no text is read twice."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._open: list[tuple[str, list[_Token]]] = [("", [])]

    def literals(self) -> list[Json]:
        position = 0
        while found := _TOKEN.match(self._text, position):
            position = self._take(found)
            if len(self._open) > MAX_DEPTH:
                return []
        while len(self._open) > 1:  # What is cut short is no literal.
            self._open.pop()
        return _literals_among(self._open[0][1])

    def _take(self, found: re.Match[str]) -> int:
        """Gives the position of the next token."""
        kind, text, (bracket, tokens) = found.lastgroup or "", found[0], self._open[-1]
        if text in _CLOSERS:
            if tokens and tokens[-1].text == "=" and _JSON_START.match(self._text, found.start()):
                with suppress(ValueError, RecursionError):  # Most large literals are JSON, which is read far faster.
                    value, end = _decoder.raw_decode(self._text, found.start())
                    tokens.append(_Token("data", value=value))
                    return end
            self._open.append((text, []))
        elif text == _CLOSERS.get(bracket):
            self._open.pop()
            before = self._open[-1][1]
            before.append(_closed(bracket, tokens, before))
        elif kind != "skipped":
            tokens.append(_Token(kind, text))
        return found.end()


def _literals_among(tokens: list[_Token]) -> list[Json]:
    return [each for token in tokens for each in ([token.value] if token.value else []) + token.inside]


def _closed(bracket: str, tokens: list[_Token], before: list[_Token]) -> _Token:
    """What stands for a pair of brackets, with the `tokens` in it."""
    if bracket == "(" and [token.text for token in before[-3:]] == ["JSON", ".", "parse"]:
        with suppress(ValueError):
            if isinstance(text := _value(tokens), str):
                value = parse_json(text)
                del before[-3:]
                return _Token("data", value=value)
    is_index = bool(before) and before[-1].kind != "mark" and before[-1].text != "return"
    if bracket == "(" or (bracket == "[" and is_index) or any(token.text == ";" for token in tokens):
        return _Token("code", inside=_literals_among(tokens))
    parts = _between_commas(tokens)
    members = [part for part in parts if len(part) > 2 and part[1].text == ":"]
    if bracket == "{" and parts and not members:
        return _Token("code", inside=_literals_among(tokens))
    inside = [each for token in tokens for each in token.inside]
    if bracket == "[":
        return _Token("data", value=list(map(_value, parts)), inside=inside)
    return _Token("data", value={_key(part[0]): _value(part[2:]) for part in members}, inside=inside)


def _between_commas(tokens: list[_Token]) -> list[list[_Token]]:
    parts: list[list[_Token]] = [[]]
    for token in tokens:
        if token.text == ",":
            parts.append([])
        else:
            parts[-1].append(token)
    return parts if parts[-1] else parts[:-1]


def _key(token: _Token) -> str:
    return _string(token.text) if token.kind == "string" else token.text


def _value(tokens: list[_Token]) -> Json:
    match tokens:
        case [_Token("data", value=value)]:
            return value
        case [_Token("string", text)] if not (text[0] == "`" and "${" in text):
            return _string(text)
        case [_Token("number", text)]:
            return _number(text)
        case [_Token(text="-"), _Token("number", text)]:
            number = _number(text)
            return number and -number
        case [_Token(text="true")] | [_Token(text="!"), _Token(text="0")]:
            return True
        case [_Token(text="false")] | [_Token(text="!"), _Token(text="1")]:
            return False
    return None


def _number(text: str) -> int | float | None:
    if text[:2].lower() == "0x":
        return int(text, 16)
    if text.isdecimal() and len(text) < 300:
        return int(text)
    return _finite(text)


def _string(quoted: str) -> str:
    def unescaped(escape: re.Match[str]) -> str:
        code = escape[1] or escape[2] or escape[3]
        return chr(int(code, 16)) if code else _ESCAPED.get(escape[4], escape[4])

    text = _ESCAPE.sub(unescaped, quoted[1:-1])
    # Two escapes may be the halves of one character.
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
