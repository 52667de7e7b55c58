"""Makes steps of a script's markup. What they name is checked later, by `Script`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from typing import Any

from serrano_scrapy.boded import attributes as kinds
from serrano_scrapy.boded.attributes import attribute, declared
from serrano_scrapy.boded.expressions import Template
from serrano_scrapy.boded.markup import Tag, read_markup
from serrano_scrapy.boded.steps import (
    STEPS,
    Else,
    If,
    LoginStep,
    Service,
    Step,
)
from serrano_scrapy.cleaning.locales import Locale
from serrano_scrapy.errors import ScriptError, SourceError, unknown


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


class ScriptReader:
    def __init__(self, text: str, file: str) -> None:
        self.inits: list[Init] = []
        self.services: dict[str, Service] = {}
        self.locale: Locale | None = None
        self.faults: list[SourceError] = []
        self._file = file
        self._numbers = count()
        self._read(read_markup(text, file))

    def _read(self, root: Tag) -> None:
        if root.name != "BODED":
            raise ScriptError(f"the root element is {root.name}; it must be BODED", self._file, root.line)
        render = "auto"
        with self._going_on():
            attributes = self._element(Root, root)
            render, self.locale = attributes.render, attributes.locale
        for tag in root.children:
            with self._going_on():
                if tag.name == "INIT" and not tag.children:
                    self.inits.append(self._element(Init, tag))
                elif tag.name == "LOGIN":
                    if LoginStep.name in self.services:
                        raise ScriptError("a script can have only one LOGIN", self._file, tag.line)
                    login = self._step(LoginStep, tag)
                    assert isinstance(login, Service)
                    self.services[LoginStep.name] = login
                elif tag.name == "SERVICE":
                    service = self._step(Service, tag)
                    assert isinstance(service, Service)
                    service.render = service.render or render
                    if earlier := self.services.get(service.name):
                        cause = f"line {earlier.line} has a service {service.name!r} too"
                        raise ScriptError(cause, self._file, tag.line)
                    self.services[service.name] = service
                else:
                    raise self._misplaced(tag, ("INIT", "SERVICE", "LOGIN"), "a SERVICE")
        lines = [tag.line for tag in root.children if tag.name == "INIT"]
        if len(lines) != 1:
            cause = f"a script needs one INIT, and has {len(lines)}"
            self.faults.append(ScriptError(cause, self._file, lines[-1] if lines else root.line))

    @contextmanager
    def _going_on(self) -> Iterator[None]:
        """Notes a fault, so that one reading finds the next too."""
        try:
            yield
        except SourceError as error:
            self.faults.append(error)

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
            self.faults.append(ScriptError(f"{tag.name} holds no elements; end it with />", self._file, tag.line))
        for position, child in enumerate(tag.children):
            if child.name == Else.tag and not (position and tag.children[position - 1].name == If.tag):
                self.faults.append(ScriptError("ELSE belongs directly after the end of an IF", self._file, child.line))
            if child.name in STEPS:
                step.steps.append(self._step(STEPS[child.name], child))
            else:
                self.faults.append(self._misplaced(child, tuple(STEPS), "BODED"))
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
        return ScriptError(cause, self._file, tag.line)

    def _element[T](self, kind: type[T], tag: Tag, **values: Any) -> T:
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
                raise ScriptError(cause, self._file, tag.attribute_lines[name]) from None
        for each in attributes:
            if each.required and each.field not in values:
                raise ScriptError(f"{tag.name} needs {' or '.join(each.spellings)}", self._file, tag.line)
        return kind(line=tag.line, **values)  # type: ignore[call-arg]
