"""Branches to and from the ledger's entries. Secrets are sealed on the way in, and unsealed on the way out."""

import json
from collections import Counter
from collections.abc import AsyncIterator, Iterable
from dataclasses import replace
from typing import Any

from itemadapter import ItemAdapter
from scrapy.utils.serialize import ScrapyJSONEncoder

from serrano_scrapy.browser.rendering import lineage_after
from serrano_scrapy.crawl.request import BranchRequest
from serrano_scrapy.jobs.ledger import Blob, Entry, Ledger, Outcome
from serrano_scrapy.queries import PendingItem
from serrano_scrapy.replay.branch import Branch, Fork
from serrano_scrapy.replay.http import digest
from serrano_scrapy.replay.secrets import Secrets
from serrano_scrapy.replay.trail import BlobCache

_encode = ScrapyJSONEncoder().encode


class Job:
    def __init__(self, ledger: Ledger, secrets: Secrets) -> None:
        self.ledger = ledger
        self.blobs = BlobCache(self._blob)
        self._secrets = secrets
        self._marks: set[str] = set()

    def seeds(self, branches: Iterable[Branch]) -> Iterable[Entry]:
        return (Entry(f"seed {n}", self._seal(branch.dump())) for n, branch in enumerate(branches))

    def branch(self, entry: Entry) -> Branch:
        branch = Branch.load(self._secrets.unseal(entry.state))
        self._secrets.recall(branch.secrets)
        return branch

    async def claim(self, key: str, entry: Entry) -> bool:
        return await self.ledger.claim(digest(key.encode()), entry.id)

    async def items(self) -> AsyncIterator[dict[str, Any]]:
        async for item in self.ledger.items():
            yield json.loads(self._secrets.unseal(item))

    async def failures(self) -> list[str]:
        return [line for failure in await self.ledger.failures() for line in json.loads(self._secrets.unseal(failure))]

    def failure(self, lines: list[str]) -> bytes:
        return self._seal(json.dumps(lines).encode())

    def new_items(self, done: BranchRequest) -> list[Any]:
        """Without those that an earlier run of the branch gave before it failed."""
        items, given = done.harvest.items, set(done.branch.done)
        if not self.ledger.durable:
            return items
        done.item_keys = _item_keys(items)  # now, since pipelines change items
        return [item for item, key in zip(items, done.item_keys, strict=True) if key not in given]

    def outcome(self, done: BranchRequest, forks: list[Fork], failures: list[str]) -> tuple[Outcome, Branch | None]:
        """What to commit, and the child that is to have the branch's tab."""
        parent, store, rendering = done.entry, done.replica.store, done.replica.rendering
        given = set(done.branch.done)
        children = {
            entry.id: (entry, fork.branch) for entry, fork in self._children(done, forks) if entry.id not in given
        }
        state = rendering.tab.state if rendering.tab else None
        heirs = (
            id for id, (_, child) in reversed(children.items()) if child.position.trail == state and not child.visits
        )
        heir = next(heirs, None) if state else None
        marks = done.harvest.marks - self._marks
        self._marks |= marks
        outcome = Outcome(children=[entry for entry, _ in children.values()], marks=marks, heir=heir)
        if self.ledger.durable:
            outcome.items = [
                self._seal(_encode(ItemAdapter(item).asdict() if type(item) is not dict else item).encode())
                for item in done.scraped
            ]
        if failures:
            outcome.failure = self.failure(failures)
            keyed = zip(done.harvest.items, done.item_keys, strict=False)
            keys = [key for item, key in keyed if id(item) not in done.lost_items]
            posts = [*done.replica.sent.posts, *done.replica.sent.earlier_posts]
            retry = replace(done.branch, done=sorted({*given, *keys, *children}), posts=posts)
            outcome.retry = replace(parent, state=self._dump(retry), needs=retry.needs)
        if failures or any(entry.needs for entry in outcome.children):
            sealed = self.ledger.durable
            outcome.blobs = (
                {key: Blob(self._seal(b.data), b.needs) for key, b in store.made.items()} if sealed else store.made
            )
        return outcome, children[heir][1] if heir else None

    def _children(self, done: BranchRequest, forks: list[Fork]) -> Iterable[tuple[Entry, Fork]]:
        parent = done.entry
        twins: Counter[str] = Counter()
        for fork in forks:
            child, turn = fork.branch, fork.turn
            lineage = lineage_after(child.lineage, child.action or {"type": "FOREACH"})
            twins[lineage] += 1
            own = f"{lineage} {twins[lineage]}"
            # Whichever branch gets to a page that is read once, the HTTP cache knows it by its URL.
            child.lineage = digest((fork.once or own).encode())
            entry = Entry(
                digest(f"{parent.id} {own}".encode()),
                self._dump(child),
                child.needs,
                # A serial turn whose only branch is dropped would let the next one start early.
                digest(fork.once.encode()) if fork.once and not turn.groups else None,
                (*parent.groups, *(f"{parent.id}/{group}" for group in turn.groups)),
                turn.after and f"{parent.id}/{turn.after}",
            )
            yield entry, fork

    def _dump(self, branch: Branch) -> bytes:
        branch.secrets = self._secrets.names()
        return self._seal(branch.dump())

    def _seal(self, data: bytes) -> bytes:
        return self._secrets.seal(data, arguments=True) if self.ledger.durable else data

    async def _blob(self, key: str) -> Blob:
        blob = await self.ledger.blob(key)
        return Blob(self._secrets.unseal(blob.data), blob.needs) if self.ledger.durable else blob


def _item_keys(items: list[Any]) -> list[str]:
    twins: Counter[str] = Counter()
    keys = []
    for item in items:
        text = repr(item) + (str(item.record.unit.line) if isinstance(item, PendingItem) else "")
        twins[text] += 1
        keys.append(digest(f"{text} {twins[text]}".encode(errors="replace")))
    return keys
