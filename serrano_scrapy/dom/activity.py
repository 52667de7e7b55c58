"""What a browser would do with a page, beyond showing it."""

import re
from collections.abc import Iterator

from lxml import etree

from serrano_scrapy.dom.tree import Element

_SCRIPT_TYPE = re.compile(
    r"|module|(?:text|application)/(?:x-)?(?:java|ecma)script|text/(?:javascript1\.[0-5]|jscript|livescript)"
)
_JAVASCRIPT_URL = re.compile(r"[\x00- ]*" + r"[\t\n\r]*".join("javascript:"), re.IGNORECASE)
_HAS_HANDLER = etree.XPath("boolean(/descendant::*/@*[starts-with(name(), 'on')])")
_URLS = [
    etree.XPath(f"/descendant::{path}", smart_strings=False)
    for path in ("*/@href", "form/@action", "*/@formaction", "a/@xlink_x3a_href")
]
# The standard's "shared declarative refresh steps".
_REFRESH = re.compile(
    r"\s*(?=[0-9.])([0-9]*)[0-9.]*(?:\Z|(?=[;,\s])\s*[;,]?\s*(?:url\s*=\s*)?(?:'([^']*)|\"([^\"]*)|(.*)))",
    re.IGNORECASE | re.DOTALL | re.ASCII,
)


def can_run(root: Element) -> bool:
    """Whether the page has a script, an event handler or a ``javascript:`` URL."""
    if any(map(_is_executable, root.iter("script"))) or _HAS_HANDLER(root):
        return True
    found = (query(root) for query in _URLS)
    return any(_JAVASCRIPT_URL.match(str(url)) for urls in found if isinstance(urls, list) for url in urls)


def _is_executable(script: Element) -> bool:
    language = script.get("language")
    kind = script.get("type", f"text/{language}" if language else "")
    has_code = (script.text or "").strip() or any(map(script.get, ("src", "href", "xlink_x3a_href")))
    return bool(has_code and _SCRIPT_TYPE.fullmatch(kind.strip().lower()))


def refreshes(root: Element) -> Iterator[tuple[float, str]]:
    """The delay and the link, as written, of each valid ``<meta http-equiv=refresh>``."""
    for meta in root.iter("meta"):
        if meta.get("http-equiv", "").lower() == "refresh" and (match := _REFRESH.match(meta.get("content", ""))):
            yield float(match[1] or 0), (match[2] or match[3] or match[4] or "").strip()
