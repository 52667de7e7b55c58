"""A FOREACH's node as plain data, for a branch that runs elsewhere."""

from typing import Any

from lxml import etree

from serrano_scrapy.boded.expressions import owner
from serrano_scrapy.boded.replica import AnyReplica
from serrano_scrapy.dom.text import squash
from serrano_scrapy.dom.tree import build
from serrano_scrapy.dom.xpath_nodes import is_node
from serrano_scrapy.state.branch import PackedNode


def is_listed_value(node: Any) -> bool:
    """XPath gives a list's values as the attributes of a tree that is no part of the page."""
    holder = owner(node).getparent() if isinstance(node, str) and is_node(node) else None
    return holder is not None and holder.getparent() is None and holder is not holder.getroottree().getroot()


def pack_node(node: Any, replica: AnyReplica | None) -> PackedNode:
    """With `replica`, as a place in its page; else as a copy."""
    if not is_node(node):
        return {"value": node}
    element = owner(node)
    locator = replica.locator(element) if replica else None
    if isinstance(node, str) and not (locator and getattr(node, "is_attribute", False)):
        return {"text": str(node) if getattr(node, "is_attribute", False) else squash(node)}
    if locator:
        return {"locator": locator, "attribute": getattr(node, "attrname", None)}
    return {"xml": etree.tostring(element, encoding="unicode", with_tail=False)}


def unpack_node(packed: PackedNode, replica: AnyReplica) -> Any:
    if "value" in packed:
        return packed["value"]
    if "text" in packed:
        return packed["text"]
    if "xml" in packed:
        return build(packed["xml"], trusted=True)
    element = replica.find(packed["locator"])
    attributes: Any = element.xpath("@*[name()=$name]", name=packed["attribute"] or "")
    return attributes[0] if attributes else element
