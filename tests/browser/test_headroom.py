"""When a further tab is opened."""

import os
from types import SimpleNamespace

from serrano_scrapy.browser import headroom


def test_slow_tabs_on_a_busy_processor_get_company_ever_more_slowly(monkeypatch):
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(headroom, "time", clock)
    monkeypatch.setattr(headroom, "IDLE_SHARE", 2)  # never idle
    room, tabs, opened = headroom.Headroom(), os.cpu_count() + 1, []
    for clock.now in range(30):
        if room.allows(tabs + len(opened)):
            opened.append(clock.now)
    assert opened == [3, 8, 17]
