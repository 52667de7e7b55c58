"""Where an event on an element really goes: to the link around it, or to the field that it labels."""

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


def is_password(element: Element) -> bool:
    fields = [element]
    if element.tag == "label":
        named = (each for each in element.getroottree().iter("input") if each.get("id") == element.get("for", " "))
        fields = [*element.iter("input"), *named]
    return any(field.get("type", "").lower() == "password" for field in fields)
