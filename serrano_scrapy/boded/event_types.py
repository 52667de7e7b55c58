"""The types of event that a script can name, and the values that each takes."""

import re

from serrano_scrapy.errors import unknown

EVENT_TYPES = (
    "URL",
    "ONCLICK",
    "ONDBLCLICK",
    "ONMOUSEOVER",
    "ONDRAG",
    "ONCHANGE",
    "ONKEYPRESS",
    "ONSUBMIT",
    "ONSCROLL",
    "ONLOAD",
)
WITHOUT_ELEMENT = ("ONSCROLL", "ONLOAD", "ONKEYPRESS")
WITH_VALUE = ("ONCHANGE", "ONKEYPRESS", "ONSCROLL", "ONDRAG")
WAYS = ("down", "up", "left", "right")

_PIXELS = r"\s*([+-]?[0-9]{1,6}(?:\.[0-9]+)?)\s*"
_DISTANCE = re.compile(f"{_PIXELS},{_PIXELS}")


def checked_value(event_type: str, value: str) -> str:
    """In the form that the page script takes. Raises ValueError with the cause."""
    if value and event_type not in WITH_VALUE:
        raise ValueError(f"value needs one of the types {', '.join(WITH_VALUE)}")
    if event_type == "ONKEYPRESS" and not value:
        raise ValueError('ONKEYPRESS needs a key, such as value="Enter"')
    if event_type == "ONDRAG" and not _DISTANCE.fullmatch(value):
        raise ValueError(f'ONDRAG needs the pixels to the right and down, such as value="120,0", and has {value!r}')
    if event_type == "ONSCROLL":
        value = value.strip().lower()
        if value and value not in WAYS:
            raise ValueError(unknown("way to scroll", value, WAYS))
    return value
