"""What all steps share. Each kind is one class: its attributes, its checks and what it does."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

from serrano_scrapy.boded import attributes as kinds
from serrano_scrapy.boded.attributes import attribute
from serrano_scrapy.boded.expressions import Selector
from serrano_scrapy.boded.inputs import Inputs
from serrano_scrapy.boded.outlook import Peeking, Role
from serrano_scrapy.boded.output import Emitter
from serrano_scrapy.boded.run import ServiceRun
from serrano_scrapy.boded.scope import Scope
from serrano_scrapy.cleaning.locales import Locale
from serrano_scrapy.dom.page import Page
from serrano_scrapy.dom.text import text_of
from serrano_scrapy.state.branch import Task

if TYPE_CHECKING:
    from serrano_scrapy.serrano import Wrapper


class Names(Protocol):
    """What a step may name. Each raises ValueError if there is no such thing."""

    locale: Locale | None
    inputs: Inputs

    def service(self, name: str) -> Service: ...

    def bodedlet(self, code: str) -> Emitter: ...

    def wrapper(self, name: str) -> Wrapper: ...

    def columns_of(self, loop: str, number: int) -> list[str]: ...

    @property
    def public_variables(self) -> list[str]: ...


@dataclass(kw_only=True, eq=False)
class Step:
    tag: ClassVar[str] = "STEP"
    holds_steps: ClassVar[bool] = False
    emits: ClassVar[bool] = False

    line: int
    number: int  # in the script, from 0
    steps: list[Step] = field(default_factory=list)
    is_collected: bool = False  # it is inside a loop with `into`

    block: list[Step] = field(default_factory=list, repr=False)  # it and its siblings

    def __init_subclass__(cls) -> None:
        cls.tag = cls.__name__.removesuffix("Step").upper()

    @property
    def changes_page(self) -> bool:
        return any(step.changes_page for step in self.steps)

    @property
    def needs_layout(self) -> bool:
        return any(isinstance(value, Selector) and value.needs_layout for value in vars(self).values())

    @property
    def following(self) -> list[Step]:
        return self.block[self.block.index(self) + 1 :]

    @property
    def role(self) -> Role | None:
        """What it seeks on the page, if anything."""
        return Role.VALUE if any(step.role for step in self.steps) else None

    @property
    def ends_outlook(self) -> bool:
        return self.changes_page

    @property
    def opening_steps(self) -> list[Peeking]:
        """Those that look at the page before this step changes it."""
        return []

    @property
    def can_peek(self) -> bool:
        return False

    def peek(self, page: Page, node: Any) -> list[Any]:
        selector = next(_parts(self, Selector), None)
        if not (selector and self.can_peek):
            return [text_of(page.root)]
        found = selector(page, node, {}, None)
        return found if isinstance(found, list) else [str(found)] if found else []

    def walk(self) -> Iterator[Step]:
        yield self
        for step in self.steps:
            yield from step.walk()

    def why_it_forks(self) -> str:
        """If it can hand work to another branch: the rest of a sentence about it."""
        return ""

    def check(self, script: Names) -> None:
        """Raises ValueError with the cause. Called once all of the script is read."""

    def complete(self, script: Names) -> None:
        """The same, for what depends on other steps. Called once all have passed their checks."""

    async def run(self, run: ServiceRun, scope: Scope) -> None:
        raise NotImplementedError


@dataclass(kw_only=True, eq=False)
class Service(Step):
    """The steps for one page."""

    holds_steps = True

    name: str = attribute(name=kinds.NAME)
    render: str = attribute("", render=kinds.RENDER)
    empty: Selector | bool = attribute(False, empty=kinds.FLAG_OR_CSS)

    @property
    def task(self) -> Task:
        """For a branch that enters the service."""
        return Task(self.number, self.name)

    @cached_property
    def needs_layout(self) -> bool:
        return super().needs_layout or any(step.needs_layout for step in self.walk() if step is not self)

    @cached_property
    def takes_screenshots(self) -> bool:
        return any(selector.takes_screenshot for step in self.walk() for selector in _parts(step, Selector))

    @cached_property
    def reads_file(self) -> bool:
        return any(selector.reads_file for step in self.walk() for selector in _parts(step, Selector))


def _parts[T](element: object, kind: type[T]) -> Iterator[T]:
    return (value for value in vars(element).values() if isinstance(value, kind))
