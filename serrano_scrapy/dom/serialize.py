"""The DOM's ``outerHTML`` and ``innerHTML``, for reading and for setting."""

from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import unquote

from lxml import etree
from selectolax.lexbor import LexborHTMLParser

from serrano_scrapy.dom.from_html import RAW_TEXT, VOID, parse_children
from serrano_scrapy.dom.from_xml import XmlReader
from serrano_scrapy.dom.names import storable, written_comment, written_name
from serrano_scrapy.dom.tree import Element

# The elements of each foreign namespace whose children are HTML again.
_HTML_INSIDE = {"svg": {"foreignobject", "desc", "title"}, "math": {"mi", "mo", "mn", "ms", "mtext"}}


def outer_html(element: Element) -> str:
    return _serialize([element], _namespace_inside(element.getparent()), element)


def inner_html(element: Element) -> str:
    namespace = _namespace_of(element, _namespace_inside(element.getparent()))
    is_raw = namespace == "html" and element.tag in RAW_TEXT and not isinstance(_reader(element), XmlReader)
    text = element.text or ""
    return (text if is_raw else _escape(text)) + _serialize(element, _namespace_inside(element), element)


def parse_fragment(html: str, context_element: Element) -> list[Element | str]:
    """The nodes that ``context_element.innerHTML = html`` makes, in order. Text is a string; no node has a tail."""
    namespace = _namespace_of(context_element, _namespace_inside(context_element.getparent()))
    tag = _spelling(context_element.tag, namespace, False)
    holder = parse_children(html, tag, namespace)
    nodes: list[Element | str] = [storable(holder.text)] if holder.text else []
    for child in list(holder):
        nodes += [child, storable(child.tail)] if child.tail else [child]
        child.tail = None
        holder.remove(child)
    return nodes


def _serialize(nodes: Iterable[Element], namespace: str, start: Element) -> str:
    """Writes `nodes`, each but `start` with its tail."""
    reader = _reader(start)
    sent = reader.spellings if isinstance(reader, XmlReader) else None
    out: list[str] = []
    stack = [(iter(nodes), namespace, "")]
    while stack:
        siblings, namespace, _ = stack[-1]
        for node in siblings:
            tag = node.tag
            tail = _escape(node.tail) if node.tail and node is not start else ""
            if not isinstance(tag, str):
                text = f"<!--{written_comment(node.text)}-->" if tag is etree.Comment else unquote(node.text or "")
                out += (text, tail)
                continue
            own = _namespace_of(node, namespace) if sent is None else "xml"
            name = sent.get(tag, tag) if sent else _spelling(tag, own, False)
            out += ("<", name)
            for key, value in node.items():
                key = sent.get(str(key), key) if sent else _spelling(key, own, True)
                out += (" ", str(key), '="', _escape(str(value)).replace('"', "&quot;"), '"')
            if own == "html" and tag in VOID:
                out += (">", tail)
                continue
            text = node.text or ""
            out += (">", text if own == "html" and tag in RAW_TEXT else _escape(text))
            if len(node):
                stack.append((iter(node), _namespace_below(node, own), f"</{name}>{tail}"))
                break
            out += ("</", name, ">", tail)
        else:
            out.append(stack.pop()[2])
    markup = "".join(out)
    return markup if sent is None else markup.replace("&nbsp;", "\xa0")


def _reader(element: Element) -> object:
    return element.getroottree().parser


def _escape(text: str) -> str:
    return text.replace("&", "&amp;").replace("\xa0", "&nbsp;").replace("<", "&lt;").replace(">", "&gt;")


def _namespace_of(element: Element, around: str) -> str:
    return element.tag if around == "html" and element.tag in _HTML_INSIDE else around


def _namespace_below(element: Element, own: str) -> str:
    if own == "html" or element.tag in _HTML_INSIDE.get(own, ()):
        return "html"
    if element.tag == "annotation-xml":
        holds_html = element.get("encoding", "").lower() in ("text/html", "application/xhtml+xml")
        return "html" if holds_html or element.find("svg") is not None else own
    return own


def _namespace_inside(element: Element | None) -> str:
    """The namespace that the parser gives to the children of `element`. The tree itself has none."""
    namespace = "html"
    if element is not None:
        for each in reversed([element, *element.iterancestors()]):
            namespace = _namespace_below(each, _namespace_of(each, namespace))
    return namespace


@lru_cache(maxsize=4096)
def _spelling(name: str, namespace: str, is_attribute: bool) -> str:
    """A name as a browser writes it. lexbor has the standard's tables for ``viewBox`` and the like."""
    name = written_name(name)
    if namespace == "html" or not (name.isascii() and name.isalpha()):
        return name
    markup = f"<{namespace}><g {name}>" if is_attribute else f"<{namespace}><{name}>"
    outer = LexborHTMLParser(markup).css_first(namespace)
    node = outer.first_child if outer else None
    if node is None:
        return name
    return next(iter(node.attributes), name) if is_attribute else node.tag or name
