"""The step that runs other steps once for each node."""

from dataclasses import dataclass
from typing import Any

from lxml import etree

from serrano_scrapy.boded import attributes as kinds
from serrano_scrapy.boded.attributes import attribute
from serrano_scrapy.boded.expressions import Selector
from serrano_scrapy.boded.outlook import Role
from serrano_scrapy.boded.replica import AnyReplica
from serrano_scrapy.boded.run import ServiceRun
from serrano_scrapy.boded.scope import Scope
from serrano_scrapy.boded.steps.collecting import Collecting
from serrano_scrapy.dom.snapshot import Snapshot
from serrano_scrapy.errors import PageError
from serrano_scrapy.web.http import without_fragment


@dataclass(kw_only=True, eq=False)
class Foreach(Collecting):
    """Runs its steps once for each node, each on its own replica unless `shared`."""

    holds_steps = True

    name: str = attribute("", name=kinds.NAME)
    selector: Selector = attribute(from_=kinds.XPATH, xpath=kinds.XPATH, css=kinds.CSS)
    serial: bool = attribute(False, serial=kinds.FLAG)
    shared: bool = attribute(False, shared=kinds.FLAG)

    @property
    def changes_page(self) -> bool:
        return self.shared and super().changes_page

    @property
    def needs_replicas(self) -> bool:
        """Steps that leave the page as it is can share it unasked."""
        return not self.shared and super().changes_page

    @property
    def role(self) -> Role:
        return Role.VALUE if any(step.emits or step.role is Role.VALUE for step in self.steps) else Role.LINK

    @property
    def can_peek(self) -> bool:
        return self.selector.stands_alone

    def why_it_forks(self) -> str:
        return 'acts on a replica in each turn; give it shared="true"' if self.needs_replicas else ""

    async def run(self, run: ServiceRun, scope: Scope) -> None:
        nodes = await run.select(self, self.selector, scope)
        if not isinstance(nodes, list):
            raise PageError(f"FOREACH needs nodes, and {self.selector.source!r} gives one value")
        run.finds.note_nodes(bool(nodes))
        needs_replicas, after, read_from = self.needs_replicas, scope.turn.after, run.replica.snapshot
        # A list that lacks a turn must not pass for whole.
        run_steps = run.steps if self.into or self.is_collected else run.steps_or_failure
        with self.collecting(run, scope):
            for node in nodes:
                if self.shared:
                    await run.follow_nodes(scope)
                    node = await _as_it_is_now(node, read_from, run.replica)
                inner, forks = scope.inside(node, self.name), len(run.harvest.forks)
                if self.serial:
                    inner.turn = run.next_turn(scope.turn, after)
                if needs_replicas:
                    await run.fork_steps(self, inner)
                else:
                    await run_steps(self.steps, inner)
                if self.serial and len(run.harvest.forks) > forks:
                    after = inner.turn.groups[-1]


async def _as_it_is_now(node: Any, read_from: Snapshot, replica: AnyReplica) -> Any:
    """After earlier turns have changed the page. A node that is gone can still be read, but not acted on."""
    now = replica.snapshot
    if now is read_from or not etree.iselement(node) or not read_from.holds(node):
        return node
    if (followed := await replica.current(node)) is not node:
        return followed
    # The replica follows nodes through its last few snapshots only.
    same_document = without_fragment(now.page.url) == without_fragment(read_from.page.url)
    successor = now.successor(node, read_from) if same_document else None
    return node if successor is None else successor
