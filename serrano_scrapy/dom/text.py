"""BODED's text rule."""

import re
from collections.abc import Callable, Iterable

from lxml import etree

from serrano_scrapy.dom.names import written_comment
from serrano_scrapy.dom.slots import Edge, Words, is_shadow_end, walk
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
_TRIMMINGS = re.compile(r"\[\w{1,3}\]|[\u00ad\u200b]|[:\uff1a*\u2020\u2021\u2190-\u21ff\u25a0-\u25ff\ue000-\uf8ff]")
_UNUSUAL = frozenset({*_SILENT, "slot", etree.Comment, etree.PI, etree.Entity})


def squash(string: str) -> str:
    """Trims `string`, and makes each run of white space one space."""
    return " ".join(string.split())


def wording(caption: str) -> str:
    """A heading or label as it is compared: without letter case, footnote marks, colons and arrows."""
    return squash(_TRIMMINGS.sub("", caption.casefold())) or caption.strip()


def text_of(node: Element) -> str:
    """The squashed text of an element, without scripts and styles in it; ``<br>`` and block edges are spaces."""
    if node.tag == "slot":
        return text_without(node, is_silent)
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
            if tag in _UNUSUAL:
                if tag == "slot" or is_shadow_end(child):
                    return text_without(node, is_silent)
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


def is_silent(element: Element) -> bool:
    return element.tag in _SILENT


def text_without(element: Element, is_left_out: Callable[[Element], bool]) -> str:
    """As `text_of`, which is quicker where no slot is filled."""
    return joined(walk(element, is_left_out))


def joined(parts: Iterable[Words | Edge]) -> str:
    return squash(
        "".join(part.text if isinstance(part, Words) else " " * (part.element.tag in BLOCKS) for part in parts)
    )
