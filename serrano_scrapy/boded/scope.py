"""The variables and nodes that a step sees."""

from dataclasses import dataclass, field
from typing import Any

from serrano_scrapy.boded.expressions import owner
from serrano_scrapy.dom.page import Element, Page
from serrano_scrapy.dom.xpath_nodes import is_node
from serrano_scrapy.state.branch import Turn

AROUND = "."  # among a scope's nodes: the element around a FOREACH that goes through values


@dataclass
class Scope:
    variables: dict[str, Any]
    nodes: dict[str, Any]  # of FOREACHes, by name; those of numbers, rows and lists are plain values
    node: Any = None
    lists: dict[str, list[Element] | None] = field(default_factory=dict)  # set in this block, with their elements
    turn: Turn = field(default_factory=Turn)
    page: Page | None = None  # that the nodes were last looked for in
    defaults: dict[str, Any] = field(default_factory=dict)  # for the records that lack a value of a list
    outer: set[str] = field(default_factory=set)  # variables from outside the `into` around this block
    condition_held: bool = False  # of the last IF

    @property
    def element(self) -> Element | None:
        """That `css` searches in."""
        return None if self.node is None else owner(self.node) if is_node(self.node) else self.nodes.get(AROUND)

    def inside(self, node: Any, name: str) -> Scope:
        nodes = self.nodes | {name: node} if name else dict(self.nodes)
        nodes.pop(AROUND, None)
        if not is_node(node):
            node = "" if node is None else node
            if (around := self.element) is not None:
                nodes[AROUND] = around
        return Scope(dict(self.variables), nodes, node, {}, self.turn, self.page, outer=set(self.outer))

    def set(self, name: str, value: Any, owners: list[Element] | None, default: Any = None) -> None:
        self.variables[name] = value
        self.nodes.pop(name, None)
        self.outer.discard(name)
        self.lists.pop(name, None)
        if isinstance(value, list):
            self.lists[name], self.defaults[name] = owners, default

    def public(self) -> dict[str, Any]:
        return {name: value for name, value in self.variables.items() if name[0] != "_" and name not in self.outer}
