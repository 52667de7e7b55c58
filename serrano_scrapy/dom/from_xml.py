"""An XML document to a tree without namespaces."""

import re
from typing import Any

from lxml import etree
from w3lib.encoding import resolve_encoding

from serrano_scrapy.dom.names import tree_name
from serrano_scrapy.dom.tree import MAX_DEPTH, Element, check_size, check_tree
from serrano_scrapy.errors import PageError

_LEADING_SPACE = re.compile(rb"\A(?:\xef\xbb\xbf)?\s+(?=<[^\0])")
_DECLARATION = re.compile(rb"""<\?xml\s[^>]*?encoding\s*=\s*["']([\w.:-]+)[^>]*>""")
_ENTITY = re.compile(rb"&(?!#|(?:amp|lt|gt|quot|apos);)")


class _NoFiles(etree.Resolver):
    """Without `collect_ids`, libxml2 would load the DTD that a document names, even from the disk."""

    def resolve(self, url: str, public_id: str, context: Any) -> Any:  # type: ignore[override]
        return self.resolve_string("", context, base_url=url)


class XmlReader(etree.XMLParser):
    """Reads one document. lxml keeps it with the tree, so any element leads to the names as they were sent."""

    def __init__(self, *, recover: bool) -> None:
        super().__init__(recover=recover, resolve_entities=False, no_network=True, huge_tree=True, collect_ids=False)
        self.resolvers.add(_NoFiles())
        self.spellings: dict[str, str] = {}

    def rename(self, name: str) -> str:
        local = name.rpartition("}")[2].rpartition(":")[2]
        self.spellings.setdefault(tree_name(local), local)
        return tree_name(local)


def parse_xml(body: bytes) -> tuple[Element, dict[Element, str]]:
    """The root element, and the lower-case prefix of each element that had one."""
    check_size(len(body))
    root, reader = _read(_in_unicode(_LEADING_SPACE.sub(b"", body)))
    check_tree(root, len(body))
    if root.getroottree().docinfo.internalDTD is not None:
        # lxml expands an entity when an attribute is read, so make each reference plain text first.
        root, reader = _read(_ENTITY.sub(b"&amp;", etree.tostring(root, encoding="utf-8")))
    etree.strip_elements(root, etree.ProcessingInstruction, with_tail=False)
    prefixes = {}
    for element in root.iter("*"):
        if prefix := element.prefix or element.tag.rpartition("}")[2].rpartition(":")[0]:
            prefixes[element] = prefix.lower()
        element.tag = reader.rename(element.tag)
        if attributes := element.items():
            element.attrib.clear()
            # Of href and xlink:href, the one without a prefix keeps the name.
            for name, value in sorted(attributes, key=lambda pair: ":" in pair[0] or "}" in pair[0]):
                key = reader.rename(str(name))
                if element.get(key) is None:
                    element.set(key, value)
    etree.cleanup_namespaces(root)
    return root, prefixes


def _in_unicode(body: bytes) -> bytes:
    """Decodes by the browser's table of encodings, which differs from libxml2's."""
    declaration = _DECLARATION.match(body)
    codec = declaration and resolve_encoding(declaration[1].decode())
    if not declaration or not codec:
        return body
    try:
        # A declaration that could be read as ASCII is not in UTF-16, whatever it says.
        return body[declaration.end() :].decode("utf-8" if codec.startswith("utf") else codec, "replace").encode()
    except LookupError, UnicodeError:  # Python has codecs that are not for text.
        return body


def _read(body: bytes) -> tuple[Element, XmlReader]:
    reader = XmlReader(recover=False)
    try:
        return etree.fromstring(body, reader), reader
    except etree.XMLSyntaxError as error:
        # An undeclared prefix is no fault where namespaces are ignored. Anything else would lose data silently.
        if reader.error_log and all(entry.domain_name == "NAMESPACE" for entry in reader.error_log):
            reader = XmlReader(recover=True)
            return etree.fromstring(body, reader), reader
        if "Excessive depth" in error.msg:
            raise PageError(f"the page is nested deeper than the limit of {MAX_DEPTH:,}") from None
        raise PageError(f"the page is not well-formed XML: {error.msg}") from None
