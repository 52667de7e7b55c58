"""Which link a click on an element follows."""

from serrano_scrapy.dom.page import Element

CONTROLS = {"button", "input", "select", "textarea", "label", "summary"}


def link_around(element: Element) -> Element | None:
    """None if there is no link, or a control takes the click first."""
    for each in (element, *element.iterancestors()):
        if each.tag in ("a", "area") and each.get("href") is not None:
            return each
        if each.tag in CONTROLS and each.get("type") != "button" and each.xpath("boolean(ancestor::form)"):
            return None
    return None
