"""Writes and checks the JSON Lines that each side of a row gives."""

import json
from collections import Counter
from pathlib import Path
from typing import Any


def write_items(feed: str, items: list[Any]) -> None:
    Path(feed).write_text("".join(json.dumps(item) + "\n" for item in items))


def fault(folder: Path, expected: list[Any]) -> str:
    """What is wrong with the feeds in `folder`, if anything. Of several workers, some may write none."""
    wanted = Counter(map(_key, expected))
    for lines in [*filter(None, (feed.read_bytes().splitlines() for feed in folder.glob("*.jsonl")))] or [[]]:
        found = Counter(_key(json.loads(line)) for line in lines)
        for word, odd in ("missing", wanted - found), ("unexpected", found - wanted):
            if odd:
                return f"{odd.total()} {word} items, such as {next(iter(odd))}"
    return ""


def _key(item: dict[str, Any]) -> str:
    # 7 and 7.0 are one number in JSON.
    return repr(sorted((name, float(value) if isinstance(value, int) else value) for name, value in item.items()))
