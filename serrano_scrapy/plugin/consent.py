"""Whether a spider wants the routed wrappers. Without its consent they neither render its pages nor act on them."""

from collections.abc import Iterator
from contextlib import suppress
from types import CodeType, FunctionType, ModuleType

from scrapy import Request, Spider

from serrano_scrapy.plugin.queries import apply_wrappers

WRAPPER_KEYS = ("serrano_wrappers", "serrano_unit", "serrano_context")


def names_wrappers(request: Request) -> bool:
    return any(request.meta.get(key) for key in WRAPPER_KEYS)


def applies_wrappers(spider: type[Spider]) -> bool:
    """Whether a method of the spider calls `apply_wrappers`, itself or through functions that it names.

    The page is rendered before the callback runs, so the call itself would come too late.
    """
    own_classes = (each for each in spider.__mro__ if not each.__module__.startswith("scrapy."))
    waiting = [member for each in own_classes for member in vars(each).values()]
    seen: set[FunctionType] = set()
    while waiting:
        member = waiting.pop()
        function = member.__func__ if isinstance(member, staticmethod | classmethod) else member
        if not isinstance(function, FunctionType) or function in seen:
            continue
        seen.add(function)
        names = _names_in(function.__code__)
        if function is apply_wrappers or apply_wrappers.__name__ in names:
            return True
        waiting += _values_named(function, names)
    return False


def _values_named(function: FunctionType, names: set[str]) -> Iterator[object]:
    """Its globals, the members of the modules among them, and what it closes over, as a decorator does."""
    for name in names:
        yield (value := function.__globals__.get(name))
        if isinstance(value, ModuleType):
            yield from map(vars(value).get, names)
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # it has no value yet
            yield cell.cell_contents


def _names_in(code: CodeType) -> set[str]:
    inner = (_names_in(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    return set(code.co_names).union(*inner)
