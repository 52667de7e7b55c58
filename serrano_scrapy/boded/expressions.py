"""What attributes hold: selectors, and text with {{names}} in it."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import quote

from serrano_scrapy.boded.outline import Tail
from serrano_scrapy.dom.css import Css
from serrano_scrapy.dom.page import Element, Page
from serrano_scrapy.dom.reading import TreeNode
from serrano_scrapy.dom.xpath import XPath
from serrano_scrapy.dom.xpath_nodes import TreeText, is_node
from serrano_scrapy.dom.xpath_syntax import Path, parse, parts_of

PLACEHOLDER = re.compile(r"\{\{\s*([^{}\s]+)\s*\}\}")


@dataclass(frozen=True)
class Selector:
    query: XPath | Css

    @property
    def source(self) -> str:
        return self.query.source

    @property
    def names(self) -> frozenset[str]:
        return self.query.variables if isinstance(self.query, XPath) else frozenset()

    @property
    def is_css(self) -> bool:
        return isinstance(self.query, Css)

    @property
    def needs_layout(self) -> bool:
        return isinstance(self.query, Css) and self.query.needs_layout

    @cached_property
    def reads_page(self) -> bool:
        """Unlike url(), a variable or a constant."""
        return (
            isinstance(self.query, Css)
            or self.reads_file
            or any(isinstance(part, Path) for part in parts_of(parse(self.source)))
        )

    @property
    def stands_alone(self) -> bool:
        """It needs nothing but the page."""
        return not (self.names or self.reads_file or self.takes_screenshot)

    @property
    def gives_node_text(self) -> bool:
        return isinstance(self.query, XPath) and self.query.gives_node_text

    @property
    def reads_file(self) -> bool:
        return isinstance(self.query, XPath) and "file" in self.query.functions

    @property
    def takes_screenshot(self) -> bool:
        return isinstance(self.query, XPath) and "screenshot" in self.query.functions

    def __call__(self, page: Page, node: Any, variables: Mapping[str, Any], files: Mapping[str, str] | None) -> Any:
        """A list of nodes, or one value."""
        if isinstance(self.query, Css):
            return self.query.nodes(page, owner(node) if is_node(node) else None)
        found = self.query(page, node, variables, files)
        if isinstance(found, float):
            return None if not math.isfinite(found) else int(found) if found.is_integer() else found
        return found


@dataclass(frozen=True)
class Template:
    source: str

    @property
    def names(self) -> list[str]:
        return PLACEHOLDER.findall(self.source)

    def fill(self, text_of: Callable[[str], str], is_url: bool = False) -> str:
        def text(found: re.Match[str]) -> str:
            value = text_of(found[1])
            return quote(value, safe="") if is_url and found.start() else value

        return PLACEHOLDER.sub(text, self.source.strip() if is_url else self.source)


def owner(node: TreeNode) -> Element:
    """The element that a node is, or that holds it."""
    if not isinstance(node, str):
        return node
    assert isinstance(node, TreeText)
    parent = node.getparent()
    holder = parent.getparent() if parent is not None and node.is_tail else parent
    assert holder is not None
    return holder


def anchor(node: TreeNode) -> Any:
    """What marks a node's place in its record: an element or a Tail. None for the white space between tags."""
    if not isinstance(node, TreeText) or (element := node.getparent()) is None:
        return node
    if node.is_tail:
        return None if node.isspace() else Tail(element)
    return None if node.is_text and node.isspace() and len(element) else element
