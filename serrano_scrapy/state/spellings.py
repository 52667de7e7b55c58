"""Finds a secret in text that people will read, however a page or a server has written it."""

import html
import json
import re
from base64 import b64encode, urlsafe_b64encode
from collections.abc import Iterable
from functools import cache
from urllib.parse import quote

HIDDEN = "***"
MIN_DERIVED = 6  # what is derived from a shorter value turns up by chance


@cache
def spellings(letter: str) -> list[bytes]:
    """The ways in which browsers and servers write it. Jobs of format 1 count on their number and order."""
    if letter.isascii() and letter.isalnum():
        return [letter.encode()]
    code, percent = ord(letter), "".join(f"%{byte:02X}" for byte in letter.encode(errors="replace"))
    ways = [letter, percent, percent.lower(), percent.replace("%", "%25"), "+" if letter == " " else letter]
    ways += [quote(letter, "", "cp1252", "xmlcharrefreplace"), html.escape(letter), f"&#{code};", f"&#{code:03};"]
    ways += [f"&#x{code:x};", f"&#x{code:X};"]
    ways += [json.dumps(letter)[1:-1], f"\\u{code:04x}", f"\\u{code:04X}", f"\\{letter}"]
    return list(dict.fromkeys(way.encode(errors="replace") for way in ways))


@cache
def pattern(value: str, group: bytes = b"(?:%s)") -> bytes:
    """Matches the value with each letter in any spelling, since every encoder leaves other letters alone."""
    ways = (sorted(spellings(letter), key=len, reverse=True) for letter in value)
    return b"".join(group % b"|".join(map(re.escape, each)) for each in ways)


def is_in(value: str, text: str) -> bool:
    return bool(re.search(pattern(value), text.encode(errors="replace")))


def forms(password: str) -> set[str]:
    """The password, and what pages often make of it."""
    found = {"".join(password.split()), json.dumps(password)[1:-1], json.dumps(password, ensure_ascii=False)[1:-1]}
    for data in {password.encode(encoding, "replace") for encoding in ("utf-8", "latin-1")}:
        for encode in b64encode, urlsafe_b64encode:
            found.add(encode(data).decode().rstrip("="))
            # Inside a longer text it starts at any of three offsets, and shares a letter with each neighbour.
            for offset in range(3):
                first, last = (offset * 8 + 5) // 6, (offset + len(data)) * 8 // 6
                found.add(encode(bytes(offset) + data).decode()[first:last])
    return {password, *(form for form in found if min(len(form), len(password)) >= MIN_DERIVED)}


class Mask:
    def __init__(self, values: Iterable[str]) -> None:
        longest_first = sorted(filter(None, values), key=len, reverse=True)
        self._any = re.compile(b"|".join(map(pattern, longest_first))) if longest_first else None

    def hide(self, text: str) -> str:
        if self._any is None:
            return text
        return self._any.sub(HIDDEN.encode(), text.encode(errors="replace")).decode(errors="replace")
