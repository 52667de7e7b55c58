"""Loads a document without a browser, with a branch's own cookies."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from serrano_scrapy.dom.urls import resolve
from serrano_scrapy.errors import PageError
from serrano_scrapy.replay.failures import may_move_on
from serrano_scrapy.replay.sent import Sent
from serrano_scrapy.state.trail import Visitor
from serrano_scrapy.web.http import Ask, HttpStatusError, Network, Purpose, Reply, require_web, without_fragment


class Unrendered(NamedTuple):
    """A document that no browser has loaded, and how it was asked for."""

    reply: Reply
    referer: str
    visitor: Visitor


@dataclass
class PlainLoader:
    network: Network
    sent: Sent
    max_redirects: int

    def ask(self, url: str, referer: str, visitor: Visitor) -> Ask:
        headers = {"Referer": referer} if referer else {}
        ask = Ask(without_fragment(url), Purpose.PAGE, "GET", headers, b"", url, visitor.cookies, referer, paced=True)
        ask.lineage = f"{self.sent.lineage} {self.sent.counts[ask.key]}"
        self.sent.counts[ask.key] += 1
        return ask

    async def load(self, url: str, referer: str, visitor: Visitor, reply: Reply | None = None) -> Unrendered:
        """Follows redirects. `reply` is the first one, if it has come already."""
        for _ in range(self.max_redirects + 1):
            require_web(url)
            reply = replace(reply or await self.network.fetch(self.ask(url, referer, visitor)), url=url)
            if self.network.is_failure(reply) and not may_move_on(reply):
                raise HttpStatusError(reply, is_page=True)
            if not reply.location:
                return Unrendered(reply, referer, visitor)
            visitor = replace(visitor, cookies=self.network.cookies_after(visitor.cookies, reply))
            target = resolve(url, reply.location.encode("latin-1").decode(errors="replace")) or reply.location
            url, reply = target + ("" if "#" in target else url[len(without_fragment(url)) :]), None
        raise PageError(f"more than {self.max_redirects} redirects (REDIRECT_MAX_TIMES)")
