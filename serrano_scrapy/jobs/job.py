"""Branches to and from the ledger's entries. What outlives the process is encrypted on the way in."""

import json
import time
from collections import Counter
from collections.abc import AsyncIterator, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from itemadapter import ItemAdapter
from scrapy.utils.serialize import ScrapyJSONEncoder

from serrano_scrapy.errors import PageError
from serrano_scrapy.jobs.identity import vault_for
from serrano_scrapy.jobs.ledger import Entry, Ledger, Outcome
from serrano_scrapy.jobs.seen import Memo, Seen
from serrano_scrapy.jobs.variables import VariableReader, VariableWriter
from serrano_scrapy.state.branch import Branch, Harvest
from serrano_scrapy.state.event import Event
from serrano_scrapy.state.secrets import Secrets
from serrano_scrapy.state.trail import Blob, BlobCache, Exchange
from serrano_scrapy.state.vault import OpenVault
from serrano_scrapy.web.http import digest

RECOUNT_SECONDS = 0.5
MAX_BACKLOG = 5000  # past it, a listing waits for its details to catch up
_encode = ScrapyJSONEncoder().encode


@dataclass
class Delivery:
    """What later branches, runs and crawls must know of a branch, so as not to repeat it."""

    keys: list[str] = field(default_factory=list)  # of its items, as the ledger names them
    given: list[dict[str, str]] = field(default_factory=list)  # its other items, if it has failed
    memo: Memo | None = None


@dataclass
class Ending:
    """All that one branch leaves."""

    harvest: Harvest
    items: list[Any]  # as the pipelines left them
    delivery: Delivery
    blobs: dict[str, Blob]
    posts: list[Exchange]  # that the server has taken
    presents: dict[str, int | None]  # see Sent
    live_trail: str | None  # that its tab stands at the end of


class Job:
    def __init__(self, ledger: Ledger, secrets: Secrets) -> None:
        self.ledger = ledger
        self.blobs = BlobCache(self._blob)
        self.variables = VariableReader(self.blobs)
        self.seen: Seen | None = None
        self.backlog = 0  # roughly, the branches that have not ended
        self._counted = 0.0
        self._secrets = secrets
        self._identity: Mapping[str, str] = {}
        self._marks: set[str] = set()

    async def open(self, identity: Mapping[str, str], seeds: Iterable[Branch]) -> None:
        self._identity = identity
        await self.ledger.open(identity, (Entry(f"seed {n}", self._dump(branch)) for n, branch in enumerate(seeds)))

    @cached_property
    def vault(self) -> OpenVault:
        return vault_for(self.ledger.fingerprint, self._identity, self._secrets) if self.ledger.durable else OpenVault()

    def branch(self, entry: Entry) -> Branch:
        branch = Branch.load(self.vault.unlock(entry.state))
        self._secrets.recall(branch.secrets)
        return branch

    async def claim(self, key: str, entry: Entry) -> bool:
        return await self.ledger.claim(self.vault.claim_name(key), entry.id)

    async def note(self, name: str, value: bytes) -> None:
        """A small value that all workers and later runs see at once. Who reads it learns what is secret, too."""
        secrets = json.dumps(self._secrets.names()).encode()
        await self.ledger.note(self.vault.name(name.encode()), self.vault.lock(secrets + b"\n" + value))

    async def noted(self, name: str) -> bytes | None:
        if (stored := await self.ledger.noted(self.vault.name(name.encode()))) is None:
            return None
        secrets, _, value = self.vault.unlock(stored).partition(b"\n")
        self._secrets.recall(json.loads(secrets))
        return value

    async def items(self) -> AsyncIterator[dict[str, Any]]:
        async for item in self.ledger.items():
            yield json.loads(self.vault.unlock(item))

    async def failures(self) -> list[str]:
        return [line for failure in await self.ledger.failures() for line in json.loads(self.vault.unlock(failure))]

    async def marks(self) -> set[str]:
        return set(map(self._read_mark, await self.ledger.marks()))

    async def remember(self) -> None:
        """For later crawls. Call it only once the feeds hold the job's items."""
        if self.seen:
            memos = (Memo(**json.loads(self.vault.unlock(memo))) async for memo in self.ledger.memos())
            await self.seen.remember(memos, self._left_open())

    async def _left_open(self) -> AsyncIterator[str]:
        async for entry in self.ledger.remaining():
            yield entry.id
            if under := self.branch(entry).under:
                yield under

    def _read_mark(self, stored: str) -> str:
        is_of_format_1 = " " in stored
        return stored if is_of_format_1 else json.loads(self.vault.unlock(bytes.fromhex(stored)))

    def _locked_json(self, value: object) -> bytes:
        return self.vault.lock(json.dumps(value).encode())

    async def recount(self) -> int:
        self._counted = time.monotonic()
        self.backlog = await self.ledger.unfinished()
        return self.backlog

    async def commit(self, entry: Entry, branch: Branch, ending: Ending) -> tuple[Entry, Branch] | None:
        """Ends the branch, with its items and children, in one transaction. Gives the child that is to have its tab."""
        # Format 1 has the children's ids in `done` as plain hashes.
        given = {*branch.done, *(self.vault.name(key.encode()) for key in branch.done)}
        children = [each for each in self._children(entry, branch, ending) if each[0].id not in given]
        outcome = self._outcome(entry, branch, ending, [child for child, _ in children])
        heirs = [each for each in children if each[1].position.trail == ending.live_trail and not each[1].visits]
        if heirs and ending.live_trail and self.backlog <= MAX_BACKLOG:
            outcome.heir = heirs[-1][0].id
        try:
            receipt = await self.ledger.finish(entry, outcome)
        except PageError as error:  # Redis came back without what the branch stood on
            failure = self._locked_json([f"a stored branch: {error}"])
            await self.ledger.finish(entry, Outcome(failure=failure, retry=entry))
            return None
        if time.monotonic() - self._counted > RECOUNT_SECONDS:
            await self.recount()
        return heirs[-1] if receipt.heir else None

    def _outcome(self, entry: Entry, branch: Branch, ending: Ending, children: list[Entry]) -> Outcome:
        failures, marks = ending.harvest.failures, ending.harvest.marks - self._marks
        self._marks |= marks
        outcome = Outcome(children=children, marks=[self._locked_json(mark).hex() for mark in marks])
        delivery = ending.delivery
        outcome.keys = delivery.keys
        outcome.memo = self._locked_json(vars(delivery.memo)) if delivery.memo else None
        if self.ledger.durable:
            plain = (item if type(item) is dict else ItemAdapter(item).asdict() for item in ending.items)
            outcome.items = [self.vault.lock(_encode(item).encode()) for item in plain]
        if failures:
            done = {*branch.done, *(child.id for child in children)}
            retry = replace(branch, done=sorted(done), posts=ending.posts, presents=ending.presents)
            retry.given = branch.given + delivery.given
            outcome.failure = self._locked_json(list(map(str, failures)))
            outcome.retry = replace(entry, state=self._dump(retry), needs=retry.needs)
        if failures or any(child.needs for child in children):
            outcome.blobs = {key: Blob(self.vault.lock(blob.data), blob.needs) for key, blob in ending.blobs.items()}
        return outcome

    def _children(self, parent: Entry, branch: Branch, ending: Ending) -> Iterable[tuple[Entry, Branch]]:
        twins: Counter[str] = Counter()
        variables, memo = VariableWriter(branch, ending.blobs, self.vault), ending.delivery.memo
        under = parent.id if memo and memo.pages else branch.under
        for fork in ending.harvest.forks:
            child, turn = fork.branch, fork.turn
            child.parent, child.under, child.blobs = parent.id, under, variables.keys_for(child)
            lineage = (child.event or Event("FOREACH")).after(child.lineage)
            twins[lineage] += 1
            own = f"{lineage} {twins[lineage]}"
            # Whichever branch gets to a page that is read once, the HTTP cache knows it by its URL.
            child.lineage = digest((fork.once or own).encode())
            entry = Entry(
                self.vault.name(digest(f"{parent.id} {own}".encode()).encode()),
                self._dump(child),
                child.needs,
                # A serial turn whose only branch is dropped would let the next one start early.
                self.vault.claim_name(fork.once) if fork.once and not turn.groups else None,
                (*parent.groups, *(f"{parent.id}/{group}" for group in turn.groups)),
                turn.after and f"{parent.id}/{turn.after}",
            )
            yield entry, child

    def _dump(self, branch: Branch) -> bytes:
        branch.secrets = self._secrets.names()
        return self.vault.lock(branch.dump())

    async def _blob(self, key: str) -> Blob:
        blob = await self.ledger.blob(key)
        return Blob(self.vault.unlock(blob.data), blob.needs)
