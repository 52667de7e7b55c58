"""A whole script, checked and ready to run."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any

from serrano_scrapy.boded.expressions import Selector, Template
from serrano_scrapy.boded.inputs import Inputs, Surroundings
from serrano_scrapy.boded.output import Emitter, emitter
from serrano_scrapy.boded.script_reader import Init, ScriptReader
from serrano_scrapy.boded.series import FileSeries
from serrano_scrapy.boded.steps import (
    Collecting,
    EventStep,
    Foreach,
    LoginStep,
    Scrape,
    Service,
    Step,
    Var,
)
from serrano_scrapy.dom.page import Page
from serrano_scrapy.errors import ScriptError, SourceError, unknown

if TYPE_CHECKING:
    from serrano_scrapy.serrano import Wrapper


class Script:
    """Raises ScriptError, or WrapperError for a wrapper that it names: the first fault, with the `others`."""

    def __init__(self, text: str, file: str, surroundings: Surroundings | None = None) -> None:
        self.text, self.file = text, file
        self._surroundings = surroundings or Surroundings()
        read = ScriptReader(text, file)
        self.services, self.locale, self._inits, self._faults = read.services, read.locale, read.inits, read.faults
        self._names_below: dict[int, set[str]] = {}
        self.steps = [step for service in self.services.values() for step in service.walk()]  # by number
        loops = [step for step in self.steps if isinstance(step, Foreach) and step.name]
        self.inputs = Inputs(
            self._surroundings,
            used={name for part in (*self._inits, *self.steps) for name in _names(part)},
            variables=set(map(_variable_of, self.steps)) - {""},
            page_loops={loop.name for loop in loops if loop.selector},
            series_loops={loop.name for loop in loops if not loop.selector},
        )
        self.arguments, self.from_environment = self.inputs.arguments, self.inputs.from_environment
        self._check()
        if self._faults:
            self._faults[0].others = self._faults[1:]
            raise self._faults[0]

    def service(self, name: str) -> Service:
        alike = [service for each, service in self.services.items() if each.lower() == name.lower()]
        if name not in self.services and len(alike) != 1:
            raise ValueError(unknown("service", name, self.services))
        return self.services.get(name) or alike[0]

    def bodedlet(self, code: str) -> Emitter:
        return emitter(code, self._surroundings.bodedlets)

    def wrapper(self, name: str) -> Wrapper:
        if not self._surroundings.load_wrapper:
            raise ValueError("SCRAPE needs a script that is a file, with the wrapper beside it")
        return self._surroundings.load_wrapper(name)

    def shows_empty_sign(self, service: str, page: Page) -> bool:
        sign = self.services[service].empty
        return isinstance(sign, Selector) and bool(sign(page, None, {}, None))

    def is_rightly_empty(self, service: str, page: Page) -> bool:
        return self.services[service].empty is True or self.shows_empty_sign(service, page)

    def columns_of(self, loop: str, number: int) -> list[str]:
        """Those that the steps below a FOREACH name, as in {{row.city}}."""
        parted = (name.partition(".") for name in self.names_below(number) - self.inputs.variables)
        return sorted(column for owner, _, column in parted if owner == loop and column)

    def place(self, line: int | None) -> str:
        return f"{self.file}:{line}"

    @property
    def given(self) -> dict[str, Any]:
        return self.inputs.given

    @property
    def files(self) -> list[tuple[int, FileSeries]]:
        """The rows of each FOREACH that reads a file, with its line."""
        return [(step.line, step.rows) for step in self.steps if isinstance(step, Foreach) and step.rows is not None]

    @property
    def login(self) -> LoginStep | None:
        login = self.services.get(LoginStep.name)
        return login if isinstance(login, LoginStep) else None

    @property
    def first_service(self) -> Service:
        return self.services[self.init.service]

    @property
    def start(self) -> str:
        """INIT's URL or file name, with the arguments filled in."""
        return self.init.url.fill(lambda name: str(self.given[name]), is_url=True).strip()

    @cached_property
    def public_variables(self) -> list[str]:
        return [name for name in map(_variable_of, self.steps) if name and not name.startswith("_")]

    @cached_property
    def columns(self) -> list[str]:
        of_login = set(self.login.walk()) if self.login else set()
        steps = [step for step in self.steps if not step.is_collected and step not in of_login]
        names = [name for name in map(_variable_of, steps) if name and not name.startswith("_")]
        wrappers = [step.wrapper for step in steps if isinstance(step, Scrape)]
        return list(dict.fromkeys([*names, *(c for each in wrappers for unit in each.units() for c in unit.columns)]))

    @cached_property
    def looping(self) -> set[str]:
        """The services that can be reached from themselves."""
        return {name for name in self.services if name in self._reached_from(name)}

    @cached_property
    def leading_to_loops(self) -> set[str]:
        """The services whose branches need to know the pages above them."""
        return {name for name in self.services if self.looping & self._reached_from(name)}

    @cached_property
    def once(self) -> set[str]:
        return {step.service for step in self.steps if isinstance(step, EventStep) and step.once}

    def names_below(self, number: int) -> set[str]:
        """The names that a step's own steps use, and the services that they reach."""
        if number not in self._names_below:
            steps = list(self.steps[number].walk())
            services = {step.service for step in steps if isinstance(step, EventStep)}
            services = services.union(*map(self._reached_from, services))
            steps += [step for name in services for step in self.services[name].walk()]
            self._names_below[number] = {name for step in steps for name in _names(step)}
        return self._names_below[number]

    def _reached_from(self, name: str) -> set[str]:
        reached: set[str] = set()
        waiting = [name]
        while waiting:
            targets = {step.service for step in self.services[waiting.pop()].walk() if isinstance(step, EventStep)}
            waiting += targets - reached
            reached |= targets
        return reached

    @property
    def init(self) -> Init:
        return self._inits[0]

    @contextmanager
    def _checking(self, line: int) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            self._faults.append(ScriptError(str(error), self.file, line))
        except SourceError as error:
            self._faults.append(error if error.line else ScriptError(str(error), self.file, line))

    def _check(self) -> None:
        for init in self._inits:
            with self._checking(init.line):
                init.service = self.service(init.service).name
                for name in () if self.inputs.has_url_list else _names(init):
                    self.inputs.check_name(name, may_be_variable=False)
        for step in self.steps:
            with self._checking(step.line):
                step.check(self)
                for name in _names(step):
                    self.inputs.check_name(name)
        for step in () if self._faults else self.steps:
            with self._checking(step.line):
                step.complete(self)
        if self._faults:
            return
        for name in self.looping:
            for step in _outside_foreach(self.services[name]):
                if isinstance(step, EventStep):
                    step.leads_on = name in {step.service, *self._reached_from(step.service)}

        reached = {self.init.service, *self._reached_from(self.init.service)}
        if not any(step.emits and not step.is_collected for name in reached for step in self.services[name].walk()):
            cause = (
                'the script can emit nothing: no service that it reaches has a <BODEDLET code="save"/>, rows or SCRAPE'
            )
            collects = any(step.is_collected for step in self.steps)
            raise ScriptError(cause + " outside a loop with into" * collects, self.file, self.init.line)


def _outside_foreach(block: Step) -> Iterator[Step]:
    for step in block.steps:
        if not isinstance(step, Foreach):
            yield step
            yield from _outside_foreach(step)


def _variable_of(step: Step) -> str:
    """The one that it sets, if any."""
    return step.name if isinstance(step, Var) else step.into if isinstance(step, Collecting) else ""


def _names(element: object) -> list[str]:
    return [name for value in vars(element).values() if isinstance(value, Selector | Template) for name in value.names]
