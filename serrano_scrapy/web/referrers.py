"""What a page tells of itself to the one that it leads to, by the Referrer Policy standard."""

from collections.abc import Iterable
from enum import Enum, auto
from urllib.parse import urlsplit

from serrano_scrapy.web.http import is_web, origin_of
from serrano_scrapy.web.sites import is_secure

MAX_LENGTH = 4096


class Told(Enum):
    NOTHING = auto()
    ORIGIN = auto()
    URL = auto()


POLICIES = {  # what is told to the same origin, to another, and to an insecure one by a secure one
    "no-referrer": (Told.NOTHING, Told.NOTHING, Told.NOTHING),
    "same-origin": (Told.URL, Told.NOTHING, Told.NOTHING),
    "strict-origin": (Told.ORIGIN, Told.ORIGIN, Told.NOTHING),
    "origin": (Told.ORIGIN, Told.ORIGIN, Told.ORIGIN),
    "strict-origin-when-cross-origin": (Told.URL, Told.ORIGIN, Told.NOTHING),
    "origin-when-cross-origin": (Told.URL, Told.ORIGIN, Told.ORIGIN),
    "no-referrer-when-downgrade": (Told.URL, Told.URL, Told.NOTHING),
    "unsafe-url": (Told.URL, Told.URL, Told.URL),
}
DEFAULT_POLICY = "strict-origin-when-cross-origin"
OLD_META_NAMES = {
    "never": "no-referrer",
    "none": "no-referrer",
    "always": "unsafe-url",
    "default": DEFAULT_POLICY,
    "origin-when-crossorigin": "origin-when-cross-origin",
}


def last_policy(names: Iterable[str]) -> str:
    """The last that is known, or none."""
    known = [policy for name in names if (policy := name.strip().lower()) in POLICIES]
    return known[-1] if known else ""


def referer_for(source: str, target: str, policy: str = "") -> str:
    if not is_web(source):
        return ""
    origin = origin_of(source)
    at_home, abroad, downgraded = POLICIES[policy or DEFAULT_POLICY]
    if origin == origin_of(target):
        told = at_home
    else:
        told = downgraded if source.startswith("https:") and not is_secure(target) else abroad
    if told is Told.NOTHING:
        return ""
    parts = urlsplit(source)
    url = origin + (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
    return url if told is Told.URL and len(url) <= MAX_LENGTH else f"{origin}/"
