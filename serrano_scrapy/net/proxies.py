"""One visitor keeps one proxy for each site, even if a middleware draws another for every request."""

from dataclasses import dataclass, field
from typing import NamedTuple, Self

from scrapy import Request

from serrano_scrapy.net.wire import PAGE_SLOT
from serrano_scrapy.web.http import host_of
from serrano_scrapy.web.sites import site_of

PROXIES = "serrano_proxies"  # the meta key of a visitor's request
TRIED = "_serrano_tried_proxy"  # that the request had before it was retried


class Proxy(NamedTuple):
    url: str
    login: bytes | None  # if it was given as a header
    slot: str | None


@dataclass
class KeptProxies:
    by_site: dict[str, Proxy] = field(default_factory=dict)

    @classmethod
    def after(cls, request: Request) -> Self:
        """With the proxy that a spider's own request went through."""
        return cls({site_of(host_of(request.url)): _proxy_of(request)} if request.meta.get("proxy") else {})


class KeepProxyMiddleware:
    """Stands after those that choose a proxy, and before Scrapy's, which takes the login out of its URL."""

    def process_request(self, request: Request) -> None:
        meta = request.meta
        if not meta.get("proxy") or PROXIES not in meta:
            return
        by_site, site = meta[PROXIES].by_site, site_of(host_of(request.url))
        if site not in by_site or by_site[site] == meta.get(TRIED):
            by_site[site] = _proxy_of(request)
        proxy = meta[TRIED] = by_site[site]
        meta["proxy"] = proxy.url
        meta.pop("_auth_proxy", None)
        request.headers.pop("Proxy-Authorization", None)
        if proxy.login:
            request.headers["Proxy-Authorization"] = proxy.login
        if proxy.slot and meta.get("download_slot") != PAGE_SLOT:
            meta["download_slot"] = proxy.slot


def _proxy_of(request: Request) -> Proxy:
    meta, url = request.meta, request.meta["proxy"]
    # On a retry, Scrapy has noted which proxy the header is for.
    login = request.headers.get("Proxy-Authorization") if meta.get("_auth_proxy", url) == url else None
    slot = meta.get("download_slot")
    return Proxy(url, login, None if slot == PAGE_SLOT else slot)
