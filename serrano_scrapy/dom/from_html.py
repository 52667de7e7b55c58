"""HTML to the tree that a browser with scripting builds.

lexbor parses to the standard. Its serialisation is nearly XML, so `_patch` mends the few places
where it is not. The rare page on which that is ambiguous is written node by node, by `_write`.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from urllib.parse import quote

from lxml import etree
from selectolax.lexbor import LexborHTMLParser, LexborNode

from serrano_scrapy.dom.names import tree_comment, tree_name
from serrano_scrapy.dom.tree import MAX_ELEMENTS, SHADOW_END, TEMPLATE_CONTENT, Element, build, check_count, check_size

VOID = frozenset({
    "area", "base", "basefont", "bgsound", "br", "col", "embed", "frame", "hr", "img", "input", "keygen", "link",
    "meta", "param", "source", "track", "wbr",
})  # fmt: skip
RAW_TEXT = frozenset({"iframe", "noembed", "noframes", "noscript", "plaintext", "script", "style", "xmp"})
_SHADOW_HOSTS = frozenset({
    "article", "aside", "blockquote", "body", "div", "footer", "h1", "h2", "h3", "h4", "h5", "h6", "header", "main",
    "nav", "p", "section", "span",
})  # fmt: skip

# Chromium's parser makes an element below this depth a sibling of its parent.
_BROWSER_DEPTH = 513

_SPECIAL = "|".join(sorted(VOID | RAW_TEXT | {"template"}))
_PLAIN_NAME = "[a-z][a-z0-9-]*+"
_PLAIN_ATTRIBUTES = rf'(?: (?!xmlns=){_PLAIN_NAME}="[^"\t\n]*+")*+'
# All that is XML already, then the next thing that is not.
_TOKEN = re.compile(
    rf"((?:[^<]++|</(?!template>){_PLAIN_NAME}>|<(?!(?:{_SPECIAL})[ >]){_PLAIN_NAME}{_PLAIN_ATTRIBUTES}>)*+)"
    rf"(?:(<(?:{'|'.join(sorted(VOID))}){_PLAIN_ATTRIBUTES})>"
    r"|<!--(.*?)-->|<(\?[^>]*+)>|</([^>]++)>|<([^ >]++)([^>]*+)>|\Z)",
    re.DOTALL,
)
_ATTRIBUTE = re.compile(r' (.[^=]*)="([^"]*)"', re.DOTALL)
# In SVG and MathML these are ordinary elements, which the serialisation does not show.
_FOREIGN_LOOKALIKE = f":is({','.join(sorted(RAW_TEXT))}) > *, :is(svg, math) template"
_UNSAFE_IN_TEXT = re.compile("[&<>\x00-\x08\x0b-\x1f\ufffe\uffff]")
_UNSAFE_IN_VALUE = re.compile('[&<"\x00-\x1f\ufffe\uffff]')
_SURROGATE = re.compile("[\ud800-\udfff]")


class _AmbiguousError(Exception):
    """The serialisation does not tell the tree."""


def parse_html(text: str) -> Element:
    """The root element of the document `text`."""
    document = LexborHTMLParser(_encode(text.removeprefix("\ufeff")), scripting=True)
    root = document.root
    assert root is not None  # The standard gives every document one.
    html = root.html or ""
    if len(html) > MAX_ELEMENTS * len("<br>"):
        check_count(html.count("<") - html.count("</"))
    if not (("<svg" in html or "<math" in html) and document.css_first(_FOREIGN_LOOKALIKE)):
        with suppress(_AmbiguousError, etree.XMLSyntaxError):
            return build(_patch(html), trusted=False)
    return build(_write([root], shadows=True), trusted=True)


def parse_children(html: str, tag: str, namespace: str) -> Element:
    """A holder of the nodes that ``innerHTML = html`` makes in a `tag` element."""
    parser = LexborHTMLParser(
        _encode(html), is_fragment=True, fragment_tag=tag, fragment_namespace=namespace, scripting=True
    )
    return build(f"<holder>{_write(_siblings(parser.root), shadows=False)}</holder>", trusted=True)


def _encode(text: str) -> bytes:
    check_size(len(text))
    try:
        return text.encode()
    except UnicodeEncodeError:
        return _SURROGATE.sub("\ufffd", text).encode()


def _patch(html: str) -> str:
    """Turns lexbor's serialisation into XML."""
    out: list[str] = []
    templates: list[tuple[int, int]] = []  # Where the content of each open one starts, in `out` and in `html`.
    start_tags: dict[tuple[str, str], str] = {}
    position = 0
    while position < len(html):
        token = _TOKEN.match(html, position)
        if token is None:
            raise _AmbiguousError
        plain, void, comment, instruction, end, name, attributes = token.groups()
        position = token.end()
        out.append(plain.replace("&nbsp;", "\xa0"))
        if void:
            out.append(void.replace("&nbsp;", "\xa0") + "/>")
        elif name:
            if (name, attributes) not in start_tags:
                start_tags[name, attributes] = _patch_start_tag(name, attributes)
            out.append(start_tags[name, attributes])
            if name in RAW_TEXT:
                start, position = position, html.find(f"</{name}>", position)
                text = html[start:position]
                # After "<!--" and "<script", a script may hold its own end tag. So may any <plaintext>.
                if position < 0 or name == "plaintext" or ("<!--" in text and "<script" in text.lower()):
                    raise _AmbiguousError
                out.append(text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;"))
            elif name == "template":
                if "shadowrootmode" in attributes:
                    raise _AmbiguousError
                templates.append((len(out), position))
        elif end:
            if end == "template" and templates:
                kept, start = templates.pop()
                out[kept:] = [_template_content(html[start : token.end(1)])]
            out.append(f"</{tree_name(end)}>")
        elif comment is not None or instruction:
            out.append(f"<!--{tree_comment(instruction or comment)}-->")
    return "".join(out).replace("\r", "&#13;")


def _patch_start_tag(name: str, attributes: str) -> str:
    pairs = "".join([f' {tree_name(key)}="{value}"' for key, value in _ATTRIBUTE.findall(attributes)])
    pairs = pairs.replace("&nbsp;", "\xa0").replace("\n", "&#10;").replace("\t", "&#9;")
    return f"<{tree_name(name)}{pairs}{'/' if name in VOID else ''}>"


def _template_content(html: str) -> str:
    return f"<?{TEMPLATE_CONTENT} {quote(html, safe='')}?>" if html else ""


def _write(nodes: Iterable[LexborNode], *, shadows: bool) -> str:
    """Writes `nodes` as XML. With `shadows`, declarative shadow roots take effect."""
    out: list[str] = []
    stack: list[tuple[Iterator[LexborNode | str], str]] = [(iter(nodes), "")]
    while stack:
        node = next(stack[-1][0], None)
        if node is None:
            out.append(stack.pop()[1])
        elif isinstance(node, str):
            out.append(node)
        elif node.is_text_node:
            out.append(_text(node))
        elif node.is_element_node:
            name = tree_name(node.tag or "")
            attributes = {tree_name(key): value or "" for key, value in node.attributes.items()}
            pairs = [f' {key}="{_UNSAFE_IN_VALUE.sub(_reference, value)}"' for key, value in attributes.items()]
            out.append(f"<{name}{''.join(pairs)}>")
            if name == "template" and node.first_child is None:
                out += [_template_content(content.html or "") for content in node.template_fragments()[:1]]
            if len(stack) >= _BROWSER_DEPTH:
                children = list(_siblings(node.first_child))
                out += [_text(child) for child in children if child.is_text_node] + [f"</{name}>"]
                stack.append((iter([child for child in children if not child.is_text_node]), ""))
                continue
            hosts = shadows and (name in _SHADOW_HOSTS or "-" in name)
            stack.append((iter(_composed_children(node)) if hosts else _siblings(node.first_child), f"</{name}>"))
        else:
            markup = node.html or ""
            out.append(f"<!--{tree_comment(markup[4:-3] if node.is_comment_node else markup[1:-1])}-->")
    return "".join(out)


def _text(node: LexborNode) -> str:
    return _UNSAFE_IN_TEXT.sub(_reference, node.text_content or "")


def _reference(character: re.Match[str]) -> str:
    return f"&#{ord(character[0]) or 0xFFFD};"


def _siblings(node: LexborNode | None) -> Iterator[LexborNode]:
    while node is not None:
        yield node
        node = node.next


def _composed_children(host: LexborNode) -> list[LexborNode | str]:
    """The children of the host's declarative shadow root, the markup that ends them, then its own."""
    children: list[LexborNode | str] = list(_siblings(host.first_child))
    for position, child in enumerate(_siblings(host.first_child)):
        mode = (child.attributes.get("shadowrootmode") or "").lower() if child.tag == "template" else ""
        if mode in ("open", "closed"):
            del children[position]
            shadow = [node for content in child.template_fragments()[:1] for node in _siblings(content.first_child)]
            return [*shadow, f"<?{SHADOW_END}?>", *children]
    return children
