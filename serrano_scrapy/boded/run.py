"""Runs one branch of a script: a service's steps on a page, or those of one turn of a FOREACH."""

import json
from collections import ChainMap
from collections.abc import Sequence
from itertools import count
from time import perf_counter
from typing import TYPE_CHECKING, Any, Protocol

from lxml import etree

from serrano_scrapy.boded.captions import caption_of
from serrano_scrapy.boded.expressions import Selector, Template
from serrano_scrapy.boded.finds import Finds
from serrano_scrapy.boded.inputs import Inputs
from serrano_scrapy.boded.nodes import pack_node, unpack_node
from serrano_scrapy.boded.outlook import Outlook, Peeking, Role, impression, outlook, seeking
from serrano_scrapy.boded.replica import AnyReplica, Blame, Impression
from serrano_scrapy.boded.scope import AROUND, Scope
from serrano_scrapy.dom.bearings import Bearings, bearings
from serrano_scrapy.dom.forms import looks_disabled
from serrano_scrapy.dom.page import Element, Page
from serrano_scrapy.dom.xpath import XPathError, value_of
from serrano_scrapy.dom.xpath_nodes import is_node
from serrano_scrapy.errors import FoundNothing, PageError, Skipped, WrapperError
from serrano_scrapy.state.branch import BLANK, Branch, Fork, Harvest, Tally, Task, Turn
from serrano_scrapy.state.event import Event
from serrano_scrapy.web.http import page_identity

if TYPE_CHECKING:
    from serrano_scrapy.serrano import Record


class Runnable(Peeking, Protocol):
    """A step."""

    line: int

    @property
    def steps(self) -> Sequence[Runnable]: ...

    async def run(self, run: ServiceRun, scope: Scope) -> None: ...


class Program(Protocol):
    """What a run needs of its script."""

    file: str
    arguments: dict[str, Any]
    inputs: Inputs

    @property
    def steps(self) -> Sequence[Runnable]: ...

    @property
    def given(self) -> dict[str, Any]: ...

    @property
    def leading_to_loops(self) -> set[str]: ...

    def shows_empty_sign(self, service: str, page: Page) -> bool: ...

    def is_rightly_empty(self, service: str, page: Page) -> bool: ...

    def names_below(self, number: int) -> set[str]: ...

    def place(self, line: int | None) -> str: ...


class Host(Protocol):
    """What the steps need of the crawl."""

    timeout: float

    async def file(self) -> str:
        """Stores the page's download, and gives its path."""

    async def screenshot(self) -> str:
        """Stores a picture of the page, and gives its path."""

    def has_file(self) -> bool:
        """Whether an event has brought a download."""

    def response(self) -> Any: ...

    def pending(self, record: Record, fields: dict[str, Any]) -> Any:
        """An item whose Serrano record is still to be evaluated."""

    def finished(self, item: Any) -> Any:
        """The item, with that done now."""

    def skipped(self, cause: Skipped) -> None: ...


class StepError(PageError):
    """A PageError that knows its step."""

    def __init__(self, cause: Exception, line: int) -> None:
        super().__init__(str(cause))
        self.cause, self.line = cause, line


class ServiceRun:
    def __init__(self, script: Program, task: Task, replica: AnyReplica, host: Host, harvest: Harvest) -> None:
        self.script, self.replica, self.host, self.harvest = script, replica, host, harvest
        self.task = task
        self.compares_forks = False  # with those of another round
        self.captions_forks = False  # for a trace
        self._turns = count()
        self.finds = Finds(task.matched, found=task.node is not None and "value" not in task.node)
        self._outlooks: dict[tuple[int, Page], Outlook] = {}
        self._saved: set[int] = set()  # the ids of items made from variables
        self._blank: set[int] = set()  # and of those that a wrapper made from nothing

    @property
    def read_nothing(self) -> bool:
        """No VAR has matched, on a page that is not known to be empty."""
        return self.finds.lack_values and not self._is_rightly_empty()

    async def start(self) -> None:
        task, replica = self.task, self.replica
        nodes = {name: unpack_node(packed, replica) for name, packed in task.nodes.items()}
        node = unpack_node(task.node, replica) if task.node else None
        scope = Scope(dict(task.variables), nodes, node, page=replica.page)
        holder = self.script.steps[task.steps]
        if task.looks_disabled and any(seeking(holder.steps)) and outlook(holder.steps, replica.page) == task.before:
            return
        try:
            await self.steps_or_failure([holder] if task.part else holder.steps, scope)
        finally:
            found_nothing = self.finds.are_none and not self.host.has_file() and replica.page.url != BLANK
            if found_nothing or self.finds.lack_values:
                dropped = self._saved | self._blank if found_nothing else self._saved
                self.harvest.items = [item for item in self.harvest.items if id(item) not in dropped]
        if found_nothing and not self.harvest.failures and not self._is_rightly_empty():
            cause = FoundNothing(f"the service {task.service}", 'empty="CSS"', 'empty="true"')
            self.harvest.fail(self.script.place(self.script.steps[task.steps].line), replica.page.url, cause)

    def _is_rightly_empty(self) -> bool:
        return self.task.looks_disabled or self.script.is_rightly_empty(self.task.service, self.replica.page)

    async def look_twice(
        self, steps: Sequence[Peeking], scope: Scope, before: Outlook | None, blame: Blame = Blame.ANY
    ) -> None:
        """At a page in doubt, on which `steps` are about to run. `before` is their outlook before the last event."""

        async def look() -> Impression:
            await self.follow_nodes(scope)
            if self.script.shows_empty_sign(self.task.service, self.replica.page):
                return Impression(is_unfinished=False)
            return impression(steps, outlook(steps, self.replica.page, scope.node), before)

        await self.replica.look_twice(look, blame)

    async def steps(self, steps: Sequence[Runnable], scope: Scope) -> None:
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

    async def steps_or_failure(self, steps: Sequence[Runnable], scope: Scope) -> None:
        try:
            await self.steps(steps, scope)
        except StepError as error:
            self.harvest.fail(self.script.place(error.line), self.replica.page.url, error)

    def tally(self, step: Runnable) -> Tally:
        return self.harvest.steps.get(step.number) or self.harvest.steps.setdefault(step.number, Tally())

    def from_variables(self, item: dict[str, Any]) -> dict[str, Any]:
        """The item is dropped if no VAR on the page matches."""
        self._saved.add(id(item))
        return item

    def unless_nothing_is_found[T](self, item: T) -> T:
        self._blank.add(id(item))
        return item

    async def select(self, step: Runnable, selector: Selector, scope: Scope) -> Any:
        names = ChainMap(scope.nodes, scope.variables, self.script.given) if selector.names else {}
        files = {"file()": await self.host.file()} if selector.reads_file else {}
        if selector.takes_screenshot:
            files["screenshot()"] = await self.host.screenshot()
        found = selector(self.replica.page, scope.element if selector.is_css else scope.node, names, files)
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
        return all(self.value(name, scope) not in (None, []) for name in template.names)

    def fill(self, template: Template, scope: Scope, is_url: bool = False) -> str:
        return template.fill(lambda name: self.text(name, scope), is_url)

    def text(self, name: str, scope: Scope) -> str:
        value = self.value(name, scope)
        value = value[0] if isinstance(value, list) and value else value
        return "" if value in (None, []) else value if isinstance(value, str) else json.dumps(value)

    def value(self, name: str, scope: Scope) -> Any:
        if name in scope.nodes:
            node = scope.nodes[name]
            return value_of(self.replica.page, node) if is_node(node) else node
        if name not in scope.variables and name not in self.script.given:
            raise PageError(f"{name} has no value on this branch")
        return scope.variables.get(name, self.script.given.get(name))

    def next_turn(self, outer: Turn, after: str | None) -> Turn:
        return Turn((*outer.groups, str(next(self._turns))), after)

    async def fork_event(
        self, step: Runnable, scope: Scope, event: Event, task: Task, optional: bool, with_page: bool
    ) -> None:
        """`with_page`: the branch keeps this page if the event brings only a file."""
        element = event.element
        origin = self._bearings(element)
        task.caption = caption_of(element, scope.node) if self.captions_forks else None
        try:
            event = await self.replica.pin(event)
        except Skipped as cause:
            self.host.skipped(cause)
            return
        branch = await self._branch(step, scope, event, task, with_page)
        branch.optional, branch.is_next = optional, step.role is Role.NEXT
        if not event.visits:
            task.before = self._outlook_of(task.steps)
            task.looks_disabled = element is not None and looks_disabled(element)
        once = once_key(task.service, branch.visits) if task.once and branch.visits else None
        self.harvest.forks.append(Fork(branch, scope.turn, once, None if event.visits else origin))

    def _outlook_of(self, service: int) -> Outlook:
        key = service, self.replica.page
        if key not in self._outlooks:
            self._outlooks[key] = outlook(self.script.steps[service].steps, self.replica.page)
        return self._outlooks[key]

    async def fork_steps(self, step: Runnable, scope: Scope, part: range | None = None) -> None:
        """One turn of a FOREACH, or those in `part`."""
        node = None if scope.node is None else pack_node(scope.node, self.replica)
        task = Task(
            step.number,
            self.task.service,
            node=node,
            part=[part.start, part.stop] if part else None,
            matched=self.finds.matched,
            caption=caption_of(None, scope.node) if self.captions_forks and not part else None,
        )
        origin = self._bearings(scope.element)
        self.harvest.forks.append(Fork(await self._branch(step, scope, None, task), scope.turn, bearings=origin))

    def _bearings(self, element: Element | None) -> Bearings | None:
        if not self.compares_forks or element is None or not self.replica.snapshot.holds(element):
            return None
        return bearings(element, self.replica.snapshot.locators)

    async def _branch(
        self, step: Runnable, scope: Scope, event: Event | None, task: Task, with_page: bool = False
    ) -> Branch:
        # On another page a FOREACH's node is only a copy, and only a script that names it needs one.
        below = self.script.names_below(task.steps)
        used = {name: node for name, node in scope.nodes.items() if name in below or (name == AROUND and not event)}
        task.nodes = {name: pack_node(node, None if event else self.replica) for name, node in used.items()}
        task.variables = dict(scope.variables)
        task.seen = self.task.seen if task.service in self.script.leading_to_loops else ""
        return Branch(await self.replica.position(event, with_page), event, task, step.line, self.replica.lineage)


def once_key(service: str, url: str) -> str:
    return f"{service} {page_identity(url)}"
