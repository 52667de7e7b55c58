"""Keeps replicas from sharing a server's live session.

A replayed page connects with the session's id that the original had. That does no harm if the connection only brings
notifications, and only an event can show whether it does more. So the first event of each step goes alone, wherever a
connection is open or the event writes to the server. If its answer comes over a connection, the step is live, and each
of its replicas loads the page anew.
"""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from serrano_scrapy.errors import PageError
from serrano_scrapy.state.trail import Move
from serrano_scrapy.web.channels import connections, may_name_session

MAX_TRIALS = 3  # of a step whose events seem to do nothing
TRIAL_PATIENCE = 60  # seconds; the branch on trial may be waiting for a tab that this one holds


class NeedsOwnSession(Exception):
    """The branch has to start over, and will then load its page anew."""


@dataclass
class LiveSteps:
    """What a crawl knows of its steps, by their places."""

    live: set[str] = field(default_factory=set)
    trials: Counter[str] = field(default_factory=Counter)
    alone: asyncio.Lock = field(default_factory=asyncio.Lock)


class SessionGuard:
    """Of one replica. Without a `step`, the replica has no siblings."""

    def __init__(self, steps: LiveSteps, step: str) -> None:
        self._steps, self.step = steps, step
        self._is_on_trial = self._has_been_on_trial = self._was_alone = False
        self._has_acted = self._has_written = self._was_in_vain = False
        self._trying = asyncio.Lock()  # a page may write several times at once

    @property
    def is_live(self) -> bool:
        return self.step in self._steps.live

    @property
    def _is_undecided(self) -> bool:
        is_tried = self._steps.trials[self.step] >= MAX_TRIALS or self._has_been_on_trial
        return bool(self.step) and not self.is_live and not is_tried

    @property
    def would_wait(self) -> bool:
        return self._is_undecided and self._steps.alone.locked()

    async def needs_new_session(self, trail: Sequence[Move], owns_session: bool) -> bool:
        """Asked before the replica is built."""
        channels = trail[-1].channels
        if connections(channels):
            await self._wait_for_trial()
        if owns_session or not self.step:
            return False
        # The answer to a trial could go to the original, if that is still connected.
        return self.is_live or any(move.live for move in trail) or (self._is_on_trial and may_name_session(channels))

    async def before_write(self, owns_session: bool) -> None:
        """An event is about to send a POST, whose answer may come over a connection that is not yet open."""
        async with self._trying:
            if self._is_undecided and self._has_acted:
                await self._wait_for_trial()
                if self.is_live:
                    raise NeedsOwnSession
            # The trial may have ended while this replica was being built.
            if self._shares_session(owns_session) and not self._has_written:
                raise NeedsOwnSession
            self._has_written = True

    def _shares_session(self, owns_session: bool) -> bool:
        return self.is_live and self._has_acted and not (owns_session or self._is_on_trial or self._was_alone)

    async def _wait_for_trial(self) -> None:
        if self._is_undecided:
            try:
                await asyncio.wait_for(self._steps.alone.acquire(), TRIAL_PATIENCE)
            except TimeoutError:
                return
            if self._is_undecided:
                self._is_on_trial = self._has_been_on_trial = True
            else:
                self._steps.alone.release()

    def note_event(self) -> None:
        self._has_acted = True

    def note_use(self) -> None:
        """An event's result has come over a connection."""
        if self.step and self._has_acted:
            self._steps.live.add(self.step)

    def note_vain_event(self) -> None:
        self._was_in_vain = True

    def verify(self, owns_session: bool, has_written: bool) -> None:
        """Once the steps have run: the step may have turned out to be live while this replica was a replay."""
        if not self._shares_session(owns_session):
            return
        if has_written:
            raise PageError("replicas of this page have shared a live session, and its POST cannot be sent again")
        raise NeedsOwnSession

    def close(self) -> None:
        if self._is_on_trial:
            self._is_on_trial, self._was_alone = False, self.is_live
            self._steps.trials[self.step] += 1 if self._was_in_vain else MAX_TRIALS
            self._steps.alone.release()
