"""Goes on with a job that began in format 1, which was not encrypted but had a seal in place of each argument.

What it holds stays as it is until the job is done with it, so that a kill cannot leave a job half converted.
"""

import re
from collections.abc import Iterable
from functools import cache
from hashlib import pbkdf2_hmac

from serrano_scrapy.state.secrets import Secrets
from serrano_scrapy.state.spellings import pattern, spellings
from serrano_scrapy.state.vault import Unreadable, Vault
from serrano_scrapy.web.http import digest

# The value's name in hexadecimal, how its letters were spelt, and a proof of the value.
SEAL = re.compile(rb"~sealed\.((?:[0-9a-f]{2})*)\.([0-9a-f]+)\.([0-9a-f]{16})~")


class Format1Vault(Vault):
    """Reads both formats and writes the new one. Claims and requests keep the names that the job has for them."""

    def __init__(self, identity: Iterable[str], salt: bytes, secrets: Secrets) -> None:
        super().__init__(identity, salt)
        self._secrets = secrets

    def unlock(self, data: bytes) -> bytes:
        try:
            return super().unlock(data)
        except Unreadable:
            return SEAL.sub(self._unsealed, data)

    def claim_name(self, key: str) -> str:
        return digest(key.encode(errors="replace"))

    def request_name(self, key: bytes) -> str:
        values = self._secrets.values
        names = sorted(self._secrets.names(), key=lambda name: (-len(values[name]), name))

        def sealed(found: re.Match[bytes]) -> bytes:
            name = names[(found.lastindex or 1) - 1]
            return _seal(name, values[name], found[0])

        any_secret = b"|".join(b"(%s)" % pattern(values[name]) for name in names)
        return digest(re.sub(any_secret, sealed, key) if names else key)

    def _unsealed(self, seal: re.Match[bytes]) -> bytes:
        name = bytes.fromhex(seal[1].decode()).decode(errors="replace")
        value = self._secrets.values.get(name)
        if value is None or _proof(name, value) != seal[3].decode():
            return seal[0]  # a page's own text
        choices, letters = int(seal[2], 16), []
        for letter in value:
            choices, choice = divmod(choices, len(spellings(letter)))
            letters.append(spellings(letter)[choice])
        return b"".join(letters)


def _seal(name: str, value: str, written: bytes) -> bytes:
    letters = re.fullmatch(pattern(value, b"(%s)"), written)
    assert letters
    choices = 0
    for letter, spelt in zip(value[::-1], letters.groups()[::-1], strict=True):
        choices = choices * len(spellings(letter)) + spellings(letter).index(spelt)
    return f"~sealed.{name.encode().hex()}.{choices:x}.{_proof(name, value)}~".encode()


@cache
def _proof(name: str, value: str) -> str:
    return pbkdf2_hmac("sha256", value.encode(errors="replace"), name.encode(), 20_000).hex()[:16]
