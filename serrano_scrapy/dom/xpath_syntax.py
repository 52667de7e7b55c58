"""XPath 1.0 text to a checked syntax tree."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NoReturn

from serrano_scrapy.errors import odd_characters, unknown

MAX_NESTING = 30
MAX_TOKENS = 5000


class XPathError(ValueError):
    """An expression is wrong, or cannot be evaluated."""


@dataclass(frozen=True)
class Literal:
    text: str


@dataclass(frozen=True)
class Number:
    text: str


@dataclass(frozen=True)
class Variable:
    name: str


@dataclass(frozen=True)
class Call:
    name: str
    arguments: tuple[Expression, ...] = ()


@dataclass(frozen=True)
class Operation:
    """Operands joined, from the left, by operators of one precedence."""

    operators: tuple[str, ...]
    operands: tuple[Expression, ...]


@dataclass(frozen=True)
class Filter:
    nodes: Expression
    predicates: tuple[Expression, ...]


@dataclass(frozen=True)
class PathStep:
    axis: str
    test: str  # A name, "*", or a node type with its brackets.
    predicates: tuple[Expression, ...] = ()

    @property
    def finds_elements(self) -> bool:
        return self.axis not in ("attribute", "namespace") and not self.test.endswith(")")


@dataclass(frozen=True)
class Path:
    start: Expression | str  # HERE, SLASH, DOCUMENT, or the nodes to start from.
    steps: tuple[PathStep, ...] = ()


type Expression = Literal | Number | Variable | Call | Operation | Filter | Path

HERE, SLASH, DOCUMENT = ".", "/", "//"
ANYWHERE = PathStep("descendant-or-self", "node()")
NODES, STRING, NUMBER, BOOLEAN, ANY = "nodes", "string", "number", "boolean", "any"

# The result, the least and the most arguments, and what the arguments are read as.
FUNCTIONS: dict[str, tuple[str, int, int, str]] = {
    "boolean": (BOOLEAN, 1, 1, BOOLEAN),
    "ceiling": (NUMBER, 1, 1, NUMBER),
    "concat": (STRING, 2, MAX_TOKENS, STRING),
    "contains": (BOOLEAN, 2, 2, STRING),
    "count": (NUMBER, 1, 1, NODES),
    "false": (BOOLEAN, 0, 0, ANY),
    "file": (STRING, 0, 0, ANY),
    "screenshot": (STRING, 0, 0, ANY),
    "floor": (NUMBER, 1, 1, NUMBER),
    "id": (NODES, 1, 1, ANY),
    "lang": (BOOLEAN, 1, 1, STRING),
    "last": (NUMBER, 0, 0, ANY),
    "local-name": (STRING, 0, 1, NODES),
    "name": (STRING, 0, 1, NODES),
    "namespace-uri": (STRING, 0, 1, NODES),
    "normalize-space": (STRING, 0, 1, STRING),
    "not": (BOOLEAN, 1, 1, BOOLEAN),
    "number": (NUMBER, 0, 1, NUMBER),
    "position": (NUMBER, 0, 0, ANY),
    "round": (NUMBER, 1, 1, NUMBER),
    "split": (NODES, 2, 2, STRING),
    "starts-with": (BOOLEAN, 2, 2, STRING),
    "string": (STRING, 0, 1, STRING),
    "string-length": (NUMBER, 0, 1, STRING),
    "substring": (STRING, 2, 3, ANY),
    "substring-after": (STRING, 2, 2, STRING),
    "substring-before": (STRING, 2, 2, STRING),
    "sum": (NUMBER, 1, 1, NODES),
    "translate": (STRING, 3, 3, STRING),
    "true": (BOOLEAN, 0, 0, ANY),
    "url": (STRING, 0, 0, ANY),
}
_AXES = (
    "ancestor", "ancestor-or-self", "attribute", "child", "descendant", "descendant-or-self", "following",
    "following-sibling", "namespace", "parent", "preceding", "preceding-sibling", "self",
)  # fmt: skip
_NODE_TYPES = ("comment", "node", "processing-instruction", "text")
_PRECEDENCE = (("or",), ("and",), ("=", "!="), ("<", "<=", ">", ">="), ("+", "-"), ("*", "div", "mod"))
_LETTER = r"(?:[^\W\d]|[^\x00-\xbf\s\u2000-\u2bff\d])"
_NAME = rf"{_LETTER}(?:{_LETTER}|[\d.-])*"
_TOKEN = re.compile(
    rf"""(?P<literal>"[^"]*"|'[^']*')|(?P<number>[0-9]+(?:\.[0-9]*)?|\.[0-9]+)|(?P<variable>\${_NAME})"""
    rf"|(?P<name>{_NAME}(?::(?:{_NAME}|\*))*)|(?P<symbol>//|::|\.\.|[!<>]=|\S)"
)


def parse(source: str) -> Expression:
    parser = _Parser(source)
    expression = parser.nested()
    if parser.kind != "end":
        parser.unexpected()
    return expression


def type_of(expression: Expression) -> str:
    match expression:
        case Literal():
            return STRING
        case Number():
            return NUMBER
        case Variable():
            return ANY
        case Call(name):
            return FUNCTIONS[name][0]
        case Operation(operators) if operators[0] != "|":
            return NUMBER if operators[0] in ("+", "-", "*", "div", "mod") else BOOLEAN
    return NODES


def parts_of(expression: Expression, *, in_predicates: bool = True) -> Iterator[Expression]:
    """`expression` and all inside it; without `in_predicates`, only the parts that share its context node."""
    yield expression
    inner: tuple[Expression, ...] = ()
    predicates: tuple[Expression, ...] = ()
    match expression:
        case Call(_, inner) | Operation(_, inner):
            pass
        case Filter(nodes, predicates):
            inner = (nodes,)
        case Path(start, steps):
            inner = () if isinstance(start, str) else (start,)
            predicates = tuple(predicate for step in steps for predicate in step.predicates)
    for part in inner + predicates if in_predicates else inner:
        yield from parts_of(part, in_predicates=in_predicates)


def counts_positions(step: PathStep) -> bool:
    """Whether the step's predicates depend on a node's place among the others."""
    return any(
        type_of(predicate) in (NUMBER, ANY)
        or any(part in (Call("position"), Call("last")) for part in parts_of(predicate, in_predicates=False))
        for predicate in step.predicates
    )


class _Parser:
    def __init__(self, source: str) -> None:
        self.source = source
        self.tokens = [(token.lastgroup or "", token[0], token.start()) for token in _TOKEN.finditer(source)]
        if len(self.tokens) > MAX_TOKENS:
            raise XPathError(f"the XPath is longer than the limit of {MAX_TOKENS:,} tokens")
        self.tokens += [("end", "", len(source))] * 2
        self.position = self.depth = 0

    @property
    def kind(self) -> str:
        return self.tokens[self.position][0]

    def peek(self, ahead: int = 0) -> str:
        return self.tokens[self.position + ahead][1]

    def take(self) -> str:
        self.position += 1
        return self.peek(-1)

    def accept(self, *texts: str) -> str:
        return self.take().lower() if self.peek().lower() in texts else ""

    def expect(self, text: str) -> None:
        if not self.accept(text):
            self.unexpected(f"; expected {text!r}")

    def fail(self, cause: str) -> NoReturn:
        raise XPathError(f"bad XPath {self.source!r}: {cause}{odd_characters(self.source)}")

    def unexpected(self, hint: str = "") -> NoReturn:
        _, text, start = self.tokens[self.position]
        if text in ("'", '"'):
            self.fail(f"the quote at character {start + 1} is not closed")
        self.fail((f"unexpected {text!r} at character {start + 1}" if text else "it ends too early") + hint)

    def need_nodes(self, expression: Expression, user: str) -> Expression:
        if type_of(expression) not in (NODES, ANY):
            self.fail(f"{user} needs nodes, not a {type_of(expression)}")
        return expression

    def nested(self) -> Expression:
        self.depth += 1
        if self.depth > MAX_NESTING:
            self.fail(f"it is nested deeper than the limit of {MAX_NESTING}")
        expression = self.operation(0)
        self.depth -= 1
        return expression

    def operation(self, level: int) -> Expression:
        if level == len(_PRECEDENCE):
            return self.signed()
        operators, operands = [], [self.operation(level + 1)]
        while operator := self.accept(*_PRECEDENCE[level]):
            operators.append(operator)
            operands.append(self.operation(level + 1))
        return Operation(tuple(operators), tuple(operands)) if operators else operands[0]

    def signed(self) -> Expression:
        signs = 0
        while self.accept("-"):
            signs += 1
        paths = [self.path()]
        while self.accept("|"):
            paths.append(self.path())
        union = paths[0]
        if len(paths) > 1:
            union = Operation(("|",) * (len(paths) - 1), tuple(self.need_nodes(path, "'|'") for path in paths))
        return Operation(("*",), (Number(str((-1) ** signs)), union)) if signs else union

    def path(self) -> Expression:
        if self.peek() == "//":
            return Path(DOCUMENT, self.steps([]))
        if self.accept("/"):
            has_steps = self.kind == "name" or self.peek() in ("*", "@", ".", "..")
            return Path(SLASH, self.steps([self.step()]) if has_steps else ())
        is_call = self.kind == "name" and self.peek(1) == "(" and self.peek().lower() not in _NODE_TYPES
        if not (is_call or self.kind in ("literal", "number", "variable") or self.peek() == "("):
            return Path(HERE, self.steps([self.step()]))
        start = self.call() if is_call else self.primary()
        if predicates := self.predicates():
            start = Filter(self.need_nodes(start, "'['"), predicates)
        steps = self.steps([])
        return Path(self.need_nodes(start, "'/'"), steps) if steps else start

    def primary(self) -> Expression:
        if self.accept("("):
            inner = self.nested()
            self.expect(")")
            return inner
        kind, text = self.kind, self.take()
        return Literal(text[1:-1]) if kind == "literal" else Number(text) if kind == "number" else Variable(text[1:])

    def call(self) -> Call:
        name = self.take().lower()
        if name not in FUNCTIONS:
            self.fail(unknown("function", name, FUNCTIONS))
        self.expect("(")
        arguments = [] if self.peek() == ")" else [self.nested()]
        while self.accept(","):
            arguments.append(self.nested())
        self.expect(")")
        _, least, most, reads = FUNCTIONS[name]
        if not least <= len(arguments) <= most:
            wanted = least if least == most else f"{least} or {'more' if most == MAX_TOKENS else most}"
            self.fail(f"{name}() takes {wanted} argument{'' if wanted == 1 else 's'}, not {len(arguments)}")
        if reads == NODES and arguments:
            self.need_nodes(arguments[0], f"{name}()")
        # Spell out the context node, so that only paths refer to it.
        return Call(name, tuple(arguments) or ((Path(HERE),) if most else ()))

    def steps(self, steps: list[PathStep]) -> tuple[PathStep, ...]:
        while slash := self.accept("/", "//"):
            steps += [ANYWHERE, self.step()] if slash == "//" else [self.step()]
        return tuple(step for step in steps if step != PathStep("self", "node()"))

    def step(self) -> PathStep:
        if dots := self.accept(".", ".."):
            return PathStep("self" if dots == "." else "parent", "node()", self.predicates())
        axis = "attribute" if self.accept("@") else "child"
        if axis == "child" and self.kind == "name" and self.peek(1) == "::":
            axis = self.take().lower()
            if axis not in _AXES:
                self.fail(unknown("axis", axis, _AXES))
            self.take()
        if self.kind != "name" and self.peek() != "*":
            self.unexpected()
        test = self.take().lower()
        if test in _NODE_TYPES and self.accept("("):
            if test == "processing-instruction" and self.kind == "literal":
                self.take()
            self.expect(")")
            test += "()"
        return PathStep(axis, test, self.predicates())

    def predicates(self) -> tuple[Expression, ...]:
        found = []
        while self.accept("["):
            found.append(self.nested())
            self.expect("]")
        return tuple(found)
