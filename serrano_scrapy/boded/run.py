"""Runs one branch of a script: a service's steps on a page, or those of one turn of a FOREACH."""

import json
from collections import ChainMap
from dataclasses import dataclass, field, replace
from itertools import count
from time import perf_counter
from typing import TYPE_CHECKING, Any, Protocol

from lxml import etree

from serrano_scrapy.boded.expressions import Selector, Template, owner
from serrano_scrapy.boded.nodes import pack_node, unpack_node
from serrano_scrapy.boded.replica import Replica
from serrano_scrapy.boded.script import Script
from serrano_scrapy.boded.steps import Event, Foreach, Step
from serrano_scrapy.dom.page import Element, Page
from serrano_scrapy.dom.xpath import XPathError, value_of
from serrano_scrapy.errors import PageError, Skipped, WrapperError
from serrano_scrapy.replay.branch import Branch, Fork, Harvest, Tally, Turn
from serrano_scrapy.replay.http import page_identity
from serrano_scrapy.replay.trail import Action

if TYPE_CHECKING:
    from serrano_scrapy.serrano import Record, Unit


class Host(Protocol):
    """What the steps need of the crawl."""

    timeout: float

    async def file(self) -> str:
        """Stores the page's download, and gives its path."""

    def response(self) -> Any: ...

    def pending(self, record: "Record", fields: dict[str, Any]) -> Any:
        """An item whose Serrano record is still to be evaluated."""

    def finished(self, item: Any) -> Any:
        """The item, with that done now."""

    async def act(self, unit: "Unit", context: dict[str, Any], within: Element | None = None) -> Any: ...

    def skipped(self, cause: Skipped) -> None: ...


class StepError(PageError):
    """A PageError that knows its step."""

    def __init__(self, cause: Exception, line: int) -> None:
        super().__init__(str(cause))
        self.cause, self.line = cause, line


@dataclass
class Scope:
    variables: dict[str, Any]
    nodes: dict[str, Any]  # of FOREACHes, by name
    node: Any = None
    lists: dict[str, list[Element] | None] = field(default_factory=dict)  # set in this block, with their elements
    turn: Turn = field(default_factory=Turn)
    page: Page | None = None  # that the nodes were last looked for in

    @property
    def element(self) -> Element | None:
        return None if self.node is None else owner(self.node)

    def inside(self, node: Any, name: str) -> "Scope":
        nodes = self.nodes | {name: node} if name else dict(self.nodes)
        return Scope(dict(self.variables), nodes, node, {}, self.turn, self.page)

    def set(self, name: str, value: Any, owners: list[Element] | None) -> None:
        self.variables[name] = value
        self.nodes.pop(name, None)
        self.lists.pop(name, None)
        if isinstance(value, list):
            self.lists[name] = owners

    def public(self) -> dict[str, Any]:
        return {name: value for name, value in self.variables.items() if name[0] != "_"}


class Run:
    """A task is {"steps": a service's or FOREACH's number, "service", "variables", "nodes", "node", "seen"}."""

    def __init__(self, script: Script, task: dict[str, Any], replica: Replica, host: Host, harvest: Harvest) -> None:
        self.script, self.replica, self.host, self.harvest = script, replica, host, harvest
        self._task = task
        self._turns = count()
        self._matched: bool | None = task.get("matched")  # whether any VAR did; None before the first
        self._saved: set[int] = set()

    @property
    def read_nothing(self) -> bool:
        return self._matched is False

    async def start(self) -> None:
        task, replica = self._task, self.replica
        nodes = {name: unpack_node(packed, replica) for name, packed in task.get("nodes", {}).items()}
        node = unpack_node(task["node"], replica) if "node" in task else None
        scope = Scope(dict(task.get("variables", {})), nodes, node, page=replica.page)
        try:
            await self.steps_or_failure(self.script.steps[task["steps"]].steps, scope)
        finally:
            if self.read_nothing:
                self.harvest.items = [item for item in self.harvest.items if id(item) not in self._saved]

    async def steps(self, steps: list[Step], scope: Scope) -> None:
        for step in steps:
            tally, began = self.tally(step), perf_counter()
            tally.runs += 1
            try:
                if scope.page is not self.replica.page:
                    await self.follow_nodes(scope)
                await step.run(self, scope)
            except StepError:
                raise
            except (PageError, WrapperError, XPathError) as error:
                raise StepError(error, step.line) from error.__cause__
            finally:
                tally.seconds += perf_counter() - began

    async def steps_or_failure(self, steps: list[Step], scope: Scope) -> None:
        try:
            await self.steps(steps, scope)
        except StepError as error:
            self.harvest.fail(self.script.place(error.line), self.replica.page.url, error)

    async def round(self, steps: list[Step], scope: Scope, held: set[str]) -> set[str]:
        """One round of a repeating DO. Leaves out what the round before held, and gives what this one does."""
        items, forks = self.harvest.items, self.harvest.forks
        first_item, first_fork = len(items), len(forks)
        await self.steps(steps, replace(scope, lists={}))
        new_items = [(repr(item), item) for item in map(self.host.finished, items[first_item:])]
        new_forks = [(_likeness(fork.branch), fork) for fork in forks[first_fork:]]
        items[first_item:] = [item for key, item in new_items if key not in held]
        forks[first_fork:] = [fork for key, fork in new_forks if key not in held]
        return {key for key, _ in (*new_items, *new_forks)}

    def tally(self, step: Step) -> Tally:
        return self.harvest.steps.get(step.number) or self.harvest.steps.setdefault(step.number, Tally())

    def note_variable(self, matched: bool) -> None:
        self._matched = self._matched or matched

    def from_variables(self, item: dict[str, Any]) -> dict[str, Any]:
        """The item is dropped if no VAR on the page matches."""
        self._saved.add(id(item))
        return item

    async def select(self, step: Step, selector: Selector, scope: Scope) -> Any:
        names = ChainMap(scope.nodes, scope.variables, self.script.given) if selector.names else {}
        found = selector(self.replica.page, scope.node, names, await self.host.file() if selector.reads_file else None)
        self.tally(step).matches += len(found) if isinstance(found, list) else found not in (None, "")
        return found

    async def follow_nodes(self, scope: Scope) -> None:
        """After the page has changed, a FOREACH's node is the same node in the new snapshot."""
        if scope.page is not self.replica.page:
            scope.page, was = self.replica.page, scope.node
            if etree.iselement(was):
                scope.node = await self.replica.current(was)
            for name, node in scope.nodes.items():
                if etree.iselement(node):
                    scope.nodes[name] = scope.node if node is was else await self.replica.current(node)

    def has_values(self, template: Template, scope: Scope) -> bool:
        return all(self._value(name, scope) not in (None, []) for name in template.names)

    def fill(self, template: Template, scope: Scope, is_url: bool = False) -> str:
        def text(name: str) -> str:
            value = self._value(name, scope)
            value = value[0] if isinstance(value, list) and value else value
            return "" if value in (None, []) else value if isinstance(value, str) else json.dumps(value)

        return template.fill(text, is_url)

    def _value(self, name: str, scope: Scope) -> Any:
        if name in scope.nodes:
            return value_of(self.replica.page, scope.nodes[name])
        if name not in scope.variables and name not in self.script.given:
            raise PageError(f"{name} has no value on this branch")
        return scope.variables.get(name, self.script.given.get(name))

    def next_turn(self, outer: Turn, after: str | None) -> Turn:
        return Turn((*outer.groups, str(next(self._turns))), after)

    async def fork_event(self, step: Event, scope: Scope, kind: str, element: Element | None, value: Any) -> None:
        try:
            action = await self.replica.action(kind, element, value)
        except Skipped as cause:
            return self.host.skipped(cause)
        service = self.script.services[step.service]
        task = service.task | {"once": step.once}
        branch = await self._branch(step, scope, action, task, service.reads_file)
        branch.optional = step.optional
        once = once_key(service.name, branch.visits) if step.once and branch.visits else None
        return self.harvest.forks.append(Fork(branch, scope.turn, once))

    async def fork_steps(self, step: Foreach, scope: Scope) -> None:
        node = pack_node(scope.node, self.replica)
        task = {"steps": step.number, "service": self._task["service"], "node": node, "matched": self._matched}
        self.harvest.forks.append(Fork(await self._branch(step, scope, None, task), scope.turn))

    async def _branch(
        self, step: Step, scope: Scope, action: Action | None, task: dict[str, Any], with_page: bool = False
    ) -> Branch:
        # On another page a FOREACH's node is only a copy, and only a script that names it needs one.
        used = {name: node for name, node in scope.nodes.items() if name in self.script.names_below(task["steps"])}
        nodes = {name: pack_node(node, None if action else self.replica) for name, node in used.items()}
        seen = self._task.get("seen", "") if task["service"] in self.script.leading_to_loops else ""
        task |= {"variables": dict(scope.variables), "nodes": nodes, "seen": seen}
        return Branch(await self.replica.position(action, with_page), action, task, step.line, self.replica.lineage)


def once_key(service: str, url: str) -> str:
    return f"{service} {page_identity(url)}"


def _likeness(branch: Branch) -> str:
    """What a fork is of, wherever the list has its row now."""
    action = branch.action or {}
    locator = action.get("target") or branch.task.get("node", {}).get("locator") or {}
    looks = [locator.get(key) for key in ("tag", "attributes", "text", "around")]
    # A list is of the whole round, and differs from one to the next.
    variables = {name: value for name, value in branch.task["variables"].items() if not isinstance(value, list)}
    return repr((branch.line, action.get("value"), looks, variables))
