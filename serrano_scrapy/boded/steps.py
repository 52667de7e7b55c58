"""The steps of a service. Each class is one element: its attributes, its checks and what it does."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, ClassVar

from serrano_scrapy.boded import attributes as kinds
from serrano_scrapy.boded.attributes import attribute, choice
from serrano_scrapy.boded.expressions import Selector, Template, anchor, owner, scalar
from serrano_scrapy.boded.output import Emitter
from serrano_scrapy.dom.xpath import value_of
from serrano_scrapy.errors import PageError
from serrano_scrapy.replay.trail import Happening

if TYPE_CHECKING:
    from serrano_scrapy.boded.run import Run, Scope
    from serrano_scrapy.boded.script import Script
    from serrano_scrapy.serrano import Wrapper

EVENT_TYPES = (
    "URL",
    "ONCLICK",
    "ONDBLCLICK",
    "ONMOUSEOVER",
    "ONCHANGE",
    "ONKEYPRESS",
    "ONSUBMIT",
    "ONSCROLL",
    "ONLOAD",
)
WITHOUT_ELEMENT = ("ONSCROLL", "ONLOAD", "ONKEYPRESS")
WITH_VALUE = ("ONCHANGE", "ONKEYPRESS")


@dataclass(kw_only=True, eq=False)
class Step:
    holds_steps: ClassVar[bool] = False
    emits: ClassVar[bool] = False

    line: int
    number: int  # in the script, from 0
    steps: list["Step"] = field(default_factory=list)

    @property
    def tag(self) -> str:
        return type(self).__name__.upper()

    @property
    def changes_page(self) -> bool:
        return any(step.changes_page for step in self.steps)

    @property
    def needs_layout(self) -> bool:
        return any(isinstance(value, Selector) and value.needs_layout for value in vars(self).values())

    def walk(self) -> Iterator["Step"]:
        yield self
        for step in self.steps:
            yield from step.walk()

    def check(self, script: "Script") -> None:
        """Raises ValueError with the cause. Called once all of the script is read."""

    async def run(self, run: "Run", scope: "Scope") -> None:
        raise NotImplementedError


@dataclass(kw_only=True, eq=False)
class Var(Step):
    """Sets a variable from the page, or from the JSON that the page fetched."""

    name: str = attribute(name=kinds.NAME)
    selector: Selector | None = attribute(None, xpath=kinds.XPATH, css=kinds.CSS)
    take: str = attribute("all", take=choice("take", "first", "all"))
    form: str = attribute("text", as_=choice("form", "text", "html", "url"))
    response: re.Pattern[str] | None = attribute(None, response=kinds.PATTERN)
    jmespath: Any = attribute(None, jmespath=kinds.JMESPATH)
    required: bool = attribute(False, required=kinds.FLAG)

    def check(self, script: "Script") -> None:
        if bool(self.selector) == bool(self.response):
            raise ValueError("VAR needs one of xpath, css and response")
        if self.jmespath and not self.response:
            raise ValueError("jmespath needs response, a regular expression for the URL of the JSON")

    async def run(self, run: "Run", scope: "Scope") -> None:
        page, owners = run.replica.page, None
        value = await (run.select(self, self.selector, scope) if self.selector else self._fetched(run))
        matched = value not in (None, "", [])
        if self.selector and isinstance(value, list):
            nodes = value[:1] if self.take == "first" else value
            form = None if self.form == "text" else self.form
            value, owners = [value_of(page, node, form) for node in nodes], list(map(anchor, nodes))
        elif self.selector:
            value = page.absolute(value) if self.form == "url" and matched and isinstance(value, str) else scalar(value)
        if self.take == "first" and isinstance(value, list):
            value = value[0] if value else None
        if self.required and (value in (None, "", []) or value == [""]):
            raise PageError(f"the required VAR {self.name} has no value")
        run.note_variable(matched)
        scope.set(self.name, value, owners)

    async def _fetched(self, run: "Run") -> Any:
        assert self.response
        data = await run.replica.fetched_json(self.response.search)
        try:
            value = self.jmespath.search(data) if self.jmespath and data is not None else data
        except (ValueError, TypeError) as error:
            raise PageError(f"jmespath: {error}") from None
        run.tally(self).matches += value is not None
        return value


@dataclass(kw_only=True, eq=False)
class Foreach(Step):
    """Runs its steps once for each node, each on its own replica."""

    holds_steps = True

    name: str = attribute("", name=kinds.NAME)
    selector: Selector = attribute(from_=kinds.XPATH, xpath=kinds.XPATH, css=kinds.CSS)
    serial: bool = attribute(False, serial=kinds.FLAG)

    @property
    def changes_page(self) -> bool:
        return False  # its replicas change

    async def run(self, run: "Run", scope: "Scope") -> None:
        nodes = await run.select(self, self.selector, scope)
        if not isinstance(nodes, list):
            raise PageError(f"FOREACH needs nodes, and {self.selector.source!r} gives one value")
        # Steps that leave the page as it is can share it.
        needs_replicas, after = super().changes_page, scope.turn.after
        for node in nodes:
            inner, forks = scope.inside(node, self.name), len(run.harvest.forks)
            if self.serial:
                inner.turn = run.next_turn(scope.turn, after)
            if needs_replicas:
                await run.fork_steps(self, inner)
            else:
                await run.steps_or_failure(self.steps, inner)
            if self.serial and len(run.harvest.forks) > forks:
                after = inner.turn.groups[-1]


@dataclass(kw_only=True, eq=False)
class Issuing(Step):
    """What EVENT and DO share."""

    selector: Selector | None = attribute(None, xpath=kinds.XPATH, css=kinds.CSS)
    url: Template | None = attribute(None, url=kinds.TEMPLATE)
    type: str = attribute("", type=choice("event type", *EVENT_TYPES))
    value: Template | None = attribute(None, value=kinds.TEMPLATE)
    optional: bool = attribute(False, optional=kinds.FLAG)

    def check(self, script: "Script") -> None:
        if self.url and (self.selector or self.type not in ("", "URL")):
            raise ValueError("url goes with no xpath, css or other event type")
        if not self.url and not self.selector and self.type not in WITHOUT_ELEMENT:
            raise ValueError(f"{self.tag} needs one of xpath, css and url")
        if self.type == "ONKEYPRESS" and not self.value:
            raise ValueError('ONKEYPRESS needs a key, such as value="Enter"')
        if self.value and self.value.source and self.type not in WITH_VALUE:
            raise ValueError('value needs type="ONCHANGE" or type="ONKEYPRESS"')

    async def event(self, run: "Run", scope: "Scope") -> Happening | None:
        """Its type, element and value. None if there is no match, or the element is disabled."""
        page = run.replica.page
        value = run.fill(self.value, scope) if self.value else None
        if self.url:
            url = run.fill(self.url, scope, is_url=True) if run.has_values(self.url, scope) else ""
            return ("URL", None, page.absolute(url)) if url else None
        if not self.selector:
            return self.type, None, value
        found = await run.select(self, self.selector, scope)
        if not found:
            return None
        node = found[0] if isinstance(found, list) else found
        kind = self.type or ("ONCLICK" if isinstance(found, list) and not isinstance(node, str) else "URL")
        if not isinstance(found, list):
            if kind != "URL" or not isinstance(node, str):
                raise PageError(f"{kind} cannot be issued on the value {node!r}")
            return kind, None, page.absolute(node)
        if page.disabled(owner(node)):
            return None
        if kind == "URL" or (page.is_xml and not self.type):
            url = value_of(page, node, "url")
            return ("URL", None, url) if url else None
        return kind, owner(node), value


@dataclass(kw_only=True, eq=False)
class Event(Issuing):
    """Issues an event on a replica, and gives the result to a service."""

    service: str = attribute(service=kinds.NAME)
    once: bool = attribute(False, once=kinds.FLAG)

    def check(self, script: "Script") -> None:
        super().check(script)
        self.service = script.service(self.service).name

    async def run(self, run: "Run", scope: "Scope") -> None:
        if event := await self.event(run, scope):
            await run.fork_event(self, scope, *event)


@dataclass(kw_only=True, eq=False)
class Do(Issuing):
    """Issues an event on this branch's own page."""

    holds_steps = True

    repeat: bool = attribute(False, repeat=kinds.FLAG)
    max: int | None = attribute(None, max=kinds.COUNT)

    @property
    def changes_page(self) -> bool:
        return True

    def check(self, script: "Script") -> None:
        super().check(script)
        if (self.steps or self.max) and not self.repeat:
            raise ValueError(f'a DO with {"steps" if self.steps else "max"} needs repeat="true"')

    async def run(self, run: "Run", scope: "Scope") -> None:
        if self.repeat:
            await self._repeat(run, scope)
        elif event := await self.event(run, scope):
            await run.replica.act(*event)
        elif not self.optional:
            source = self.selector or self.url
            raise PageError(f"DO found nothing that is enabled at {source and source.source!r}")

    async def _repeat(self, run: "Run", scope: "Scope") -> None:
        async def next_event() -> Happening | None:
            await run.follow_nodes(scope)
            return await self.event(run, scope)

        held = await run.round(self.steps, scope, set())
        async for _ in run.replica.repeat(next_event, self.max, stepwise=bool(self.steps)):
            held = await run.round(self.steps, scope, held)


@dataclass(kw_only=True, eq=False)
class Wait(Step):
    """Lets real time pass until there is a match."""

    selector: Selector = attribute(xpath=kinds.XPATH, css=kinds.CSS)
    timeout: float | None = attribute(None, timeout=kinds.SECONDS)

    @property
    def changes_page(self) -> bool:
        return True

    async def run(self, run: "Run", scope: "Scope") -> None:
        async def is_met() -> bool:
            await run.follow_nodes(scope)
            return bool(await run.select(self, self.selector, scope))

        seconds = self.timeout or run.host.timeout
        if not await run.replica.wait(is_met, seconds):
            raise PageError(f"WAIT found no {self.selector.source!r} in {seconds:g} s")


@dataclass(kw_only=True, eq=False)
class Frame(Step):
    """Runs its steps in a frame's document."""

    holds_steps = True

    selector: Selector = attribute(xpath=kinds.XPATH, css=kinds.CSS)

    async def run(self, run: "Run", scope: "Scope") -> None:
        found = await run.select(self, self.selector, scope)
        if not found or not isinstance(found, list):
            raise PageError(f"FRAME found no frame at {self.selector.source!r}")
        depth = len(run.replica.frames)
        await run.replica.enter_frame(owner(found[0]))
        try:
            # The steps after the frame see the variables that were set in it.
            await run.steps(self.steps, replace(scope, node=None, lists={}))
        except PageError:
            run.replica.frames = run.replica.frames[:depth]
            raise
        await run.replica.leave_frame(depth)


@dataclass(kw_only=True, eq=False)
class Bodedlet(Step):
    """Emits items."""

    emits = True

    code: str = attribute(code=kinds.NAME)
    emit: Emitter = field(init=False)

    def check(self, script: "Script") -> None:
        self.emit = script.bodedlet(self.code)

    async def run(self, run: "Run", scope: "Scope") -> None:
        run.harvest.items += self.emit(run, scope)


@dataclass(kw_only=True, eq=False)
class Scrape(Step):
    """Emits the result of a Serrano wrapper, merged over the variables."""

    emits = True

    file: str = attribute(wrapper=kinds.NAME)
    unit: str | None = attribute(None, unit=kinds.NAME)
    wrapper: "Wrapper" = field(init=False)

    @property
    def changes_page(self) -> bool:
        return any(unit.is_live for unit in self.wrapper.units())

    @property
    def needs_layout(self) -> bool:
        return any(unit.needs_layout for unit in self.wrapper.units())

    def check(self, script: "Script") -> None:
        self.wrapper = script.wrapper(self.file)
        self.wrapper.check_names(self.unit)

    async def run(self, run: "Run", scope: "Scope") -> None:
        unit = self.wrapper.select(run.replica.page.url, self.unit)
        if not unit:
            raise PageError(f"{self.file} has no unit for this URL")
        context = {**run.script.arguments, **scope.variables}
        storage = await run.host.act(unit, context, scope.element) if unit.is_live else None
        await run.follow_nodes(scope)
        records = unit.records(run.replica.page, context, storage, scope.element)
        run.tally(self).matches += len(records)
        run.harvest.items += [run.host.pending(record, scope.public()) for record in records]


# Each class above that can run, by its tag.
STEPS: dict[str, type[Step]] = {
    name.upper(): kind
    for name, kind in dict(globals()).items()
    if isinstance(kind, type) and issubclass(kind, Step) and kind.run is not Step.run
}
