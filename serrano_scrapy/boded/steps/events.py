"""The steps that issue events, or wait for the page."""

from dataclasses import dataclass, field, replace
from typing import Any

from serrano_scrapy.boded import attributes as kinds
from serrano_scrapy.boded.attributes import attribute, choice
from serrano_scrapy.boded.code import CODE, Code
from serrano_scrapy.boded.event_types import EVENT_TYPES, WITH_VALUE, WITHOUT_ELEMENT, checked_value
from serrano_scrapy.boded.expressions import Selector, Template, owner
from serrano_scrapy.boded.outlook import Peeking, Role, outlook, seeking
from serrano_scrapy.boded.replica import Blame, Impression
from serrano_scrapy.boded.rounds import Rounds
from serrano_scrapy.boded.run import ServiceRun
from serrano_scrapy.boded.scope import Scope
from serrano_scrapy.boded.steps.base import Names, Service, Step
from serrano_scrapy.boded.steps.collecting import Collecting
from serrano_scrapy.boded.uploads import read_upload, takes_file
from serrano_scrapy.dom.page import Element, Page
from serrano_scrapy.dom.text import text_of
from serrano_scrapy.dom.xpath import value_of
from serrano_scrapy.errors import PageError, Skipped
from serrano_scrapy.state.event import Event, Upload


@dataclass(kw_only=True, eq=False)
class Issuing(Step):
    """What EVENT and DO share."""

    selector: Selector | None = attribute(None, xpath=kinds.XPATH, css=kinds.CSS)
    url: Template | None = attribute(None, url=kinds.TEMPLATE)
    type: str = attribute("", type=choice("event type", *EVENT_TYPES))
    value: Template | None = attribute(None, value=kinds.TEMPLATE)
    optional: bool = attribute(False, optional=kinds.FLAG)

    def check(self, script: Names) -> None:
        if self.url and (self.selector or self.type not in ("", "URL")):
            raise ValueError("url goes with no xpath, css or other event type")
        if not self.url and not self.selector and self.type not in WITHOUT_ELEMENT:
            raise ValueError(f"{self.tag} needs one of xpath, css and url")
        if not (self.value and self.value.names and self.type in WITH_VALUE):
            checked_value(self.type, self.value.source if self.value else "")

    async def event(self, run: ServiceRun, scope: Scope) -> Event | None:
        """None if there is no match, or the element is disabled."""
        page = run.replica.page
        value = self._value(run, scope)
        if self.url:
            url = run.fill(self.url, scope, is_url=True) if run.has_values(self.url, scope) else ""
            return Event("URL", page.absolute(url)) if url else None
        if not self.selector:
            return Event(self.type, value)
        found = await run.select(self, self.selector, scope)
        if self.role:
            run.finds.note_link(bool(found))
        if not found:
            return None
        if not isinstance(found, list):
            if self.type not in ("", "URL") or not isinstance(found, str):
                raise PageError(f"{self.type or 'URL'} cannot be issued on the value {found!r}")
            return Event("URL", page.absolute(found))
        if not (nodes := self._candidates(found, page)):
            return None
        if self.type == "URL" or (not self.type and (page.is_xml or isinstance(nodes[0], str))):
            url = value_of(page, nodes[0], "url")
            return Event("URL", url) if url else None
        element, *others = map(owner, nodes)
        file = self._upload(run, scope, element)
        return Event(self.type or "ONCLICK", value, element, others=tuple(others), file=file)

    def _candidates(self, found: list[Any], page: Page) -> list[Any]:
        return [] if page.disabled(owner(found[0])) else found[:1]

    def _value(self, run: ServiceRun, scope: Scope) -> str | None:
        try:
            return checked_value(self.type, run.fill(self.value, scope)) if self.value else None
        except ValueError as error:
            raise PageError(str(error)) from None

    def _upload(self, run: ServiceRun, scope: Scope, element: Element) -> Upload | None:
        if self.type != "ONCHANGE" or not self.value or not takes_file(element):
            return None
        try:
            return read_upload(run.script.inputs.local_file(self.value, lambda name: run.text(name, scope)))
        except ValueError as error:
            raise PageError(str(error)) from None


@dataclass(kw_only=True, eq=False)
class EventStep(Issuing):
    """Issues an event on a replica, and gives the result to a service."""

    service: str = attribute(service=kinds.NAME)
    once: str = attribute("", once=kinds.ONCE)
    target: Service = field(init=False, repr=False)
    leads_on: bool = False  # to the next page of a loop

    @property
    def role(self) -> Role | None:
        if self.leads_on:
            return Role.NEXT
        return Role.LINK if self.selector and self.selector.reads_page else None

    @property
    def can_peek(self) -> bool:
        return self.selector is not None and self.selector.stands_alone

    def why_it_forks(self) -> str:
        return "starts another; move it out, or use DO"

    def check(self, script: Names) -> None:
        super().check(script)
        self.target = script.service(self.service)
        self.service = self.target.name

    async def run(self, run: ServiceRun, scope: Scope) -> None:
        if event := await self.event(run, scope):
            task = replace(self.target.task, once=bool(self.once), ever=self.once == "ever")
            await run.fork_event(self, scope, event, task, self.optional, self.target.reads_file)


@dataclass(kw_only=True, eq=False)
class Do(Issuing, Collecting):
    """Issues an event on this branch's own page."""

    holds_steps = True

    repeat: bool = attribute(False, repeat=kinds.FLAG)
    max: int | None = attribute(None, max=kinds.COUNT)
    js: Code | None = attribute(None, js=CODE)

    @property
    def changes_page(self) -> bool:
        return True

    @property
    def role(self) -> None:
        return None

    @property
    def opening_steps(self) -> list[Peeking]:
        return [step for step, _ in seeking(self.steps)]

    def check(self, script: Names) -> None:
        if not self.js:
            super().check(script)
        elif self.selector or self.url or self.type or self.value:
            raise ValueError("js goes with no xpath, css, url, type or value")
        if (self.steps or self.max) and not self.repeat:
            raise ValueError(f'a DO with {"steps" if self.steps else "max"} needs repeat="true"')

    async def event(self, run: ServiceRun, scope: Scope) -> Event | None:
        return self.js.event(run, scope) if self.js else await super().event(run, scope)

    def _candidates(self, found: list[Any], page: Page) -> list[Any]:
        if not self.repeat:
            return super()._candidates(found, page)
        return [node for node in found if not page.disabled(owner(node))]

    async def run(self, run: ServiceRun, scope: Scope) -> None:
        if self.repeat:
            with self.collecting(run, scope):
                await self._repeat(run, scope)
        elif event := await self._awaited_event(run, scope, Blame.NONE if self.optional else Blame.ANY):
            page, node = run.replica.page, scope.node
            await run.replica.act(event)
            if run.replica.is_in_doubt:
                # What is to be clicked next is often there already, so only what is read has to change.
                reads = any(role is Role.VALUE for _, role in seeking(self.following))
                before = outlook(self.following, page, node) if reads else None
                await run.look_twice(self.following, scope, before, Blame.OWN if self.optional else Blame.ANY)
        elif not self.optional and self.selector and not self._is_a_url(self.selector, scope):
            raise PageError(f"DO found nothing that is enabled at {self.selector.source!r}")

    def _is_a_url(self, selector: Selector, scope: Scope) -> bool:
        """One that is made from variables, and does nothing if they are null."""
        return self.type in ("", "URL") and not selector.reads_page and selector.names.isdisjoint(scope.nodes)

    async def _awaited_event(self, run: ServiceRun, scope: Scope, blame: Blame) -> Event | None:
        async def look() -> Impression:
            await run.follow_nodes(scope)
            return Impression(is_unfinished=not await self.event(run, scope))

        await run.follow_nodes(scope)
        if (event := await self.event(run, scope)) or not run.replica.is_in_doubt:
            return event
        await run.replica.look_twice(look, blame)
        return await self.event(run, scope)

    async def _repeat(self, run: ServiceRun, scope: Scope) -> None:
        readers = self.steps or self.following

        async def after_round(page: Page | None, scrolled: bool) -> None:
            async def look() -> Impression:
                return Impression(page is None or text_of(page.root) == text_of(run.replica.page.root))

            blame = Blame.LATER if scrolled else Blame.ANY
            if page is None or not any(seeking(readers)):
                await run.replica.look_twice(look, blame)
            else:
                await run.look_twice(readers, scope, outlook(readers, page, scope.node), blame)

        async def next_event() -> Event | None:
            if rounds.have_come_round:
                return None
            if event := await self._awaited_event(run, scope, Blame.NONE):
                rounds.event = event
            return event

        rounds = Rounds(run, self.steps, readers, scope)
        if self.steps and run.replica.is_in_doubt:
            await run.look_twice(self.steps, scope, None, Blame.NONE)
        await rounds.next()
        try:
            async for _ in run.replica.repeat(next_event, self.max, bool(self.steps), after_round):
                await rounds.next()
        except Skipped as cause:
            raise PageError(f"the loop's next page was skipped: {cause}") from None
        if self.max and run.replica.was_cut_short:
            run.harvest.marks.add(f"cut {self.number}")


@dataclass(kw_only=True, eq=False)
class Wait(Step):
    """Lets real time pass until there is a match."""

    selector: Selector = attribute(xpath=kinds.XPATH, css=kinds.CSS)
    timeout: float | None = attribute(None, timeout=kinds.SECONDS)

    @property
    def changes_page(self) -> bool:
        return True

    async def run(self, run: ServiceRun, scope: Scope) -> None:
        async def is_met() -> bool:
            await run.follow_nodes(scope)
            return bool(await run.select(self, self.selector, scope))

        seconds = self.timeout or run.host.timeout
        if not await run.replica.wait(is_met, seconds):
            raise PageError(f"WAIT found no {self.selector.source!r} in {seconds:g} s")
