"""Cookies without a browser, by RFC 6265bis as Chromium has it. The tests hold the two against each other.

They work on the list that a tab gives and takes, so a visitor has one jar wherever its page is loaded.
Python's own jar follows older rules, and knows neither SameSite nor the prefixes.
"""

import re
import time
from calendar import timegm
from datetime import datetime
from typing import Any
from urllib.parse import urlsplit

from serrano_scrapy.web.http import Cookies, Reply, host_of
from serrano_scrapy.web.sites import is_address, is_same_site, is_secure, site_of

type Cookie = dict[str, Any]

SESSION = -1  # as `expires`
MAX_BYTES = 4096  # of name and value
MAX_ATTRIBUTE_BYTES = 1024
MAX_SECONDS = 400 * 86400
MAX_PER_DOMAIN = 180
BLANKS = " \t"
CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
NOT_IN_PAIR = re.compile(r"[\x00-\x1f\x7f;]|^ | $")
PREFIXES = ("__secure-", "__host-", "__http-")
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
DATE_TOKEN = re.compile(r"[0-9A-Za-z:]+")
DATE_PARTS = {  # each token is the first of these that it fits and that is still missing
    "time": re.compile(r"(\d\d?):(\d\d?):(\d\d?)(?!\d)"),
    "day": re.compile(r"\d\d?(?!\d)"),
    "month": re.compile("|".join(MONTHS), re.IGNORECASE),
    "year": re.compile(r"\d{2,4}(?!\d)"),
}


def cookie_header(cookies: Cookies, url: str, initiator: str = "") -> bytes:
    """For a window that goes to `url`, from the page `initiator` or from none."""
    host, path, now = host_of(url), urlsplit(url).path or "/", time.time()

    def is_sent(cookie: Cookie) -> bool:
        return (
            _covers_host(cookie["domain"], host)
            and _covers_path(cookie["path"], path)
            and not _has_expired(cookie, now)
            and (not cookie.get("secure") or is_secure(url))
            and (cookie.get("sameSite") != "Strict" or not initiator or is_same_site(initiator, url))
            and ("partitionKey" not in cookie or is_same_site(cookie["partitionKey"]["topLevelSite"], url))
        )

    sent = sorted(filter(is_sent, cookies), key=lambda cookie: -len(cookie["path"]))
    pairs = (f"{cookie['name']}={cookie['value']}" if cookie["name"] else cookie["value"] for cookie in sent)
    return _as_bytes("; ".join(pairs))


def joined(header: bytes, given: bytes) -> bytes:
    """The site's cookies, and those of a header that the user gave which the site has not replaced."""
    pairs = [pair.strip() for pair in header.split(b";")]
    names = {pair.partition(b"=")[0] for pair in pairs}
    pairs += [pair.strip() for pair in given.split(b";") if pair.strip().partition(b"=")[0] not in names]
    return b"; ".join(filter(None, pairs))


def cookies_after(cookies: Cookies, reply: Reply) -> Cookies:
    """With what the reply to a window has set and removed. A bad cookie is ignored."""
    for name, line in reply.headers:
        if name.lower() == "set-cookie" and (cookie := _parse(line, reply)) and _may_set(cookie, reply.url, cookies):
            cookies = _with(cookies, cookie)
    return cookies


def is_valid(cookie: Cookie) -> bool:
    """Whether a browser could hold it. A tab refuses a whole list for one that it could not."""
    name, value, secure = cookie["name"], cookie["value"], cookie.get("secure", False)
    if NOT_IN_PAIR.search(name) or NOT_IN_PAIR.search(value) or not 0 < len(_as_bytes(name + value)) <= MAX_BYTES:
        return False
    if not name:
        return "=" not in value and not value.lower().startswith(PREFIXES)
    prefix = name.lower()
    if prefix.startswith("__host-") and (cookie["domain"].startswith(".") or cookie["path"] != "/"):
        return False
    if prefix.startswith(("__http-", "__host-http-")) and not cookie.get("httpOnly"):
        return False
    return "=" not in name and (secure or not prefix.startswith(PREFIXES))


def _parse(line: str, reply: Reply) -> Cookie | None:
    pair, *others = line.encode("latin-1", "replace").decode(errors="surrogateescape").split(";")
    name, value = pair.split("=", 1) if "=" in pair else ("", pair)
    attributes = {
        key.strip(BLANKS).lower(): text.strip(BLANKS)
        for key, _, text in (each.partition("=") for each in others)
        if len(text.strip(BLANKS)) <= MAX_ATTRIBUTE_BYTES
    }
    domain = _domain(attributes.get("domain", ""), host_of(reply.url))
    path = attributes.get("path", "")
    if not domain or CONTROL.search(line) or (name.strip(BLANKS).lower().startswith("__host-") and path != "/"):
        return None
    cookie: Cookie = {
        "name": name.strip(BLANKS),
        "value": value.strip(BLANKS),
        "domain": domain,
        "path": path if path.startswith("/") else urlsplit(reply.url).path.rpartition("/")[0] or "/",
        "secure": "secure" in attributes,
        "httpOnly": "httponly" in attributes,
        "expires": _expiry(attributes, reply),
    }
    if (same_site := attributes.get("samesite", "").title()) in ("Strict", "Lax", "None"):
        cookie["sameSite"] = same_site
    return cookie if is_valid(cookie) else None


def _domain(attribute: str, host: str) -> str | None:
    """With a dot in front if it holds for subdomains too. None if `host` may not name it."""
    domain = attribute.lower().removeprefix(".")
    if not attribute or (domain == host and (is_address(host) or site_of(f"any.{host}") != site_of(host))):
        return host
    return f".{domain}" if _covers_host(f".{domain}", host) and site_of(domain) == site_of(host) else None


def _expiry(attributes: dict[str, str], reply: Reply) -> float:
    now = int(time.time())
    if re.fullmatch(r"[-+]?[0-9]+", attributes.get("max-age", "")):
        seconds = int(attributes["max-age"])
    elif (date := _parse_date(attributes.get("expires", ""))) is not None:
        seconds = date - (_parse_date(reply.header("Date")) or now)  # the server's clock may be off
    else:
        return SESSION
    return now + min(seconds, MAX_SECONDS) if seconds > 0 else 0


def _parse_date(text: str) -> int | None:
    found: dict[str, re.Match[str]] = {}
    for token in DATE_TOKEN.findall(text):
        for part, pattern in DATE_PARTS.items():
            if part not in found and (match := pattern.match(token)):
                found[part] = match
                break
    if len(found) < len(DATE_PARTS):
        return None
    year, month = int(found["year"][0]), MONTHS.index(found["month"][0].lower()) + 1
    year += 2000 if year < 70 else 1900 if year < 100 else 0
    hour, minute, second = map(int, found["time"].groups())
    try:
        return timegm(datetime(year, month, int(found["day"][0]), hour, minute, second).timetuple())
    except ValueError:
        return None


def _may_set(cookie: Cookie, url: str, held: Cookies) -> bool:
    if cookie["secure"]:
        return is_secure(url)
    if cookie.get("sameSite") == "None":
        return False
    return is_secure(url) or not any(each.get("secure") and _would_shadow(cookie, each) for each in held)


def _would_shadow(cookie: Cookie, other: Cookie) -> bool:
    one, another = cookie["domain"].lstrip("."), other["domain"].lstrip(".")
    overlaps = _covers_host(f".{one}", another) or _covers_host(f".{another}", one)
    return cookie["name"] == other["name"] and overlaps and _covers_path(other["path"], cookie["path"])


def _with(cookies: Cookies, new: Cookie) -> Cookies:
    """The oldest come first. A cookie that is set again to the same value keeps its age."""
    old = next((each for each in cookies if _identity(each) == _identity(new)), None)
    if old and old["value"] == new["value"]:
        cookies = [new if each is old else each for each in cookies]
    else:
        cookies = [*(each for each in cookies if each is not old), new]
    now = time.time()
    cookies = [each for each in cookies if not _has_expired(each, now)]
    neighbours = [each for each in cookies if each["domain"] == new["domain"]]
    if len(neighbours) > MAX_PER_DOMAIN:
        cookies.remove(neighbours[0])
    return cookies


def _identity(cookie: Cookie) -> tuple[object, ...]:
    return cookie["name"], cookie["domain"], cookie["path"], cookie.get("partitionKey")


def _has_expired(cookie: Cookie, now: float) -> bool:
    return 0 <= cookie.get("expires", SESSION) <= now


def _covers_host(domain: str, host: str) -> bool:
    return f".{host}".endswith(domain) if domain.startswith(".") else host == domain


def _covers_path(scope: str, path: str) -> bool:
    return path == scope or path.startswith(scope if scope.endswith("/") else f"{scope}/")


def _as_bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")
