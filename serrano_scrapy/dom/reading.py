"""What a node reads as: its text, what a person sees of it, its markup or its link."""

from serrano_scrapy.dom.css_tree import text_content
from serrano_scrapy.dom.forms import is_text_field
from serrano_scrapy.dom.layout import hides, inline_style
from serrano_scrapy.dom.names import written_comment
from serrano_scrapy.dom.page import Element, Page
from serrano_scrapy.dom.serialize import outer_html
from serrano_scrapy.dom.slots import Edge, Words, walk
from serrano_scrapy.dom.text import is_silent, joined, squash, text_of, text_without
from serrano_scrapy.dom.xpath_nodes import TreeText

type TreeNode = Element | str  # A string is an attribute or a text node, which lxml lets name its element.

FIELDS = ("input", "textarea", "select")
_LINK_ATTRIBUTES = ("href", "src", "xlink_x3a_href")
_AS_WRITTEN = frozenset({"script", "input", "textarea"})


def is_as_written(page: Page, node: TreeNode) -> bool:
    """Whether white space is part of the node's value: it is an attribute, a script or a text field."""
    if isinstance(node, TreeText):
        parent = node.getparent()
        return node.is_attribute or (node.is_text and parent is not None and is_as_written(page, parent))
    if isinstance(node, str) or page.is_xml:
        return False
    return node.tag == "script" or is_text_field(node)


def plain_text(page: Page, node: TreeNode) -> str:
    if isinstance(node, str):
        return str(node) if is_as_written(page, node) else squash(node)
    if node.tag in _AS_WRITTEN and is_as_written(page, node):
        return node.text or "" if node.tag == "script" else page.value(node)
    return text_of(node)


def source_text(page: Page, node: TreeNode) -> str:
    """With its white space, as data in a page needs it."""
    if isinstance(node, str):
        return str(node)
    if is_as_written(page, node):
        return plain_text(page, node)
    return text_content(node) if isinstance(node.tag, str) else written_comment(node.text)


def markup(page: Page, node: TreeNode) -> str:
    return str(node) if isinstance(node, str) else outer_html(node)


def link(page: Page, node: TreeNode) -> str:
    """As written: the element's own, else the first inside it. Empty if there is none."""
    if isinstance(node, str):
        return str(node) or page.absolute("")
    for element in (node, *node.iterdescendants("a", "img")):
        for name in _LINK_ATTRIBUTES:
            if (found := element.get(name)) is not None:
                return found or page.absolute("")
    return text_of(node) if page.is_xml else ""  # A sitemap's <loc> holds its link as text.


def is_concealed(element: Element) -> bool:
    """By its own markup."""
    return is_silent(element) or hides(element) or inline_style(element, "visibility") == "hidden"


def unconcealed_text(page: Page, node: TreeNode) -> str:
    """Without what the markup inside the node hides, whether or not the node is shown itself."""
    if isinstance(node, str):
        return plain_text(page, node)
    if node.tag in FIELDS and not page.is_xml:
        return field_text(page, node)
    return text_without(node, is_concealed) if len(node) else plain_text(page, node)


def is_seen(page: Page, element: Element) -> bool:
    """Whether a person sees the element's own text, or the field that it is."""
    if page.boxes is not None:
        return element in page.boxes
    return not is_concealed(element) and not any(map(is_concealed, element.iterancestors()))


def shown_text(page: Page, node: TreeNode) -> str:
    """The text that a person sees, with the values of fields."""
    if isinstance(node, TreeText) and (parent := node.getparent()) is not None and not node.is_attribute:
        holder = parent.getparent() if node.is_tail else parent
        return squash(node) if holder is None or is_seen(page, holder) else ""
    if isinstance(node, str) or not isinstance(node.tag, str):
        return plain_text(page, node)
    if node.tag in FIELDS:
        return field_text(page, node) if is_seen(page, node) else ""
    if page.boxes is None and not is_seen(page, node):
        return ""
    return joined(part for each in walk(node, is_silent if page.boxes else is_concealed) for part in _shown(page, each))


def _shown(page: Page, part: Words | Edge) -> list[Words | Edge]:
    if isinstance(part, Edge):
        field = part.element
        if part.is_start and field.tag in FIELDS and (page.boxes is None or field in page.boxes):
            return [Words(field, f" {field_text(page, field)} ")]
        return [part]
    if part.owner.tag in ("textarea", "option"):  # `field_text` has given what they show
        return []
    return [part] if page.boxes is None or part.owner in page.boxes or part.text.isspace() else []


def field_text(page: Page, field: Element) -> str:
    """A text field's value, or the labels of the options that are picked."""
    if field.tag == "select":
        picked = filter(page.selected, field.iter("option"))
        return ", ".join(option.get("label") or text_of(option) for option in picked)
    return page.value(field) if is_text_field(field) else ""
