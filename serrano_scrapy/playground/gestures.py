"""What the user did, and the card that says how it was taken and offers other readings of it."""

from dataclasses import dataclass, field
from typing import NamedTuple

KINDS = ("pick", "click", "enter", "scroll", "rename", "remove", "drop", "list", "data")

type Change = dict[str, str | int]


@dataclass(frozen=True)
class Gesture:
    """An empty option is left to the playground."""

    kind: str
    scene: str = ""  # The key of the one that it was made on.
    picture: str = ""  # The name of the one that `x` and `y` are in.
    x: int = 0
    y: int = 0
    position: int = -1  # Of the element, where that is known. Of the step, for drop.
    scope: str = ""
    form: str = ""
    way: str = ""
    value: str = ""
    key: str = ""
    name: str = ""
    old_name: str = ""


class Choice(NamedTuple):
    """The gesture again, with some options changed."""

    label: str
    change: Change
    is_on: bool = False


@dataclass
class Card:
    message: str = ""
    name: str | None = None  # Of the field.
    choices: list[list[Choice]] = field(default_factory=list)

    def offer(self, option: str, labels: dict[str, str], chosen: str) -> None:
        if len(labels) > 1:
            self.choices.append([Choice(label, {option: key}, key == chosen) for key, label in labels.items()])


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
