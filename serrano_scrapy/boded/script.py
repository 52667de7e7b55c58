"""A whole script: read from its markup, checked, and ready to run."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from serrano_scrapy.boded import attributes as kinds
from serrano_scrapy.boded.attributes import attribute, declared
from serrano_scrapy.boded.expressions import Selector, Template
from serrano_scrapy.boded.local_files import local_file
from serrano_scrapy.boded.markup import Tag, read_markup
from serrano_scrapy.boded.output import Emitter, emitter
from serrano_scrapy.boded.series import FileSeries
from serrano_scrapy.boded.steps import (
    STEPS,
    Collecting,
    Else,
    EventStep,
    Foreach,
    If,
    LoginStep,
    Scrape,
    Service,
    Step,
    Var,
)
from serrano_scrapy.cleaning.locales import Locale
from serrano_scrapy.dom.page import Page
from serrano_scrapy.errors import ScriptError, SourceError, unknown

if TYPE_CHECKING:
    from serrano_scrapy.serrano import Wrapper

T = TypeVar("T")

ENVIRONMENT_PREFIX = "BODED_ARG_"


@dataclass(kw_only=True)
class Root:
    """The script: one INIT and any SERVICEs."""

    line: int
    render: str = attribute("auto", render=kinds.RENDER)
    locale: Locale | None = attribute(None, locale=kinds.LOCALE)


@dataclass(kw_only=True)
class Init:
    """The first page and its service. Without `url`, the page is blank."""

    line: int
    url: Template = attribute(Template(""), url=kinds.TEMPLATE)
    service: str = attribute(service=kinds.NAME)


@dataclass
class Surroundings:
    """What a script may name beside itself."""

    arguments: Mapping[str, Any] | None = None  # None: not known yet, so any name will do
    environment: Mapping[str, str] = field(default_factory=dict)
    bodedlets: Mapping[str, Any] = field(default_factory=dict)
    load_wrapper: Callable[[str], Wrapper] | None = None  # raises ValueError or WrapperError
    folder: Path | None = None  # the script's
    load_rows: Callable[[Path, Sequence[str], str | None], FileSeries] | None = None  # raises SourceError


class Script:
    """Raises ScriptError, or WrapperError for a wrapper that it names: the first fault, with the `others`."""

    def __init__(self, text: str, file: str, surroundings: Surroundings | None = None) -> None:
        self.text, self.file = text, file
        self._surroundings = surroundings or Surroundings()
        self.arguments = dict(self._surroundings.arguments or {})
        self.from_environment: dict[str, str] = {}
        self.services: dict[str, Service] = {}
        self.locale: Locale | None = None
        self._numbers = count()
        self._names_below: dict[int, set[str]] = {}
        self._faults: list[SourceError] = []
        self._inits: list[Init] = []
        self._read(read_markup(text, file))
        self.steps = [step for service in self.services.values() for step in service.walk()]  # by number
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

    def local_file(self, template: Template, text_of: Callable[[str], str] | None = None) -> Path:
        """`text_of` gives a name's value on a branch. Raises ValueError if the script may not read the file."""
        of_pages = {step.name for step in self.steps if isinstance(step, Foreach) and step.selector}
        of_pages |= set(map(_variable_of, self.steps))
        read = [name for name in template.names if {name, name.partition(".")[0]} & of_pages]
        arguments = {name: value for name, value in self.given.items() if not self._is_variable(name)}
        return local_file(template, text_of or self._argument, arguments, read, self._surroundings.folder)

    def rows(self, file: Template, columns: Sequence[str]) -> FileSeries | None:
        """None if it depends on arguments that are not known yet."""
        if not self._surroundings.load_rows:
            raise ValueError("file needs a script that is a file")
        if self._surroundings.arguments is None and file.names and not any(map(self._is_variable, file.names)):
            return None
        return self._surroundings.load_rows(
            self.local_file(file), columns, None if self.has_url_list else self._option("column")
        )

    def constant(self, template: Template) -> str | None:
        """Its text, if the arguments alone decide it."""
        is_known = all(name in self.given and not self._is_variable(name) for name in template.names)
        return template.fill(self._argument) if is_known else None

    def _argument(self, name: str) -> str:
        if name not in self.given or self._is_variable(name):
            raise ValueError(f"only arguments can name this file, and {name} is none")
        return str(self.given[name])

    def columns_of(self, loop: str, number: int) -> list[str]:
        """Those that the steps below a FOREACH name, as in {{row.city}}."""
        parted = (name.partition(".") for name in self.names_below(number) - self._variables)
        return sorted(column for owner, _, column in parted if owner == loop and column)

    def place(self, line: int | None) -> str:
        return f"{self.file}:{line}"

    @cached_property
    def given(self) -> dict[str, Any]:
        return self.from_environment | self.arguments

    @cached_property
    def names(self) -> set[str]:
        """Of the variables and arguments that it uses."""
        return {name for part in (*self._inits, *self.steps) for name in _names(part)}

    @cached_property
    def has_url_list(self) -> bool:
        """The `urls` argument takes the place of INIT's URL."""
        return bool(self._option("urls"))

    def _option(self, name: str) -> str | None:
        """An argument with a meaning of its own, unless the script has another use for it."""
        return None if name in self.names or name not in self.arguments else str(self.arguments[name])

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

    def _read(self, root: Tag) -> None:
        if root.name != "BODED":
            raise ScriptError(f"the root element is {root.name}; it must be BODED", self.file, root.line)
        render = "auto"
        with self._going_on():
            attributes = self._element(Root, root)
            render, self.locale = attributes.render, attributes.locale
        for tag in root.children:
            with self._going_on():
                if tag.name == "INIT" and not tag.children:
                    self._inits.append(self._element(Init, tag))
                elif tag.name == "LOGIN":
                    if LoginStep.name in self.services:
                        raise ScriptError("a script can have only one LOGIN", self.file, tag.line)
                    login = self._step(LoginStep, tag)
                    assert isinstance(login, Service)
                    self.services[LoginStep.name] = login
                elif tag.name == "SERVICE":
                    service = self._step(Service, tag)
                    assert isinstance(service, Service)
                    service.render = service.render or render
                    if earlier := self.services.get(service.name):
                        cause = f"line {earlier.line} has a service {service.name!r} too"
                        raise ScriptError(cause, self.file, tag.line)
                    self.services[service.name] = service
                else:
                    raise self._misplaced(tag, ("INIT", "SERVICE", "LOGIN"), "a SERVICE")
        lines = [tag.line for tag in root.children if tag.name == "INIT"]
        if len(lines) != 1:
            cause = f"a script needs one INIT, and has {len(lines)}"
            self._faults.append(ScriptError(cause, self.file, lines[-1] if lines else root.line))

    @property
    def init(self) -> Init:
        return self._inits[0]

    @contextmanager
    def _going_on(self) -> Iterator[None]:
        """Notes a fault, so that one reading finds the next too."""
        try:
            yield
        except SourceError as error:
            self._faults.append(error)

    def _step(self, kind: type[Step], tag: Tag) -> Step:
        number = next(self._numbers)
        # In case of a fault, a stand-in holds the steps inside, and a service can still be named.
        name = tag.attributes.get("name", "").strip() or f"of line {tag.line}"
        step = (
            Service(line=tag.line, number=number, name=name)
            if issubclass(kind, Service)
            else Step(line=tag.line, number=number)
        )
        with self._going_on():
            step = self._element(kind, tag, number=number)
        if tag.children and not kind.holds_steps:
            self._faults.append(ScriptError(f"{tag.name} holds no elements; end it with />", self.file, tag.line))
        for position, child in enumerate(tag.children):
            if child.name == Else.tag and not (position and tag.children[position - 1].name == If.tag):
                self._faults.append(ScriptError("ELSE belongs directly after the end of an IF", self.file, child.line))
            if child.name in STEPS:
                step.steps.append(self._step(STEPS[child.name], child))
            else:
                self._faults.append(self._misplaced(child, tuple(STEPS), "BODED"))
        for inner in step.steps:
            inner.block = step.steps
        return step

    def _misplaced(self, tag: Tag, valid: tuple[str, ...], home: str) -> ScriptError:
        if tag.name in valid:
            cause = f"{tag.name} holds no elements; end it with />"
        elif tag.name in (*STEPS, "INIT", "SERVICE", "LOGIN"):
            cause = f"{tag.name} belongs directly in {home}" if home == "BODED" else f"{tag.name} belongs in {home}"
        else:
            cause = unknown("element", tag.name, valid)
        return ScriptError(cause, self.file, tag.line)

    def _element(self, kind: type[T], tag: Tag, **values: Any) -> T:
        attributes = declared(kind)
        valid = {name: each for each in attributes for name in each.spellings}
        for name, text in tag.attributes.items():
            try:
                if name not in valid:
                    raise ValueError(unknown(f"{tag.name} attribute", name, valid))
                if valid[name].field in values:
                    raise ValueError(f"{tag.name} takes only one of {' and '.join(valid[name].spellings)}")
                values[valid[name].field] = valid[name].spellings[name].parse(text)
            except ValueError as error:
                cause = f"{name}: {error}" if name in valid else str(error)
                raise ScriptError(cause, self.file, tag.attribute_lines[name]) from None
        for each in attributes:
            if each.required and each.field not in values:
                raise ScriptError(f"{tag.name} needs {' or '.join(each.spellings)}", self.file, tag.line)
        return kind(line=tag.line, **values)  # type: ignore[call-arg]

    @contextmanager
    def _checking(self, line: int) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            self._faults.append(ScriptError(str(error), self.file, line))
        except SourceError as error:
            self._faults.append(error if error.line else ScriptError(str(error), self.file, line))

    @cached_property
    def _loops(self) -> set[str]:
        return {step.name for step in self.steps if isinstance(step, Foreach)} - {""}

    @cached_property
    def _variables(self) -> set[str]:
        return {*map(_variable_of, self.steps), *self._loops} - {""}

    def _is_variable(self, name: str) -> bool:
        return name in self._variables or name.partition(".")[0] in self._loops

    def _check(self) -> None:
        for init in self._inits:
            with self._checking(init.line):
                init.service = self.service(init.service).name
                for name in () if self.has_url_list else _names(init):
                    self._check_name(name, may_be_variable=False)
        for step in self.steps:
            with self._checking(step.line):
                step.check(self)
                for name in _names(step):
                    self._check_name(name, may_be_variable=True)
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

    def _check_name(self, name: str, may_be_variable: bool) -> None:
        if name in self.arguments:
            return
        environment = self._surroundings.environment
        spelt = ENVIRONMENT_PREFIX + name.upper().replace("-", "_")
        if (value := environment.get(spelt, environment.get(ENVIRONMENT_PREFIX + name))) is not None:
            self.from_environment[name] = value
        elif not (may_be_variable and self._is_variable(name)) and self._surroundings.arguments is not None:
            cause = f"{name} is no variable and no argument: give -a {name}=VALUE, or set {spelt}"
            alike = [each for each in (*self._variables, *self.arguments) if each.lower() == name.lower()]
            raise ValueError(cause + (f"; did you mean {alike[0]!r}?" if alike else ""))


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
