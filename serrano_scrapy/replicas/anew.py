"""Gives a replica a live session of its own: loads its document anew, and makes the trail's moves again."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from typing import Protocol

from serrano_scrapy.dom.locator import Locator
from serrano_scrapy.dom.page import Element
from serrano_scrapy.dom.snapshot import Snapshot
from serrano_scrapy.dom.text import text_of
from serrano_scrapy.errors import PageError
from serrano_scrapy.replay.sent import Sent
from serrano_scrapy.replicas.browsing import Browsing
from serrano_scrapy.replicas.doubts import PATIENCE, Doubts
from serrano_scrapy.state.event import Event, visit
from serrano_scrapy.state.trail import Exchange, Move, Position, Store
from serrano_scrapy.web.channels import is_transport, tokens
from serrano_scrapy.web.http import SAFE_METHODS, digest

SAME_TEXT = ["the text that an event was issued on"]  # as a channel, for the crawl's lessons


class Remaker(Protocol):
    """What this needs of a replica."""

    browsing: Browsing
    doubts: Doubts
    sent: Sent
    store: Store

    @property
    def snapshot(self) -> Snapshot: ...

    async def start(self, position: Position, event: Event | None) -> None: ...

    async def perform(self, event: Event) -> None: ...

    async def wait(self, is_met: Callable[[], Awaitable[bool]], seconds: float | None) -> bool: ...


def sight_of(snapshot: Snapshot) -> str:
    return digest(text_of(snapshot.page.root).encode(errors="replace"))


async def load_anew(replica: Remaker, trail: Sequence[Move]) -> None:
    replica.browsing.count("replays/anew")
    checkpoint, sent, lineage = trail[0], replica.sent, replica.sent.lineage
    channels = [channel for move in trail for channel in move.channels]
    sent.earlier_posts += await _posts_to_spare(trail, channels, replica.store)
    await replica.start(Position(checkpoint.referer, visitor=checkpoint.visitor), visit(checkpoint.exchanges[0].url))
    sent.may_post_to = lambda url: is_transport(url, channels)
    try:
        for move in trail[1:]:
            assert move.event
            # Waiting for the same text stands for the recorded waits, unless the page's text is never the same twice.
            if not move.event.is_wait or not replica.browsing.lessons.is_worth_waiting(SAME_TEXT):
                await replica.perform(await when_ready(replica, move.event))
    finally:
        sent.may_post_to, sent.lineage = None, lineage


async def when_ready(replica: Remaker, event: Event) -> Event:
    """Waits until the page is as it was when the event was first issued, and gives the event for this page."""

    async def has_target() -> bool:
        return not event.target or _counterpart(event.target, replica.snapshot) is not None

    async def is_alike() -> bool:
        return sight_of(replica.snapshot) == event.sight

    if event.frames:
        return event
    lessons = replica.browsing.lessons
    if replica.doubts.channels:
        if event.sight and lessons.is_worth_waiting(SAME_TEXT):
            lessons.note_wait(SAME_TEXT, helped=await replica.wait(is_alike, PATIENCE))
        await replica.wait(has_target, PATIENCE)
    element = _counterpart(event.target, replica.snapshot) if event.target else None
    return event if element is None else replace(event, target=replica.snapshot.locator(element))


def _counterpart(target: Locator, snapshot: Snapshot) -> Element | None:
    """Ids may be a session's own. Then the element's text, that of its record and if need be its place decide."""
    locators = snapshot.locators
    if (found := locators.find(target)) is not None:
        return found

    def reads_alike(element: Element) -> bool:
        other = locators.of(element)
        return (other["text"], other["around"]) == (target["text"], target["around"])

    alike = list(filter(reads_alike, snapshot.page.root.iter(target["tag"] or "*")))
    if (in_place := locators.at(target["path"])) in alike:
        return in_place
    return alike[0] if len(alike) == 1 and target["text"] and not target["alike"] else None


async def _posts_to_spare(trail: Sequence[Move], channels: list[str], store: Store) -> list[Exchange]:
    """Those that the new page gets the recorded replies to. Raises PageError if it would have to send one again."""
    spared, is_live = [], False
    for move in reversed(trail):
        is_live |= move.live
        for exchange in move.exchanges:
            if exchange.method in SAFE_METHODS or is_transport(exchange.url, channels):
                continue
            body = await store.get(exchange.body)
            opens_session = any(token.encode() in body for token in tokens(channels))
            if exchange is trail[0].exchanges[0] or is_live or opens_session:
                raise PageError(
                    "this page's content comes over a live connection, so each replica needs a session of its own, "
                    f"and that would repeat the {exchange.endpoint}. Use DO, or a shared FOREACH"
                )
            spared.append(exchange)
        # An answer that came during a wait is the answer to the event before it.
        is_live &= move.event is not None and move.event.is_wait
    return spared
