"""Tells whether a stored job is the one that is being run, without storing what it was run with."""

import hashlib
import json
import os
from collections.abc import Mapping

from serrano_scrapy.errors import SetupError
from serrano_scrapy.jobs.format1 import Format1Vault
from serrano_scrapy.state.secrets import Secrets
from serrano_scrapy.state.vault import Vault

FORMAT = 2  # of a stored job
READABLE_FORMATS = (1, 2)

OF_ONE_RUN = ("argument _job", "argument _version")  # Scrapyd's, which it may choose anew for each run


def _digest(salt: str, label: str, value: str) -> str:
    # Slow, because an argument may be a password: about 5 ms.
    secret = json.dumps([label, value]).encode()
    return hashlib.scrypt(secret, salt=bytes.fromhex(salt), n=2**11, r=8, p=1, dklen=32).hex()


def fingerprint(identity: Mapping[str, str]) -> str:
    salt = os.urandom(16).hex()
    hashes = {label: _digest(salt, label, value) for label, value in identity.items()}
    return json.dumps({"salt": salt, "hashes": hashes, "began": FORMAT})


def vault_for(stored: str, identity: Mapping[str, str], secrets: Secrets) -> Vault:
    """The key comes from the whole identity. Every secret is part of that, even before it is known to be one."""
    parsed = json.loads(stored)
    parts = [json.dumps([label, value]) for label, value in identity.items() if label not in OF_ONE_RUN]
    salt = bytes.fromhex(parsed["salt"])
    return Vault(parts, salt) if "began" in parsed else Format1Vault(parts, salt, secrets)


def check_identity(stored: str, identity: Mapping[str, str], job: str, remedy: str) -> None:
    """Raises SetupError unless `stored` is a fingerprint of `identity`."""
    try:
        parsed = json.loads(stored)
        salt, hashes = bytes.fromhex(parsed["salt"]).hex(), dict(parsed["hashes"])
    except ValueError, KeyError, TypeError:
        raise SetupError(f"{job} is damaged; {remedy}") from None
    identity = {label: value for label, value in identity.items() if label not in OF_ONE_RUN}
    changes = [f"{label} was removed" for label in hashes if label not in (*identity, *OF_ONE_RUN)]
    for label, value in identity.items():
        if label not in hashes:
            changes.append(f"{label} was added")
        elif hashes[label] != _digest(salt, label, value):
            changes.append(f"{label} has changed")
    if changes:
        raise SetupError(f"{job} belongs to another crawl: {', '.join(sorted(changes))}. Undo that, or {remedy}")
