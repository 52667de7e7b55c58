"""What a row aims at."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Goal:
    text: str
    is_met: Callable[[float, float], bool]  # by the product's cost, and the cost that it is compared with


def faster(times: float) -> Goal:
    return Goal(f"at least {times:g}x", lambda ours, other: ours * times <= other)


def within(times: float) -> Goal:
    return Goal(f"within {times:g}x", lambda ours, other: ours <= other * times)


def over_by(seconds: float) -> Goal:
    return Goal(f"at most {seconds:g} s more", lambda ours, other: ours <= other + seconds)


# The large size has ten times the work, and caches make each piece of it cost a little more.
LINEAR = within(12)
