"""Runs a BODED script along one route through its branches."""

from collections.abc import Sequence
from typing import Any

from serrano_scrapy.boded.expressions import Selector, owner
from serrano_scrapy.boded.run import Runnable, Scope, ServiceRun, StepError
from serrano_scrapy.boded.script import Script
from serrano_scrapy.boded.steps import Do, Issuing, Var
from serrano_scrapy.dom.text import text_of
from serrano_scrapy.dom.xpath_nodes import is_node
from serrano_scrapy.errors import PageError, Skipped
from serrano_scrapy.playground.errors import Problem
from serrano_scrapy.playground.scene import Crumb, Exit, Mark, Scene
from serrano_scrapy.playground.stage import Stage
from serrano_scrapy.replicas.replica import Replica
from serrano_scrapy.serrano import Record
from serrano_scrapy.state.branch import Branch, Harvest, Task
from serrano_scrapy.state.event import Event
from serrano_scrapy.upkeep.items import Bystander

MAX_TURNS = 10  # Of a FOREACH that acts on the page, each of which needs a replica.
MAX_ROUNDS = 8  # Of a repeating DO, which runs again on every change of the text.


async def script_scene(stage: Stage, script: Script, route: list[str]) -> Scene:
    """The scene as far along `route` as the script leads. An exit may also be given by its service's name."""
    for step in script.steps:
        if isinstance(step, Do) and step.repeat:
            step.max = min(step.max or MAX_ROUNDS, MAX_ROUNDS)
    service = script.first_service
    try:
        seed = stage.seed(script.start)
        seed.task = service.task
        scene = await _visit(stage, script, seed, [Crumb("", service.name, service.name)])
    except (PageError, Skipped) as error:
        raise StepError(error, script.init.line) from None
    for key in route:
        way = next((each for each in scene.exits if key in (each.key, each.branch.task.service)), None)
        if not way:
            break
        name = way.branch.task.service
        label = "" if way.element is None or way.element.tag == "body" else text_of(way.element)
        try:
            following = await _visit(stage, script, way.branch, [*scene.crumbs, Crumb(way.key, label or name, name)])
        except (PageError, Skipped) as error:
            scene.problems.append(Problem(way.branch.line, str(error)))
            break
        following.earlier = [*scene.earlier, scene] if scene.service == name else []
        scene = following
    return scene


async def _visit(stage: Stage, script: Script, branch: Branch, crumbs: list[Crumb]) -> Scene:
    service = script.services[branch.task.service]
    scene = Scene(crumbs, (service.line, max(step.line for step in service.walk())), columns=script.columns)
    harvest = Harvest()
    changes = service.changes_page or any(step.tag == "FRAME" for step in service.walk())
    async with stage.replica(branch, service.render, changes) as replica:
        await _Watched(script, branch, replica, stage, scene, harvest).start()
        await scene.end_at(replica)
    turns = 0
    for fork in harvest.forks:  # It grows as the turns run.
        if fork.branch.event is None:
            if (turns := turns + 1) > MAX_TURNS:
                scene.problems.append(Problem(fork.branch.line, f"the table has only the first {MAX_TURNS} turns"))
                break
            async with stage.replica(fork.branch, service.render) as replica:
                await _Watched(script, fork.branch, replica, stage, scene, harvest).start()
    scene.items = [item for item in harvest.items if item is not None]
    return scene


class _Watched(ServiceRun):
    """A run that tells the scene what its steps match, where they lead and why they fail."""

    def __init__(
        self, script: Script, branch: Branch, replica: Replica, stage: Stage, scene: Scene, harvest: Harvest
    ) -> None:
        self._host = _Host(replica, stage.timeout, scene)
        super().__init__(script, branch.task, replica, self._host, harvest)
        self._scene = scene

    async def steps(self, steps: Sequence[Runnable], scope: Scope) -> None:
        for step in steps:
            self._host.line = step.line
            await super().steps([step], scope)
            if isinstance(step, Var) and (step.column or step.label):
                self._mark(step, step.peek(self.replica.page, scope.node))
            if isinstance(step, Do) and step.max == MAX_ROUNDS:
                self._scene.is_cut |= await self._could_go_on(step, scope)

    async def _could_go_on(self, step: Do, scope: Scope) -> bool:
        event = await step.event(self, scope)
        return event is not None and (event.element is None or not self.replica.page.hidden(event.element))

    async def steps_or_failure(self, steps: Sequence[Runnable], scope: Scope) -> None:
        try:
            await self.steps(steps, scope)
        except StepError as error:
            self._scene.problems.append(Problem(error.line, str(error)))

    async def select(self, step: Runnable, selector: Selector, scope: Scope) -> Any:
        found = await super().select(step, selector, scope)
        if not (isinstance(step, Var) and (step.column or step.label)):
            is_own_text = found and "(.)" in selector.source
            self._mark(step, found if isinstance(found, list) else [scope.node] if is_own_text else [])
        return found

    def _mark(self, step: Runnable, nodes: list[Any]) -> None:
        if isinstance(step, Issuing) or (isinstance(step, Var) and step.take == "first"):
            nodes = nodes[:1]
        elements = [owner(node) for node in nodes if is_node(node)]
        self._scene.marks.append(Mark(step.line, step.name if isinstance(step, Var) else "", elements, step.number))

    async def fork_event(
        self, step: Runnable, scope: Scope, event: Event, task: Task, optional: bool, with_page: bool
    ) -> None:
        before = len(self.harvest.forks)
        await super().fork_event(step, scope, event, task, optional, with_page)
        for fork in self.harvest.forks[before:]:
            key = (fork.branch.event or event).after("")
            self._scene.exits.append(Exit(key, step.number, event.element, fork.branch, scope.public()))


class _Host(Bystander):
    """Finishes items at once, so that their faults are shown at the step's line."""

    def __init__(self, replica: Replica, timeout: float, scene: Scene) -> None:
        super().__init__(replica)
        self.timeout = timeout
        self.line: int | None = None  # Of the step that is running.
        self._scene = scene

    async def file(self) -> str:
        return self._replica.download.name if self._replica.download else ""

    def pending(self, record: Record, fields: dict[str, Any]) -> Any:
        return self._scene.item_of(record, fields, self.line)

    def skipped(self, cause: Skipped) -> None:
        self._scene.problems.append(Problem(self.line, f"skipped: {cause}"))
