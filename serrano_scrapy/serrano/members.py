"""The table of the methods and properties that `call`, `apply` and `prop` can reach. No others exist."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from serrano_scrapy.dom.page import Element
from serrano_scrapy.errors import unknown
from serrano_scrapy.serrano import changes, elements, numbers, selections, strings
from serrano_scrapy.serrano.dates import Date
from serrano_scrapy.serrano.limits import Failure
from serrano_scrapy.serrano.run import Run
from serrano_scrapy.serrano.values import (
    DOCUMENT,
    LOCATION,
    NAN,
    UNDEFINED,
    Selection,
    Value,
    concat,
    describe,
    identity,
    is_list,
    is_nothing,
    join,
    kind_of,
    sort_key,
    to_integer,
    to_string,
)

Property = Callable[[Run, Value], Value]


@dataclass(frozen=True)
class Method:
    function: Callable[..., Value]
    # How many of its first arguments are selectors, to be checked at load.
    selectors: int = 0
    # The number of arguments from which it changes the page.
    changes_from: int | None = None

    @cached_property
    def most(self) -> int | None:
        """JavaScript ignores the arguments past this count."""
        parameters = inspect.signature(self.function).parameters.values()
        return None if any(each.kind is each.VAR_POSITIONAL for each in parameters) else len(parameters) - 2


def _index_of(run: Run, items: list[Value], wanted: Value = UNDEFINED, start: Value = 0) -> int:
    key = identity(wanted)
    return next((at for at in range(len(items))[to_integer(start) :] if identity(items[at]) == key), -1)


def _includes(run: Run, items: list[Value], wanted: Value = UNDEFINED, start: Value = 0) -> bool:
    if type(wanted) is float and wanted != wanted:
        return any(type(item) is float and item != item for item in items[to_integer(start) :])
    return _index_of(run, items, wanted, start) >= 0


def join_list(run: Run, items: Value, separator: Value = UNDEFINED) -> str:
    if not is_list(items):
        raise Failure(f"expected an array or a selection, not {describe(items)}")
    return join(items, "," if separator is UNDEFINED else to_string(separator))


def _sort(run: Run, items: list[Value], order: Value = UNDEFINED) -> list[Value]:
    if order is not UNDEFINED:
        raise Failure("sort() takes no argument")
    return sorted(items, key=lambda item: (item is UNDEFINED, sort_key(run.charge_for(to_string(item)))))


def _date_part(read: Callable[[int, datetime], int]) -> Method:
    return Method(lambda run, date: read(*date.parts()) if date.valid else NAN)


def _iso(run: Run, date: Date) -> str:
    if not date.valid:
        raise Failure("the date is invalid")
    return date.iso()


def _location_part(name: str) -> Property:
    return lambda run, _: elements.location(run.page.url, name)


METHODS: dict[str, dict[str, Method]] = {
    "string": {
        "charAt": Method(strings.char_at),
        "concat": Method(strings.concat),
        "endsWith": Method(strings.ends_with),
        "includes": Method(strings.includes),
        "indexOf": Method(strings.index_of),
        "lastIndexOf": Method(strings.last_index_of),
        "match": Method(strings.match),
        "padStart": Method(strings.pad_start),
        "replace": Method(strings.replace),
        "slice": Method(strings.slice_),
        "split": Method(strings.split),
        "startsWith": Method(strings.starts_with),
        "substr": Method(strings.substr),
        "substring": Method(strings.substring),
        "toLowerCase": Method(lambda run, text: text.lower()),
        "toUpperCase": Method(lambda run, text: text.upper()),
        "trim": Method(strings.trim),
    },
    "array": {
        "concat": Method(lambda run, *parts: concat(parts)),
        "includes": Method(_includes),
        "indexOf": Method(_index_of),
        "join": Method(join_list),
        "reverse": Method(lambda run, items: items[::-1]),
        "slice": Method(selections.slice_),
        "sort": Method(_sort),
    },
    "number": {"toFixed": Method(numbers.to_fixed), "toString": Method(numbers.to_base)},
    "RegExp": {
        "exec": Method(strings.execute),
        "test": Method(lambda run, pattern, text=UNDEFINED: strings.execute(run, pattern, text) is not None),
    },
    "Date": {
        "getTime": Method(lambda run, date: date.time),
        "getFullYear": _date_part(lambda year, moment: year),
        "getMonth": _date_part(lambda year, moment: moment.month - 1),
        "getDate": _date_part(lambda year, moment: moment.day),
        "getDay": _date_part(lambda year, moment: moment.isoweekday() % 7),
        "getHours": _date_part(lambda year, moment: moment.hour),
        "getMinutes": _date_part(lambda year, moment: moment.minute),
        "getSeconds": _date_part(lambda year, moment: moment.second),
        "toISOString": Method(_iso),
        "toDateString": Method(lambda run, date: date.day_text()),
    },
    "selection": {
        "text": Method(changes.text, changes_from=1),
        "html": Method(changes.html, changes_from=1),
        "val": Method(changes.val, changes_from=1),
        "attr": Method(changes.attr, changes_from=2),
        "data": Method(elements.data),
        "prop": Method(elements.prop),
        "hasClass": Method(elements.has_class),
        "is": Method(selections.is_, selectors=1),
        "index": Method(selections.index, selectors=1),
        "get": Method(selections.get),
        "toArray": Method(lambda run, selection: list(selection)),
        "find": Method(selections.find, selectors=1),
        "filter": Method(selections.filter_, selectors=1),
        "not": Method(selections.not_, selectors=1),
        "has": Method(selections.has, selectors=1),
        "eq": Method(selections.eq),
        "first": Method(lambda run, selection: Selection(selection[:1])),
        "last": Method(lambda run, selection: Selection(selection[-1:])),
        "slice": Method(selections.slice_),
        "parent": Method(selections.parent, selectors=1),
        "parents": Method(selections.parents, selectors=1),
        "closest": Method(selections.closest, selectors=1),
        "children": Method(selections.children, selectors=1),
        "siblings": Method(selections.siblings, selectors=1),
        "next": Method(selections.next_, selectors=1),
        "nextAll": Method(selections.next_all, selectors=1),
        "nextUntil": Method(selections.next_until, selectors=2),
        "prev": Method(selections.prev, selectors=1),
        "prevAll": Method(selections.prev_all, selectors=1),
        "click": Method(changes.click),
        "remove": Method(changes.remove, selectors=1, changes_from=0),
        "empty": Method(changes.empty, changes_from=0),
        **{
            name: Method(changes.with_content(name), changes_from=0)
            for name in ("append", "prepend", "before", "after", "replaceWith")
        },
        **{
            name: Method(changes.with_names(name), changes_from=0) for name in ("addClass", "removeClass", "removeAttr")
        },
    },
    "element": {
        "getAttribute": Method(elements.get_attribute),
        "hasAttribute": Method(
            lambda run, element, name=UNDEFINED: elements.get_attribute(run, element, name) is not None
        ),
    },
}
METHOD_NAMES = dict.fromkeys(name for methods in METHODS.values() for name in methods)

PROPERTIES: dict[str, dict[str, Property]] = {
    "string": {"length": lambda run, text: strings.length(text)},
    "array": {"length": lambda run, items: len(items)},
    "RegExp": {"source": lambda run, pattern: pattern.source},
    "selection": {"length": lambda run, selection: len(selection)},
    "element": elements.ELEMENT_PROPERTIES,
    "window": {"document": lambda run, _: DOCUMENT, "location": lambda run, _: LOCATION},
    "document": {"title": lambda run, _: elements.title(run.page), "location": lambda run, _: LOCATION},
    "location": {name: _location_part(name) for name in ("href", "protocol", "hostname", "pathname", "search", "hash")},
}


def _own_property(run: Run, value: Value, name: str) -> Value:
    if type(value) is dict:
        return value.get(name, UNDEFINED)
    read = PROPERTIES.get(kind_of(value), {}).get(name)
    return read(run, value) if read else UNDEFINED


def prop(run: Run, value: Value, name: Value, where: Value = UNDEFINED) -> Value:
    name = name if type(name) is str else to_string(name)
    if type(value) in (list, Selection) and (where == "inner" or name != "length"):
        read = elements.ELEMENT_PROPERTIES.get(name)
        for item in value:
            if type(item) is not Element:
                read = None
                break
        return run.each(read, value) if read else run.each(_own_property, value, name)
    return UNDEFINED if where == "inner" else _own_property(run, value, name)


def _own_method(run: Run, value: Value, name: str, arguments: list[Value]) -> Value:
    kind = kind_of(value)
    method = METHODS.get(kind, {}).get(name)
    if not method and kind == "element":
        method, value = METHODS["selection"].get(name), Selection((value,))
    if method:
        return method.function(run, value, *arguments[: method.most])
    if is_nothing(value):
        return UNDEFINED
    raise Failure(f"{'an element' if kind == 'element' else describe(value)} has no method {name!r}")


def apply(run: Run, value: Value, name: Value, arguments: Value, where: Value = UNDEFINED) -> Value:
    if is_nothing(value):
        return UNDEFINED
    name = to_string(name)
    if name not in METHOD_NAMES:
        raise Failure(unknown("method", name[:100], METHOD_NAMES))
    if not is_list(arguments) and not is_nothing(arguments):
        raise Failure(f"expected an array of arguments, not {describe(arguments)}")
    if is_list(value) and (where == "inner" or name not in METHODS[kind_of(value)]):
        return run.each(_own_method, value, name, arguments or [])
    if where == "inner":
        raise Failure(f'"inner" needs an array or a selection, not {describe(value)}')
    return _own_method(run, value, name, arguments or [])


def call(run: Run, value: Value, name: Value, where: Value = UNDEFINED) -> Value:
    return apply(run, value, name, [], where)
