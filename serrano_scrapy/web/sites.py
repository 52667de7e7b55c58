"""Which URLs belong together, and which a browser counts as secure."""

from functools import cache, lru_cache
from urllib.parse import urlsplit

from tldextract import TLDExtract

from serrano_scrapy.web.http import host_of


@cache
def _suffixes() -> TLDExtract:
    return TLDExtract(cache_dir=None, suffix_list_urls=(), include_psl_private_domains=True)


def is_address(host: str) -> bool:
    return ":" in host or not host.strip("0123456789.")


@lru_cache(maxsize=4096)
def site_of(host: str) -> str:
    """example.co.uk for www.example.co.uk."""
    if is_address(host) or "." not in host:
        return host
    parts = _suffixes()(host)
    return (parts.top_domain_under_public_suffix or host) if parts.suffix else ".".join(host.split(".")[-2:])


def is_same_site(url: str, other: str) -> bool:
    if urlsplit(url).scheme != urlsplit(other).scheme:
        return False
    host, other_host = host_of(url), host_of(other)
    return host == other_host or site_of(host) == site_of(other_host)


def is_secure(url: str) -> bool:
    """HTTPS, or this machine."""
    if url.startswith("https:"):
        return True
    host = host_of(url)
    return host in ("localhost", "::1") or host.endswith(".localhost") or (host.startswith("127.") and is_address(host))
