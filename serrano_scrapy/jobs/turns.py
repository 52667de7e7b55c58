"""Serial order in the SQLite ledger: which groups are open, and which one holds an entry back.

An entry with `after` whose last group is new starts that turn. The link from a turn to the one before it is
kept, so that order holds across turns that were dropped, or that ended while an earlier one failed.
"""

import sqlite3
from collections import Counter
from collections.abc import Iterable

from serrano_scrapy.jobs.ledger import Entry


class SerialTurns:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def link(self, entries: Iterable[Entry], inherited: tuple[str, ...]) -> None:
        for entry in entries:
            if entry.after is not None and entry.groups and entry.groups[-1] not in inherited:
                self._db.execute("INSERT OR IGNORE INTO turns VALUES (?, ?)", (entry.groups[-1], entry.after))

    def forget(self) -> None:
        """For a job that is never run again: once its entries are placed, the links are of no use."""
        self._db.execute("DELETE FROM turns")

    def join(self, entries: Iterable[Entry]) -> None:
        if names := [name for entry in entries for name in entry.groups]:
            self._db.executemany(
                "INSERT INTO open_groups VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET members = members + ?",
                [(name, count, count) for name, count in Counter(names).items()],
            )

    def leave(self, groups: Iterable[str]) -> None:
        db = self._db
        for name in groups:
            if db.execute("DELETE FROM open_groups WHERE name = ? AND members = 1", (name,)).rowcount:
                db.execute("INSERT INTO waiting SELECT rank FROM held WHERE gate = ?", (name,))
                db.execute("DELETE FROM held WHERE gate = ?", (name,))
            else:
                db.execute("UPDATE open_groups SET members = members - 1 WHERE name = ?", (name,))

    def gate(self, entry: Entry, known: dict[str, str | None], again: bool) -> str | None:
        """The group that `entry` must wait for. `known` caches answers while no group opens or closes.

        With `again`, the turns before its own groups count too. The innermost open one is enough, since that
        one's entries wait for the rest.
        """
        gate = self._nearest_open(entry.after, known)
        if again:
            for name in reversed(entry.groups):
                if gate is None:
                    gate = self._nearest_open(self._previous(name), known)
        return gate

    def _nearest_open(self, name: str | None, known: dict[str, str | None]) -> str | None:
        passed = []
        while name is not None and name not in known:
            if self._db.execute("SELECT 1 FROM open_groups WHERE name = ?", (name,)).fetchone():
                known[name] = name
            else:
                known[name] = None
                passed.append(name)
                name = self._previous(name)
        found = None if name is None else known[name]
        known.update(dict.fromkeys(passed, found))
        return found

    def _previous(self, name: str) -> str | None:
        row = self._db.execute("SELECT previous FROM turns WHERE name = ?", (name,)).fetchone()
        return row[0] if row else None
