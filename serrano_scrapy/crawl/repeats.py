"""Keeps back what has been had before: from a failed run of the branch, from another branch or from another crawl."""

import asyncio
import json
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from itemadapter import ItemAdapter

from serrano_scrapy.crawl.given import Fields, not_given
from serrano_scrapy.errors import Stopped, WrapperError
from serrano_scrapy.jobs.job import Delivery, Job
from serrano_scrapy.jobs.ledger import Entry
from serrano_scrapy.jobs.seen import Memo
from serrano_scrapy.plugin.queries import PendingItem
from serrano_scrapy.replicas.browsing import Browsing
from serrano_scrapy.state.branch import Branch, Harvest
from serrano_scrapy.web.http import digest

POLL_SECONDS = 0.01  # while another branch is delivering an item with the same key


class Repeats:
    """Of one run of a branch."""

    def __init__(self, job: Job, browsing: Browsing, entry: Entry, branch: Branch) -> None:
        self._job, self._browsing, self._entry, self._branch = job, browsing, entry, branch
        self._unkeyed: list[tuple[Any, Fields]] = []  # those that it gives, as they were before the pipelines
        self._keyed: dict[str, Any] = {}  # those that it gives, by their key's name in the ledger
        self._marks: list[tuple[str, tuple[str, str]]] = []  # for BODED_SEEN: of all that have a key, with that name
        self._pages: list[str] = []

    async def claim(self, key: str) -> bool:
        """Whether the branch is the first to ask for this page: in the job or, under once="ever", in any crawl."""
        if (seen := self._job.seen) and seen.keeps_pages:
            mark = seen.mark(key)
            if self._branch.task.ever and seen.has_page(mark):
                self._browsing.count("seen/pages")
                return False
            is_first = await self._job.claim(key, self._entry)
            self._pages += [mark] if is_first else []
            return is_first
        return await self._job.claim(key, self._entry)

    def start_over(self) -> None:
        """Where the last try ended, such as on a login page, is not a page that it has read. Its own URL still is."""
        del self._pages[1 if self._branch.visits else 0 :]

    async def fresh_items(self, harvest: Harvest) -> list[Any]:
        """Raises Stopped, or SetupError."""
        if not harvest.keys and not self._job.ledger.durable:
            return harvest.items
        unkeyed = [item for item in harvest.items if id(item) not in harvest.keys]
        if self._job.ledger.durable:
            unkeyed = self._not_given_before(unkeyed)
        if harvest.keys:
            await self._take_keys(harvest)
        fresh = set(map(id, (*unkeyed, *self._keyed.values())))
        return [item for item in harvest.items if id(item) in fresh]

    def delivery(self, harvest: Harvest, lost: Collection[int], dropped: Collection[int]) -> Delivery:
        """By the ids of the items that a pipeline failed on, or dropped. Their keys stay free for another item."""
        free = {name for name, item in self._keyed.items() if id(item) in lost or id(item) in dropped}
        delivery = Delivery(keys=[name for name in self._keyed if name not in free])
        if harvest.failures:
            delivery.given = [fields | _queried(item) for item, fields in self._unkeyed if id(item) not in lost]
        items = [marks for name, marks in self._marks if name not in free]
        pages = self._pages if harvest.steps else []  # else the page was skipped or missing
        if items or pages:
            delivery.memo = Memo(self._entry.id, self._branch.under, items, pages)
        return delivery

    def _not_given_before(self, items: list[Any]) -> list[Any]:
        if self._branch.done:
            items = _not_given_in_format_1(items, set(self._branch.done))
        self._unkeyed = [(item, _fields(item)) for item in items]
        if self._branch.given:
            whole = [fields | _queried(item) for item, fields in self._unkeyed]
            self._unkeyed = [self._unkeyed[position] for position in not_given(whole, self._branch.given)]
        return [item for item, _ in self._unkeyed]

    async def _take_keys(self, harvest: Harvest) -> None:
        changed = []
        for item in harvest.items:
            if keyed := harvest.keys.get(id(item)):
                name = self._job.vault.name(keyed.key.encode())
                if self._is_unchanged(item, keyed.key, name):
                    self._browsing.count("seen/items")
                else:
                    changed.append((name, item))
        free = set(await self._reserve(list(dict(changed))))
        for name, item in changed:
            if name in free and name not in self._keyed:
                self._keyed[name] = item
            else:
                self._browsing.count("repeated_items")

    async def _reserve(self, names: list[str]) -> list[str]:
        # To drop an item for one that is still on its way would lose both, if that one's branch were then killed.
        while (free := await self._job.ledger.reserve(names, self._entry.id)) is None:
            if self._browsing.stopped:
                raise Stopped
            await asyncio.sleep(POLL_SECONDS)
        return free

    def _is_unchanged(self, item: Any, key: str, name: str) -> bool:
        if not (seen := self._job.seen):
            return False
        content = json.dumps(sorted(ItemAdapter(item).asdict().items()), default=str)
        marks = seen.mark(key), seen.mark(content)
        self._marks.append((name, marks))
        return seen.has_item(*marks)


def _fields(item: Any) -> Fields:
    pairs = item.items() if isinstance(item, dict) else ItemAdapter(item).items()
    return {str(name): value if type(value) is str else repr(value) for name, value in pairs}


def _queried(item: Any) -> Fields:
    """What the pipeline adds from a Serrano record. It takes time, so it is only for a branch that has failed."""
    if isinstance(item, PendingItem):
        with suppress(WrapperError):
            return _fields(item.record.fields(lambda error: None))
    return {}


def _not_given_in_format_1(items: list[Any], done: set[str]) -> list[Any]:
    twins: Counter[str] = Counter()
    fresh = []
    for item in items:
        text = repr(item) + (str(item.record.unit.line) if isinstance(item, PendingItem) else "")
        twins[text] += 1
        if digest(f"{text} {twins[text]}".encode(errors="replace")) not in done:
            fresh.append(item)
    return fresh
