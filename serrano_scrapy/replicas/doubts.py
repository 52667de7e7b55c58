"""Why a steady page may not be finished, and the second look at it."""

import time
from collections.abc import Awaitable, Callable

from serrano_scrapy.boded.replica import Blame, Impression
from serrano_scrapy.errors import PageError
from serrano_scrapy.replay.failures import FailedRequest
from serrano_scrapy.replicas.lessons import Lessons
from serrano_scrapy.replicas.live_sessions import SessionGuard
from serrano_scrapy.replicas.rendering import Moved
from serrano_scrapy.state.event import Event
from serrano_scrapy.web.channels import sort_of

PATIENCE = 10.0  # seconds
LEAST_PATIENCE = 2.0  # for the next of two answers; it gets half as long again as the first took, on top of this

type Look = Callable[[], Awaitable[Impression]]
type Wait = Callable[[Callable[[], Awaitable[bool]], float], Awaitable[bool]]


class Doubts:
    def __init__(self, lessons: Lessons, guard: SessionGuard, wait: Wait) -> None:
        self.channels: list[str] = []  # what could still change the page
        self.used_channel = False  # the latest event set off messages on one
        self._failed: dict[bytes, FailedRequest] = {}
        self._lessons, self._guard, self._wait = lessons, guard, wait

    def __bool__(self) -> bool:
        return bool(self.channels or self._failed)

    def forget(self) -> None:
        self.channels, self.used_channel, self._failed = [], False, {}

    def note(self, moved: Moved, event: Event | None) -> None:
        failures, news = moved.recording.failures, moved.steady.news
        is_waiting = event is not None and event.is_wait
        # A scroll may ask for rows some rounds before it reaches their place.
        is_scrolling_on = event is not None and event.repeats and not failures.answered
        if moved.recording.checkpoint or not (is_waiting or is_scrolling_on):
            self._failed = {}
        for key, ask in failures.answered.items():
            self._failed.pop(key, None)
            self._lessons.note_answered(ask.endpoint)
        for key, each in failures.by_key.items():
            if news.get("rejected") or not each.by_cors:
                self._failed[key] = each
        self.channels = moved.steady.channels
        self.used_channel = news.get("usedChannel", False)
        if self.used_channel:
            self._guard.note_use()

    async def look_twice(self, look: Look, blame: Blame) -> None:
        """Raises PageError if the page stays unfinished, and a request is to blame."""
        impression, began = await look(), time.monotonic()
        if impression.is_unfinished and blame is not Blame.LATER and await self._await_an_answer(look):
            impression = await look()
        if not impression.is_unfinished:
            self._excuse_failures(for_now=blame is Blame.LATER)
            await self._await_the_next_answer(impression, look, time.monotonic() - began)
            await self._await_the_rest(impression, look)
            return
        self._guard.note_vain_event()
        if culprit := self._culprit(blame):
            raise PageError(f"the page seems unfinished, and a request of its last event failed: {culprit.error}")

    async def _await_an_answer(self, look: Look) -> bool:
        sorts = list(map(sort_of, self.channels))
        if self._guard.is_live:
            self._lessons.note_wait(sorts, helped=True)
        return await self._wait_for(sorts, lambda now: not now.is_unfinished, look)

    async def _await_the_next_answer(self, first: Impression, look: Look, waited: float) -> None:
        """Values that were missing may be the late answer to the page's load or an earlier event, and not to this."""

        def is_replaced(now: Impression) -> bool:
            return now.first_seen != first.first_seen and not now.is_unfinished

        if first.first_seen and self.used_channel:
            channels = [f"the next answer on {sort_of(each)} at {self._guard.step}" for each in self.channels]
            await self._wait_for(channels, is_replaced, look, min(LEAST_PATIENCE + 1.5 * waited, PATIENCE))

    async def _await_the_rest(self, first: Impression, look: Look) -> None:
        """A page may show at once what was chosen, and only later what the server answers."""
        if first.stale and self.used_channel:
            channels = [f"the rest on {sort_of(each)}" for each in self.channels]
            await self._wait_for(channels, lambda now: now.stale < first.stale and not now.is_unfinished, look)

    async def _wait_for(
        self, channels: list[str], is_good: Callable[[Impression], bool], look: Look, seconds: float = PATIENCE
    ) -> bool:
        async def is_met() -> bool:
            return is_good(await look())

        if not self._lessons.is_worth_waiting(channels):
            return False
        helped = await self._wait(is_met, seconds)
        self._lessons.note_wait(channels, helped)
        return helped

    def _excuse_failures(self, for_now: bool) -> None:
        for key, each in list(self._failed.items()):
            if not each.is_own:
                self._lessons.note_done_without(each.ask.endpoint)
            if not (for_now and self._lessons.has_answered(each.ask.endpoint)):
                del self._failed[key]

    def _culprit(self, blame: Blame) -> FailedRequest | None:
        suspects = sorted(self._failed.values(), key=lambda each: not each.is_own)
        if blame is Blame.ANY:
            return next((each for each in suspects if not self._lessons.is_harmless(each.ask.endpoint)), None)
        return next((each for each in suspects if each.is_own and blame is Blame.OWN), None)
