"""What the playground tells the user."""

from typing import NamedTuple


class Refused(Exception):
    """What the user asked for cannot be done. Nothing has changed."""


class Problem(NamedTuple):
    """A fault to show in the editor."""

    line: int | None
    cause: str
