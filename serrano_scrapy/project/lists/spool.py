"""A list that may be larger than memory."""

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Iterator
from typing import Any
from weakref import finalize


class Spool:
    """JSON values, each with its line. SQLite moves them to a temporary file once they outgrow its cache."""

    def __init__(self, unique: bool = False) -> None:
        self._db = sqlite3.connect("", check_same_thread=False)
        self._db.execute(f"CREATE TABLE rows (line INTEGER, value TEXT {'UNIQUE' if unique else ''})")
        finalize(self, self._db.close)

    def extend(self, rows: Iterable[tuple[int | None, Any]]) -> None:
        with self._db:
            encoded = ((line, json.dumps(value)) for line, value in rows)
            self._db.executemany("INSERT OR IGNORE INTO rows VALUES (?, ?)", encoded)

    def __len__(self) -> int:
        return self._db.execute("SELECT coalesce(max(rowid), 0) FROM rows").fetchone()[0]

    def __iter__(self) -> Iterator[tuple[int | None, Any]]:
        for line, value in self._db.execute("SELECT line, value FROM rows ORDER BY rowid"):
            yield line, json.loads(value)

    def part(self, positions: range) -> Iterator[Any]:
        query = "SELECT value FROM rows WHERE rowid > ? AND rowid <= ? ORDER BY rowid"
        for (value,) in self._db.execute(query, (positions.start, positions.stop)):
            yield json.loads(value)

    def digest(self) -> str:
        hashed = hashlib.sha256()
        for (value,) in self._db.execute("SELECT value FROM rows ORDER BY rowid"):
            hashed.update(value.encode())
        return hashed.hexdigest()
