"""The ways in which a replica makes moves until something holds: repeating an event, and waiting."""

import json
import time
from asyncio import sleep
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import replace
from typing import Any, Protocol

from serrano_scrapy.boded.replica import AfterRound
from serrano_scrapy.browser.messages import CodeOutcome
from serrano_scrapy.dom.locator import Locator
from serrano_scrapy.dom.snapshot import Snapshot
from serrano_scrapy.errors import PageError, Stopped
from serrano_scrapy.replicas.browsing import Browsing
from serrano_scrapy.replicas.rendering import Moved, Rendering
from serrano_scrapy.state.event import Event

MAX_ROUNDS = 100_000
WAIT_STEP = 0.1  # seconds


class Mover(Protocol):
    """What the loops need of a replica."""

    browsing: Browsing
    frames: list[Locator]
    stayed: bool
    was_cut_short: bool
    rendering: Rendering

    @property
    def snapshot(self) -> Snapshot: ...

    @property
    def is_rendered(self) -> bool: ...

    @property
    def is_in_doubt(self) -> bool: ...

    async def come_to_rest(self) -> None: ...

    async def pin(self, event: Event, here: bool = False) -> Event: ...

    async def move(self, event: Event, lazily: bool = False) -> Moved | None: ...

    async def follow_refresh(self, waited: float = 0) -> bool: ...


async def repeat(
    replica: Mover,
    next_event: Callable[[], Awaitable[Event | None]],
    limit: int | None,
    stepwise: bool,
    after_round: AfterRound,
) -> AsyncIterator[None]:
    """Issues an event until it changes nothing. With `stepwise`, yields after each; else at the end only."""
    seen, again = replica.snapshot.digests(), None
    has_had_doubts = False
    for done in range(1, (limit or MAX_ROUNDS) + 1):
        had_view = not again
        if not again:
            if not (wanted := await _at_shown_element(replica, await next_event())):
                break
            event = replace(await replica.pin(wanted, here=True), stepwise=stepwise, repeats=True)
        else:
            event = replace(event, target=again["target"])
        before = replica.snapshot.page if had_view else None
        may_skip = not stepwise and done != limit and not has_had_doubts
        moved = await replica.move(event, lazily=may_skip)
        news = moved.steady.news.get("repeat") if moved else None
        if moved and moved.steady.gone:
            break
        if replica.stayed:
            raise PageError("the repeated event led to a URL that gave no page")
        if not moved or moved.recording.checkpoint:
            await replica.come_to_rest()
        if replica.is_in_doubt:
            has_had_doubts, news = True, None
            await after_round(before, bool(moved and moved.steady.scrolled))
        again = news["again"] if news and may_skip else None
        if again:
            continue
        digest = replica.snapshot.digest()
        changed = digest not in seen and (had_view or not news or news["textChanged"])
        seen |= replica.snapshot.digests()
        if not changed and not (moved and moved.steady.scrolled):
            break
        yield
    else:
        if not limit:
            raise PageError(f"the event was repeated {MAX_ROUNDS:,} times, which is the limit; give it a max")
        replica.was_cut_short = bool(await _at_shown_element(replica, await next_event(), must_know=True))
        return
    replica.was_cut_short = False


async def _at_shown_element(replica: Mover, event: Event | None, must_know: bool = False) -> Event | None:
    """Where there is no choice, the move itself finds out whether its element is shown."""
    if not event or event.element is None or not (event.others or must_know):
        return event
    elements = [event.element, *event.others]
    if replica.is_rendered:
        paths = list(map(replica.snapshot.locators.path, elements))
        first = await replica.rendering.ask(replica.frames, "firstShown", paths)
    else:
        first = next((n for n, element in enumerate(elements) if not replica.snapshot.page.hidden(element)), -1)
    return replace(event, element=elements[first]) if first >= 0 else None


async def code_result(replica: Mover) -> Any:
    """Of the code that has just been run. Real time passes for a promise that no timer or request has settled."""
    seconds = replica.browsing.options.timeout
    deadline, has_waited = time.monotonic() + seconds, False
    outcome: CodeOutcome
    while (outcome := await replica.rendering.ask(replica.frames, "codeOutcome")).get("pending"):
        if time.monotonic() > deadline:
            raise PageError(f"js did not finish in {seconds:g} s (BODED_TIMEOUT)")
        await sleep(WAIT_STEP)
        if replica.browsing.stopped:
            raise Stopped
        await replica.move(Event("PASS", WAIT_STEP * 1000, frames=replica.frames))
        has_waited = True
    if "error" in outcome:
        raise PageError(f"js: {outcome['error']}")
    if has_waited:
        await replica.move(Event("SETTLE", frames=replica.frames))
    return json.loads(outcome.get("json") or "null")


async def wait(replica: Mover, is_met: Callable[[], Awaitable[bool]], seconds: float | None) -> bool:
    began = shown = time.monotonic()
    if await is_met():
        return True
    while replica.is_rendered or replica.snapshot.page.refresh:
        if seconds is not None and time.monotonic() - began >= seconds:
            break
        await sleep(WAIT_STEP)
        if replica.browsing.stopped:
            raise Stopped
        before = replica.snapshot
        if replica.is_rendered:
            await replica.move(Event("PASS", WAIT_STEP * 1000, frames=replica.frames))
        if await replica.follow_refresh(time.monotonic() - shown):
            shown = time.monotonic()
        if replica.snapshot is not before and await is_met():
            if replica.is_rendered:
                await replica.move(Event("SETTLE", frames=replica.frames))
                await replica.follow_refresh()
            return True
    return False
