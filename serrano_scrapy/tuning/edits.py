"""Changes to a script's text that leave the rest, with its comments and layout, as it is."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from textwrap import dedent
from typing import NamedTuple
from xml.sax.saxutils import escape

from serrano_scrapy.boded.expressions import Selector
from serrano_scrapy.boded.markup import Tag, read_markup

INDENT = "  "
INIT = -1  # in place of a step's number
_ORIGIN = "origin"

type Attributes = Mapping[str, str | None]  # None leaves one out


@dataclass
class Edit:
    step: int
    attributes: Attributes = field(default_factory=dict)
    before: Sequence[str] = ()  # lines
    after: Sequence[str] = ()
    name: str = ""  # of the element, if it becomes another
    condition: Attributes | None = None  # of an IF to put around it
    inside: Sequence[str] = ()  # lines in that IF, before it
    removes: bool = False


@dataclass
class Rewrite:
    step: int  # that the report names
    summary: str
    edits: list[Edit]
    inlines: set[int] = field(default_factory=set)  # the steps whose forks now run on their parent's page

    def clashes_with(self, other: Rewrite) -> bool:
        return not self._changed.isdisjoint(other._changed)

    @property
    def _changed(self) -> set[int]:
        return {edit.step for edit in self.edits if edit.attributes or edit.removes}


class Variant(NamedTuple):
    """A form of a script."""

    text: str
    origins: list[int | None]  # for each step, its number in the script as written
    inlines: frozenset[int] = frozenset()


def line(name: str, attributes: Attributes, end: str = " />") -> str:
    written = (f' {key}="{_escaped(value)}"' for key, value in attributes.items() if value is not None)
    return f"<{name}{''.join(written)}{end}"


def _escaped(value: str) -> str:
    return escape(value, {'"': "&quot;"}).replace("&gt;", ">")


def block(name: str, attributes: Attributes, lines: Iterable[str]) -> list[str]:
    return [line(name, attributes, ">"), *(INDENT + each for each in lines), f"</{name}>"]


def required(name: str, attributes: Attributes) -> str:
    return line("VAR", {"name": name, **attributes, "required": "true"})


def spelt(selector: Selector) -> dict[str, str | None]:
    return {"css" if selector.is_css else "xpath": selector.source}


def is_itself(selector: Selector | None) -> bool:
    """It stands for the FOREACH's node, and so always matches."""
    return selector is not None and selector.source.strip() == "."


def step_tags(root: Tag) -> list[Tag]:
    """By the steps' numbers."""
    return [tag for child in root.children if child.name != "INIT" for tag in _walk(child)]


def _walk(tag: Tag) -> Iterator[Tag]:
    yield tag
    for child in tag.children:
        yield from _walk(child)


def variant(text: str, rewrites: Sequence[Rewrite]) -> Variant:
    """`text` has "\\n" for its line ends."""
    edits = [edit for rewrite in rewrites for edit in rewrite.edits]
    marks = [Edit(number, {_ORIGIN: str(number)}) for number in range(len(step_tags(read_markup(text, ""))))]
    marked = step_tags(read_markup(_edited(text, edits + marks), ""))
    origins = [int(tag.attributes[_ORIGIN]) if _ORIGIN in tag.attributes else None for tag in marked]
    return Variant(_edited(text, edits), origins, frozenset(step for each in rewrites for step in each.inlines))


def lines_inside(text: str, step: int, edits: list[Edit]) -> list[str]:
    """What an element holds, with its comments, after `edits` that add no step."""
    text = _edited(text, edits)
    tag = step_tags(read_markup(text, ""))[step]
    return dedent(text[tag.inside : text.rindex("</", 0, tag.end)]).strip().split("\n")


def _edited(text: str, edits: list[Edit]) -> str:
    root = read_markup(text, "")
    tags = dict(enumerate(step_tags(root))) | {INIT: next(tag for tag in root.children if tag.name == "INIT")}
    splices: list[tuple[int, int, str]] = []
    removed = [tags[edit.step] for edit in edits if edit.removes]
    splices += [(len(text[: tag.start].rstrip(" \t").removesuffix("\n")), tag.end, "") for tag in removed]
    for number in dict.fromkeys(edit.step for edit in edits):
        if not any(tag.start <= tags[number].start < tag.end for tag in removed):
            splices += _splices(text, tags[number], [edit for edit in edits if edit.step == number])
    for start, end, new in sorted(splices, reverse=True):
        text = text[:start] + new + text[end:]
    return text


def _splices(text: str, tag: Tag, edits: list[Edit]) -> Iterator[tuple[int, int, str]]:
    """Only an element without children can get another name or a condition."""
    start_of_line = text[text.rfind("\n", 0, tag.start) + 1 : tag.start]
    new_line = "\n" + start_of_line[: len(start_of_line) - len(start_of_line.lstrip())]
    new_line += INDENT if start_of_line.strip() else ""
    changes = {key: value for edit in edits for key, value in edit.attributes.items()}
    end = tag.inside if tag.children else tag.end
    lines = [text[tag.start : end]]
    if changes:
        name = next((edit.name for edit in edits if edit.name), tag.name)
        attributes = {**tag.attributes, **changes}
        lines = [line(name, attributes, ">" if tag.children else " />")]
    for edit in edits:
        lines = block("IF", edit.condition, [*edit.inside, *lines]) if edit.condition else [*edit.inside, *lines]
    yield tag.start, end, new_line.join([*(each for edit in edits for each in edit.before), *lines])
    if after := [each for edit in edits for each in edit.after]:
        yield tag.end, tag.end, new_line.join(["", *after])
