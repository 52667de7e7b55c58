"""Keeps passwords out of what is written: they are swapped for their names, and swapped back when read."""

import html
import json
import re
from collections.abc import Callable, Mapping
from functools import cache
from hashlib import pbkdf2_hmac
from urllib.parse import quote

from serrano_scrapy.errors import PageError

MIN_PART = 4  # shorter values turn up everywhere by chance
SEAL = re.compile(rb"~sealed\.([0-9a-f]*)\.([0-9a-f]+)\.([0-9a-f]{16})~")


@cache
def spellings(letter: str) -> list[bytes]:
    """The ways in which browsers and servers write it. Stored jobs name them by position: add only at the end."""
    if letter.isascii() and letter.isalnum():
        return [letter.encode()]
    code, percent = ord(letter), "".join(f"%{byte:02X}" for byte in letter.encode(errors="replace"))
    ways = [letter, percent, percent.lower(), percent.replace("%", "%25"), "+" if letter == " " else letter]
    ways += [quote(letter, "", "cp1252", "xmlcharrefreplace"), html.escape(letter), f"&#{code};", f"&#{code:03};"]
    ways += [f"&#x{code:x};", f"&#x{code:X};"]
    ways += [json.dumps(letter)[1:-1], f"\\u{code:04x}", f"\\u{code:04X}", f"\\{letter}"]
    return list(dict.fromkeys(way.encode(errors="replace") for way in ways))


@cache
def _pattern(value: str, group: bytes) -> bytes:
    """Matches the value with each letter in any spelling, since every encoder leaves other letters alone."""
    ways = (sorted(spellings(letter), key=len, reverse=True) for letter in value)
    return b"".join(group % b"|".join(map(re.escape, each)) for each in ways)


def is_in(value: str, text: str) -> bool:
    return bool(re.search(_pattern(value, b"(?:%s)"), text.encode(errors="replace")))


def _choices(value: str, found: bytes) -> int:
    """Which spelling each letter has, as one number."""
    letters = re.fullmatch(_pattern(value, b"(%s)"), found)
    assert letters
    number = 0
    for letter, spelt in zip(value[::-1], letters.groups()[::-1], strict=True):
        number = number * len(spellings(letter)) + spellings(letter).index(spelt)
    return number


def _spelt(value: str, choices: int) -> bytes:
    letters = []
    for letter in value:
        choices, choice = divmod(choices, len(spellings(letter)))
        letters.append(spellings(letter)[choice])
    return b"".join(letters)


@cache
def _proof(name: str, value: str) -> str:
    """Slow to guess, so a stolen job tells nothing and a page cannot forge a seal."""
    return pbkdf2_hmac("sha256", value.encode(errors="replace"), name.encode(), 20_000).hex()[:16]


class Secrets:
    """`values` holds, by name, all that could be typed: arguments, the environment's, and literals."""

    def __init__(self, values: Mapping[str, str] | None = None) -> None:
        self.values = dict(values or {})
        self._secret: set[str] = set()
        self._unstored: set[str] = set()  # no secret, but stored by name all the same
        self._sealers: dict[frozenset[str], tuple[re.Pattern[bytes], list[str]]] = {}

    def __bool__(self) -> bool:
        return bool(self._secret)

    def add(self, name: str, value: str, secret: bool = False) -> None:
        self.values[name] = value
        if secret:
            self._mark({name})
        elif len(value) >= MIN_PART:
            self._unstored.add(name)

    def typed_as_password(self, typed: str) -> None:
        whole = {name for name, value in self.values.items() if value == typed}
        self._mark(whole or {name for name, value in self.values.items() if len(value) >= MIN_PART and value in typed})

    def hide(self, text: str) -> str:
        """For people to read."""
        data = self._replace(text.encode(errors="replace"), self._secret, lambda name, found: "***")
        return data.decode(errors="replace") if self._secret else text

    def seal(self, data: bytes, arguments: bool = False) -> bytes:
        """For `unseal` to read, in a process that was given the same values."""

        def seal(name: str, found: bytes) -> str:
            value = self.values[name]
            return f"~sealed.{name.encode().hex()}.{_choices(value, found):x}.{_proof(name, value)}~"

        return self._replace(data, self._secret | self._unstored if arguments else self._secret, seal)

    def unseal(self, data: bytes) -> bytes:
        def value(seal: re.Match[bytes]) -> bytes:
            name = bytes.fromhex(seal[1].decode()).decode()
            if name not in self.values or _proof(name, self.values[name]) != seal[3].decode():
                raise PageError(f"what was stored needs the same value for {name} as it had then")
            return _spelt(self.values[name], int(seal[2], 16))

        return SEAL.sub(value, data) if b"~sealed." in data else data

    def names(self) -> list[str]:
        return sorted(self._secret)

    def recall(self, names: list[str]) -> None:
        """Another process, or an earlier one, has learnt that these are secret."""
        self._mark(set(names) & self.values.keys())

    def _mark(self, names: set[str]) -> None:
        self._secret |= {name for name in names if self.values[name]}

    def _replace(self, data: bytes, names: set[str], write: Callable[[str, bytes], str]) -> bytes:
        if not names:
            return data
        if (key := frozenset(names)) not in self._sealers:
            longest_first = sorted(names, key=lambda name: (-len(self.values[name]), name))
            patterns = (b"(%s)" % _pattern(self.values[name], b"(?:%s)") for name in longest_first)
            self._sealers[key] = re.compile(b"|".join(patterns)), longest_first
        pattern, ordered = self._sealers[key]
        return pattern.sub(lambda found: write(ordered[(found.lastindex or 1) - 1], found[0]).encode(), data)
