"""Runs the steps of a repeating DO round after round, and leaves out what a round only shows again."""

from collections.abc import Sequence
from dataclasses import replace

from serrano_scrapy.boded.run import Runnable, ServiceRun
from serrano_scrapy.boded.scope import Scope
from serrano_scrapy.state.branch import Branch


class Rounds:
    def __init__(self, run: ServiceRun, steps: Sequence[Runnable], scope: Scope) -> None:
        self._run, self._steps, self._scope = run, steps, scope
        self._held: set[str] = set()

    async def next(self) -> None:
        run = self._run
        items, forks = run.harvest.items, run.harvest.forks
        first_item, first_fork = len(items), len(forks)
        await run.steps(self._steps, replace(self._scope, lists={}))
        new_items = [(repr(item), item) for item in map(run.host.finished, items[first_item:])]
        new_forks = [(_likeness(fork.branch), fork) for fork in forks[first_fork:]]
        items[first_item:] = [item for key, item in new_items if key not in self._held]
        forks[first_fork:] = [fork for key, fork in new_forks if key not in self._held]
        self._held = {key for key, _ in (*new_items, *new_forks)}


def _likeness(branch: Branch) -> str:
    """What a fork is of, wherever the list has its row now."""
    event, node = branch.event, branch.task.node
    locator = (event.target if event else node and node.get("locator")) or {}
    looks = [locator.get(key) for key in ("tag", "attributes", "text", "around")]
    # A list is of the whole round, and differs from one to the next.
    variables = {name: value for name, value in branch.task.variables.items() if not isinstance(value, list)}
    return repr((branch.line, event and event.value, looks, variables))
