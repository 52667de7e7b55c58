"""Branches to and from the ledger's entries. Secrets are sealed on the way in, and unsealed on the way out."""

import json
import time
from collections import Counter
from collections.abc import AsyncIterator, Iterable
from dataclasses import dataclass, replace
from typing import Any

from itemadapter import ItemAdapter
from scrapy.utils.serialize import ScrapyJSONEncoder

from serrano_scrapy.errors import PageError
from serrano_scrapy.jobs.ledger import Entry, Ledger, Outcome
from serrano_scrapy.state.branch import Branch, Fork, Harvest
from serrano_scrapy.state.event import Event
from serrano_scrapy.state.secrets import Secrets
from serrano_scrapy.state.trail import Blob, BlobCache, Exchange
from serrano_scrapy.web.http import digest

RECOUNT_SECONDS = 0.5
MAX_BACKLOG = 5000  # past it, a listing waits for its details to catch up
_encode = ScrapyJSONEncoder().encode


@dataclass
class Ending:
    """All that one branch leaves."""

    harvest: Harvest
    items: list[Any]  # as the pipelines left them
    item_keys: list[str]  # of those that a second run must not give again
    blobs: dict[str, Blob]
    posts: list[Exchange]  # that the server has taken
    presents: dict[str, int | None]  # see Sent
    live_trail: str | None  # that its tab stands at the end of


class Job:
    def __init__(self, ledger: Ledger, secrets: Secrets) -> None:
        self.ledger = ledger
        self.blobs = BlobCache(self._blob)
        self.backlog = 0  # roughly, the branches that have not ended
        self._counted = 0.0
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

    def _failure(self, lines: list[str]) -> bytes:
        return self._seal(json.dumps(lines).encode())

    async def recount(self) -> int:
        self._counted = time.monotonic()
        self.backlog = await self.ledger.unfinished()
        return self.backlog

    async def commit(self, entry: Entry, branch: Branch, ending: Ending) -> tuple[Entry, Branch] | None:
        """Ends the branch, with its items and children, in one transaction. Gives the child that is to have its tab."""
        given = set(branch.done)
        children = [each for each in self._children(entry, ending.harvest.forks) if each[0].id not in given]
        outcome = self._outcome(entry, branch, ending, [child for child, _ in children])
        heirs = [each for each in children if each[1].position.trail == ending.live_trail and not each[1].visits]
        if heirs and ending.live_trail and self.backlog <= MAX_BACKLOG:
            outcome.heir = heirs[-1][0].id
        try:
            receipt = await self.ledger.finish(entry, outcome)
        except PageError as error:  # Redis came back without what the branch stood on
            await self.ledger.finish(entry, Outcome(failure=self._failure([f"a stored branch: {error}"]), retry=entry))
            return None
        if time.monotonic() - self._counted > RECOUNT_SECONDS:
            await self.recount()
        return heirs[-1] if receipt.heir else None

    def _outcome(self, entry: Entry, branch: Branch, ending: Ending, children: list[Entry]) -> Outcome:
        failures, marks = ending.harvest.failures, ending.harvest.marks - self._marks
        self._marks |= marks
        outcome = Outcome(children=children, marks=marks)
        if self.ledger.durable:
            plain = (item if type(item) is dict else ItemAdapter(item).asdict() for item in ending.items)
            outcome.items = [self._seal(_encode(item).encode()) for item in plain]
        if failures:
            done = {*branch.done, *ending.item_keys, *(child.id for child in children)}
            retry = replace(branch, done=sorted(done), posts=ending.posts, presents=ending.presents)
            outcome.failure = self._failure(list(map(str, failures)))
            outcome.retry = replace(entry, state=self._dump(retry), needs=retry.needs)
        if failures or any(child.needs for child in children):
            outcome.blobs = {key: Blob(self._seal(blob.data), blob.needs) for key, blob in ending.blobs.items()}
        return outcome

    def _children(self, parent: Entry, forks: list[Fork]) -> Iterable[tuple[Entry, Branch]]:
        twins: Counter[str] = Counter()
        for fork in forks:
            child, turn = fork.branch, fork.turn
            child.parent = parent.id
            lineage = (child.event or Event("FOREACH")).after(child.lineage)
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
            yield entry, child

    def _dump(self, branch: Branch) -> bytes:
        branch.secrets = self._secrets.names()
        return self._seal(branch.dump())

    def _seal(self, data: bytes) -> bytes:
        return self._secrets.seal(data, arguments=True) if self.ledger.durable else data

    async def _blob(self, key: str) -> Blob:
        blob = await self.ledger.blob(key)
        return Blob(self._secrets.unseal(blob.data), blob.needs) if self.ledger.durable else blob
