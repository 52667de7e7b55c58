"""What earlier crawls have delivered and finished: the folder BODED_SEEN."""

import json
import sqlite3
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from serrano_scrapy.errors import SetupError
from serrano_scrapy.state.secrets import Secrets
from serrano_scrapy.state.vault import Vault
from serrano_scrapy.web.http import digest

FILE_NAME = "seen.sqlite3"
FORMAT = 1
PATIENCE = 120  # seconds to wait while another crawl writes

# One key can have several contents, where a crawl met its item in several places.
_TABLES = "items (key TEXT, content TEXT, PRIMARY KEY (key, content))", "pages (key TEXT PRIMARY KEY)"
_NEWS = "new_items (key, content)", "new_pages (key, branch)", "links (branch PRIMARY KEY, under)", "left_open (branch)"
_TAKE_IN_NEWS = (
    "DELETE FROM items WHERE key IN (SELECT key FROM new_items)",
    "INSERT OR IGNORE INTO items SELECT key, content FROM new_items",
    """WITH RECURSIVE unfinished (branch) AS (
        SELECT branch FROM left_open UNION SELECT under FROM links JOIN unfinished USING (branch) WHERE under NOT NULL
    ) INSERT OR IGNORE INTO pages SELECT key FROM new_pages WHERE branch NOT IN unfinished""",
)


@dataclass
class Memo:
    """What one branch adds, as marks. It waits in the job's ledger until the feeds are whole."""

    branch: str  # the id of its entry
    under: str | None  # the nearest branch above it that has pages
    items: list[tuple[str, str]] = field(default_factory=list)  # key and content
    pages: list[str] = field(default_factory=list)


class Seen:
    """Scripts that share a folder are told apart by `script`, a name."""

    def __init__(self, directory: Path, script: str, keeps_pages: bool, secrets: Secrets) -> None:
        self.keeps_pages = keeps_pages
        self._directory, self._script, self._secrets = directory, script, secrets
        with self._explained():
            directory.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._db = sqlite3.connect(directory / FILE_NAME, isolation_level=None, timeout=PATIENCE)
            try:
                self._check_or_create()
            except BaseException:
                self._db.close()
                raise

    def mark(self, text: str) -> str:
        """A hash. It is slow to guess at if the text holds a secret, and else outlives a change of password."""
        data = json.dumps([self._script, text]).encode()
        has_secret = self._secrets and self._secrets.hide(text) != text
        return _vault_of(self._secrets.known).name(data) if has_secret else digest(data)

    def has_item(self, key: str, content: str) -> bool:
        with self._explained():
            query = "SELECT 1 FROM items WHERE key = ? AND content = ?"
            return bool(self._db.execute(query, (key, content)).fetchall())

    def has_page(self, key: str) -> bool:
        with self._explained():
            return bool(self._db.execute("SELECT 1 FROM pages WHERE key = ?", (key,)).fetchall())

    async def remember(self, memos: AsyncIterator[Memo], left_open: AsyncIterator[str]) -> None:
        """All or nothing. A page is finished unless a branch in `left_open` is at it or below it."""
        db = self._db
        with self._explained():
            with db:  # temporary tables hold up no other crawl
                db.execute("BEGIN")
                for table in _NEWS:
                    db.execute(f"CREATE TEMP TABLE {table}")
                async for memo in memos:
                    self._add(memo)
                if db.execute("SELECT 1 FROM new_pages LIMIT 1").fetchall():
                    async for branch in left_open:
                        db.execute("INSERT INTO left_open VALUES (?)", (branch,))
            with db:
                db.execute("BEGIN IMMEDIATE")
                for statement in _TAKE_IN_NEWS:
                    db.execute(statement)

    def close(self) -> None:
        self._db.close()

    def _add(self, memo: Memo) -> None:
        self._db.executemany("INSERT INTO new_items VALUES (?, ?)", memo.items)
        if memo.pages:
            self._db.executemany("INSERT INTO new_pages VALUES (?, ?)", [(key, memo.branch) for key in memo.pages])
            self._db.execute("INSERT OR IGNORE INTO links VALUES (?, ?)", (memo.branch, memo.under))

    def _check_or_create(self) -> None:
        db = self._db
        with db:
            db.execute("BEGIN IMMEDIATE")
            (version,) = db.execute("PRAGMA user_version").fetchone()
            if version == 0 and not db.execute("SELECT 1 FROM sqlite_master").fetchall():
                for table in _TABLES:
                    db.execute(f"CREATE TABLE {table} WITHOUT ROWID")
            elif version != FORMAT:
                cause = f"has format {version}, and this release reads format {FORMAT}"
                raise SetupError(f"BODED_SEEN {self._directory} {cause}; name another folder")
            db.execute(f"PRAGMA user_version = {FORMAT}")  # so a read-only folder is refused now, and not at the end

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            cause = error.strerror if isinstance(error, OSError) else f"{FILE_NAME}: {error}"
            raise SetupError(f"cannot use BODED_SEEN {self._directory}: {cause}") from None


@lru_cache(maxsize=1)
def _vault_of(secrets: frozenset[str]) -> Vault:
    return Vault(secrets, b"serrano_scrapy BODED_SEEN 1")
