"""Writes a new selector in the language of the old one, and into its file."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from cssselect import HTMLTranslator, SelectorError
from w3lib.encoding import read_bom

from serrano_scrapy.errors import SetupError
from serrano_scrapy.project.files import read_text
from serrano_scrapy.upkeep.files import is_script
from serrano_scrapy.upkeep.words import counted

_CALLS = re.compile(r"\s*(?:(?!(?:text|node|comment)\b)[a-z-]+\(\s*)*")
_TOKEN = re.compile(r"""'[^']*'|"[^"]*"|.""", re.DOTALL)
_LAST_STEP = re.compile(r"/+(?:@[\w:*-]+|text\(\))(?:\[[^\]]*\])?\s*$")
_CLASS_HINT = re.compile(r"@class and (?:contains\(@class, '[^']+'\) and )?(?=contains\(concat)")
_CLASS_TEST = re.compile(r"contains\(concat\(' ', normalize-space\(@class\), ' '\), ' ([^' ]+) '\)")
_NTH_CHILD = re.compile(r"\[count\(preceding-sibling::\*\) = (\d+)\]")
_TAG = re.compile(r"""<(?:"[^"]*"|'[^']*'|[^>"'])*>""")
_SELECTOR_ATTRIBUTE = re.compile(r"""(?i)\s(?:css|xpath|from)\s*=\s*("[^"]*"|'[^']*'|(?:(?!/>)[^\s>])+)""")
_JSON_STRING = re.compile(r'"(?:[^"\\\n]|\\.)*"')
_ENTITIES = {"&lt;": "<", "&gt;": ">", "&quot;": '"', "&apos;": "'", "&amp;": "&"}


class Proposal(NamedTuple):
    file: str
    line: int
    old: str
    new: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.old} -> {self.new}"


class Located(NamedTuple):
    before: str
    text: str
    after: str


@lru_cache(maxsize=256)
def path_in(xpath: str) -> Located | None:
    """The part that finds nodes: of ``string(//a/@href)``, what is in the brackets. None if nothing is searched."""
    calls = _CALLS.match(xpath)
    start, end, depth = calls.end() if calls else 0, len(xpath), 0
    for token in _TOKEN.finditer(xpath, start):
        depth += (token[0] in "([") - (token[0] in ")]")
        if depth < 0 or (not depth and token[0] in ",=<>!"):
            end = token.start()
            break
    text = xpath[start:end]
    is_search = text.strip() not in ("", ".", "/") and text[0] not in "'\"0123456789"
    return Located(xpath[:start], text, xpath[end:]) if is_search else None


def as_xpaths(css: str, old: str, is_relative: bool) -> Iterator[str]:
    """The old expression around a path for `css`: first as a person would write it, then exactly."""
    path = path_in(old)
    assert path
    last_step = found[0] if (found := _LAST_STEP.search(path.text)) else ""
    with suppress(SelectorError):
        is_child = css.startswith(">")
        prefix = "./" if is_child else ".//" if is_relative else "//"
        exact = HTMLTranslator().css_to_xpath(css.removeprefix(">"), prefix).replace("/descendant-or-self::*/", "//")
        exact = _CLASS_HINT.sub("", exact).replace("/descendant::", "//")
        short = _NTH_CHILD.sub(lambda nth: f"[{int(nth[1]) + 1}]", exact)
        for text in (*(_CLASS_TEST.sub(test, short) for test in (r"@class='\1'", r"contains(@class, '\1')")), exact):
            yield f"{path.before}{f'({text})' if last_step and ' | ' in text else text}{last_step}{path.after}"


def rewritten(text: str, proposals: Iterable[Proposal]) -> tuple[str, list[Proposal]]:
    """With the proposals whose selector was not found as it is written. Lines keep their numbers."""
    starts = [0, *(found.end() for found in re.finditer("\r\n?|\n", text)), len(text)]
    edits: dict[tuple[int, int], str] = {}
    missed = []
    for each in proposals:
        edit = _script_edits if is_script(Path(each.file)) else _wrapper_edits
        found = dict(edit(text, starts[each.line - 1], starts[each.line], each)) if each.line < len(starts) else {}
        edits |= found
        missed += [] if found else [each]
    for (start, end), new in sorted(edits.items(), reverse=True):
        text = text[:start] + new + text[end:]
    return text, missed


def _script_edits(text: str, start: int, end: int, proposal: Proposal) -> Iterator[tuple[tuple[int, int], str]]:
    """In the tags that start on the line."""
    for tag in _TAG.finditer(text, start):
        if tag.start() >= end:
            return
        for found in _SELECTOR_ATTRIBUTE.finditer(text, *tag.span()):
            quote = found[1][0] if found[1][0] in "'\"" else ""
            written = found[1][1:-1] if quote else found[1]
            if re.sub("|".join(_ENTITIES), lambda each: _ENTITIES[each[0]], written).split() == proposal.old.split():
                quote = next((each for each in (quote, '"', "'") if each and each not in proposal.new), '"')
                new = proposal.new.replace("&", "&amp;").replace("<", "&lt;").replace(quote, "&quot;")
                yield found.span(1), quote + new + quote


def _wrapper_edits(text: str, start: int, end: int, proposal: Proposal) -> Iterator[tuple[tuple[int, int], str]]:
    for found in _JSON_STRING.finditer(text, start, end):
        before, after = text[max(found.start() - 80, 0) : found.start()], text[found.end() : found.end() + 80]
        with suppress(ValueError):
            value = json.loads(found[0])
            sign = value.removesuffix(proposal.old) if value.endswith(proposal.old) else None
            # Without a sign it is a selector only as a key's value or an argument, and never as a key.
            is_bare = (
                sign == "" and not after.lstrip().startswith(":") and not re.search(r'Val",\s*$|attr",\s*$', before)
            )
            if is_bare or (sign and re.fullmatch(">?[$~=]", sign)):
                yield found.span(), json.dumps(f"{sign}{proposal.new}", ensure_ascii=False)


def fix_files(proposals: list[Proposal]) -> Iterator[str]:
    """Changes nothing else in a file, not even its encoding. Says what it did."""
    for file in dict.fromkeys(each.file for each in proposals):
        own, path = [each for each in proposals if each.file == file], Path(file)
        text, missed = rewritten(read_text(path), own)
        try:
            encoding, mark = read_bom(path.read_bytes())
            path.write_bytes((mark or b"") + text.encode(encoding or "utf-8"))
        except OSError as error:
            raise SetupError(f"cannot write {file}: {error.strerror}") from None
        yield f"Wrote {counted(len(own) - len(missed), 'selector')} into {file}."
        yield from (f"Not found as it is written, so left to you: {each}" for each in missed)
