"""What HTTP lets a cache keep for all visitors (RFC 9111)."""

import math
import re
import time
from email.utils import mktime_tz, parsedate_tz

from serrano_scrapy.web.http import Ask, Reply

DIRECTIVE = re.compile(r"""([\w-]+)\s*(?:=\s*"?([^",]*))?""")
UNSHARED = {"no-store", "no-cache", "private"}
SAME_IN_EVERY_TAB = {"accept", "accept-encoding", "accept-language", "user-agent", "origin"}


def shared_seconds(reply: Reply) -> float:
    """For how long anyone may be given it. Infinite for a file with a date and no word on caching."""
    control = dict(DIRECTIVE.findall(reply.list_header("Cache-Control").lower()))
    is_forbidden = control.keys() & UNSHARED or (not control and "no-cache" in reply.list_header("Pragma").lower())
    # A cross-origin permission names one origin, and pages of another may ask too.
    is_personal = reply.header("Set-Cookie") or reply.header("Access-Control-Allow-Origin") not in ("", "*")
    if reply.status != 200 or is_forbidden or is_personal or {"cookie", "authorization", "*"} & _varies_by(reply):
        return 0
    age = _number(reply.header("Age"))
    # Each has to allow it, since this cache is both the browser's and a shared one.
    if limits := [_number(control[name]) for name in ("max-age", "s-maxage") if name in control]:
        return min(limits) - age
    if expires := reply.header("Expires"):
        return _moment(expires) - (_moment(reply.header("Date")) or time.time()) - age
    return math.inf if reply.header("Last-Modified") else 0


def variant(ask: Ask, reply: Reply) -> dict[str, str]:
    """The request's headers that the reply depends on."""
    names = _varies_by(reply)
    return {name.lower(): value for name, value in ask.headers.items() if name.lower() in names}


def is_same_for_all(reply: Reply) -> bool:
    """Whether a cache that does not look at Vary may keep it."""
    return shared_seconds(reply) > 0 and _varies_by(reply) <= SAME_IN_EVERY_TAB


def _varies_by(reply: Reply) -> set[str]:
    return set(reply.list_header("Vary").lower().replace(",", " ").split())


def _number(text: str) -> float:
    return float(text) if text.strip().isdecimal() else 0


def _moment(date: str) -> float:
    """One that is not valid, such as 0, is long past."""
    try:
        return mktime_tz(parts) if (parts := parsedate_tz(date)) else 0
    except ValueError, OverflowError:
        return 0
