"""Links, resolved as a browser resolves them."""

import re
from urllib.parse import quote

from ada_url import join_url
from w3lib.encoding import resolve_encoding

_QUERY = re.compile(r"([^?#]*\?)([^#]*)(.*)", re.DOTALL)
_SURROGATE = re.compile("[\ud800-\udfff]")


def resolve(base: str, link: str, encoding: str = "utf-8") -> str | None:
    """The absolute URL of `link` on a page in `encoding`, or None if it is not valid."""
    if not link.isascii():
        link = _encode_query(_SURROGATE.sub("\ufffd", link), resolve_encoding(encoding) or "utf-8")
    # An absolute link is its own base, for the page whose own URL is not valid.
    for start in (base, link):
        try:
            return join_url(start, link)
        except ValueError:
            continue
    return None


def _encode_query(link: str, codec: str) -> str:
    """A query is sent in the page's encoding, unlike the rest of a URL."""
    parts = _QUERY.fullmatch(link)
    if not parts or codec.startswith("utf"):
        return link

    def encode(character: re.Match[str]) -> str:
        return quote(character[0].encode(codec, "xmlcharrefreplace"), safe="")

    return parts[1] + re.sub(r"[^\x00-\x7f]", encode, parts[2]) + parts[3]
