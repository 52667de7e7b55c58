"""Writes results as a Markdown table."""

from collections.abc import Iterator
from dataclasses import dataclass

from benchmarks.goals import Goal
from benchmarks.measure import Metric
from benchmarks.rows import Row, Versus

COLUMNS = ("Row", "Size", "Product", "Peers", "Best peer / product", "Goal", "Growth from small")


@dataclass
class Result:
    size: str
    label: str
    costs: dict[str, float]  # by side


def header() -> str:
    return f"{_line(*COLUMNS)}\n{_line(*['---'] * len(COLUMNS))}"


def failure(name: str, label: str) -> str:
    return _line(name, label, "**failed**")


def lines(name: str, row: Row, result: Result, small: Result | None) -> Iterator[str]:
    ours, growth = result.costs[row.product.name], ""
    if small:
        before = small.costs[row.product.name]
        growth = f"{ours / before:.2f}x" + (f" ({_verdict(row.growth, ours, before)})" if row.growth else "")
    first = _comparison(row, row.versus[0], result) if row.versus else None
    yield _line(name, result.label, _cost(row, row.product.name, result), *(first or ("", "", "")), growth)
    for versus in row.versus[1:]:
        product = _cost(row, versus.product.name, result) if versus.product else ""
        if (cells := _comparison(row, versus, result)) or product:
            yield _line("", "", product, *(cells or ()))


def _comparison(row: Row, versus: Versus, result: Result) -> tuple[str, str, str] | None:
    names = [peer.name for peer in versus.peers]
    if names[0] not in result.costs:
        return ("timed at the small size only", "", "") if versus.small_only and result.size == "large" else None
    ours, best = result.costs[(versus.product or row.product).name], min(result.costs[name] for name in names)
    # Start-up is most of a small crawl, so a goal is for the largest size at which the peers run.
    is_judged = result.size == ("small" if versus.small_only else "large")
    goal = _verdict(versus.goal, ours, best) if versus.goal and is_judged else ""
    return ", ".join(_cost(row, name, result) for name in names), f"{best / ours:.2f}x", goal


def _cost(row: Row, side: str, result: Result) -> str:
    cost = result.costs[side]
    return f"{side} {cost:.0f} MB" if row.metric is Metric.MEGABYTES else f"{side} {cost:.3g} s"


def _verdict(goal: Goal, ours: float, other: float) -> str:
    return f"{goal.text}: {'met' if goal.is_met(ours, other) else '**missed**'}"


def _line(*cells: str) -> str:
    return f"| {' | '.join(cells + ('',) * (len(COLUMNS) - len(cells)))} |"
