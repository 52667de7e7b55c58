"""The table of built-in commands. A new command is one entry here."""

import operator
from collections.abc import Callable
from typing import Any

from serrano_scrapy.dom.page import Element
from serrano_scrapy.serrano import changes, dates, elements, magneto, members, numbers, selections, strings, values
from serrano_scrapy.serrano.limits import ITEM_SIZE, Failure
from serrano_scrapy.serrano.run import Directive, Run
from serrano_scrapy.serrano.selections import as_selection
from serrano_scrapy.serrano.shared import SHARED
from serrano_scrapy.serrano.signature import Command, Commands
from serrano_scrapy.serrano.values import UNDEFINED, Value, as_text, is_list, is_nothing, to_string, truthy


def _set_value(run: Run, value: Value, key: Value) -> Value:
    if type(value) is str and type(key) is not str:
        value, key = key, value
    run.storage[to_string(key)] = value
    return value


def _as_array(run: Run, value: Value) -> list[Value]:
    return list(value) if is_list(value) else [] if is_nothing(value) else [value]


def _is_empty(run: Run, value: Value) -> bool:
    return (is_list(value) or type(value) is dict) and not value


def _order(holds: Callable[[Any, Any], bool], sign: str) -> Command:
    return Command("a b", lambda run, a, b: values.compare(holds, a, b), f"JavaScript's `a {sign} b`.", maps=True)


def _logic(decider: bool) -> Command:
    """`decider` is the truth value that settles the answer: true for "or", false for "and"."""

    def of_values(run: Run, *given: Value) -> Value:
        return next((value for value in given if truthy(value) is decider), given[-1])

    def of_tests(run: Run, value: Value, *tests: Directive) -> Value:
        result = value
        for test in tests:
            if truthy(result := test(run, value)) is decider:
                break
        return result

    wanted = "truthy" if decider else "falsy"
    summary = f"Pipes x to each test until one gives a {wanted} value, and gives the last value."
    piped = Command("x [test:directive...]", of_tests, summary, maps=True, builds=False)
    return Command("x...", of_values, f"The first {wanted} value, or the last one.", builds=False, piped=piped)


def _if(run: Run, test: Value, then: Directive, otherwise: Directive | None = None) -> Value:
    branch = then if truthy(test) else otherwise
    return branch(run, run.input) if branch else UNDEFINED


def _indices(run: Run, items: Value, test: Directive) -> Value:
    if not is_list(items):
        return UNDEFINED
    # Counted before the work, since filters inside filters multiply.
    run.charge(len(items) * ITEM_SIZE)
    return [at for at, item in enumerate(items) if truthy(test(run, item))]


def _filter(run: Run, items: Value, test: Directive) -> Value:
    if is_list(items):
        return type(items)(items[at] for at in _indices(run, items, test))
    return items if truthy(test(run, items)) else UNDEFINED


def _length(run: Run, value: Value) -> int:
    if type(value) is str or isinstance(value, Element):
        return strings.length(as_text(value))
    return len(value) if is_list(value) or type(value) is dict else 0


def _at(run: Run, items: Value, position: Value) -> Value:
    if type(items) is not list and type(items) is not values.Selection:
        items = strings.units(items) if type(items) is str else ()
    if type(position) is int:
        return items[position] if -len(items) <= position < len(items) else UNDEFINED
    if type(position) is list:
        return [selections.item_at(items, each) for each in position]
    return selections.item_at(items, position)


def _union(run: Run, *parts: Value) -> list[Value]:
    return list({values.identity(item): item for item in values.flatten(list(parts))}.values())


def _splice(run: Run, items: Value, start: Value, count: Value) -> list[Value]:
    if type(items) is not list:
        raise Failure(f"expected an array, not {values.describe(items)}")
    before = items[: values.to_integer(start)]
    return before + items[len(before) + max(0, values.to_integer(count)) :]


def _replace_all(run: Run, text: Value, old: Value, new: Value) -> str:
    flags = old.flags.replace("g", "") if type(old) is values.RegExp else ""
    return strings.replace(run, as_text(text), strings.regexp(old, flags + "g"), new)


def _match(run: Run, text: Value, pattern: Value) -> Value:
    if type(text) is not str:
        text = as_text(text) if truthy(text) else ""
    return strings.match(run, text, pattern) if text else UNDEFINED


def _on_text(signature: str, method: Callable[..., Value], summary: str) -> Command:
    return Command(signature, lambda run, text, *rest: method(run, as_text(text), *rest), summary, maps=True)


def _on_page(signature: str, method: Callable[..., Value], summary: str) -> Command:
    def function(run: Run, selection: Value, *rest: Value) -> Value:
        return method(run, as_selection(selection), *rest)

    return Command(signature, function, summary, maps=True, changes_page=True)


def _arithmetic(operation: Callable[[float, float], float], name: str) -> Command:
    return Command("a b", numbers.arithmetic(operation), f"The {name}, after `parseFloat`; item by item for arrays.")


_IF = ("test then:directive [else:directive]", _if, "Runs one branch, and gives its value.")

BUILT_IN = Commands(
    {
        "constant": Command("value:data", lambda run, value: value, "The value as it is written.", builds=False),
        "interpretArray": Command(
            "directives:directives",
            lambda run, directives: [directive(run, run.input) for directive in directives],
            "An array of the values of an array of directives.",
        ),
        "jQuery": Command(
            "[within] selector:css", selections.jquery, "A selection of the matches, or of an element.", maps=True
        ),
        "xpath": Command(
            "[within] expression:xpath", selections.xpath, "A selection, an array of strings or a scalar.", maps=True
        ),
        "arr": Command("x", _as_array, "A list's items, no items for null or undefined, or else `[x]`."),
        "setVal": Command("x key", _set_value, "Stores x, and gives it.", builds=False),
        "getVal": Command(
            "key", lambda run, key: run.storage.get(to_string(key), UNDEFINED), "A stored value.", builds=False
        ),
        "exists": Command("x", lambda run, x: not is_nothing(x), "Whether x is neither null nor undefined."),
        "nexists": Command("x", lambda run, x: is_nothing(x), "Whether x is null or undefined."),
        "empty": Command("x", _is_empty, "Whether x is a list or an object with nothing in it."),
        "nempty": Command("x", lambda run, x: not _is_empty(run, x), "The opposite of `empty`."),
        "isArray": Command("x", lambda run, x: type(x) is list, "Whether x is an array. A selection is not."),
        "lt": _order(operator.lt, "<"),
        "le": _order(operator.le, "<="),
        "gt": _order(operator.gt, ">"),
        "ge": _order(operator.ge, ">="),
        "eq": Command("a b", lambda run, a, b: values.loosely_equal(a, b), "JavaScript's `a == b`.", maps=True),
        "neq": Command("a b", lambda run, a, b: not values.loosely_equal(a, b), "JavaScript's `a != b`.", maps=True),
        **dict.fromkeys(("and", "all"), _logic(decider=False)),
        **dict.fromkeys(("or", "any"), _logic(decider=True)),
        "if": Command(*_IF, builds=False, piped=Command(*_IF, builds=False, maps=True)),
        "filter": Command("x test:directive", _filter, "The items that pass the test, which gets each by pipe."),
        "indices": Command("list test:directive", _indices, "The positions of the items that pass the test."),
        "len": Command("x", _length, "The length of a list or a text, or the number of an object's keys; else 0."),
        "at": Command(
            "x i", _at, "Item i of a list or string; -1 is the last. An array i gives an array.", builds=False
        ),
        "first": Command(
            "x", lambda run, x: x[0] if type(x) is list and x else _at(run, x, 0), "The first item.", builds=False
        ),
        "last": Command("x", lambda run, x: _at(run, x, -1), "The last item.", builds=False),
        "+": _arithmetic(operator.add, "sum"),
        "-": _arithmetic(operator.sub, "difference"),
        "*": _arithmetic(operator.mul, "product"),
        "/": _arithmetic(numbers.divide, "quotient"),
        "sum": Command("list", numbers.total, "The total, after `parseFloat`."),
        "avg": Command("list", numbers.average, "The mean, after `parseFloat`."),
        "concat": Command("x...", lambda run, *parts: values.concat(parts), "One array, with each array spread."),
        "union": Command("x...", _union, "One flat array without repeats."),
        "splice": Command("array start count", _splice, "A copy that lacks those items."),
        "join": Command("list separator", members.join_list, "The items as one text."),
        "lower": Command("text", lambda run, text: as_text(text).lower(), "In lower case.", maps=True),
        "upper": Command("text", lambda run, text: as_text(text).upper(), "In upper case.", maps=True),
        "trim": Command(
            "text", lambda run, text: as_text(text).strip(values.SPACE), "Without white space at its ends.", maps=True
        ),
        "split": _on_text("text separator", strings.split, "The parts between a string's or a RegExp's matches."),
        "substr": _on_text("text start [length]", strings.substr, "A part. A negative start counts from the end."),
        "replace": _on_text("text old new", strings.replace, "Replaces the first match, or all of a `g` RegExp."),
        "replaceAll": Command("text pattern new", _replace_all, "Replaces all of a pattern's matches.", maps=True),
        "match": Command("text pattern", _match, "The match and its groups, or all of a `g` RegExp's.", maps=True),
        "regexp": Command(
            "source [flags]", lambda run, *given: strings.regexp(*given), "A JavaScript RegExp.", maps=True
        ),
        "date": Command(
            "[x]",
            lambda run, *given: magneto.to_date(*given) if given else dates.now(),
            "A Date from milliseconds, ISO 8601 or `June 9, 2024 6:15 PM`. Without x, now.",
            maps=True,
        ),
        **SHARED,
        "attr": Command(
            "selection name",
            elements.attr,
            "The first element's attribute, as written.",
            maps=True,
        ),
        "prop": Command("x name [inner]", members.prop, "A property of x, or of each of its items."),
        "call": Command("x name:method [inner]", members.call, "Calls a method of x, or of each of its items."),
        "apply": Command("x name:method arguments [inner]", members.apply, "As `call`, with an array of arguments."),
        "window": Command("", lambda run: values.WINDOW, "The window."),
        "document": Command("", lambda run: values.DOCUMENT, "The document. A selector piped to it searches the page."),
        "href": Command("", lambda run: members.prop(run, values.LOCATION, "href"), "The page's URL."),
        "insert": _on_page("selection side html", changes.insert, 'Puts HTML `"before"` or `"after"` each element.'),
        "replaceWith": _on_page(
            "selection html", changes.with_content("replaceWith"), "Puts HTML in the place of each element."
        ),
        "remove": _on_page("selection", changes.remove, "Takes the elements out of the page."),
        "textLB": Command("x", magneto.text_with_breaks, "Text with line breaks for div, p, br and hr.", maps=True),
        "cleanupSel": Command("html", magneto.clean_up, "Without tags, tabs and runs of white space.", maps=True),
        "parseTime": Command("text", magneto.parse_time, "The `hour` and `minute` of the first time.", maps=True),
        "convert12hTo24h": Command("text", magneto.to_24_hours, "The first time, as 24-hour `H:MM`.", maps=True),
        "parseFacebookUntilBlock": Command(
            "start times [asDate]", magneto.until, "The date start plus the span between two times.", maps=True
        ),
        "parseEventfulDate": Command(
            "text", magneto.eventful_date, "`start` and `end` from Eventful's wording.", maps=True
        ),
        "parsePinggTime": Command("text", magneto.pingg_time, "`start` and `end` from Pingg's wording.", maps=True),
        "parseIMDBDate": Command("text", magneto.imdb_date, "`start` and `end` for a future ISO day.", maps=True),
    }
)
