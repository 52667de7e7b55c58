"""What a document's headers and <meta> tags say about the requests that it leads to."""

import re

from serrano_scrapy.dom.page import Element, Page
from serrano_scrapy.web.http import Reply, host_of
from serrano_scrapy.web.referrers import OLD_META_NAMES, last_policy
from serrano_scrapy.web.sites import is_secure

CSP = "Content-Security-Policy"
UPGRADE = "upgrade-insecure-requests"
META_CSP = re.compile(rb"""(<meta\s[^<>]*?\bhttp-equiv\s*=\s*["']?)(content-security-policy[^<>]*>)""", re.IGNORECASE)
HEAD_BYTES = 256 << 10  # in which a policy is looked for


def referrer_policy(document: Reply, page: Page, link: Element | None) -> str:
    if link is not None and "noreferrer" in link.get("rel", "").lower().split():
        return "no-referrer"
    if link is not None and (own := last_policy([link.get("referrerpolicy", "")])):
        return own
    metas = (meta for meta in page.root.iter("meta") if meta.get("name", "").lower() == "referrer")
    contents = (meta.get("content", "").strip().lower() for meta in metas)
    in_header = document.list_header("Referrer-Policy").split(",")
    return last_policy([*in_header, *(OLD_META_NAMES.get(content, content) for content in contents)])


def upgrades(document: Reply) -> bool:
    in_tags = b"".join(tag[0] for tag in META_CSP.finditer(document.body, 0, HEAD_BYTES)).decode("latin-1")
    return UPGRADE in (document.list_header(CSP) + in_tags).lower()


def upgraded(url: str, document: Reply) -> str:
    """Where a link goes. Only those to the page's own host are upgraded."""
    is_candidate = url.startswith("http:") and host_of(url) == host_of(document.url) and not is_secure(url)
    return f"https{url.removeprefix('http')}" if is_candidate and upgrades(document) else url


def without_meta_policies(html: bytes) -> bytes:
    """The tags stay in the tree, but the browser no longer knows them."""
    if not META_CSP.search(html, 0, HEAD_BYTES):
        return html
    return META_CSP.sub(rb"\1x-\2", html[:HEAD_BYTES]) + html[HEAD_BYTES:]
