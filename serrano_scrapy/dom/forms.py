"""The state in which a browser starts a page's form controls."""

import re
from collections.abc import Iterator
from datetime import date
from decimal import ROUND_HALF_UP, Decimal
from itertools import islice

from serrano_scrapy.dom.tree import Element

_SPACE = " \t\n\f\r"
_NUMBER = re.compile(r"-?(?:[0-9]+|[0-9]*\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?")
_TIME = r"(?:[01][0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9](?:\.[0-9]{1,3})?)?"
_DAY = "(?P<day>[0-9]{4}-[0-9]{2}-[0-9]{2})"
_FORMATS = {
    "number": _NUMBER,
    "date": re.compile(_DAY),
    "datetime-local": re.compile(f"{_DAY}[T ]{_TIME}"),
    "month": re.compile("[0-9]{4,}-(?:0[1-9]|1[0-2])"),
    "time": re.compile(_TIME),
    "week": re.compile("[0-9]{4,}-W(?:0[1-9]|[1-4][0-9]|5[0-3])"),
}
# Not a conditional style, as in "disabled:grey" or "data-[disabled]:grey".
_DISABLED_CLASS = re.compile(r"(?<!\S)[\w-]*(?<!not-)disabled[\w-]*(?!\S)", re.IGNORECASE)
_CONTROLS = frozenset({"button", "fieldset", "input", "optgroup", "option", "select", "textarea"})


def input_type(element: Element) -> str:
    return element.get("type", "text").lower()


def is_text_field(element: Element) -> bool:
    """Whether it shows its value, or would but for being hidden."""
    if element.tag == "input":
        return input_type(element) not in ("checkbox", "radio", "file", "image", "password")
    return element.tag == "textarea"


def default_value(element: Element) -> str:
    """The ``value`` of anything but a select, before a person or a script changes it."""
    written = element.get("value")
    if element.tag in ("textarea", "output"):
        return re.sub("\r\n?", "\n", _all_text(element))
    if element.tag == "option" and written is None:
        return re.sub(f"[{_SPACE}]+", " ", _all_text(element)).strip(" ")
    if element.tag != "input":
        return written or ""
    kind = input_type(element)
    if kind in ("checkbox", "radio"):
        return "on" if written is None else written
    return _sanitised(element, kind, written or "")


def _all_text(element: Element) -> str:
    return str(element.xpath("string()")) if len(element) else element.text or ""


def _sanitised(element: Element, kind: str, value: str) -> str:
    if kind in ("hidden", "submit", "reset", "button", "image"):
        return value
    if kind == "file":
        return ""
    if kind == "range":
        return _slider_value(element)
    if kind == "color":
        if re.fullmatch("#[0-9a-fA-F]{3}", value):
            value = "#" + "".join(digit * 2 for digit in value[1:])
        return value.lower() if re.fullmatch("#[0-9a-fA-F]{6}", value) else "#000000"
    if kind in _FORMATS:
        match = _FORMATS[kind].fullmatch(value)
        if not match or ("day" in match.groupdict() and not _is_day(match["day"])):
            return ""
        return re.sub(r"(T..:..):00(?:\.0+)?$", r"\1", value.replace(" ", "T"))
    value = value.replace("\n", "").replace("\r", "")
    if kind == "email" and element.get("multiple") is not None:
        return ",".join(address.strip(_SPACE) for address in value.split(","))
    return value.strip(_SPACE) if kind in ("email", "url") else value


def _is_day(text: str) -> bool:
    try:
        date.fromisoformat(text)
    except ValueError:
        return False
    return True


def _slider_value(element: Element) -> str:
    def number(name: str, default: Decimal | int) -> Decimal:
        written = element.get(name, "")
        return Decimal(written if _NUMBER.fullmatch(written) else default)

    low = number("min", 0)
    high = max(low, number("max", 100))
    value = min(high, max(low, number("value", (low + high) / 2)))
    if element.get("step", "").lower() != "any":
        step = number("step", 1) if number("step", 1) > 0 else 1
        base = number("min", number("value", 0))
        value = base + ((value - base) / step).to_integral_value(ROUND_HALF_UP) * step
        value += step if value < low else -step if value > high else 0
    return f"{value.normalize():f}"


def default_choices(root: Element) -> set[Element]:
    """The inputs that start checked and the options that start selected."""
    chosen: set[Element] = set()
    radios: dict[object, Element] = {}
    for element in root.iter("input", "select"):
        if element.tag == "select":
            chosen.update(_default_options(element))
        elif element.get("checked") is not None:
            radios[radio_group(element) or element] = element  # In a group, the last one wins.
    return chosen.union(radios.values())


def _default_options(select: Element) -> list[Element]:
    options = list(select.iter("option"))
    marked = [option for option in options if option.get("selected") is not None]
    if select.get("multiple") is not None:
        return marked
    if marked or re.match(r"\s*\+?0*(?:[2-9]|1[0-9])", select.get("size", "")):
        return marked[-1:]
    for option in options:
        if all(each.get("disabled") is None for each in (option, *option.iterancestors("optgroup"))):
            return [option]
    return []


def radio_group(element: Element) -> tuple[object, str] | None:
    """What the radio buttons of one group have in common; None for any other input."""
    name = element.get("name")
    if not name or input_type(element) != "radio":
        return None
    form = next(element.iterancestors("form"), None)
    return element.get("form") or (None if form is None else form.get("id") or form), name


def rivals(element: Element) -> Iterator[Element]:
    """The controls that choosing `element` turns off."""
    if element.tag == "option":
        for select in element.iterancestors("select"):
            if select.get("multiple") is None:
                yield from select.iter("option")
    elif group := radio_group(element):
        yield from (other for other in element.getroottree().iter("input") if radio_group(other) == group)


def looks_disabled(element: Element) -> bool:
    """By a class, its own or its parent's. That is only a convention, so it is no reason not to click."""
    line = (element, *islice(element.iterancestors(), 1))
    return any(_DISABLED_CLASS.search(each.get("class", "")) for each in line)


def is_disabled(element: Element) -> bool:
    if element.get("disabled") is not None:
        return True
    if any(each.get("aria-disabled", "").strip().lower() == "true" for each in (element, *element.iterancestors())):
        return True
    child, in_control = element, element.tag in _CONTROLS
    for ancestor in element.iterancestors():
        if ancestor.tag in _CONTROLS and ancestor.get("disabled") is not None:
            # A fieldset disables neither its links nor what is in its legend.
            if ancestor.tag != "fieldset" or (in_control and child is not ancestor.find("legend")):
                return True
        elif ancestor.tag != "fieldset":
            in_control = in_control or ancestor.tag in _CONTROLS
        child = ancestor
    return False
