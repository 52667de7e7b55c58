"""Fills ``{{ a.b }}`` from the context."""

import re
from collections.abc import Mapping

from serrano_scrapy.serrano.convert import from_python
from serrano_scrapy.serrano.limits import Failure, check_text
from serrano_scrapy.serrano.run import Context
from serrano_scrapy.serrano.values import to_string

PLACEHOLDER = re.compile(r"\{\{([^{}]+)\}\}")


def fill(template: str, context: Context) -> str:
    length = len(template)

    def replacement(found: re.Match[str]) -> str:
        nonlocal length
        value = _look_up(context, found[1].strip())
        if value is None:
            return found[0]
        try:
            text = to_string(from_python(value))
        except Failure:  # A Path, say, from the spider's own code.
            text = str(value)
        check_text(length := length + len(text))
        return text

    return PLACEHOLDER.sub(replacement, template)


def _look_up(value: object, path: str) -> object:
    """Follows keys and positions only, so that no Python attribute is in reach."""
    for key in path.split("."):
        if isinstance(value, Mapping):
            value = value.get(key)
        elif isinstance(value, list | tuple | str) and key == "length":
            value = len(value)
        elif isinstance(value, list | tuple) and key.isdecimal() and len(key) < 10 and int(key) < len(value):
            value = value[int(key)]
        else:
            return None
    return value
