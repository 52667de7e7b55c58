"""Finds the records that no element holds, and that only ``<hr>`` or ``<br>`` divide."""

from collections import Counter
from itertools import groupby, pairwise

from serrano_scrapy.boded.outline import Part, is_several, repeated_fields
from serrano_scrapy.dom.text import BLOCKS
from serrano_scrapy.dom.tree import Element

_LINE, _BLANK_LINE, _RULE = 1, 2, 3  # What may lie between records, from weak to strong.


def group_lines(peers: list[Part]) -> None:
    """Gives records that only ``<hr>`` or ``<br>`` divide a part each, as if an element held them."""
    gaps = {part: _gap(part.passed) for peer in peers for part in peer.children if part.passed}
    for strength in sorted(set(gaps.values()) - {0}, reverse=True):
        breaks = {part for part, gap in gaps.items() if gap >= strength}
        tag = "hr" if strength == _RULE else "br"
        runs = [_lines(peer, breaks, tag) for peer in peers]
        stretches = [list(lines) for run in runs for key, lines in groupby(run, lambda part: part.tag) if key == tag]
        if _are_records(stretches):
            for peer, run in zip(peers, runs, strict=True):
                peer.children = run
            return


def _gap(passed: tuple[Element, ...]) -> int:
    tags = [node.tag for node in passed]
    if "hr" in tags:
        return _RULE
    if any(a.tag == b.tag == "br" and not (a.tail or "").strip() for a, b in pairwise(passed)):
        return _BLANK_LINE
    return _LINE if "br" in tags else 0


def _lines(parent: Part, breaks: set[Part], tag: str) -> list[Part]:
    """The children of `parent`, with those from one break to the next in a new part."""
    starts = [part for n, part in enumerate(parent.children) if not n or part in breaks]
    openings = Counter(part.fields for part in starts)
    repeating = repeated_fields([parent.children])
    run: list[Part] = []
    for part in parent.children:
        if tag == "br":
            is_outside = part.tag in BLOCKS
        elif part.heading():  # A section's, unless most records start with one.
            alike = sum(count for fields, count in openings.items() if fields & part.fields)
            is_outside = 2 * alike <= len(starts)
        else:  # An introduction.
            is_outside = not run and bool(repeating) and not part.fields & repeating
        if is_outside:
            run.append(part)
            continue
        if not run or part in breaks or run[-1].tag != tag:
            run.append(Part(parent.element.makeelement(tag), tag))
            run[-1].passed = part.passed
        run[-1].children.append(part)
        run[-1].fields |= part.fields
    return run


def _are_records(stretches: list[list[Part]]) -> bool:
    """Whether lines are records, rather than the lines of longer records."""
    if not is_several(repeated_fields(stretches)):
        return False
    first, second, *_ = longest = max(stretches, key=len)
    shapes = [line.fields for line in longest]
    end_alike = first.children[-1].fields == second.children[-1].fields
    if end_alike and shapes[-1] & shapes[1] and not shapes[-1] & shapes[0]:
        return False  # The break is inside each record, so a line is the end of one and the start of the next.
    period = len(set(shapes))
    if 1 < period < len(shapes) and shapes == shapes[:period] * (len(shapes) // period):
        return False  # Lines in strict turns.
    lines = [line for stretch in stretches for line in stretch]
    # A line of bare text tends to go on from the line before, as in an address.
    bare = sum(line.tag == "br" and not any(part.tag for part in line.children) for line in lines)
    return sum(is_several(line.fields) for line in lines) > bare
