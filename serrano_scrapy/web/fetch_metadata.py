"""The Sec-Fetch headers, which Chromium adds only after the point where the crawler takes a request over."""

from serrano_scrapy.web.http import Ask, Purpose, origin_of
from serrano_scrapy.web.sites import is_same_site


def fetch_metadata(ask: Ask) -> dict[str, str]:
    is_page = ask.purpose is Purpose.PAGE
    destination = "document" if is_page else ask.destination
    headers = {"Sec-Fetch-Site": _site(ask), "Sec-Fetch-Mode": _mode(ask, destination), "Sec-Fetch-Dest": destination}
    return headers | {"Sec-Fetch-User": "?1"} if is_page else headers


def _site(ask: Ask) -> str:
    """The furthest that the request has been from its initiator."""
    if not ask.initiator:
        return "none"
    urls, origin = (*ask.redirected_from, ask.url), origin_of(ask.initiator)
    if all(origin_of(url) == origin for url in urls):
        return "same-origin"
    return "same-site" if all(is_same_site(url, origin) for url in urls) else "cross-site"


def _mode(ask: Ask, destination: str) -> str:
    """The browser does not tell it. But a CORS request names its origin, unless it is a fetch that stays there."""
    if destination in ("document", "iframe"):
        return "navigate"
    if destination == "worker":
        return "same-origin"
    if ask.purpose is Purpose.DATA and origin_of(ask.url) == origin_of(ask.initiator):
        return "cors"
    is_beacon = ask.purpose is Purpose.EXTRA and ask.method == "POST"
    return "cors" if "Origin" in ask.headers and not is_beacon else "no-cors"
