"""BODED's text rule."""

from lxml import etree

from serrano_scrapy.dom.names import written_comment
from serrano_scrapy.dom.tree import Element

# With scripting on, a noscript holds unparsed markup that nobody sees.
_SILENT = frozenset({"script", "style", "noscript"})
BLOCKS = frozenset({
    "address", "article", "aside", "blockquote", "body", "br", "caption", "center", "dd", "details", "dialog", "dir",
    "div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6",
    "head", "header", "hgroup", "hr", "legend", "li", "listing", "main", "menu", "nav", "ol", "optgroup", "option",
    "p", "plaintext", "pre", "search", "section", "summary", "table", "tbody", "td", "tfoot", "th", "thead", "tr",
    "ul", "xmp",
})  # fmt: skip


def squash(string: str) -> str:
    """Trims `string`, and makes each run of white space one space."""
    return " ".join(string.split())


def text_of(node: Element) -> str:
    """The squashed text of an element, without scripts and styles in it; ``<br>`` and block edges are spaces."""
    if not len(node):
        text = node.text
        if text and node.tag is etree.Comment:
            text = written_comment(text)
        return " ".join(text.split()) if text else ""
    pieces = [node.text or ""]
    stack = [(iter(node), "")]  # Each open element's remaining children, and the text that follows it.
    while stack:
        for child in stack[-1][0]:
            tag, tail = child.tag, child.tail or ""
            if tag in _SILENT or not isinstance(tag, str):
                pieces.append(tail)
                continue
            edge = " " if tag in BLOCKS else ""
            if len(child):
                pieces += (edge, child.text or "")
                stack.append((iter(child), edge + tail))
                break
            pieces += (edge, child.text or "", edge, tail)
        else:
            pieces.append(stack.pop()[1])
    return " ".join("".join(pieces).split())
