"""Changes to a script's text that leave the rest of it, with its comments and layout, as it is."""

from collections.abc import Iterator, Mapping
from xml.sax.saxutils import escape

from serrano_scrapy.boded.markup import Tag, read_markup
from serrano_scrapy.errors import ScriptError

INDENT = "  "
_LEADING = ("name", "url", "service", "css", "xpath", "column", "label")


def start_of(text: str) -> str:
    """The URL of a script's INIT, as far as it can be read."""
    try:
        tags = read_markup(text, "").children
    except ScriptError:
        return ""
    return next((tag.attributes.get("url", "") for tag in tags if tag.name == "INIT"), "")


def element(name: str, attributes: Mapping[str, str | None], *children: str) -> str:
    """Attributes that are None are left out."""
    inside = "".join(f"\n{INDENT}{line}" for child in children for line in child.split("\n"))
    return f"{_start(name, attributes)}>{inside}\n</{name}>" if children else f"{_start(name, attributes)} />"


def _start(name: str, attributes: Mapping[str, str | None]) -> str:
    attributes = {**dict.fromkeys(_LEADING), **attributes}
    references = {'"': "&quot;", "\n": "&#10;"}
    written = {
        key: escape(value, references).replace("&gt;", ">") for key, value in attributes.items() if value is not None
    }
    return f"<{name}" + "".join(f' {key}="{value}"' for key, value in written.items())


def with_attributes(text: str, tag: Tag, changes: Mapping[str, str | None], name: str = "") -> str:
    ending = " />" if tag.inside == tag.end else ">"
    attributes = {**tag.attributes, **changes}
    return text[: tag.start] + _start(name or tag.name, attributes) + ending + text[tag.inside :]


def walk(tag: Tag) -> Iterator[Tag]:
    yield tag
    for child in tag.children:
        yield from walk(child)


def source_of(text: str, tag: Tag) -> str:
    """With the indentation that `element` gives it."""
    return text[tag.start : tag.end].replace(_line_start(text, tag), "\n")


def without(text: str, tag: Tag) -> str:
    return text[: tag.start].rstrip() + text[tag.end :]


def with_child(text: str, parent: Tag, markup: str, before: Tag | None = None) -> str:
    """Puts `markup` before one of the children, or after them all."""
    if parent.inside == parent.end:
        opened = element(parent.name, parent.attributes, markup).replace("\n", _line_start(text, parent))
        return text[: parent.start] + opened + text[parent.end :]
    neighbour = before or (parent.children[-1] if parent.children else None)
    start = _line_start(text, neighbour) if neighbour else _line_start(text, parent) + INDENT
    markup = markup.replace("\n", start)
    if before:
        return text[: before.start] + markup + start + text[before.start :]
    place = len(text[: text.rindex("</", 0, parent.end)].rstrip())
    return text[:place] + start + markup + text[place:]


def _line_start(text: str, tag: Tag) -> str:
    line = text[text.rfind("\n", 0, tag.start) + 1 : tag.start]
    return "\n" + line[: len(line) - len(line.lstrip())]
