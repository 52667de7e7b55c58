"""Reads a script's markup, in the paper's loose syntax, into tags that know their lines."""

import re
from bisect import bisect_left
from dataclasses import dataclass, field
from typing import NoReturn

from serrano_scrapy.errors import ScriptError

MAX_SIZE = 1024 * 1024
MAX_NESTING = 50

_NAME = r"[^\W\d][\w.:-]*+"
_SPACE = re.compile(r"\s*")
_START_TAG = re.compile(rf"<({_NAME})")
_END_TAG = re.compile(rf"</\s*({_NAME})\s*>")
_TAG_CLOSE = re.compile(r"/\s*>|>")
_ATTRIBUTE = re.compile(rf"({_NAME})(\s*=\s*)?")
_NEXT_ATTRIBUTE = re.compile(rf"{_NAME}\s*=\s*[\"']")
_AFTER_VALUE = re.compile(rf"\s|/?>|{_NAME}\s*=|\Z")
_BARE_VALUE = re.compile(r"(?:(?!/>)[^\s>])*+")
_DOCTYPE = re.compile(r"<!DOCTYPE(?:[^>\[\"']|\"[^\"]*\"|'[^']*')*+([>\[])", re.IGNORECASE)
_REFERENCE = re.compile(r"&(?:(amp|lt|gt|quot|apos)|#0*([0-9]{1,8})|#[xX]0*([0-9a-fA-F]{1,8}));")
_ENTITIES = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'"}
_CURLY_QUOTES = "“”„‟‘’‚‛«»"


@dataclass
class Tag:
    name: str  # In upper case.
    attributes: dict[str, str]  # By lower-case name.
    line: int
    attribute_lines: dict[str, int] = field(default_factory=dict)
    children: list[Tag] = field(default_factory=list)
    # Offsets in the text, once its line ends are "\n": of the element, of what follows its start tag, and of its end.
    start: int = field(default=0, compare=False)
    inside: int = field(default=0, compare=False)
    end: int = field(default=0, compare=False)


def read_markup(text: str, file: str) -> Tag:
    """The root tag of `text`. Raises ScriptError, which names `file`."""
    if len(text) > MAX_SIZE:
        raise ScriptError(f"the script is larger than the limit of {MAX_SIZE // 2**20} MB", file, 1)
    root = _Reader(re.sub("\r\n?", "\n", text.removeprefix("\ufeff")), file).document()
    for name in list(root.attributes):
        if name == "xmlns" or name.startswith(("xmlns:", "xsi:")):  # They point an editor at the schema.
            del root.attributes[name], root.attribute_lines[name]
    return root


class _Reader:
    def __init__(self, text: str, file: str) -> None:
        self.text, self.file = text, file
        self.position = 0
        self.line_ends = [end.start() for end in re.finditer("\n", text)]

    @property
    def line(self) -> int:
        return bisect_left(self.line_ends, self.position) + 1

    def fail(self, cause: str, line: int | None = None) -> NoReturn:
        raise ScriptError(cause, self.file, line or self.line)

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        match = pattern.match(self.text, self.position)
        if match:
            self.position = match.end()
        return match

    def excerpt(self) -> str:
        return repr(self.text[self.position : self.position + 30].partition("\n")[0].rstrip())

    def document(self) -> Tag:
        roots: list[Tag] = []
        open_tags: list[Tag] = []
        while self.take(_SPACE) and self.position < len(self.text):
            line = self.line
            if start := self.take(_START_TAG):
                tag = Tag(start[1].upper(), {}, line, start=start.start())
                if roots and not open_tags:
                    self.fail(f"<{tag.name}> is outside <{roots[0].name}>; a script has one root element")
                if len(open_tags) >= MAX_NESTING:
                    self.fail(f"elements are nested deeper than the limit of {MAX_NESTING}")
                (open_tags[-1].children if open_tags else roots).append(tag)
                if self.attributes(tag) == ">":
                    open_tags.append(tag)
                tag.inside = tag.end = self.position
            elif end := self.take(_END_TAG):
                self.close(open_tags, end[1].upper(), line)
            else:
                self.skip_other()
        if open_tags:
            self.fail(f"<{open_tags[-1].name}> is not closed", open_tags[-1].line)
        if not roots:
            self.fail("the script is empty; it needs a <BODED> element", 1)
        return roots[0]

    def close(self, open_tags: list[Tag], name: str, line: int) -> None:
        if all(tag.name != name for tag in open_tags):
            hint = f"; expected </{open_tags[-1].name}>" if open_tags else ""
            self.fail(f"</{name}> closes nothing{hint}", line)
        tag = open_tags.pop()
        tag.end = self.position
        if tag.name != name:
            self.fail(f"<{tag.name}> is not closed before </{name}>; end it with /> or </{tag.name}>", tag.line)

    def skip_other(self) -> None:
        """Passes a comment, a declaration or a plain DOCTYPE, and refuses anything else."""
        for opening, closing, kind in (("<!--", "-->", "comment"), ("<?", "?>", "declaration")):
            if self.text.startswith(opening, self.position):
                end = self.text.find(closing, self.position + len(opening))
                if end < 0:
                    self.fail(f"the {kind} is not closed with {closing}")
                self.position = end + len(closing)
                return
        line = self.line
        doctype = self.take(_DOCTYPE)
        if not doctype:
            self.fail(f"{'malformed tag' if self.text[self.position] == '<' else 'stray text'} {self.excerpt()}")
        if doctype[1] == "[":
            self.fail("a DOCTYPE may not declare entities or anything else; they are never expanded", line)

    def attributes(self, tag: Tag) -> str:
        """Reads the rest of a start tag, and gives the text that ends it."""
        while True:
            self.take(_SPACE)
            if close := self.take(_TAG_CLOSE):
                return close[0]
            if self.text[self.position : self.position + 1] in ("", "<"):
                self.fail(f"the tag <{tag.name} is not closed with > or />", tag.line)
            line = self.line
            attribute = self.take(_ATTRIBUTE)
            if not attribute:
                self.fail(f"unexpected {self.excerpt()} in <{tag.name}>; a value with spaces needs quotes")
            name = attribute[1].lower()
            if name in tag.attributes:
                self.fail(f"<{tag.name}> has the attribute {name!r} twice", line)
            if not attribute[2]:
                self.fail(f"{name!r} in <{tag.name}> has no value; a value with spaces needs quotes", line)
            tag.attributes[name] = _REFERENCE.sub(self.decode, self.value(name, line))
            tag.attribute_lines[name] = line

    def value(self, name: str, line: int) -> str:
        start = self.position
        quote = self.text[start : start + 1]
        if quote and quote in _CURLY_QUOTES:
            self.fail(f'the value of {name!r} is in curly quotes; use straight ones (")')
        if quote not in ('"', "'"):
            took_next_attribute = self.text[start - 1].isspace() and _NEXT_ATTRIBUTE.match(self.text, start)
            bare = self.take(_BARE_VALUE)
            if took_next_attribute or not bare or not bare[0]:
                self.fail(f"{name!r} has no value; a value that is empty or ends in / needs quotes", line)
            return bare[0]
        end = self.text.find(quote, start + 1)
        value = self.text[start + 1 : end if end >= 0 else None]
        if end < 0 or not _AFTER_VALUE.match(self.text, end + 1):
            if any(curly in value.partition("\n")[0] for curly in _CURLY_QUOTES):
                self.fail(f"the value of {name!r} ends in a curly quote; use a straight one ({quote})", line)
            self.fail(f"the value of {name!r} is not closed, or holds the quote ({quote}) that encloses it", line)
        self.position = end + 1
        return value

    def decode(self, reference: re.Match[str]) -> str:
        if reference[1]:
            return _ENTITIES[reference[1]]
        code = int(reference[2]) if reference[2] else int(reference[3], 16)
        if not 0 < code <= 0x10FFFF or 0xD800 <= code <= 0xDFFF:
            self.fail(f"{reference[0]} is not a character")
        return chr(code)
