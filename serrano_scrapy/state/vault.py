"""Encrypts what is stored, and names it by hashes that tell nothing, with a key that is derived from secrets."""

import json
import os
from collections.abc import Iterable
from hashlib import blake2b, scrypt

lazy from cryptography.exceptions import InvalidTag
lazy from cryptography.hazmat.primitives.ciphers.aead import AESSIV

from serrano_scrapy.errors import SetupError
from serrano_scrapy.web.http import digest


class Unreadable(SetupError):
    def __init__(self) -> None:
        super().__init__("stored data is damaged: it cannot be decrypted")


class OpenVault:
    """For what stays in the process. It locks nothing."""

    def __init__(self) -> None:
        self._naming_key = os.urandom(32)

    def lock(self, data: bytes) -> bytes:
        return data

    def unlock(self, data: bytes) -> bytes:
        return data

    def name(self, data: bytes) -> str:
        """A hash that may be stored in the open. From a plain one, a password could be guessed quickly."""
        return blake2b(data, key=self._naming_key, digest_size=12).hexdigest()

    def claim_name(self, key: str) -> str:
        return self.name(key.encode(errors="replace"))

    def request_name(self, key: bytes) -> str:
        """It is stored only inside locked data."""
        return digest(key)


class Vault(OpenVault):
    """AES-SIV needs no nonce, and equal data stays equal, so that a set can hold it."""

    def __init__(self, secrets: Iterable[str], salt: bytes) -> None:
        key = scrypt(json.dumps(sorted(secrets)).encode(), salt=salt, n=2**13, r=8, p=1, dklen=96)
        self._cipher, self._naming_key = AESSIV(key[:64]), key[64:]

    def lock(self, data: bytes) -> bytes:
        return self._cipher.encrypt(b"\0" + data, None)  # some builds of OpenSSL refuse empty data

    def unlock(self, data: bytes) -> bytes:
        try:
            return self._cipher.decrypt(data, None)[1:]
        except InvalidTag:
            raise Unreadable from None
