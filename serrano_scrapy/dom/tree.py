"""The lxml tree that holds a page, and its limits.

HTML and the live DOM both reach lxml as XML text, because its C parser builds nodes many times
faster than Python can. The content of a ``<template>`` is a processing instruction inside it,
percent-encoded, where selectors and text do not see it. A host holds the children of its shadow root,
then another processing instruction, then its own children.
"""

from lxml import etree

from serrano_scrapy.errors import PageError

Element = etree._Element  # lxml documents this class, despite its name.

MAX_PAGE_SIZE = 128 * 1024 * 1024
MAX_ELEMENTS = 2_000_000
MAX_DEPTH = 2048  # libxml2's own limit.

TEMPLATE_CONTENT = "content"
SHADOW_END = "shadow-end"

_SMALLEST_ELEMENT = len("<a/>")


def check_size(size: int) -> None:
    if size > MAX_PAGE_SIZE:
        raise PageError(f"the page is larger than the limit of {MAX_PAGE_SIZE // 2**20} MB")


def check_count(count: float) -> None:
    if count > MAX_ELEMENTS:
        raise PageError(f"the page has more elements than the limit of {MAX_ELEMENTS:,}")


def check_tree(root: Element, size: int) -> None:
    """Checks the element count of a tree read from `size` characters of XML."""
    if size > MAX_ELEMENTS * _SMALLEST_ELEMENT:
        check_count(sum(1 for _ in root.iter("*")))


def build(xml: str, *, trusted: bool) -> Element:
    """Parses XML that this package wrote.

    If it is `trusted` to be well nested, the parser is lenient, which lets references to control
    characters through. Otherwise any fault, or a depth over 256, raises XMLSyntaxError.
    """
    parser = etree.XMLParser(recover=trusted, huge_tree=trusted, collect_ids=False, resolve_entities=False)
    root = etree.fromstring(xml.encode(), parser)
    check_tree(root, len(xml))
    return root
