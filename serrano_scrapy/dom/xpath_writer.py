"""A syntax tree to the plain XPath that libxml2 evaluates, with BODED's additions spelt out."""

from dataclasses import dataclass, replace
from string import ascii_lowercase, ascii_uppercase
from typing import NamedTuple

from serrano_scrapy.dom.names import storable, tree_name
from serrano_scrapy.dom.xpath_nodes import LISTED
from serrano_scrapy.dom.xpath_syntax import (
    ANY,
    ANYWHERE,
    DOCUMENT,
    FUNCTIONS,
    HERE,
    NODES,
    SLASH,
    Call,
    Expression,
    Filter,
    Literal,
    Number,
    Operation,
    Path,
    PathStep,
    Variable,
    counts_positions,
    parts_of,
    type_of,
)

CURRENT = "/"  # The FOREACH node, as a variable that no expression can name.
ROWS = "(tr|self::table/tbody/tr)"


class Dialect(NamedTuple):
    """What the text depends on, apart from the expression."""

    root: str  # The name of the root element.
    prefixes: frozenset[str] | None  # Those that an XML page uses; None for HTML.
    split_tables: bool  # Whether the rows of some table have several parents.
    in_foreach: bool
    at_element: bool  # Whether libxml2's own context node is the FOREACH node.
    paths: tuple[tuple[str, str], ...]  # For variables that hold text or attributes, the path from their elements.


@dataclass(frozen=True)
class Written:
    text: str
    variables: tuple[str, ...]  # What $v0, $v1... are: variables, CURRENT, "url()", "file()" or "screenshot()".
    constants: tuple[Expression, ...]  # What $c0, $c1... are: parts that need to be evaluated only once.
    row_steps: tuple[PathStep, ...]  # What rows(nodes, 0), rows(nodes, 1)... apply to each of the nodes.
    calls_back: bool


def write(expression: Expression, dialect: Dialect, *, hoist: bool) -> Written:
    writer = _Writer(dialect, expression, hoist)
    text = writer.expression(expression, top=True)
    return Written(text, tuple(writer.variables), tuple(writer.constants), tuple(writer.row_steps), writer.calls_back)


def is_absolute(path: Path, dialect: Dialect) -> bool:
    """Whether `path` starts at the document. Inside FOREACH, a single slash starts at the current node."""
    if path.start != SLASH:
        return path.start == DOCUMENT
    names_root = bool(path.steps) and path.steps[0].axis == "child" and path.steps[0].test in ("html", dialect.root)
    return names_root or not dialect.in_foreach


def is_page_constant(expression: Expression, dialect: Dialect) -> bool:
    """Whether only the page decides the value of `expression`."""
    return _ignores_context(expression) and not any(
        isinstance(part, Variable)
        or part in (Call("file"), Call("screenshot"))
        or (isinstance(part, Path) and part.start == SLASH and not is_absolute(part, dialect))
        for part in parts_of(expression)
    )


def _ignores_context(expression: Expression) -> bool:
    return not any(
        (isinstance(part, Path) and part.start == HERE)
        or (isinstance(part, Call) and part.name in ("position", "last", "lang"))
        for part in parts_of(expression, in_predicates=False)
    )


def _searches(expression: Expression) -> bool:
    return any(isinstance(part, Path) and part.start == DOCUMENT for part in parts_of(expression))


def _quote(text: str) -> str:
    return f'"{storable(text)}"' if "'" in text else f"'{storable(text)}'"


class _Writer:
    def __init__(self, dialect: Dialect, whole: Expression, hoist: bool) -> None:
        self.dialect, self.whole, self.hoist = dialect, whole, hoist
        self.variables: list[str] = []
        self.constants: list[Expression] = []
        self.row_steps: list[PathStep] = []
        self.calls_back = False

    def expression(self, expression: Expression, top: bool, read_as: str = ANY) -> str:
        """`top` is false inside a predicate, which has a context of its own."""
        if self.is_repeated(expression, top):
            if type_of(expression) != NODES:
                return self.constant(expression)
            if read_as not in (ANY, NODES):
                # The wrapper is not a bare string(), which as a whole expression would follow the text rule.
                value = Call(read_as, (expression,))
                return self.constant(Call("concat", (value, Literal(""))) if read_as == "string" else value)
        match expression:
            case Literal(text):
                return _quote(text)
            case Number(text):
                return text
            case Variable(name):
                return self.variable(name)
            case Call():
                return self.call(expression, top)
            case Operation():
                return self.operation(expression, top)
            case Filter(nodes, predicates):
                return f"({self.expression(nodes, top)}){self.predicates(predicates)}"
        return self.path(expression, top)

    def is_repeated(self, part: Expression, top: bool) -> bool:
        """Whether `part` searches the page again for each node, with the same result."""
        if not self.hoist or part is self.whole or not _searches(part):
            return False
        if top:
            whole_is_kept = is_page_constant(self.whole, self.dialect)
            return self.dialect.in_foreach and is_page_constant(part, self.dialect) and not whole_is_kept
        return _ignores_context(part)

    def constant(self, part: Expression) -> str:
        self.constants.append(part)
        return f"$c{len(self.constants) - 1}"

    def variable(self, name: str) -> str:
        if name not in self.variables:
            self.variables.append(name)
        path = dict(self.dialect.paths).get(name)
        return f"($v{self.variables.index(name)}/{path})" if path else f"$v{self.variables.index(name)}"

    def predicates(self, predicates: tuple[Expression, ...]) -> str:
        return "".join(
            f"[{self.expression(predicate, False, 'boolean' if type_of(predicate) == NODES else ANY)}]"
            for predicate in predicates
        )

    def call(self, call: Call, top: bool) -> str:
        if call.name in ("url", "file", "screenshot"):
            return self.variable(f"{call.name}()")
        if call.name in ("position", "last") and top:
            return "1"
        if call.name == "id" and _ignores_context(call):  # libxml2 knows only the IDs that a DTD declares.
            wanted = f"concat(' ',normalize-space({self.expression(call.arguments[0], False)}),' ')"
            return f"(/descendant::*[@id!=''][contains({wanted},concat(' ',@id,' '))])"
        arguments = [self.expression(argument, top, FUNCTIONS[call.name][3]) for argument in call.arguments]
        if call.name == "split":
            self.calls_back = True
            return f"(split(string({arguments[0]}),string({arguments[1]}))/{LISTED})"
        if call.name == "lang":  # libxml2 knows only xml:lang.
            declared = f"{self.path(Path(HERE), top)}/ancestor-or-self::*[@lang][1]/@lang"
            lowered = (
                f"concat(translate({each},'{ascii_uppercase}','{ascii_lowercase}'),'-')"
                for each in (declared, arguments[0])
            )
            return f"starts-with({','.join(lowered)})"
        return f"{call.name}({','.join(arguments)})"

    def operation(self, operation: Operation, top: bool) -> str:
        operands = operation.operands
        compares_name = any(isinstance(each, Call) and each.name in ("name", "local-name") for each in operands)
        if compares_name and operation.operators in (("=",), ("!=",)):
            operands = tuple(Literal(self.name(each.text)) if isinstance(each, Literal) else each for each in operands)
        read_as = "boolean" if operation.operators[0] in ("and", "or") else ANY
        first, *rest = (self.expression(operand, top, read_as) for operand in operands)
        return f"({first}{''.join(f' {sign} {text}' for sign, text in zip(operation.operators, rest, strict=True))})"

    def name(self, name: str) -> str:
        return tree_name(name if self.dialect.prefixes is None else name.rpartition(":")[2])

    def path(self, path: Path, top: bool) -> str:
        steps = list(path.steps)
        # Only elements can be passed to libxml2, so the rest of the path stays in place.
        cut = max((position + 1 for position, step in enumerate(steps) if step.finds_elements), default=0)
        if cut and self.is_repeated(path, top):
            text, before, steps = self.constant(replace(path, steps=path.steps[:cut])), steps[cut - 1], steps[cut:]
        else:
            text, before = self.start(path, top), None
        if not text and not steps:
            return "(/*)"  # lxml cannot return the document node.
        for position, step in enumerate(steps):
            if step == ANYWHERE and steps[position + 1 :] and _joins_slashes(steps[position + 1]):
                pass
            elif before == ANYWHERE and _joins_slashes(step):
                text += f"/descendant::{self.test(step)}{self.predicates(step.predicates)}"
            elif step.axis == "child" and step.test == "tr" and text and _may_be_table(before):
                text = self.rows(text, before, step)
            else:
                text += f"/{step.axis}::{self.test(step)}{self.predicates(step.predicates)}"
            before = step
        return text

    def start(self, path: Path, top: bool) -> str:
        """The text before a path's first slash: nothing for the document."""
        if not isinstance(path.start, str):
            return f"({self.expression(path.start, top)})"
        if is_absolute(path, self.dialect) or (top and not self.dialect.in_foreach):
            return ""
        if self.dialect.at_element if top else path.start == HERE:
            return "."
        return self.variable(CURRENT)

    def test(self, step: PathStep) -> str:
        if step.test == "processing-instruction()" or step.axis == "namespace":
            return "node()[false()]"  # Those in the tree are not the page's.
        if step.test == "*" or step.test.endswith(")"):
            return step.test
        prefix, _, local = step.test.rpartition(":")
        if local == "*":
            text = "*" if self.dialect.prefixes is not None else f"*[starts-with(name(),'{tree_name(prefix + ':')}')]"
        else:
            name = self.name(step.test)
            text = name if name.isascii() else f"*[name()='{name}']"  # libxml2's XPath knows fewer letters.
        if step.finds_elements and prefix in (self.dialect.prefixes or ()):
            self.calls_back = True
            text += f"[prefix(.)='{prefix}']"
        return text

    def rows(self, tables: str, before: PathStep | None, step: PathStep) -> str:
        """A TR step, which looks through TBODY and counts the rows of a table as one list."""
        if tables == ".":
            return ROWS + self.predicates(step.predicates)
        # Writing `tables` twice doubles the text with each such step, so a long one takes the slower way too.
        if (self.dialect.split_tables and counts_positions(step)) or len(tables) > 1000:
            self.calls_back = True
            self.row_steps.append(step)
            return f"rows({tables},{len(self.row_steps) - 1})"
        predicates = self.predicates(step.predicates)
        return f"({tables}/tr{predicates}|{tables}/self::table/tbody/tr{predicates})"


def _joins_slashes(step: PathStep) -> bool:
    """Whether ``//step`` is the same as the much faster ``/descendant::step``."""
    return step.axis == "child" and not counts_positions(step)


def _may_be_table(step: PathStep | None) -> bool:
    return step is None or (step != ANYWHERE and step.test in ("table", "*", "node()"))
