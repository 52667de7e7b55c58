"""The two ways in which a replica makes moves until something holds: repeating an event, and waiting."""

import time
from asyncio import sleep
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import TYPE_CHECKING

from serrano_scrapy.browser import actions
from serrano_scrapy.errors import PageError, Stopped
from serrano_scrapy.replay.trail import Happening

if TYPE_CHECKING:
    from serrano_scrapy.browser.replica import Replica

MAX_ROUNDS = 100_000
WAIT_STEP = 0.1  # seconds


async def repeat(
    replica: "Replica", next_event: Callable[[], Awaitable[Happening | None]], limit: int | None, stepwise: bool
) -> AsyncIterator[None]:
    """Issues an event until it changes nothing. With `stepwise`, yields after each; else at the end only."""
    seen, again = {replica.view.digest()}, None
    for done in range(1, (limit or MAX_ROUNDS) + 1):
        had_view = not again
        if not again:
            if not (event := await next_event()):
                return
            action = await actions.for_event(replica, *event, here=True) | {"stepwise": stepwise, "repeats": True}
        moved = await replica.move(action | (again or {}), lazily=not stepwise and done != limit)
        news = (moved and moved.steady.news.get("repeat")) or {}
        if moved and moved.steady.gone:
            return
        if not moved:
            await replica.follow_refresh()
        if again := not stepwise and done != limit and news.get("again"):
            continue
        digest = replica.view.digest()
        changed = digest not in seen and (had_view or news.get("textChanged", True))
        seen.add(digest)
        if not changed and not (moved and moved.steady.scrolled):
            return
        yield
    if not limit:
        raise PageError(f"the event was repeated {MAX_ROUNDS:,} times, which is the limit; give it a max")


async def wait(replica: "Replica", is_met: Callable[[], Awaitable[bool]], seconds: float | None) -> bool:
    began = shown = time.monotonic()
    if await is_met():
        return True
    while replica.is_rendered or replica.page.refresh:
        if seconds is not None and time.monotonic() - began >= seconds:
            break
        await sleep(WAIT_STEP)
        if replica.browsing.stopped:
            raise Stopped
        before = replica.view
        if replica.is_rendered:
            await replica.move({"type": "PASS", "frames": replica.frames, "value": WAIT_STEP * 1000})
        if await replica.follow_refresh(time.monotonic() - shown):
            shown = time.monotonic()
        if replica.view is not before and await is_met():
            if replica.is_rendered:
                await replica.perform({"type": "SETTLE", "frames": replica.frames})
            return True
    return False
