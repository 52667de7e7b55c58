"""Whether another tab would help. Tabs that wait for the network do; tabs that wait for the processor only cost."""

import os
import time

import psutil

SAMPLE_SECONDS = 0.1
IDLE_SHARE = 0.25
# Seconds in which no tab comes free; the busy ones may hang. It doubles with each further tab, since they may only be
# slow, and would then starve each other until all time out.
PATIENCE = 2.0


class Headroom:
    def __init__(self) -> None:
        self._always = (os.cpu_count() or 1) + 1
        self._sampled = self._granted = time.monotonic()
        self._times = psutil.cpu_times()

    def allows(self, tabs: int) -> bool:
        now = time.monotonic()
        if (
            tabs < self._always
            or now - self._granted > PATIENCE * 2 ** (tabs - self._always)
            or (now - self._sampled > SAMPLE_SECONDS and self._is_idle(now))
        ):
            self._granted = now
            return True
        return False

    def note_free_tab(self) -> None:
        self._granted = time.monotonic()

    def _is_idle(self, now: float) -> bool:
        before, self._times = self._times, psutil.cpu_times()
        seconds, self._sampled = now - self._sampled, now
        is_recent = seconds < 3 * SAMPLE_SECONDS
        return is_recent and self._times.idle - before.idle > IDLE_SHARE * (sum(self._times) - sum(before))
