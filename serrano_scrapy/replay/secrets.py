"""Keeps passwords out of what is written: they are swapped for their names, and swapped back when read."""

import html
import json
import re
from collections.abc import Callable, Mapping
from functools import cache
from hashlib import pbkdf2_hmac
from urllib.parse import quote, quote_plus

from serrano_scrapy.errors import PageError

MIN_PART = 4  # shorter values turn up everywhere by chance
SEAL = re.compile(rb"~sealed\.([0-9a-f]*)\.(\d+)\.([0-9a-f]{16})~")


def _form_encoded(value: str, encoding: str) -> str:
    return quote_plus(value, "*", encoding, "xmlcharrefreplace").replace("~", "%7E")


# The ways in which browsers and servers write a value. Stored jobs name them by position: add only at the end.
SPELLINGS: tuple[Callable[[str], str], ...] = (
    str,
    lambda value: json.dumps(value)[1:-1],
    lambda value: json.dumps(value, ensure_ascii=False)[1:-1],
    lambda value: quote(value, ""),
    lambda value: quote(value, "!*'()"),
    lambda value: quote(value, "!*'();/?:@&=+$,#"),
    lambda value: quote_plus(value),
    lambda value: _form_encoded(value, "utf-8"),
    lambda value: _form_encoded(value, "cp1252"),
    html.escape,
    lambda value: html.escape(value, quote=False),
    lambda value: html.escape(value).replace("&#x27;", "&#39;"),
    lambda value: html.escape(value).replace("&#x27;", "&#039;"),
    lambda value: quote(value, "!*()"),
    lambda value: repr(value)[1:-1],
)


@cache
def _proof(name: str, value: str) -> str:
    """Slow to guess, so a stolen job tells nothing and a page cannot forge a seal."""
    return pbkdf2_hmac("sha256", value.encode(errors="replace"), name.encode(), 20_000).hex()[:16]


class Secrets:
    """`values` holds, by name, all that could be typed: arguments, the environment's, and literals."""

    def __init__(self, values: Mapping[str, str] | None = None) -> None:
        self.values = dict(values or {})
        self.on_change: Callable[[], None] = lambda: None
        self._secret: set[str] = set()
        self._unstored: set[str] = set()  # no secret, but stored by name all the same
        self._sealers: dict[frozenset[str], tuple[re.Pattern[bytes], dict[bytes, tuple[str, int]]]] = {}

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
        data = self._replace(text.encode(errors="replace"), self._secret, lambda name, spelling: "***")
        return data.decode(errors="replace") if self._secret else text

    def seal(self, data: bytes, arguments: bool = False) -> bytes:
        """For `unseal` to read, in a process that was given the same values."""

        def seal(name: str, spelling: int) -> str:
            return f"~sealed.{name.encode().hex()}.{spelling}.{_proof(name, self.values[name])}~"

        return self._replace(data, self._secret | self._unstored if arguments else self._secret, seal)

    def unseal(self, data: bytes) -> bytes:
        def value(seal: re.Match[bytes]) -> bytes:
            name = bytes.fromhex(seal[1].decode()).decode()
            if name not in self.values or _proof(name, self.values[name]) != seal[3].decode():
                raise PageError(f"what was stored needs the same value for {name} as it had then")
            return SPELLINGS[int(seal[2])](self.values[name]).encode(errors="replace")

        return SEAL.sub(value, data) if b"~sealed." in data else data

    def names(self) -> list[str]:
        return sorted(self._secret)

    def recall(self, names: list[str]) -> None:
        """Another process, or an earlier one, has learnt that these are secret."""
        self._mark(set(names) & self.values.keys())

    def _mark(self, names: set[str]) -> None:
        if new := {name for name in names if self.values[name]} - self._secret:
            self._secret |= new
            self.on_change()

    def _replace(self, data: bytes, names: set[str], write: Callable[[str, int], str]) -> bytes:
        if not names:
            return data
        if (key := frozenset(names)) not in self._sealers:
            spelt: dict[bytes, tuple[str, int]] = {}
            for name in sorted(names):
                for number, spell in enumerate(SPELLINGS):
                    spelt.setdefault(spell(self.values[name]).encode(errors="replace"), (name, number))
            longest_first = sorted(spelt, key=len, reverse=True)
            self._sealers[key] = re.compile(b"|".join(map(re.escape, longest_first))), spelt
        pattern, spelt = self._sealers[key]
        return pattern.sub(lambda found: write(*spelt[found[0]]).encode(), data)
