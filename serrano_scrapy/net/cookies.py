"""Cookies between a visitor's list and the jar that Scrapy keeps for a spider's own requests."""

from contextlib import suppress
from http.cookiejar import Cookie
from typing import Any

from scrapy.http.cookies import CookieJar

from serrano_scrapy.web.cookies import is_valid
from serrano_scrapy.web.http import Cookies

LOCAL = ".local"  # which http.cookiejar appends to a host name that has no dot


def fill(jar: CookieJar, cookies: Cookies) -> None:
    for cookie in cookies:
        domain, expires = cookie["domain"], cookie.get("expires", -1)
        rest = {"HttpOnly": ""} if cookie.get("httpOnly") else {}
        jar.set_cookie(
            Cookie(
                version=0,
                name=cookie["name"],
                value=cookie["value"],
                port=None,
                port_specified=False,
                domain=_in_jar(domain),
                domain_specified=domain.startswith("."),
                domain_initial_dot=domain.startswith("."),
                path=cookie.get("path", "/"),
                path_specified=True,
                secure=cookie.get("secure", False) and domain not in ("localhost", "127.0.0.1"),
                expires=None if expires < 0 else int(expires),
                discard=False,
                comment=None,
                comment_url=None,
                rest=rest | {"browser": cookie},  # type: ignore[arg-type]
            )
        )


def update(jar: CookieJar, before: Cookies, after: Cookies) -> None:
    """Makes only the changes from `before` to `after`, since other responses may have changed the jar too."""
    old, new = ({(each["domain"], each["path"], each["name"]): each for each in side} for side in (before, after))
    fill(jar, [cookie for key, cookie in new.items() if cookie["value"] != old.get(key, {}).get("value")])
    for domain, path, name in old.keys() - new.keys():
        with suppress(KeyError):
            jar.clear(_in_jar(domain), path, name)


def _in_jar(domain: str) -> str:
    return domain if "." in domain.lstrip(".") else domain + LOCAL


def cookies_in(jar: CookieJar) -> Cookies:
    found: list[Any] = [cookie.get_nonstandard_attr("browser") or _for_browser(cookie) for cookie in jar]
    return list(filter(is_valid, found))


def _for_browser(cookie: Cookie) -> dict[str, Any]:
    host = cookie.domain.removesuffix(LOCAL)
    same_site = (cookie.get_nonstandard_attr("SameSite") or cookie.get_nonstandard_attr("samesite") or "").title()
    valid_same_site = same_site in ("Strict", "Lax") or (same_site == "None" and cookie.secure)
    return {
        "name": cookie.name,
        "value": cookie.value or "",
        "domain": cookie.domain if "." in host.lstrip(".") else host.lstrip("."),
        "path": cookie.path,
        "secure": cookie.secure,
        "httpOnly": any(map(cookie.has_nonstandard_attr, ("HttpOnly", "httponly", "Httponly", "httpOnly"))),
        "expires": cookie.expires or -1,
    } | ({"sameSite": same_site} if valid_same_site else {})
