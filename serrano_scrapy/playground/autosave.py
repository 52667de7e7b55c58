"""Keeps what the user has written but not saved, so that it outlasts the tab and the process."""

import json
from pathlib import Path
from typing import Any

from scrapy.utils.project import data_path

from serrano_scrapy.playground.errors import Refused
from serrano_scrapy.web.http import digest

FORMAT = 1


class Autosave:
    """One file in the project's data folder for each URL or wrapper that the playground was started with."""

    def __init__(self, subject: str) -> None:
        self._path = Path(data_path("playground")) / f"{digest(subject.encode())[:16]}.json"

    def read(self) -> dict[str, Any] | None:
        try:
            kept = json.loads(self._path.read_bytes())
        except OSError, ValueError:
            return None
        return kept if isinstance(kept, dict) and kept.get("format") == FORMAT else None

    def write(self, draft: dict[str, Any]) -> None:
        write_whole(self._path, json.dumps(draft | {"format": FORMAT}))


def write_whole(path: Path, text: str) -> None:
    """A full disk or a kill leaves the old file as it was."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(text.encode(errors="replace"))
        if path.exists():
            partial.chmod(path.stat().st_mode)
        partial.replace(path)
    except OSError as error:
        raise Refused(f"{path} cannot be written: {error.strerror}.") from None
