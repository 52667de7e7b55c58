"""Where a script or a wrapper has each of its services, units and fields, for reports to point at."""

from collections.abc import Iterable, Iterator

from serrano_scrapy.boded.script import Script
from serrano_scrapy.boded.steps import Collecting, Scrape, Step, Var
from serrano_scrapy.serrano import Unit, Wrapper
from serrano_scrapy.serrano.unit import Field, Result


def group_of(unit: Unit, wrapper: Wrapper) -> str:
    """A name for the unit that outlasts edits to its lines."""
    return f"unit {[each.result is unit.result for each in wrapper.units()].index(True) + 1}"


class Places:
    """The FILE:LINE of each group of pages (a service or a unit), and of the fields in its items."""

    def __init__(self, file: str, program: Script | Wrapper | None = None) -> None:
        self.file = file
        self.groups: dict[str, str] = {}
        self.selectors: dict[str, str] = {}  # by key; filled as they are used
        self._fields: dict[tuple[str | None, str], str] = {}
        if isinstance(program, Script):
            for name, service in program.services.items():
                if service is not program.login:  # it has no pages of its own
                    self._add(name, program.place(service.line), _variables(program, service))
        elif program:
            for unit in program.units():
                self._add(group_of(unit, program), f"{unit.file}:{unit.line}", _fields(unit.result))

    def of(self, group: str, field: str = "") -> str:
        found = self._fields.get((group, field)) or self._fields.get((None, field))
        if not found and "." in field:
            return self.of(group, field.rpartition(".")[0])
        return found or self.groups.get(group, self.file)

    def _add(self, group: str, place: str, fields: Iterable[tuple[str, str]]) -> None:
        self.groups[group] = place
        for name, line in fields:
            self._fields[group, name] = self._fields[None, name] = line


def _variables(script: Script, service: Step) -> Iterator[tuple[str, str]]:
    for step in service.walk():
        if isinstance(step, Var):
            yield step.name, script.place(step.line)
        elif isinstance(step, Collecting) and step.into:
            yield step.into, script.place(step.line)
        for unit in step.wrapper.units() if isinstance(step, Scrape) else ():
            yield from _fields(unit.result)


def _fields(result: Result) -> Iterator[tuple[str, str]]:
    if isinstance(result, Field):
        yield result.name, f"{result.node.file}:{result.node.line}"
    else:
        for part in result.values():
            yield from _fields(part)
