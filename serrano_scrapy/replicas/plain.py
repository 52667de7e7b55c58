"""Loads a document without a browser, with a branch's own cookies."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from serrano_scrapy.dom.urls import resolve
from serrano_scrapy.errors import PageError
from serrano_scrapy.replay.failures import may_move_on
from serrano_scrapy.replay.sent import Sent
from serrano_scrapy.state.trail import Visitor
from serrano_scrapy.web.http import Ask, HttpStatusError, Network, Purpose, Reply, require_web, without_fragment
from serrano_scrapy.web.referrers import last_policy


class Unrendered(NamedTuple):
    """A document that no browser has loaded, and how it was asked for."""

    reply: Reply
    referer: str
    visitor: Visitor


class Departure(NamedTuple):
    """From where a page is asked for."""

    url: str
    referrer_policy: str = ""


@dataclass
class PlainLoader:
    network: Network
    sent: Sent
    max_redirects: int

    def ask(self, url: str, departure: Departure, visitor: Visitor) -> Ask:
        return self._ask(url, departure, self.network.referer(departure.url, url, departure.referrer_policy), visitor)

    def _ask(self, url: str, departure: Departure, referer: str, visitor: Visitor, trip: tuple[str, ...] = ()) -> Ask:
        headers = {"Referer": referer} if referer else {}
        ask = Ask(without_fragment(url), Purpose.PAGE, "GET", headers, b"", url, visitor.cookies, paced=True)
        ask.initiator, ask.redirected_from = departure.url, trip
        ask.lineage = self.sent.cache_mark(self.sent.counts[ask.key])
        self.sent.counts[ask.key] += 1
        return ask

    async def load(self, url: str, departure: Departure, visitor: Visitor, reply: Reply | None = None) -> Unrendered:
        """Follows redirects. `reply` is the first one, if it has come already."""
        referer, policy = departure
        trip: tuple[str, ...] = ()
        for _ in range(self.max_redirects + 1):
            require_web(url)
            referer = self.network.referer(referer, url, policy)  # what one step has cut stays cut
            reply = replace(
                reply or await self.network.fetch(self._ask(url, departure, referer, visitor, trip)), url=url
            )
            if reply.header("Set-Cookie"):
                held = {cookie["name"]: cookie["value"] for cookie in visitor.cookies}
                self.sent.renewals.note(held, self.network.cookies_after([], reply))
            if self.network.is_failure(reply) and not may_move_on(reply):
                raise HttpStatusError(reply, is_page=True)
            if not reply.location:
                return Unrendered(reply, referer, visitor)
            visitor = replace(visitor, cookies=self.network.cookies_after(visitor.cookies, reply))
            policy = last_policy([policy, *reply.list_header("Referrer-Policy").split(",")])
            trip += (url,)
            target = resolve(url, reply.location.encode("latin-1").decode(errors="replace")) or reply.location
            url, reply = target + ("" if "#" in target else url[len(without_fragment(url)) :]), None
        raise PageError(f"more than {self.max_redirects} redirects (REDIRECT_MAX_TIMES)")
