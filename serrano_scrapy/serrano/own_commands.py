"""Commands that users write in Python."""

import inspect
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pkgutil import resolve_name
from typing import Any, overload

from serrano_scrapy.errors import SetupError, unknown
from serrano_scrapy.serrano.commands import BUILT_IN
from serrano_scrapy.serrano.convert import from_python, to_python
from serrano_scrapy.serrano.limits import Failure
from serrano_scrapy.serrano.private_page import PrivatePage
from serrano_scrapy.serrano.run import Directive, Run
from serrano_scrapy.serrano.signature import Command, Commands
from serrano_scrapy.serrano.values import UNDEFINED, Value

Overrides = Mapping[str, Callable[..., object] | str | None]
Count = int | tuple[int, int | None]

_ATTRIBUTE = "serrano_command"


@dataclass(frozen=True)
class _Declared:
    count: Count | None = None
    raw: Collection[int] = ()
    maps: bool = False
    changes_page: bool = False


@overload
def command[Function: Callable[..., object]](function: Function, /) -> Function: ...
@overload
def command[Function: Callable[..., object]](
    *, count: Count | None = None, raw: Collection[int] = (), maps: bool = False, changes_page: bool = False
) -> Callable[[Function], Function]: ...
def command(function: Any = None, /, **options: Any) -> Any:
    """Declares how a function is called as a command.

    `count` is the number of arguments, or the least and the most (None for any), with the piped value included.
    By default it is read from the function's signature. `raw` has the positions, from 0, of the arguments that
    are directives: the function gets each as a callable, whose optional argument is piped to it. `maps` runs the
    function on each item when its first argument is an array. `changes_page` lets it change the elements it gets.
    """
    declared = _Declared(**options)

    def declare[Function: Callable[..., object]](function: Function) -> Function:
        setattr(function, _ATTRIBUTE, declared)
        return function

    return declare(function) if function else declare


def command_table(overrides: Overrides | Commands | None = None) -> Commands:
    """The built-in commands, with functions or import paths added by name. None removes a command."""
    if isinstance(overrides, Commands):
        return overrides
    if overrides is not None and not isinstance(overrides, Mapping):
        raise SetupError(f"Serrano commands must map names to functions, not be {overrides!r}")
    if not overrides:
        return BUILT_IN
    entries = tuple(overrides.items())
    try:
        hash(entries)
    except TypeError:
        return _table.__wrapped__(entries)
    return _table(entries)


@lru_cache(maxsize=64)
def _table(entries: tuple[tuple[str, object], ...]) -> Commands:
    table = Commands(BUILT_IN)
    for name, entry in entries:
        if not isinstance(name, str) or not name or name.startswith(("!", ">!")):
            raise SetupError(f"the name of a Serrano command must be text without the leading '!', not {name!r}")
        if entry is not None:
            table[name] = _adapt(name, _resolve(name, entry))
        elif table.pop(name, None) is None:
            raise SetupError("cannot remove " + unknown("Serrano command", name, BUILT_IN))
    return table


def _resolve(name: str, entry: object) -> Callable[..., object]:
    try:
        function = resolve_name(entry) if isinstance(entry, str) else entry
    except (ImportError, AttributeError, ValueError) as error:
        raise SetupError(f"the Serrano command {name!r} cannot be imported from {entry!r}: {error}") from error
    if not callable(function) or inspect.iscoroutinefunction(function):
        raise SetupError(f"the Serrano command {name!r} must be a plain function, an import path or None: {entry!r}")
    return function


def _counts(function: Callable[..., object]) -> tuple[int, int | None]:
    try:
        parameters = inspect.signature(function).parameters.values()
    except TypeError, ValueError:  # Some functions written in C have no signature.
        return 0, None
    named = [each for each in parameters if each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD)]
    is_open = any(each.kind is each.VAR_POSITIONAL for each in parameters)
    return sum(each.default is each.empty for each in named), None if is_open else len(named)


def _signature(name: str, function: Callable[..., object], declared: _Declared) -> str:
    count = _counts(function) if declared.count is None else declared.count
    try:
        least, most = (count, count) if isinstance(count, int) else count
        # An open count ends in a parameter that repeats, and is raw if the one before it is.
        listed = max(least, *(at + 1 for at in declared.raw), 0) + 1 if most is None else most
        if not 0 <= least <= listed or not all(0 <= at < listed for at in declared.raw):
            raise ValueError
        raw = {*declared.raw, *([listed - 1] if most is None and listed - 2 in declared.raw else [])}
        words = [f"x{at + 1}{':directive' * (at in raw)}" for at in range(listed)]
    except TypeError, ValueError:
        raise SetupError(f"the Serrano command {name!r} has a bad count {count!r} or raw {declared.raw!r}") from None
    if most is None:
        words[-1] += "..."
    return " ".join(word if at < least else f"[{word}]" for at, word in enumerate(words))


def _adapt(name: str, function: Callable[..., object]) -> Command:
    declared = getattr(function, _ATTRIBUTE, _Declared())

    def runner(run: Run, directive: Directive) -> Callable[..., object]:
        return lambda value=UNDEFINED: to_python(
            run, directive(run, run.input if value is UNDEFINED else from_python(value))
        )

    def adapted(run: Run, *arguments: Value) -> Value:
        if declared.changes_page and not isinstance(run.live, PrivatePage):
            raise Failure("it cannot change a live page; use it in temp or result")
        given = [runner(run, each) if callable(each) else to_python(run, each) for each in arguments]
        try:
            return from_python(function(*given))
        except Failure:
            raise
        except Exception as error:
            raise Failure(f"{type(error).__name__}: {error}") from error
        finally:
            if declared.changes_page:
                run.page.changed()

    summary = (inspect.getdoc(function) or "").partition("\n")[0]
    return Command(_signature(name, function, declared), adapted, summary, declared.maps, declared.changes_page)
