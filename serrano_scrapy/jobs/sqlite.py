"""The ledger of one process: in memory, or in a job directory."""

import json
import sqlite3
from collections import Counter
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from serrano_scrapy.errors import SetupError
from serrano_scrapy.jobs import database
from serrano_scrapy.jobs.identity import check_identity, fingerprint
from serrano_scrapy.jobs.ledger import Blob, Entry, Outcome, Receipt
from serrano_scrapy.jobs.records import MissingBlob, escape, pack, unescape, unpack
from serrano_scrapy.jobs.turns import SerialTurns

_BATCH = 1000
_MEMO_BATCH = 20  # each may be of a page with thousands of items
_SEEDS_AHEAD = 10_000


class SqliteLedger:
    """No method awaits inside a transaction, so each is atomic for the event loop too."""

    shared = False
    uid = fingerprint = ""
    _db: sqlite3.Connection
    _turns: SerialTurns

    def __init__(self, directory: Path | None) -> None:
        self.durable = directory is not None
        self._directory = directory
        self._job = f"the job in {directory}" if directory else "the job"
        self._top = 0  # the highest rank given
        self._unfinished = 0
        self._seeds: Iterator[Entry] = iter(())  # that are not stored yet
        self._seeded = 0
        self._reserved: dict[str, set[str]] = {}  # items' keys, by the id of a running entry

    async def open(self, identity: Mapping[str, str], seeds: Iterable[Entry]) -> None:
        try:
            self._db = database.connect(self._directory)
        except OSError as error:
            raise SetupError(f"cannot use JOBDIR {self._directory}: {error.strerror}") from None
        except sqlite3.Error as error:
            raise database.explain(error, self._job) from None
        self._turns = SerialTurns(self._db)
        try:
            with self._transaction("BEGIN EXCLUSIVE"):
                stored = database.stored_identity(self._db, self._job)
                if stored is None:
                    self.fingerprint = fingerprint(identity) if self.durable else ""
                    database.create(self._db, self.fingerprint, self.durable)
                    self._seeds = iter(seeds)
                    self._seed()
                else:
                    check_identity(stored, identity, self._job, database.REMEDY)
                    self.fingerprint = stored
                    database.upgrade(self._db)
                    self._resume()
                self._unfinished, top = self._db.execute("SELECT count(*), max(rank) FROM entries").fetchone()
                self._top = max(top or 0, 0)
        except BaseException:
            self._db.close()
            raise

    async def take(self, count: int) -> list[Entry]:
        with self._explained():
            rows = self._db.execute(
                "SELECT rank, record FROM waiting CROSS JOIN entries USING (rank) ORDER BY waiting.rank DESC LIMIT ?",
                (max(count, 0),),
            ).fetchall()
            if rows:
                self._db.execute("DELETE FROM waiting WHERE rank >= ?", (rows[-1][0],))
        return [unpack(record) for _, record in rows]

    async def finish(self, entry: Entry, outcome: Outcome) -> Receipt:
        db = self._db
        self._reserved.pop(entry.id, None)
        with self._transaction():
            row = db.execute(
                "SELECT rank, record FROM entries LEFT JOIN failed USING (rank) WHERE id = ? AND report IS NULL",
                (entry.id,),
            ).fetchone()
            if row is None:
                return Receipt(committed=False)
            rank, ended = row[0], unpack(row[1])
            self._top += len(outcome.children)
            kept = self._add(outcome.children, self._top, ended.groups, outcome.blobs)
            if outcome.failure is None:
                db.execute("DELETE FROM entries WHERE rank = ?", (rank,))
            else:
                db.execute("INSERT INTO failed VALUES (?, ?)", (rank, outcome.failure))
            if outcome.failure is not None and self.durable:
                retry = outcome.retry or ended
                self._retain(retry.needs, outcome.blobs)
                db.execute("UPDATE entries SET record = ? WHERE rank = ?", (pack(retry), rank))
            self._release(ended.needs)
            self._turns.leave(ended.groups)
            heir = self._place(kept, outcome.heir)
            if self.durable:
                db.executemany("INSERT INTO items VALUES (?)", [(item,) for item in outcome.items])
            elif outcome.children:
                self._turns.forget()
            if outcome.keys:
                db.executemany("INSERT INTO item_keys VALUES (?)", [(key,) for key in outcome.keys])
            if outcome.memo:
                db.execute("INSERT INTO memos VALUES (?)", (outcome.memo,))
            if marks := [(escape(mark),) for mark in outcome.marks]:
                db.executemany("INSERT OR IGNORE INTO marks VALUES (?)", marks)
        self._unfinished += len(kept) - 1
        self._seed()
        return Receipt(committed=True, heir=heir)

    async def claim(self, key: str, entry_id: str) -> bool:
        with self._explained():
            return self._claim(key, entry_id)

    async def reserve(self, keys: Sequence[str], entry_id: str) -> list[str] | None:
        self._reserved.pop(entry_id, None)
        if not all(reserved.isdisjoint(keys) for reserved in self._reserved.values()):
            return None
        with self._explained():
            query = "SELECT value FROM json_each(?) WHERE value NOT IN item_keys"
            free = [key for (key,) in self._db.execute(query, (json.dumps(keys),))]
        self._reserved[entry_id] = set(free)
        return free

    async def note(self, name: str, value: bytes) -> None:
        with self._explained():
            self._db.execute("INSERT OR REPLACE INTO notes VALUES (?, ?)", (name, value))

    async def noted(self, name: str) -> bytes | None:
        with self._explained():
            row = self._db.execute("SELECT value FROM notes WHERE name = ?", (name,)).fetchone()
        return row[0] if row else None

    async def blob(self, key: str) -> Blob:
        with self._explained():
            query = "SELECT data, needs FROM blobs JOIN blob_uses USING (key) WHERE key = ?"
            row = self._db.execute(query, (key,)).fetchone()
        if row is None:
            raise MissingBlob(key)
        return Blob(row[0], tuple(json.loads(row[1])))

    async def unfinished(self) -> int:
        return self._unfinished

    async def wins_export(self) -> bool | None:
        return True

    async def note_exported(self) -> None:
        """Nobody waits for it."""

    def items(self) -> AsyncIterator[bytes]:
        return self._column("item", "items", _BATCH)

    def memos(self) -> AsyncIterator[bytes]:
        return self._column("memo", "memos", _MEMO_BATCH)

    async def remaining(self) -> AsyncIterator[Entry]:
        with self._explained():
            for (record,) in self._db.execute("SELECT record FROM entries"):
                yield unpack(record)

    async def _column(self, name: str, table: str, batch: int) -> AsyncIterator[bytes]:
        """The values that are stored when the iteration starts."""
        with self._explained():
            (last,) = self._db.execute(f"SELECT coalesce(max(rowid), 0) FROM {table}").fetchone()
            for start in range(0, last, batch):
                query = f"SELECT {name} FROM {table} WHERE rowid > ? AND rowid <= ? ORDER BY rowid"
                for (value,) in self._db.execute(query, (start, min(start + batch, last))).fetchall():
                    yield value

    async def failures(self) -> list[bytes]:
        with self._explained():
            return [report for (report,) in self._db.execute("SELECT report FROM failed ORDER BY rowid")]

    async def marks(self) -> set[str]:
        with self._explained():
            return {unescape(mark) for (mark,) in self._db.execute("SELECT mark FROM marks")}

    async def close(self) -> None:
        # Running entries need no giving back: open() does that, as it must after a kill.
        if hasattr(self, "_db"):
            self._db.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise database.explain(error, self._job) from error

    @contextmanager
    def _transaction(self, begin: str = "BEGIN") -> Iterator[None]:
        with self._explained(), self._db:
            self._db.execute(begin)
            yield

    def _seed(self) -> None:
        """A ledger in memory takes its seeds as it has room for them."""
        while (self.durable or self._unfinished < _SEEDS_AHEAD) and (batch := list(islice(self._seeds, _BATCH))):
            kept = self._add(batch, -1 - self._seeded, (), {})
            self._place(kept, heir=None)
            self._seeded += len(batch)
            self._unfinished += len(kept)

    def _resume(self) -> None:
        db = self._db
        failed = [unpack(record) for (record,) in db.execute("SELECT record FROM failed JOIN entries USING (rank)")]
        db.execute("DELETE FROM failed")
        db.execute("INSERT OR IGNORE INTO waiting SELECT rank FROM entries EXCEPT SELECT rank FROM held")
        if any(entry.groups or entry.after is not None for entry in failed):
            # Turns that had ended are open again, so every later one has to queue anew.
            self._turns.join(failed)
            db.execute("DELETE FROM waiting")
            db.execute("DELETE FROM held")
            entries = ((rank, unpack(record)) for rank, record in db.execute("SELECT rank, record FROM entries"))
            self._place(entries, heir=None, again=True)

    def _add(
        self, entries: Sequence[Entry], top: int, inherited: tuple[str, ...], blobs: Mapping[str, Blob]
    ) -> list[tuple[int, Entry]]:
        """Stores those that are not dropped, with ranks from `top` down, and returns them."""
        if not entries:
            return []
        kept = [
            (top - index, entry)
            for index, entry in enumerate(entries)
            if entry.once is None or self._claim(entry.once, entry.id)
        ]
        self._db.executemany("INSERT INTO entries VALUES (?, ?, ?)", ((rank, e.id, pack(e)) for rank, e in kept))
        self._retain([key for _, entry in kept for key in entry.needs], blobs)
        self._turns.link(entries, inherited)
        self._turns.join(entry for _, entry in kept)
        return kept

    def _place(self, entries: Iterable[tuple[int, Entry]], heir: str | None, again: bool = False) -> bool:
        """Lets each entry wait or holds it back. Returns whether the heir may run."""
        inherits = False
        gates: dict[str, str | None] = {}
        for rank, entry in entries:
            if (gate := self._turns.gate(entry, gates, again)) is not None:
                self._db.execute("INSERT INTO held VALUES (?, ?)", (gate, rank))
            elif entry.id == heir:
                inherits = True
            else:
                self._db.execute("INSERT INTO waiting VALUES (?)", (rank,))
        return inherits

    def _claim(self, key: str, entry_id: str) -> bool:
        key = escape(key)
        if self._db.execute("INSERT OR IGNORE INTO claims VALUES (?, ?)", (key, entry_id)).rowcount:
            return True
        return self._db.execute("SELECT id FROM claims WHERE key = ?", (key,)).fetchone() == (entry_id,)

    def _retain(self, keys: Sequence[str], offered: Mapping[str, Blob]) -> None:
        pending = list(Counter(keys).items()) if keys else []
        while pending:
            key, uses = pending.pop()
            if self._db.execute("UPDATE blob_uses SET uses = uses + ? WHERE key = ?", (uses, key)).rowcount:
                continue
            if (blob := offered.get(key)) is None:
                raise MissingBlob(key)
            self._db.execute("INSERT INTO blobs VALUES (?, ?)", (key, blob.data))
            self._db.execute("INSERT INTO blob_uses VALUES (?, ?, ?)", (key, uses, json.dumps(blob.needs)))
            pending += [(need, 1) for need in blob.needs]

    def _release(self, keys: Iterable[str]) -> None:
        pending = list(keys)
        while pending:
            key = (pending.pop(),)
            if self._db.execute("UPDATE blob_uses SET uses = uses - 1 WHERE key = ? AND uses > 1", key).rowcount:
                continue
            pending += json.loads(self._db.execute("SELECT needs FROM blob_uses WHERE key = ?", key).fetchone()[0])
            self._db.execute("DELETE FROM blob_uses WHERE key = ?", key)
            self._db.execute("DELETE FROM blobs WHERE key = ?", key)
