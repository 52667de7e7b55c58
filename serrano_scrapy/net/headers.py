"""A request's headers: the page's own, and those of the user's that its host may see."""

from copy import copy
from dataclasses import replace
from typing import Any, Self

from scrapy.http import Headers
from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object

from serrano_scrapy.project.settings import default_context, identity_of
from serrano_scrapy.web.cookies import cookie_header, joined
from serrano_scrapy.web.http import Ask, Purpose, origin_of
from serrano_scrapy.web.identity import HINTS, Identity
from serrano_scrapy.web.referrers import last_policy, referer_for

PAGE_HEADERS = ("Referer", "Cookie", "Content-Type", "Accept-Encoding", "Proxy-Authorization")


class RequestHeaders:
    def __init__(self, settings: BaseSettings) -> None:
        context = default_context(settings)
        self.identity = identity_of(settings)
        self.referrer_limit = _referrer_limit(settings)
        self._extra = Headers(context.get("extra_http_headers") or {})
        self._cookies = settings.getbool("COOKIES_ENABLED")
        default_cookie = Headers(settings.getdict("DEFAULT_REQUEST_HEADERS")).get("Cookie")
        self._given_cookie = self._extra.get("Cookie") or default_cookie
        self._fixes_user_agent = "user_agent" in context or "User-Agent" in self._extra
        self._own_origin = ""  # of a spider's own request, whose headers go nowhere else
        self._own: dict[bytes, Any] = {}

    def like(self, url: str, headers: Headers) -> Self:
        """For the page of a spider's own request."""
        like = copy(self)
        like._own_origin = origin_of(url)
        like._own = {name: headers[name] for name in headers if name.decode().title() not in PAGE_HEADERS}
        if agent := headers.get("User-Agent"):
            like.identity, like._fixes_user_agent = replace(like.identity, user_agent=agent.decode("latin-1")), True
        if language := headers.get("Accept-Language"):
            like.identity = replace(like.identity, accept_language=language.decode("latin-1"))
        return like

    def of(self, ask: Ask, crawled: bool) -> Headers:
        """`crawled`: it goes to a host that the user's headers are for."""
        headers = Headers(ask.headers)
        if self.referrer_limit and "Referer" in ask.headers:
            del headers["Referer"]
            if referer := referer_for(ask.headers["Referer"], ask.url, self.referrer_limit):
                headers["Referer"] = referer
        if ask.cookies is None:
            self._drop_what_the_browser_added(headers, ask)
        if self._own and origin_of(ask.url) == self._own_origin:
            for name, value in self._own.items():
                headers.setdefault(name, value)
        for name in self._extra:
            if crawled:
                headers.setdefault(name, self._extra[name])
            elif headers.get(name) == self._extra[name]:
                del headers[name]  # the browser adds them for everyone
        if self._fixes_user_agent:
            headers["User-Agent"] = self.identity.user_agent
        if self.identity.accept_language:
            headers.setdefault("Accept-Language", self.identity.accept_language)
        self._add_cookies(headers, ask, crawled)
        return headers

    def _drop_what_the_browser_added(self, headers: Headers, ask: Ask) -> None:
        """So that a page is asked for alike by click and by URL, and the user's middlewares decide."""
        for name in ("User-Agent", *HINTS, *(["Accept"] if ask.purpose is Purpose.PAGE else [])):
            headers.pop(name, None)
        if Identity("", ask.headers.get("Accept-Language", "")).languages[:1] == self.identity.languages[:1]:
            headers.pop("Accept-Language", None)

    def _add_cookies(self, headers: Headers, ask: Ask, crawled: bool) -> None:
        if not self._cookies:
            headers.pop("Cookie", None)
        elif ask.cookies and (held := cookie_header(ask.cookies, ask.url, ask.initiator)):
            headers["Cookie"] = held
        if crawled and self._given_cookie:
            headers["Cookie"] = joined(headers.get("Cookie") or b"", self._given_cookie)


def _referrer_limit(settings: BaseSettings) -> str:
    """A policy that no page can loosen. Scrapy's default is none of the standard's, and so sets no limit."""
    if not settings.getbool("REFERER_ENABLED"):
        return "no-referrer"
    policy = settings["REFERRER_POLICY"]
    is_class = not isinstance(policy, str) or "." in policy
    return last_policy((getattr(load_object(policy), "name", "") if is_class else policy).split(","))
