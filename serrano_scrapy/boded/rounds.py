"""Runs the steps of a repeating DO round after round, and leaves out what a round only shows again."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import NamedTuple

from itemadapter import ItemAdapter

from serrano_scrapy.boded.outlook import content_mark
from serrano_scrapy.boded.overlap import Rows, is_turned, shown_again
from serrano_scrapy.boded.run import Runnable, ServiceRun
from serrano_scrapy.boded.scope import Scope
from serrano_scrapy.dom.bearings import Bearings
from serrano_scrapy.dom.page import Page
from serrano_scrapy.dom.text import text_of
from serrano_scrapy.state.branch import Fork
from serrano_scrapy.state.event import Event

SCROLLING_KEYS = ("ArrowDown", "ArrowUp", "PageDown", "PageUp", "Space")
BACKWARDS = ("up", "left", "ArrowUp", "PageUp")


class Likeness(NamedTuple):
    """Of an item, or of a fork and the element that it is for."""

    content: str
    element: Bearings = Bearings()


type Lists = dict[Hashable, list[Likeness]]  # a round may read several


class Rounds:
    def __init__(self, run: ServiceRun, steps: Sequence[Runnable], readers: Sequence[Runnable], scope: Scope) -> None:
        """`readers` are the steps that the loop is for: its own, or those after it."""
        self._run, self._steps, self._readers, self._scope = run, steps, readers, scope
        self.event: Event | None = None  # that leads from one round to the next
        self.have_come_round = False  # to an earlier page under a new URL
        self._page = run.replica.page  # as the last round left it
        self._contents: set[str | None] = set()
        self._items: Lists = {}
        self._forks: Lists = {}
        run.compares_forks = True

    @property
    def _scrolled(self) -> bool:
        return bool(self.event and (self.event.type in ("ONSCROLL", "ONDRAG") or self.event.value in SCROLLING_KEYS))

    async def next(self) -> None:
        run, before, page = self._run, self._page, self._run.replica.page
        if page.url != before.url and not self._scrolled:
            # Some servers answer any number past the last with the last page.
            self._contents.add(content_mark(self._readers, before))
            if (content := content_mark(self._readers, page)) and content in self._contents:
                self.have_come_round = True
                return
        items, forks = run.harvest.items, run.harvest.forks
        first_item, first_fork = len(items), len(forks)
        await run.steps(self._steps, replace(self._scope, lists={}))
        finished = list(map(run.host.finished, items[first_item:]))
        items[first_item:], self._items = self._news(finished, _of_item, self._items, page)
        forks[first_fork:], self._forks = self._news(forks[first_fork:], _of_fork, self._forks, page)
        self._page = run.replica.page

    def _news[T](
        self, given: list[T], describe: Callable[[T], tuple[Hashable, Likeness]], before: Lists, page: Page
    ) -> tuple[list[T], Lists]:
        """Those that the round before did not have, and the lists that they all make."""
        now: Lists = defaultdict(list)
        places = []
        for name, likeness in map(describe, given):
            places.append((name, len(now[name])))
            now[name].append(likeness)
        old = {name: self._shown_again(before.get(name, []), now[name], page) for name in now}
        return [each for each, (name, n) in zip(given, places, strict=True) if n not in old[name]], now

    def _shown_again(self, before: list[Likeness], now: list[Likeness], page: Page) -> set[int]:
        backwards = bool(self.event and self.event.value in BACKWARDS)
        old = shown_again(*_rows(before, now), self._scrolled, backwards)
        # One row is too few to tell another page by.
        if old and len(before) == 1 and not self._scrolled and is_turned(text_of(self._page.root), text_of(page.root)):
            return set()
        return old


def _rows(before: list[Likeness], now: list[Likeness]) -> tuple[Rows, Rows]:
    """What is around an element changes as a list scrolls, so it counts only where it tells rows apart."""
    by_surroundings: set[str] = set()
    by_attributes: set[str] = set()
    for likenesses in before, now:
        places = Counter((content, element.surroundings) for content, element in likenesses)
        spread = Counter(content for content, _ in places)
        by_surroundings |= {content for content, count in spread.items() if count > 1}
        by_attributes |= {content for (content, _), count in places.items() if count > 1}
    is_alone = len(before) == len(now) == 1

    def row(likeness: Likeness) -> Hashable:
        content, element = likeness
        with_surroundings = element.is_in_record or content in by_surroundings
        with_attributes = is_alone or not element.text or content in by_attributes
        return content, with_surroundings and element.surroundings, with_attributes and element.attributes

    return list(map(row, before)), list(map(row, now))


def _of_item(item: object) -> tuple[Hashable, Likeness]:
    return tuple(item if isinstance(item, dict) else ItemAdapter(item)), Likeness(repr(item))


def _of_fork(fork: Fork) -> tuple[Hashable, Likeness]:
    branch = fork.branch
    # A list is of the whole round, and differs from one to the next.
    variables = {name: value for name, value in branch.task.variables.items() if not isinstance(value, list)}
    element = fork.bearings or Bearings()
    copied = None if fork.bearings else (branch.task.node, branch.task.part)
    return branch.line, Likeness(repr((branch.event and branch.event.value, variables, copied, element.text)), element)
