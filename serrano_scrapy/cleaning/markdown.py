"""An element as Markdown, with absolute links and without what its markup hides."""

from html import escape

lazy from markdownify import ATX, markdownify

from serrano_scrapy.dom.from_html import VOID
from serrano_scrapy.dom.page import Element, Page
from serrano_scrapy.dom.reading import TreeNode, is_concealed, plain_text
from serrano_scrapy.dom.slots import Edge, Words, walk
from serrano_scrapy.errors import PageError

_LINKS = ("href", "src")
_KEPT = (*_LINKS, "alt", "title", "start", "colspan")


def markdown(page: Page, node: TreeNode) -> str:
    if isinstance(node, str) or not isinstance(node.tag, str):
        return plain_text(page, node)
    parts: list[Words | Edge] = [Edge(node, True), *walk(node, is_concealed), Edge(node, False)]
    if node.tag in ("td", "th", "li", "dd"):  # On its own, it is no part of a table or a list.
        parts = parts[1:-1]
    html = "".join(escape(part.text) if isinstance(part, Words) else _tag(page, *part) for part in parts)
    try:
        return str(markdownify(html, heading_style=ATX, bullets="-", table_infer_header=True)).strip()
    except RecursionError:
        raise PageError(f"the <{node.tag}> is nested too deeply to be written as Markdown") from None


def _tag(page: Page, element: Element, is_start: bool) -> str:
    if not is_start:
        return "" if element.tag in VOID else f"</{element.tag}>"
    values = {name: value for name in _KEPT if (value := element.get(name)) is not None}
    values |= {name: page.absolute(values[name]) for name in _LINKS if name in values}
    attributes = "".join(f' {name}="{escape(value)}"' for name, value in values.items())
    return f"<{element.tag}{attributes}>"
