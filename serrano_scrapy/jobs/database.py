"""Opens a job's SQLite database: private, locked against other processes, and of a known format."""

import sqlite3
from pathlib import Path

from serrano_scrapy.errors import SetupError
from serrano_scrapy.jobs.identity import FORMAT, READABLE_FORMATS

FILE_NAME = "ledger.sqlite3"
REMEDY = "start afresh with another JOBDIR"

# Small tables say where an entry is and how often a blob is needed, so that a large row is written only once.
# An entry that is not waiting, held or failed is running. The highest rank is taken first.
_TABLES = (
    "job (identity TEXT NOT NULL)",
    "entries (rank INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, record BLOB NOT NULL)",
    "waiting (rank INTEGER PRIMARY KEY)",
    "held (gate TEXT, rank INTEGER, PRIMARY KEY (gate, rank)) WITHOUT ROWID",
    "failed (rank INTEGER NOT NULL UNIQUE, report BLOB NOT NULL)",
    "open_groups (name TEXT PRIMARY KEY, members INTEGER NOT NULL) WITHOUT ROWID",
    "turns (name TEXT PRIMARY KEY, previous TEXT NOT NULL) WITHOUT ROWID",
    "claims (key TEXT PRIMARY KEY, id TEXT NOT NULL) WITHOUT ROWID",
    "marks (mark TEXT PRIMARY KEY) WITHOUT ROWID",
    "blobs (key TEXT PRIMARY KEY, data BLOB NOT NULL)",
    "blob_uses (key TEXT PRIMARY KEY, uses INTEGER NOT NULL, needs TEXT NOT NULL) WITHOUT ROWID",
    "items (item BLOB NOT NULL)",
    "notes (name TEXT PRIMARY KEY, value BLOB NOT NULL)",
)
# These grow with the crawl and hold only hashes. In a ledger in memory they are temporary, and so spill to disk.
_GROWING_TABLES = "item_keys (key TEXT PRIMARY KEY) WITHOUT ROWID", "memos (memo BLOB NOT NULL)"


def connect(directory: Path | None) -> sqlite3.Connection:
    if directory is None:
        return sqlite3.connect(":memory:", isolation_level=None)
    path = directory / FILE_NAME
    directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    directory.chmod(0o700)
    path.touch(mode=0o600)
    path.chmod(0o600)  # SQLite gives its log the same mode
    db = sqlite3.connect(path, isolation_level=None, timeout=0.5)
    try:
        db.execute("PRAGMA locking_mode = EXCLUSIVE")  # held until the connection or the process ends
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("PRAGMA synchronous = NORMAL")  # a power cut can undo the last branches, but each one whole
    except sqlite3.Error:
        db.close()
        raise
    return db


def stored_identity(db: sqlite3.Connection, job: str) -> str | None:
    """Checks the database, and returns None if it is empty."""
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if version == 0 and not db.execute("SELECT 1 FROM sqlite_master").fetchone():
        return None
    if version not in READABLE_FORMATS:
        raise SetupError(f"{job} has format {version}, and this release reads up to format {FORMAT}; {REMEDY}")
    row = db.execute("SELECT identity FROM job").fetchone()
    if row is None or db.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
        raise SetupError(f"{job} is damaged; {REMEDY}")
    return row[0]


def create(db: sqlite3.Connection, identity: str, durable: bool) -> None:
    upgrade(db, durable)
    db.execute("INSERT INTO job VALUES (?)", (identity,))


def upgrade(db: sqlite3.Connection, durable: bool = True) -> None:
    for table in _TABLES:
        db.execute(f"CREATE TABLE IF NOT EXISTS {table}")
    for table in _GROWING_TABLES:
        db.execute(f"CREATE {'' if durable else 'TEMP'} TABLE IF NOT EXISTS {table}")
    db.execute(f"PRAGMA user_version = {FORMAT}")


def explain(error: sqlite3.Error, job: str) -> SetupError:
    name = getattr(error, "sqlite_errorname", "")
    if name.startswith("SQLITE_BUSY"):
        return SetupError(f"{job} is in use by another process; to share a job, use BODED_REDIS_URL")
    if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
        return SetupError(f"{job} is damaged ({error}); {REMEDY}")
    return SetupError(f"cannot use {job}: {error}")
