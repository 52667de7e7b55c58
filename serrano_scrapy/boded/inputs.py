"""What a script is given: its arguments, and the files that they name."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from serrano_scrapy.boded.expressions import Template
from serrano_scrapy.boded.local_files import local_file
from serrano_scrapy.boded.series import FileSeries

if TYPE_CHECKING:
    from serrano_scrapy.serrano import Wrapper

ENVIRONMENT_PREFIX = "BODED_ARG_"


@dataclass
class Surroundings:
    """What a script may name beside itself."""

    arguments: Mapping[str, Any] | None = None  # None: not known yet, so any name will do
    environment: Mapping[str, str] = field(default_factory=dict)
    bodedlets: Mapping[str, Any] = field(default_factory=dict)
    load_wrapper: Callable[[str], Wrapper] | None = None  # raises ValueError or WrapperError
    folder: Path | None = None  # the script's
    load_rows: Callable[[Path, Sequence[str], str | None], FileSeries] | None = None  # raises SourceError


@dataclass
class Inputs:
    """Its methods raise ValueError with the cause."""

    surroundings: Surroundings
    used: set[str]  # the names in the script's expressions
    variables: set[str]
    page_loops: set[str]  # the names of FOREACHes over nodes
    series_loops: set[str]  # and of those over numbers or rows
    from_environment: dict[str, str] = field(default_factory=dict)  # filled as names are checked

    @cached_property
    def arguments(self) -> dict[str, Any]:
        return dict(self.surroundings.arguments or {})

    @cached_property
    def given(self) -> dict[str, Any]:
        return self.from_environment | self.arguments

    @cached_property
    def has_url_list(self) -> bool:
        """The `urls` argument takes the place of INIT's URL."""
        return bool(self._option("urls"))

    def check_name(self, name: str, may_be_variable: bool = True) -> None:
        if name in self.arguments:
            return
        environment = self.surroundings.environment
        spelt = ENVIRONMENT_PREFIX + name.upper().replace("-", "_")
        if (value := environment.get(spelt, environment.get(ENVIRONMENT_PREFIX + name))) is not None:
            self.from_environment[name] = value
        elif not (may_be_variable and self._is_own(name)) and self.surroundings.arguments is not None:
            cause = f"{name} is no variable and no argument: give -a {name}=VALUE, or set {spelt}"
            known = *self.variables, *self.page_loops, *self.series_loops, *self.arguments
            alike = [each for each in known if each.lower() == name.lower()]
            raise ValueError(cause + (f"; did you mean {alike[0]!r}?" if alike else ""))

    def constant(self, template: Template) -> str | None:
        """Its text, if the arguments alone decide it."""
        return template.fill(self._argument) if all(map(self._is_argument, template.names)) else None

    def local_file(self, template: Template, text_of: Callable[[str], str] | None = None) -> Path:
        """If the script may read it. `text_of` gives a name's value on a branch."""
        read = [name for name in template.names if self._may_come_from_page(name)]
        arguments = list(filter(self._is_argument, template.names))
        return local_file(template, text_of or self._argument, arguments, read, self.surroundings.folder)

    def rows(self, file: Template, columns: Sequence[str]) -> FileSeries | None:
        """None if it depends on arguments that are not known yet."""
        if not self.surroundings.load_rows:
            raise ValueError("file needs a script that is a file")
        if self.surroundings.arguments is None and file.names and not any(map(self._is_own, file.names)):
            return None
        main_column = None if self.has_url_list else self._option("column")
        return self.surroundings.load_rows(self.local_file(file), columns, main_column)

    def _option(self, name: str) -> str | None:
        """An argument with a meaning of its own, unless the script has another use for it."""
        return None if name in self.used or name not in self.arguments else str(self.arguments[name])

    def _argument(self, name: str) -> str:
        if not self._is_argument(name):
            raise ValueError(f"only arguments can name this file, and {name} is none")
        return str(self.given[name])

    def _is_argument(self, name: str) -> bool:
        return name in self.given and not self._is_own(name)

    def _is_own(self, name: str) -> bool:
        return self._may_come_from_page(name) or _belongs_to(name, self.series_loops)

    def _may_come_from_page(self, name: str) -> bool:
        return name in self.variables or _belongs_to(name, self.page_loops)


def _belongs_to(name: str, loops: set[str]) -> bool:
    """As `row` and `row.city` do to the loop `row`."""
    return name in loops or name.partition(".")[0] in loops
