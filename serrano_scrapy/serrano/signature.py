"""How a command is declared. The checks at load, the schema and the reference all read this."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from serrano_scrapy.serrano.values import Value


@dataclass(frozen=True)
class Parameter:
    """`kind` says what the compiler does with the argument:

    - ``value``: evaluates it, if it is a directive or a template
    - ``data``: nothing
    - ``directive``, ``directives``: compiles one, or an array of them, for the command to run
    - ``css``, ``xpath``, ``jmespath``, ``method``: as ``value``, and checks a plain string at load
    """

    name: str
    kind: str
    optional: bool
    repeats: bool

    @classmethod
    def read(cls, word: str) -> Parameter:
        """Reads ``name``, ``[name]`` or ``name...``, where the name may end in ``:kind``."""
        name, _, kind = word.strip("[].").partition(":")
        return cls(name, kind or "value", word.startswith("["), word.rstrip("]").endswith("..."))


@dataclass(frozen=True)
class Command:
    signature: str
    # Takes the run, then the arguments.
    function: Callable[..., Value]
    summary: str
    # Whether it runs once for each item when its first argument is an array.
    maps: bool = False
    changes_page: bool = False
    needs_layout: bool = False
    # Whether it looks for something in the page without a selector.
    searches: bool = False
    # False if it only hands on a value that exists, which then does not count against the limits again.
    builds: bool = True
    # What it is when piped, if that differs.
    piped: Command | None = None

    @cached_property
    def parameters(self) -> list[Parameter]:
        return [Parameter.read(word) for word in self.signature.split()]

    @property
    def least(self) -> int:
        return sum(not each.optional for each in self.parameters)

    @property
    def most(self) -> int | None:
        return None if any(each.repeats for each in self.parameters) else len(self.parameters)

    @property
    def usage(self) -> str:
        names = ((each.name + "..." * each.repeats, each.optional) for each in self.parameters)
        return ", ".join(f"[{name}]" if optional else name for name, optional in names)

    def parameters_for(self, count: int) -> list[Parameter] | None:
        """The parameter of each of so many arguments, or None if the count is wrong."""
        if count < self.least or (self.most is not None and count > self.most):
            return None
        chosen = list(self.parameters)
        while len(chosen) > count:
            del chosen[max(at for at, each in enumerate(chosen) if each.optional)]
        return chosen + chosen[-1:] * (count - len(chosen))


class Commands(dict[str, Command]):
    """A table of commands. It is compared and hashed as an object, so that it can be the key of a cache."""

    __hash__ = object.__hash__  # type: ignore[assignment]

    def __eq__(self, other: object) -> bool:
        return self is other
