"""The ledger that several workers share, on Redis. Each call is one atomic run of the script in lua/."""

import asyncio
import json
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count, islice
from typing import Any
from uuid import uuid4

from serrano_scrapy.errors import SetupError
from serrano_scrapy.jobs.connection import Connection
from serrano_scrapy.jobs.identity import FORMAT, READABLE_FORMATS, check_identity, fingerprint
from serrano_scrapy.jobs.ledger import Blob, Entry, Outcome, Receipt
from serrano_scrapy.jobs.records import MissingBlob, escape, pack, unescape, unpack

PATIENCE = 120.0  # seconds for which a job waits for a server that went away
_FIRST_PATIENCE = 3.0  # a wrong URL should be refused soon
_BATCH = 1000
_MEMO_BATCH = 20  # each may be of a page with thousands of items
_REMEDY = "choose another BODED_JOB"


@dataclass(slots=True)
class _Holding:
    """An entry that this worker has."""

    entry: Entry
    ticket: str  # its message in the stream: void once anyone has ended it, or if the server has forgotten it
    serial: int  # names the call that finishes it, however often that is sent
    claims: set[str] = field(default_factory=set)
    reserved: list[str] = field(default_factory=list)


class RedisLedger:
    durable = True
    shared = True

    def __init__(self, url: str, job: str, lease: float, patience: float = PATIENCE) -> None:
        self._connection = Connection(url, job)
        self._job = f"the job {job!r} on {self._connection.server}"
        self._lease, self._patience = lease, patience
        self._pulse = min(lease / 4, 1)
        self._worker = uuid4().hex
        self.uid = self.fingerprint = ""
        self._run = 0
        self._won = False
        self._serials = count()
        self._held: dict[str, _Holding] = {}
        self._delivered: dict[str, _Holding] = {}  # not yet returned by take()
        self._renewing: asyncio.Task[None] | None = None

    async def open(self, identity: Mapping[str, str], seeds: Iterable[Entry]) -> None:
        try:
            await self._connection.check_server()
            version, uid, stored, seeded = await self._call(
                "create", patience=min(self._patience, _FIRST_PATIENCE), format=FORMAT, identity=fingerprint(identity)
            )
            version = (version or b"unknown").decode(errors="replace")
            if version not in map(str, READABLE_FORMATS):
                cause = f"has format {version}, and this release reads up to format {FORMAT}"
                raise SetupError(f"{self._job} {cause}; {_REMEDY}")
            self.uid, self.fingerprint = uid.decode(), stored.decode()
            if self.uid != self._worker:
                check_identity(self.fingerprint, identity, self._job, _REMEDY)
            if version != str(FORMAT):
                await self._call("upgrade", format=FORMAT)
            if not seeded:
                await self._seed(iter(seeds))
            self._run, since = await self._call("join", since=None)
            while not self._run:
                await asyncio.sleep(self._pulse / 4)
                self._run, _ = await self._call("join", since=since)
        except BaseException:
            await self._connection.close()
            raise
        self._renewing = asyncio.create_task(self._renew())

    async def take(self, count: int) -> list[Entry]:
        if count <= 0:
            return []
        run, delivered = await self._call("take", count=count, serial=next(self._serials))
        for ticket, record in delivered:
            self._run = run
            holding = self._holding(unpack(record), ticket)
            had = self._held.get(holding.entry.id)
            if had is None or had.ticket != holding.ticket:
                self._delivered[holding.entry.id] = holding
        # After a restart with older data, an id can come again while its void copy still runs here. It waits.
        ready = [entry_id for entry_id in self._delivered if entry_id not in self._held][:count]
        self._held.update({entry_id: self._delivered.pop(entry_id) for entry_id in ready})
        return [self._held[entry_id].entry for entry_id in ready]

    async def finish(self, entry: Entry, outcome: Outcome) -> Receipt:
        holding = self._held.get(entry.id)
        if holding is None:
            return Receipt(committed=False)
        heir = next((child for child in outcome.children if child.id == outcome.heir), None)
        request, values = _encode(outcome)
        verdict, *detail = await self._call(
            "finish",
            *values,
            id=entry.id,
            ticket=holding.ticket,
            serial=holding.serial,
            claims=list(holding.claims),
            reserved=holding.reserved,
            heir=heir.id if heir and heir.id not in self._held else None,
            **request,
        )
        if verdict == b"missing":
            raise MissingBlob(detail[0].decode())
        del self._held[entry.id]
        # If a take() has meanwhile brought the heir's id, this ticket's lease runs out and it comes again.
        if heir and detail and heir.id not in self._held:
            self._held[heir.id] = self._holding(heir, detail[0])
            return Receipt(committed=True, heir=True)
        return Receipt(committed=verdict == b"committed")

    async def claim(self, key: str, entry_id: str) -> bool:
        holding, key = self._held.get(entry_id), escape(key)
        granted = await self._call("claim", key=key, id=entry_id, ticket=holding and holding.ticket)
        if granted and holding:
            holding.claims.add(key)
        return bool(granted)

    async def reserve(self, keys: Sequence[str], entry_id: str) -> list[str] | None:
        if (reply := await self._call("reserve", keys=keys, id=entry_id)) is None:
            return None
        free = [key.decode() for key in reply]
        if holding := self._held.get(entry_id):
            holding.reserved += free
        return free

    async def note(self, name: str, value: bytes) -> None:
        await self._call("note", value, name=name)

    async def noted(self, name: str) -> bytes | None:
        return await self._call("noted", name=name)

    async def blob(self, key: str) -> Blob:
        data, needs = await self._call("blob", key=key)
        if data is None:
            raise MissingBlob(key)
        return Blob(data, tuple(json.loads(needs)))

    async def unfinished(self) -> int:
        run, left = await self._call("unfinished")
        if left:
            self._run = run  # who stays for a later run is one of its workers
        return left

    async def wins_export(self) -> bool | None:
        verdict, self._run = await self._call("wins_export")
        self._won = verdict == b"won"
        return None if verdict == b"wait" else self._won

    async def note_exported(self) -> None:
        await self._call("note_exported")

    def items(self) -> AsyncIterator[bytes]:
        return self._list("items", _BATCH)

    def memos(self) -> AsyncIterator[bytes]:
        return self._list("memos", _MEMO_BATCH)

    async def remaining(self) -> AsyncIterator[Entry]:
        cursor = "0"
        while True:
            following, ids_and_records = await self._call("remaining", cursor=cursor, count=_BATCH)
            for record in ids_and_records[1::2]:
                yield unpack(record)
            if (cursor := following.decode()) == "0":
                return

    async def _list(self, call: str, batch: int) -> AsyncIterator[bytes]:
        start = 0
        while page := await self._call(call, start=start, count=batch):
            start += len(page)
            for value in page:
                yield value

    async def failures(self) -> list[bytes]:
        return await self._call("failures")

    async def marks(self) -> set[str]:
        return {unescape(mark.decode()) for mark in await self._call("marks")}

    async def close(self) -> None:
        renewing, self._renewing = self._renewing, None
        if renewing:
            renewing.cancel()
            with suppress(SetupError, TimeoutError):  # the leases run out by themselves
                async with asyncio.timeout(2):
                    await asyncio.wait([renewing])
                    await self._call("close", patience=min(self._patience, 0.5), won=False)
        await self._connection.close()

    def _holding(self, entry: Entry, ticket: bytes) -> _Holding:
        return _Holding(entry, ticket.decode(), next(self._serials))

    async def _call(self, call: str, *values: bytes, patience: float | None = None, **request: Any) -> Any:
        common = {
            "call": call,
            "worker": self._worker,
            "uid": self.uid,
            "run": self._run,
            "won": self._won,
            "lease": round(self._lease * 1000),
            "memory": round((self._patience + 60) * 1000),
        }
        arguments = (json.dumps(common | request).encode(), *values)
        return await self._connection.run(arguments, self._patience if patience is None else patience)

    async def _seed(self, seeds: Iterator[Entry]) -> None:
        offset = 0
        while True:
            batch = [pack(seed) for seed in islice(seeds, _BATCH)]
            if await self._call("seed", *batch, offset=offset):
                return
            offset += len(batch)

    async def _renew(self) -> None:
        while self._renewing:  # the client can swallow a cancellation
            await asyncio.sleep(self._pulse)
            tickets = [holding.ticket for holding in (*self._held.values(), *self._delivered.values())]
            with suppress(SetupError):  # the calls of the crawl itself report it
                await self._call("renew", patience=0, tickets=tickets)


def _encode(outcome: Outcome) -> tuple[dict[str, Any], list[bytes]]:
    """The outcome as the script takes it: JSON that points into a list of binary values."""
    values: list[bytes] = []

    def put(*more: bytes) -> tuple[int, int]:
        first = len(values) + 2  # Lua counts from 1, and the JSON comes first
        values.extend(more)
        return first, len(values) + 1

    retry = outcome.retry if outcome.failure is not None else None
    blobs, stored = {}, set()
    needed = [key for entry in (*outcome.children, retry) if entry for key in entry.needs]
    while needed:
        key = needed.pop()
        if (blob := outcome.blobs.get(key)) is None:
            stored.add(key)
        elif key not in blobs:
            blobs[key] = (put(blob.data)[0], blob.needs)
            needed += blob.needs
    request = {
        "blobs": blobs,
        "stored": list(stored),
        "children": put(*map(pack, outcome.children)),
        "items": put(*outcome.items),
        "keys": outcome.keys,
        "memo": outcome.memo and put(outcome.memo)[0],
        "marks": [escape(mark) for mark in outcome.marks],
        "failure": None if outcome.failure is None else put(outcome.failure)[0],
        "retry": retry and put(pack(retry))[0],
    }
    return request, values
