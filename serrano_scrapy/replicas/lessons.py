"""What a crawl learns of its site, so that it does not wait again and again for nothing."""

from collections import Counter
from collections.abc import Collection

MAX_WAITS_IN_VAIN = 2  # for a channel that has never helped
MAX_ENDPOINTS = 10_000


class Lessons:
    def __init__(self) -> None:
        self._helped: set[str] = set()
        self._in_vain: Counter[str] = Counter()
        self._links: Counter[str] = Counter()  # by origin: how many more have been plain than not
        self._harmless: set[str] = set()
        self._answered: set[str] = set()

    def is_worth_waiting(self, channels: Collection[str]) -> bool:
        return any(each in self._helped or self._in_vain[each] < MAX_WAITS_IN_VAIN for each in channels)

    def note_wait(self, channels: Collection[str], helped: bool) -> None:
        if helped:
            self._helped.update(channels)
        else:
            self._in_vain.update(channels)

    def is_worth_trying_links(self, origin: str) -> bool:
        """A link that its page handles spoils the tab that it was tried in. That costs what a plain one saves."""
        return self._links[origin] >= 0

    def note_link(self, origin: str, is_plain: bool) -> None:
        self._links[origin] += 1 if is_plain else -1

    def note_answered(self, endpoint: str) -> None:
        if len(self._answered) < MAX_ENDPOINTS:
            self._answered.add(endpoint)

    def has_answered(self, endpoint: str) -> bool:
        return endpoint in self._answered

    def note_done_without(self, endpoint: str) -> None:
        """A page has finished although a request to this third party failed."""
        if len(self._harmless) < MAX_ENDPOINTS:
            self._harmless.add(endpoint)

    def is_harmless(self, endpoint: str) -> bool:
        """Like a blocked tracker, it never answers, and pages do without it."""
        return endpoint in self._harmless and not self.has_answered(endpoint)
