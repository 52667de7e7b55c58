"""What the browser let a page read of a reply, so that a replay in the page hands over exactly that."""

from serrano_scrapy.web.http import origin_of

type Headers = list[tuple[str, str]]

SAFELISTED = {
    "cache-control",
    "content-language",
    "content-length",
    "content-type",
    "expires",
    "last-modified",
    "pragma",
}


def readable_headers(url: str, headers: Headers, origin: str) -> Headers | None:
    """None if CORS denied the reply to a page of `origin`, or if the headers alone do not tell what it showed."""
    if origin_of(url) == origin:
        return headers

    def values(wanted: str) -> list[str]:
        return [value.strip() for name, value in headers if name.lower() == wanted]

    if values("access-control-allow-origin") not in ([origin], ["*"]):
        return None
    exposed = {name.strip().lower() for line in values("access-control-expose-headers") for name in line.split(",")}
    if "*" not in exposed:
        return [pair for pair in headers if pair[0].lower() in SAFELISTED | exposed]
    # The star holds only for a request without credentials.
    return None if allows_credentials(headers, origin) else headers


def allows_credentials(headers: Headers, origin: str) -> bool:
    found = {(name.lower(), value.strip()) for name, value in headers}
    return found >= {("access-control-allow-origin", origin), ("access-control-allow-credentials", "true")}
