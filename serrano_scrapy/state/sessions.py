"""What a branch takes over of the session's later life: a new login, and cookies that the server has renewed."""

import json
import time
from collections import OrderedDict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from serrano_scrapy.state.trail import BlobCache, Store, Visitor
from serrano_scrapy.state.vault import OpenVault
from serrano_scrapy.web.cookies import Cookie
from serrano_scrapy.web.http import Cookies

MAX_REMEMBERED = 10_000  # cookies

type CookieKey = tuple[str, str, str]


@dataclass(frozen=True)
class Login:
    """What a saved storage state or a LOGIN has given."""

    id: str = ""
    visitor: Visitor = field(default_factory=Visitor)


def key_of(cookie: Cookie) -> CookieKey:
    return cookie["domain"], cookie.get("path", "/"), cookie["name"]


def overlaid(visitor: Visitor, news: Visitor) -> Visitor:
    cookies = {key_of(cookie): cookie for cookie in (*visitor.cookies, *news.cookies)}
    return replace(visitor, cookies=list(cookies.values()), storage=visitor.storage | news.storage)


def changes(before: Visitor, after: Visitor) -> Visitor:
    held = {key_of(cookie): cookie["value"] for cookie in before.cookies}
    cookies = [cookie for cookie in after.cookies if held.get(key_of(cookie)) != cookie["value"]]
    return Visitor(cookies, {origin: now for origin, now in after.storage.items() if now != before.storage.get(origin)})


class Renewals:
    """What the server has answered to each value of a cookie, on any branch: the same for longer, or another."""

    def __init__(self) -> None:
        self._latest: OrderedDict[tuple[CookieKey, str], Cookie] = OrderedDict()

    def note(self, sent: Mapping[str, str], given: Cookies) -> None:
        """`sent` has the request's cookies by name."""
        for cookie in given:
            for value in {cookie["value"], sent.get(cookie["name"], cookie["value"])}:
                # The first successor stays. A later one is often a new guest's, given when the value had run out.
                known = self._latest.pop((key_of(cookie), value), cookie)
                self._latest[key_of(cookie), value] = cookie if known["value"] == value else known
        while len(self._latest) > MAX_REMEMBERED:
            self._latest.popitem(last=False)

    def extended(self, cookie: Cookie) -> Cookie:
        latest = self._latest.get((key_of(cookie), cookie["value"]), cookie)
        is_longer = latest["value"] == cookie["value"] and 0 < cookie.get("expires", -1) < latest.get("expires", -1)
        return latest if is_longer else cookie

    def replaced(self, cookie: Cookie) -> Cookie:
        """One that has expired is offered all the same: another worker or run may have had it extended."""
        passed = set()
        while cookie["value"] not in passed:
            passed.add(cookie["value"])
            cookie = self._latest.get((key_of(cookie), cookie["value"]), cookie)
        return {**cookie, "expires": -1} if 0 < cookie.get("expires", -1) < time.time() else cookie


class SessionStore(Store):
    """Its visitors are stored with the id of their login, and read with what the session has gained since."""

    def __init__(self, cache: BlobCache, vault: OpenVault, login: Login, renewals: Renewals) -> None:
        super().__init__(cache, vault)
        self.login, self._renewals = login, renewals
        self.was_logged_out = False

    def put_visitor(self, visitor: Visitor) -> str | None:
        if not (visitor.cookies or visitor.storage or self.login.id):
            return None
        return self.put(json.dumps(vars(visitor) | {"login": self.login.id}).encode())

    async def visitor(self, key: str | None) -> Visitor:
        stored = json.loads(await self.get(key)) if key else {"login": ""}
        login_id = stored.pop("login", None)
        visitor = Visitor(**stored)
        # Format 1 does not say which login a visitor has, so only a second try takes up the present one.
        if login_id != self.login.id and (login_id is not None or self.is_second_try):
            visitor = overlaid(visitor, self.login.visitor)
        visitor = replace(visitor, cookies=list(map(self._renewals.extended, visitor.cookies)))
        return replace(visitor, cookies=self.renewed(visitor.cookies)) if self.is_second_try else visitor

    def renewed(self, cookies: Cookies) -> Cookies:
        cookies = overlaid(Visitor(cookies), self.login.visitor).cookies if self.was_logged_out else cookies
        return list(map(self._renewals.replaced, cookies))
