"""What a crawl needs of the place that remembers its job. States, items and blobs are opaque bytes here."""

from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from serrano_scrapy.state.trail import Blob


@dataclass(frozen=True, slots=True)
class Entry:
    """A branch that is still to be run."""

    id: str
    state: bytes
    needs: tuple[str, ...] = ()  # keys of the blobs that must outlive it
    once: str | None = None  # it is dropped if another entry has claimed this key
    groups: tuple[str, ...] = ()  # the serial turns that are open until it ends, outermost first
    after: str | None = None  # it is held back while this group has an entry that has not ended


@dataclass(slots=True)
class Outcome:
    """All that one branch gave. It is committed whole or not at all."""

    items: Sequence[bytes] = ()
    children: Sequence[Entry] = ()
    blobs: Mapping[str, Blob] = field(default_factory=dict)  # only those that are needed get stored
    marks: Iterable[str] = ()  # added to the job's set of marks
    heir: str | None = None  # the id of a child that this worker takes at once
    failure: bytes | None = None  # the branch failed: what to report
    retry: Entry | None = None  # with `failure`: what the next run starts from, under the same id
    keys: Sequence[str] = ()  # of its items, out of those that it has reserved
    memo: bytes | None = None  # for BODED_SEEN; added to the job's memos


@dataclass(frozen=True, slots=True)
class Receipt:
    committed: bool  # false if another worker ended the branch first
    heir: bool = False  # the heir is now this worker's: it was neither dropped nor held back


class Ledger(Protocol):
    durable: bool  # it keeps items, and outlives the process
    shared: bool  # other workers add and take entries
    uid: str  # once a shared job is open: tells it from any other, even of the same name
    fingerprint: str  # of a durable job's identity; `open` sets it before it reads a seed

    async def open(self, identity: Mapping[str, str], seeds: Iterable[Entry]) -> None:
        """Starts the job from `seeds`, or joins or resumes it and puts its failed branches back.

        `identity` maps labels such as "script" or "argument start" to values. Raises SetupError, with the
        labels that differ, if the stored job has another identity.
        """

    async def take(self, count: int) -> list[Entry]:
        """Up to `count` entries that may run now, without waiting."""

    async def finish(self, entry: Entry, outcome: Outcome) -> Receipt: ...

    async def claim(self, key: str, entry_id: str) -> bool:
        """Whether `key` is this entry's: true for the first to ask, each time that it asks."""

    async def reserve(self, keys: Sequence[str], entry_id: str) -> list[str] | None:
        """Those of the keys that no outcome has had. They are this entry's until it ends or its process does.

        None, with nothing reserved, while another entry has reserved one of them.
        """

    async def note(self, name: str, value: bytes) -> None:
        """All workers and later runs see it at once. The last value for a name stays."""

    async def noted(self, name: str) -> bytes | None: ...

    async def blob(self, key: str) -> Blob:
        """Raises PageError if it is not stored."""

    async def unfinished(self) -> int:
        """The number of entries that are waiting, held back or running, on any worker."""

    async def wins_export(self) -> bool | None:
        """Once nothing is unfinished: true if this worker is to write the feed, and false once another has.

        None while that is open. There may then be unfinished entries again, if a later run has begun.
        """

    async def note_exported(self) -> None:
        """The winner's feed is whole. If it closes the ledger without saying so, another worker wins."""

    def items(self) -> AsyncIterator[bytes]: ...

    def memos(self) -> AsyncIterator[bytes]: ...

    def remaining(self) -> AsyncIterator[Entry]:
        """The entries that have failed or not ended."""

    async def failures(self) -> list[bytes]: ...

    async def marks(self) -> set[str]: ...

    async def close(self) -> None:
        """Gives back the entries that this worker took and did not finish."""
