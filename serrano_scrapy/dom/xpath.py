"""XPath 1.0 with BODED's additions, evaluated by libxml2."""

from collections.abc import Callable, Mapping
from functools import cached_property, lru_cache
from typing import Any

from lxml import etree

from serrano_scrapy.dom.page import Element, Page
from serrano_scrapy.dom.reading import TreeNode, link, markup, plain_text
from serrano_scrapy.dom.text import squash
from serrano_scrapy.dom.xpath_nodes import merge, to_variable
from serrano_scrapy.dom.xpath_syntax import (
    ANYWHERE,
    HERE,
    Call,
    Expression,
    Operation,
    Path,
    PathStep,
    Variable,
    XPathError,
    parse,
    parts_of,
)
from serrano_scrapy.dom.xpath_writer import CURRENT, Dialect, Written, is_absolute, is_page_constant, write

__all__ = ["XPath", "XPathError", "compile_xpath", "value_of"]

NO_FILES = {"file()": "", "screenshot()": ""}  # the caller gives their paths

# libxml2 compares each node that it adds to a set with all before it, so it gets this many at a time.
_BATCH = 128
_MAX_DIALECTS = 64
_IN_FOREACH = Dialect("html", None, False, in_foreach=True, at_element=True, paths=())
_START = "//"  # The nodes that the rest of a long path starts from, as a variable that no expression can name.

type XPathValue = list[TreeNode] | str | float | bool
type _Variables = dict[str, object]
type _Compiled = Callable[..., Any]  # lxml's stubs do not say which kinds of node it gives


class XPath:
    """A checked expression. Get one from `compile_xpath`."""

    def __init__(self, source: str) -> None:
        expression = parse(source)
        self.source = source
        self.variables = frozenset(part.name for part in parts_of(expression) if isinstance(part, Variable))
        self.functions = frozenset(part.name for part in parts_of(expression) if isinstance(part, Call))
        self._query = _query(expression)
        self._searches_page = any(
            isinstance(part, Path) and is_absolute(part, _IN_FOREACH) for part in parts_of(expression)
        )
        self.gives_node_text = isinstance(self._query, _Text)  # which has had its white space seen to

    def __repr__(self) -> str:
        return f"XPath({self.source!r})"

    def __call__(
        self,
        page: Page,
        node: Any = None,
        variables: Mapping[str, object] | None = None,
        files: Mapping[str, str] | None = None,
    ) -> Any:
        """A list of nodes, or a string, float or boolean. `node` is the FOREACH node, if there is one."""
        values: _Variables = {"url()": page.url, **NO_FILES, **(files or {})} if self.functions else {}
        paths = []
        for name in self.variables:
            if variables is None or name not in variables:
                raise XPathError(f"${name} has no value in {self.source!r}")
            values[name], path = to_variable(page, variables[name])
            if path:
                paths.append((name, path))
        at_element = isinstance(getattr(node, "tag", None), str)
        if at_element:
            values[CURRENT] = [node]
            # The node may be of an earlier snapshot, whose document libxml2 would search.
            at_element = not self._searches_page or node.getroottree().getroot() is page.root
        elif node is not None:
            values[CURRENT], path = to_variable(page, node if hasattr(node, "getparent") else [node])
            paths.append((CURRENT, path))
        dialect = Dialect(*_traits(page, self._query.counts_rows), node is not None, at_element, tuple(paths))
        try:
            return self._query.run(page, node if at_element else page.root, values, dialect)
        except etree.XPathError as error:
            cause = "a variable that holds no nodes is used as nodes" if str(error) == "Invalid type" else error
            raise XPathError(f"cannot evaluate {self.source!r}: {cause}") from None


@lru_cache(maxsize=1024)
def compile_xpath(expression: str) -> XPath:
    """Raises XPathError for bad syntax, an unknown function or a wrong number of arguments."""
    return XPath(expression)


def value_of(page: Page, node: TreeNode, form: str | None = None) -> str:
    """The text of a node; with the `form` "html" its markup; with "url" its link, made absolute."""
    if form != "url":
        return markup(page, node) if form == "html" else plain_text(page, node)
    written = link(page, node)
    return page.absolute(written) if written else ""


def _traits(page: Page, counts_rows: bool) -> tuple[str, frozenset[str] | None, bool]:
    """The first fields of the page's Dialect."""
    memo = {} if page.memo is None else page.memo
    key = (_traits, counts_rows)
    if key not in memo:
        prefixes = frozenset(page.prefixes.values()) if page.is_xml else None
        memo[key] = (page.root.tag, prefixes, counts_rows and any(map(_is_split, page.root.iter("table"))))
    return memo[key]


def _nodes(value: XPathValue) -> list[TreeNode]:
    """What a path gave."""
    assert isinstance(value, list)
    return value


def _is_split(table: Element) -> bool:
    return len(list(table.iterchildren("tbody"))) + (next(table.iterchildren("tr"), None) is not None) > 1


@lru_cache(maxsize=4096)
def _query(expression: Expression) -> _Query:
    match expression:
        case Call("string" | "normalize-space", (_,)):
            return _Text(expression)
        case Call("count", (nodes,)) if isinstance(_query(nodes), _Union | _LongPath):
            return _Count(expression)
        case Operation(("|", *_)):
            return _Union(expression)
        case Path(_, steps) if cut := _first_overlap(steps):
            return _LongPath(expression, cut)
    return _Query(expression)


def _first_overlap(steps: tuple[PathStep, ...]) -> int:
    """The position of the first step that may reach one node from several elements, or 0."""
    for position in range(1, len(steps)):
        overlaps = steps[position].axis not in ("child", "attribute", "self")
        if overlaps and steps[position - 1].finds_elements and ANYWHERE in steps[:position]:
            return position
    return 0


class _Query:
    """An expression that libxml2 evaluates whole. Subclasses do in Python what it does slowly or not at all."""

    def __init__(self, expression: Expression) -> None:
        self.expression = expression
        self._plans: dict[tuple[Dialect, bool], tuple[Written, _Compiled, list[_Query]]] = {}
        self._is_constant: dict[str, bool] = {}

    @cached_property
    def counts_rows(self) -> bool:
        paths = (part for part in parts_of(self.expression) if isinstance(part, Path))
        return any(step.test == "tr" and step.predicates for path in paths for step in path.steps)

    def run(self, page: Page, context: Element, values: _Variables, dialect: Dialect) -> XPathValue:
        if not dialect.in_foreach or page.memo is None:
            return self.evaluate(page, context, values, dialect)
        if dialect.root not in self._is_constant:
            self._is_constant[dialect.root] = is_page_constant(self.expression, dialect)
        if not self._is_constant[dialect.root]:
            return self.evaluate(page, context, values, dialect)
        if self not in page.memo:
            page.memo[self] = self.evaluate(page, context, values, dialect)
        result = page.memo[self]
        return result.copy() if isinstance(result, list) else result

    def evaluate(self, page: Page, context: Element, values: _Variables, dialect: Dialect) -> XPathValue:
        written, compiled, constants = self._plan(dialect, hoist=True)
        arguments = {}
        for number, constant in enumerate(constants):
            value = constant.run(page, context, values, dialect)
            if isinstance(value, list) and len(value) > 8 * _BATCH:  # Slower to pass than to find again.
                written, compiled, _ = self._plan(dialect, hoist=False)
                break
            arguments[f"c{number}"] = to_variable(page, value)[0] if isinstance(value, str) else value
        for number, name in enumerate(written.variables):
            arguments[f"v{number}"] = values[name]
        if written.calls_back:
            compiled = etree.XPath(written.text, extensions=_callbacks(page, written, values, dialect), regexp=False)
        result = compiled(context, **arguments)
        return str(result) if isinstance(result, str) else result

    def _plan(self, dialect: Dialect, hoist: bool) -> tuple[Written, _Compiled, list[_Query]]:
        plan = self._plans.get((dialect, hoist))
        if plan is None:
            if len(self._plans) >= _MAX_DIALECTS:
                self._plans.clear()
            written = write(self.expression, dialect, hoist=hoist)
            plan = written, etree.XPath(written.text, regexp=False), list(map(_query, written.constants))
            self._plans[dialect, hoist] = plan
        return plan


def _callbacks(page: Page, written: Written, values: _Variables, dialect: Dialect) -> Any:
    def prefix(_: object, nodes: list[Element]) -> str:
        return page.prefixes.get(nodes[0], "")

    def rows(_: object, nodes: list[Any], number: float) -> list[TreeNode]:
        query = _query(Path(HERE, (written.row_steps[int(number)],)))
        inner = dialect._replace(in_foreach=True, at_element=True)
        scope = {CURRENT: [page.root], **values}
        parents = (node for node in nodes if isinstance(getattr(node, "tag", None), str))
        return [row for parent in parents for row in _nodes(query.evaluate(page, parent, scope, inner))]

    def split(_: object, text: str, separator: str) -> list[Element]:
        pieces = (piece.strip() for piece in text.split(separator or None))
        return to_variable(page, list(filter(None, pieces)))[0]

    return {(None, "split"): split, (None, "prefix"): prefix, (None, "rows"): rows}


class _Text(_Query):
    """``string(NODES)`` or ``normalize-space(NODES)`` as a whole expression, which follows BODED's text rule."""

    def __init__(self, call: Call) -> None:
        super().__init__(call)
        self._argument = _query(call.arguments[0])
        self._squashes = call.name == "normalize-space"

    def evaluate(self, page: Page, context: Element, values: _Variables, dialect: Dialect) -> XPathValue:
        nodes = self._argument.evaluate(page, context, values, dialect)
        if not isinstance(nodes, list):
            return super().evaluate(page, context, values, dialect)
        text = value_of(page, nodes[0]) if nodes else ""
        return squash(text) if self._squashes else text


class _Count(_Query):
    def __init__(self, call: Call) -> None:
        super().__init__(call)
        self._nodes = _query(call.arguments[0])

    def evaluate(self, page: Page, context: Element, values: _Variables, dialect: Dialect) -> XPathValue:
        return float(len(_nodes(self._nodes.run(page, context, values, dialect))))


class _Union(_Query):
    def __init__(self, union: Operation) -> None:
        super().__init__(union)
        self._branches = list(map(_query, union.operands))

    def evaluate(self, page: Page, context: Element, values: _Variables, dialect: Dialect) -> XPathValue:
        groups = [branch.run(page, context, values, dialect) for branch in self._branches]
        lists = [group for group in groups if isinstance(group, list)]
        if len(lists) == len(groups) and sum(map(len, lists)) > _BATCH:
            nodes = merge(page, lists)
            if nodes is not None:
                return nodes
        return super().evaluate(page, context, values, dialect)


class _LongPath(_Query):
    """A path such as ``//TR//A``, whose later steps start from a batch of elements at a time."""

    def __init__(self, path: Path, cut: int) -> None:
        super().__init__(path)
        self._head = _Query(Path(path.start, path.steps[:cut]))
        self._rest = _query(Path(Variable(_START), path.steps[cut:]))

    def evaluate(self, page: Page, context: Element, values: _Variables, dialect: Dialect) -> XPathValue:
        starts = _nodes(self._head.run(page, context, values, dialect))
        batches = (starts[first : first + _BATCH] for first in range(0, len(starts), _BATCH))
        found = (self._rest.evaluate(page, context, {**values, _START: each}, dialect) for each in batches)
        nodes = merge(page, map(_nodes, found))
        return super().evaluate(page, context, values, dialect) if nodes is None else nodes
