"""An XML Schema for scripts, made from the tables that the reader uses.

It is for editors. It cannot check selectors or the names of services, and knows one spelling of each name.
"""

from inspect import getdoc

from lxml import etree

from serrano_scrapy.boded.attributes import Declared, declared
from serrano_scrapy.boded.script_reader import Init, Root
from serrano_scrapy.boded.steps import STEPS, LoginStep, Service
from serrano_scrapy.dom.tree import Element

XS = "http://www.w3.org/2001/XMLSchema"
ANY_NUMBER = {"minOccurs": "0", "maxOccurs": "unbounded"}


def xml_schema() -> str:
    schema = etree.Element(f"{{{XS}}}schema", nsmap={"xs": XS})
    for name, kind in {"BODED": Root, "INIT": Init, "SERVICE": Service, "LOGIN": LoginStep, **STEPS}.items():
        element = _add(schema, "element", name=name)
        _document(element, getdoc(kind))
        content = _add(element, "complexType")
        if kind is Root:
            parts = _add(content, "sequence")
            _add_services(parts)
            _add(parts, "element", ref="INIT")
            _add_services(parts)
        elif getattr(kind, "holds_steps", False):
            _add(content, "group", ref="step", **ANY_NUMBER)
        for each in declared(kind):
            _attributes(content, each)
    steps = _add(_add(schema, "group", name="step"), "choice")
    for name in STEPS:
        _add(steps, "element", ref=name)
    return etree.tostring(schema, encoding="unicode", pretty_print=True)


def _add_services(parts: Element) -> None:
    choice = _add(parts, "choice", **ANY_NUMBER)
    for name in ("SERVICE", "LOGIN"):
        _add(choice, "element", ref=name)


def _attributes(content: Element, field: Declared) -> None:
    for name, kind in field.spellings.items():
        attribute = _add(content, "attribute", name=name)
        if len(field.spellings) > 1:  # XML Schema 1.0 has no choice between attributes
            _document(attribute, f"Give {'one' if field.required else 'at most one'} of {', '.join(field.spellings)}.")
        elif field.required:
            attribute.set("use", "required")
        if kind.choices:
            values = _add(_add(attribute, "simpleType"), "restriction", base="xs:token")
            for choice in kind.choices:
                _add(values, "enumeration", value=choice)
        else:
            attribute.set("type", f"xs:{kind.schema_type}")


def _document(part: Element, text: str | None) -> None:
    _add(_add(part, "annotation"), "documentation").text = text


def _add(parent: Element, tag: str, **attributes: str) -> Element:
    return etree.SubElement(parent, f"{{{XS}}}{tag}", attributes)
