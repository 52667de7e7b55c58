"""How an entry is stored: a line of JSON, then its state."""

import json

from serrano_scrapy.errors import PageError
from serrano_scrapy.jobs.ledger import Entry


class MissingBlob(PageError):
    def __init__(self, key: str) -> None:
        super().__init__(f"the job does not hold the recorded data {key}")


def escape(text: str) -> str:
    """Keys and marks come from pages, which can hold lone surrogates that neither store takes."""
    return text.encode("unicode_escape").decode("ascii")


def unescape(text: str) -> str:
    return text.encode("ascii").decode("unicode_escape")


def pack(entry: Entry) -> bytes:
    once = None if entry.once is None else escape(entry.once)
    return json.dumps([entry.id, entry.needs, once, entry.groups, entry.after]).encode() + b"\n" + entry.state


def unpack(record: bytes) -> Entry:
    head, _, state = record.partition(b"\n")
    entry_id, needs, once, groups, after = json.loads(head.decode())
    return Entry(entry_id, state, tuple(needs), None if once is None else unescape(once), tuple(groups), after)
