"""Checks directives, and compiles them to Python functions."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from serrano_scrapy.cleaning.json_paths import json_path
from serrano_scrapy.dom.css import Css, SelectorError, compile_css
from serrano_scrapy.dom.css_parser import pseudo_element_of
from serrano_scrapy.dom.xpath import compile_xpath
from serrano_scrapy.errors import unknown
from serrano_scrapy.serrano import selections, strings
from serrano_scrapy.serrano.commands import BUILT_IN
from serrano_scrapy.serrano.convert import from_python
from serrano_scrapy.serrano.limits import MAX_DIRECTIVE_DEPTH, SMALL, Failure
from serrano_scrapy.serrano.members import METHOD_NAMES, METHODS
from serrano_scrapy.serrano.run import SIZED, Directive, Run, Shape
from serrano_scrapy.serrano.signature import Command, Commands, Parameter
from serrano_scrapy.serrano.source import Node
from serrano_scrapy.serrano.templates import PLACEHOLDER, fill
from serrano_scrapy.serrano.values import DOCUMENT, Selection, Value, selection_text

_HEAD = re.compile(r"(>?)([!$~=])(.+)", re.DOTALL).fullmatch
_INDENTED = re.compile(r"\s+>?[!$~=][a-zA-Z.#\[]").match
_LAYOUT = re.compile(r":(?:hidden|visible)\b", re.IGNORECASE)
_SHAPES: dict[str, Shape] = {"$": Selection, "~": list, "=": selection_text}
_CHECKS: dict[str, Callable[[str], object]] = {"xpath": compile_xpath, "jmespath": json_path}
_A_DIRECTIVE = 'a directive such as ["=h1"] or ["!constant", 1]'


@dataclass(frozen=True)
class UsedSelector:
    """A selector as a wrapper has it, without its sign."""

    field: str
    text: str
    line: int | None


@dataclass(frozen=True)
class _Known:
    """An argument whose value is known at load."""

    value: Value


def _is_step(value: object) -> bool:
    if not (isinstance(value, list) and value and isinstance(value[0], str) and (head := _HEAD(value[0]))):
        return False
    return head[2] == "!" or len(value) == 1 or (str(value[1]).startswith(">") and _is_step(value[1:2]))


def _is_directive(value: object) -> bool:
    """True also of an array that mixes steps and data, which is then refused."""
    return _is_step(value) or (isinstance(value, list) and any(map(_is_step, value)))


def _is_indented_step(value: object) -> bool:
    """It would pass for data, and is far more likely a slip."""
    if not (isinstance(value, list) and value and isinstance(value[0], str) and _INDENTED(value[0])):
        return False
    return _is_step([value[0].lstrip(), *value[1:]])


def _is_fixed_text(value: object) -> bool:
    return isinstance(value, str) and not PLACEHOLDER.search(value)


def _depth(value: object) -> int:
    if isinstance(value, dict):
        return max(map(_depth, value.values()), default=0)
    return 1 + max(map(_depth, value), default=0) if isinstance(value, list) else 0


class Compiler:
    """Compiles the directives of one unit, and notes what they need from a page."""

    def __init__(self, commands: Commands) -> None:
        self.commands = commands
        # The name under which selectors are noted.
        self.field = ""
        self.selectors: list[UsedSelector] = []
        self.changes_page = False
        self.searches = False
        self._uses_layout = self._computes_selectors = self._mentions_layout = False

    @property
    def needs_layout(self) -> bool:
        return self._uses_layout or (self._computes_selectors and self._mentions_layout)

    def directive(self, node: Node) -> Directive:
        if _depth(node.value) > MAX_DIRECTIVE_DEPTH:
            raise node.error(f"the directive is over the limit of {MAX_DIRECTIVE_DEPTH} arrays deep")
        self._mentions_layout |= bool(_LAYOUT.search(repr(node.value)))
        return self._directive(node)

    def selector(self, node: Node, text: str) -> Callable[[Run], Css]:
        return _css_getter(self._css(node, text), text)

    def _css(self, node: Node, text: str, may_give_text: bool = False) -> Css | None:
        """Checks and notes a selector. None if it is a template, which can only be checked when run."""
        if not _is_fixed_text(text):
            self._computes_selectors = True
            self._uses_layout |= bool(_LAYOUT.search(text))
            return None
        try:
            css = compile_css(text)
        except SelectorError as error:
            raise node.error(str(error)) from None
        if css.gives_text and not may_give_text:
            raise node.error(selections.NEEDS_ELEMENTS)
        self._uses_layout |= css.needs_layout
        self.selectors.append(UsedSelector(self.field, text, node.line))
        return css

    def _directive(self, node: Node) -> Directive:
        if not _is_directive(node.value):
            raise node.expected(_A_DIRECTIVE)
        steps: list[Directive] = []
        for step in [node] if _is_step(node.value) else node.items(_A_DIRECTIVE):
            if not _is_step(step.value):
                raise step.expected("a selector or a command, like the other steps of the instruction")
            steps += self._steps(step)
        return _in_turn(steps)

    def _steps(self, node: Node) -> list[Directive]:
        """One step, or the several of a short form such as ``[">=b", ">!gt", 1]``."""
        steps: list[Directive] = []
        parts = node.items(_A_DIRECTIVE)
        for at, part in enumerate(parts):
            head = _HEAD(part.value) if isinstance(part.value, str) else None
            if not head or (at and not head[1]):
                raise part.expected("a piped selector or command after the selector")
            piped, sign, name = head.groups()
            if sign == "!":
                return [*steps, self._command(node, name, bool(piped), parts[at + 1 :])]
            steps.append(self._selector_step(part, name, bool(piped), _SHAPES[sign]))
        return steps

    def _selector_step(self, node: Node, text: str, piped: bool, shape: Shape) -> Directive:
        fixed = self._css(node, text, may_give_text=True)
        if fixed.gives_text if fixed else pseudo_element_of(text):
            return _text_step(text, piped, joins=shape is selection_text)
        css_of = _css_getter(fixed, text)

        def inside(run: Run, within: Value, css: Css) -> Value:
            return shape(selections.search(run, within, css))

        def piped_step(run: Run, value: Value) -> Value:
            if type(value) is list:
                return run.each(inside, value, css_of(run))
            return run.charge_for(inside(run, value, css_of(run)))

        def step(run: Run, value: Value) -> Value:
            css = fixed or css_of(run)
            batch = None if run.batches is None else run.batches[css, shape]
            result = shape(css.search(run.page, run.scope)) if batch is None else batch.get(run.scope) or shape(())
            return result if len(result) <= SMALL else run.charge_for(result)

        return piped_step if piped else step

    def _command(self, node: Node, name: str, piped: bool, given: list[Node]) -> Directive:
        command = self.commands.get(name)
        if not command:
            raise node.error(unknown("command", name, self.commands))
        command = (piped and command.piped) or command
        parameters = command.parameters_for(piped + len(given))
        if parameters is None:
            raise node.error(_wrong_count(name, command, piped, len(given)))
        if piped and parameters[0].kind.startswith("directive"):
            raise node.error(f"!{name} cannot be piped: its first argument must be written out")
        self.changes_page |= command.changes_page
        self._uses_layout |= command.needs_layout
        self.searches |= command.searches and len(parameters) == 1
        self._computes_selectors |= piped and parameters[0].kind == "css"
        arguments = [self._argument(each, parameter) for each, parameter in zip(given, parameters[piped:], strict=True)]
        for at, parameter in enumerate(parameters[piped:]):
            if parameter.kind == "method":
                takes_array = "arguments" in (each.name for each in parameters)
                self._method(given[at], given[at + 1] if takes_array else Node([]))
        return _command_step(name, command, piped, arguments)

    def _argument(self, node: Node, parameter: Parameter) -> Directive | _Known:
        value, kind = node.value, parameter.kind
        if kind == "directive":
            return _Known(self._directive(node))
        if kind == "directives":
            return _Known([self._directive(each) for each in node.items("an array of directives")])
        if kind == "css" and isinstance(value, str):
            self._css(node, value)
        elif kind == "css":
            self._computes_selectors = True
        elif kind in _CHECKS and _is_fixed_text(value):
            try:
                _CHECKS[kind](value)
            except ValueError as error:
                raise node.error(str(error)) from None
        if kind != "data" and _is_directive(value):
            directive = self._directive(node)
            return self._fixed_regexp(value) or directive
        if kind != "data" and _is_indented_step(value):
            raise node.error(f"there is a space at the start of {value[0]!r}; remove it, or use !constant for data")
        if kind != "data" and isinstance(value, str) and not _is_fixed_text(value):
            return lambda run, _: run.charge_for(fill(value, run.context))
        return _Known(from_python(value))

    def _fixed_regexp(self, step: list[str]) -> _Known | None:
        """A regular expression that is written out is made once. A bad one is left to fail when it runs."""
        if step[0] == "!regexp" and self.commands["regexp"] is BUILT_IN["regexp"] and all(map(_is_fixed_text, step)):
            with suppress(Failure):
                return _Known(strings.regexp(*step[1:]))
        return None

    def _method(self, name: Node, arguments: Node) -> None:
        if _is_directive(name.value) or (isinstance(name.value, str) and not _is_fixed_text(name.value)):
            self.changes_page = self._computes_selectors = True
            return
        if name.text("the name of a method") not in METHOD_NAMES:
            raise name.error(unknown("method", name.value, METHOD_NAMES))
        method = METHODS["selection"].get(name.value)
        if not method:
            return
        if _is_directive(arguments.value) or not isinstance(arguments.value, list):
            self.changes_page |= method.changes_from is not None
            self._computes_selectors |= bool(method.selectors)
            return
        # attr({name: value}) sets with one argument.
        count = len(arguments.value) + any(isinstance(each, dict) for each in arguments.value)
        self.changes_page |= method.changes_from is not None and count >= method.changes_from
        for each in arguments.items("an array")[: method.selectors]:
            if each.value and isinstance(each.value, str):
                self._css(each, each.value)


def _css_getter(css: Css | None, template: str) -> Callable[[Run], Css]:
    return (lambda run: css) if css else lambda run: selections.as_css(fill(template, run.context))


def _text_step(selector: str, piped: bool, joins: bool) -> Directive:
    """For a selector with ``::text`` or ``::attr()``, which gives strings."""

    def inside(run: Run, within: Value) -> Value:
        texts = selections.texts(run, within, fill(selector, run.context))
        return run.charge_for("".join(texts) if joins else texts)

    def step(run: Run, value: Value) -> Value:
        if not piped:
            return inside(run, DOCUMENT if run.scope is None else run.scope)
        return run.each(inside, value) if type(value) is list else inside(run, value)

    return step


def _wrong_count(name: str, command: Command, piped: bool, given: int) -> str:
    least, most = command.least, command.most
    count = f"{least} or more" if most is None else str(least) if least == most else f"{least} to {most}"
    usage = f" ({command.usage})" if command.usage else ""
    hint = ", counting the piped value" if piped else f"; to pipe a value in, write '>!{name}'" * (given + 1 == least)
    return f"!{name} takes {count} argument{'s' * (count != '1')}{usage}, not {piped + given}{hint}"


def _in_turn(steps: list[Directive]) -> Directive:
    def instruction(run: Run, value: Value) -> Value:
        for step in steps:
            value = step(run, value)
        return value

    return steps[0] if len(steps) == 1 else instruction


def _command_step(name: str, command: Command, piped: bool, arguments: list[Directive | _Known]) -> Directive:
    function, builds = command.function, command.builds
    maps = command.maps and (piped or bool(arguments))
    known = [each.value if isinstance(each, _Known) else None for each in arguments]
    computed = [(at, each) for at, each in enumerate(arguments) if not isinstance(each, _Known)]

    def step(run: Run, value: Value) -> Value:
        given = known.copy()
        for at, directive in computed:
            given[at] = directive(run, run.input)
        if piped:
            given.insert(0, value)
        try:
            result = run.each(function, *given) if maps and type(given[0]) is list else function(run, *given)
            return run.charge_for(result) if builds and type(result) in SIZED and len(result) > SMALL else result
        except Failure as failure:
            failure.command = failure.command or name
            raise

    if not piped or computed or len(known) > 1:
        return step
    argument = known[0] if known else None

    # Nearly all steps are of this form, and a call that unpacks a list takes twice as long.
    def short_step(run: Run, value: Value) -> Value:
        if maps and type(value) is list:
            return step(run, value)
        try:
            result = function(run, value, argument) if known else function(run, value)
            return run.charge_for(result) if builds and type(result) in SIZED and len(result) > SMALL else result
        except Failure as failure:
            failure.command = failure.command or name
            raise

    return short_step
