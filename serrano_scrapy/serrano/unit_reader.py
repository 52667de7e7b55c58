"""Checks a unit's keys, and compiles it."""

from collections.abc import Iterator

from serrano_scrapy.dom.css import Css, compile_css
from serrano_scrapy.dom.css_parser import SelectorError
from serrano_scrapy.errors import unknown
from serrano_scrapy.serrano.compiler import Compiler
from serrano_scrapy.serrano.signature import Commands
from serrano_scrapy.serrano.source import Node
from serrano_scrapy.serrano.unit import ActionRule, Field, NestedEach, Result, Unit, WaitRule
from serrano_scrapy.serrano.values import as_double, is_number

UNIT_KEYS = ("wait", "waitFor", "actions", "waitActionsLoop", "each", "temp", "result", "required", "empty", "doc")
NESTED_KEYS = ("each", "temp", "result", "doc")
WAIT_KEYS = ("name", "millis", "doc")
DEFAULT_MILLIS = 2000


def read_unit(node: Node, commands: Commands) -> Unit:
    keys = node.members("a unit: an object with a 'result'", UNIT_KEYS)
    if "result" not in keys:
        raise node.error("the unit has no 'result'")
    return _compile(node, keys, commands)


def read_directive(node: Node, commands: Commands) -> Unit:
    """A unit whose result is the directive."""
    return _compile(node, {"result": node}, commands)


def read_action(node: Node, commands: Commands) -> Unit:
    """A unit that only runs the directive, for `Unit.after`."""
    return _compile(node, {}, commands, action=node)


def _compile(node: Node, keys: dict[str, Node], commands: Commands, action: Node | None = None) -> Unit:
    compiler = Compiler(commands)
    script = (_action(action, compiler),) if action else tuple(_script(node, keys, compiler))
    script_changes_page, compiler.changes_page = compiler.changes_page, False
    each = None
    if "each" in keys:
        compiler.field = "each"
        each = keys["each"], compiler.selector(keys["each"], keys["each"].text("a selector"))
    temps = _temps(keys, compiler)
    fields: dict[str, tuple[Field, tuple[str, ...]]] = {}
    result = _result(keys["result"], (), compiler, fields) if "result" in keys else {}
    required = keys["required"].items("an array of field names") if "required" in keys else []
    for entry in required:
        if entry.text("the name of a field") not in fields:
            raise entry.error(unknown("field", entry.value, fields))
    empty = _empty(keys["empty"]) if "empty" in keys else False
    return Unit(
        file=node.file,
        line=node.line,
        source=node.value,
        searches=compiler.searches,
        needs_layout=compiler.needs_layout or (isinstance(empty, Css) and empty.needs_layout),
        columns=list(fields),
        required=[entry.value for entry in required],
        selectors=compiler.selectors,
        script=script,
        each=each,
        temps=temps,
        result=result,
        checks=tuple(fields[entry.value] for entry in required),
        script_changes_page=script_changes_page,
        records_change_page=compiler.changes_page,
        empty=empty,
    )


def _empty(node: Node) -> Css | bool:
    try:
        return node.value if isinstance(node.value, bool) else compile_css(node.text("a selector, or true"))
    except SelectorError as error:
        raise node.error(str(error)) from None


def _script(node: Node, keys: dict[str, Node], compiler: Compiler) -> Iterator[WaitRule | ActionRule]:
    if "waitActionsLoop" in keys:
        for other in ("wait", "waitFor", "actions"):
            node.at_most_one("waitActionsLoop", other)
        for part in keys["waitActionsLoop"].items("an array of waits and arrays of actions"):
            if isinstance(part.value, dict):
                yield _wait(part, compiler)
            else:
                yield from (_action(each, compiler) for each in part.items("a wait or an array of actions"))
    if ("wait" in keys or "waitFor" in keys) and (wait := node.at_most_one("wait", "waitFor")):
        yield _wait(wait, compiler)
    if "actions" in keys:
        yield from (_action(each, compiler) for each in keys["actions"].items("an array of directives"))


def _wait(node: Node, compiler: Compiler) -> WaitRule:
    keys = node.members('a wait such as {"name": ".loaded"}', WAIT_KEYS)
    if "name" not in keys:
        raise node.error("the wait has no 'name', the selector to wait for")
    millis = node.value.get("millis", DEFAULT_MILLIS)
    if not is_number(millis) or millis < 0:
        raise keys["millis"].expected("milliseconds, 0 or more")
    compiler.field = "wait"
    return WaitRule(node, compiler.selector(keys["name"], keys["name"].text("a selector")), as_double(millis))


def _action(node: Node, compiler: Compiler) -> ActionRule:
    compiler.field = "actions"
    return ActionRule(node, compiler.directive(node))


def _temps(keys: dict[str, Node], compiler: Compiler) -> tuple[Field, ...]:
    temps = []
    for name, temp in keys["temp"].members("an object of directives").items() if "temp" in keys else ():
        compiler.field = f"temp.{name}"
        temps.append(Field(name, temp, compiler.directive(temp)))
    return tuple(temps)


def _result(
    node: Node, keys: tuple[str, ...], compiler: Compiler, fields: dict[str, tuple[Field, tuple[str, ...]]]
) -> Result:
    is_object = isinstance(node.value, dict)
    if is_object and not isinstance(node.value.get("each"), str):
        return {key: _result(node[key], (*keys, key), compiler, fields) for key in node.value}
    compiler.field = name = ".".join(keys) if keys else "result"
    field = Field(name, node, _nested_each(node, keys, compiler) if is_object else compiler.directive(node))
    fields[name] = field, keys
    return field


def _nested_each(node: Node, path: tuple[str, ...], compiler: Compiler) -> NestedEach:
    keys = node.members("an object", NESTED_KEYS)
    if "result" not in keys:
        raise node.error("the 'each' has no 'result' beside it")
    selector = compiler.selector(keys["each"], keys["each"].value)
    return NestedEach(selector, _temps(keys, compiler), _result(keys["result"], path, compiler, {}))
