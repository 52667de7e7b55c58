"""Finds the records in an outline.

One element says little: a ``div`` with two names may be a card or a list of cards. So *peers*, the
elements at the same place in their parents, are always judged together, from the leaves up.

Among the children of peers, those whose fields overlap have one *role*. A role with several fields that
repeats is a *source*: each such child is a record, or holds some. Other roles are pieces of a record, or
headings, whose values repeat in the records below them. Siblings whose roles take turns, such as
``dt dd dt dd``, are cut into *runs*, which are peers in their turn.
"""

from collections import Counter
from itertools import groupby, pairwise

from serrano_scrapy.boded.lines import group_lines
from serrano_scrapy.boded.outline import Part, Record, is_several, look_of, merge, repeated_fields
from serrano_scrapy.dom.css_tree import previous_element
from serrano_scrapy.dom.tree import Element

type Parts = list[Part]

# Elements that are pieces of a record, however much alike they look.
_PIECES = frozenset({"", "tr", "td", "th", "dt", "dd", "p", "span", "br"})
ITEMS = ("li", "article")
_RECORDS = frozenset({"tr", *ITEMS})


def find_records(top: Part) -> list[Record]:
    # A stack in place of recursion, because a page may be thousands of elements deep.
    stack, groups = [[top]], []
    while stack:
        peers = stack.pop()
        if not is_several(_fields(peers)) or not any(peer.children for peer in peers):
            for peer in peers:
                peer.records = [peer.gather()]
            continue
        for peer in peers:
            if peer.own:
                peer.children, peer.own = [Part(peer.element, "", peer.own)], 0
        groups.append(peers)
        group_lines(peers)
        _give_roles([peer.children for peer in peers], top.fields)
        below: dict[tuple[int, str], Parts] = {}
        for peer in peers:
            for child in peer.children:
                below.setdefault((child.role, child.tag), []).append(child)
        stack += below.values()
    for peers in reversed(groups):
        runs = [peer.children for peer in peers]
        found = _records(runs)
        if any(len(records) > 1 for records in found) and _are_records(runs):
            found = [[peer.gather()] for peer in peers]
        for peer, records in zip(peers, found, strict=True):
            peer.records = records
    return top.records


def _fields(parts: Parts) -> int:
    fields = 0
    for part in parts:
        fields |= part.fields
    return fields


def _give_roles(runs: list[Parts], all_fields: int) -> None:
    shapes = {part.fields for run in runs for part in run}
    roles: list[int] = []
    for shape in shapes:
        roles = [role for role in roles if not role & shape] + [shape | sum(role for role in roles if role & shape)]
    role_of = {shape: role for shape in shapes for role in roles if role & shape}
    for run in runs:
        for part in run:
            part.role = role_of[part.fields]
    if len(roles) > 1 and (_are_items(runs, all_fields) or _are_sparse_cards(runs)):
        for run in runs:
            for part in run:
                part.role = sum(roles)


def _are_items(runs: list[Parts], all_fields: int) -> bool:
    """Whether the items of a list are each a record with one field, rather than the properties of one record."""
    parts = [part for run in runs for part in run]
    if any(part.tag not in ITEMS or not part.children or is_several(part.role) or part.heading() for part in parts):
        return False
    if len({look_of(part.element) for part in parts}) > 1:
        return False
    if any(len(list(groupby(_roles(run)))) > len(set(_roles(run))) for run in runs):
        return len(runs) == 1
    # No field comes back. A bare LI, a label such as "Price:" or a value outside the list makes them one record.
    is_bare = look_of(parts[0].element) == ("li", "")
    has_labels = any((part.element.text or "").strip() or len(part.element) > len(part.children) for part in parts)
    return len(runs) == 1 and _fields(parts) == all_fields and not (is_bare or has_labels)


def _are_sparse_cards(runs: list[Parts]) -> bool:
    """Whether siblings that look alike are each a record, although some fields never meet in one."""
    if all(len(run) < 3 for run in runs):
        return False
    parts = [part for run in runs for part in run]
    if any(part.tag in _PIECES or not part.children for part in parts):
        return False
    if len({look_of(part.element) for part in parts}) > 1:
        return False
    run = max(runs, key=len)
    roles = [part.role for part in run]
    period = len(set(roles))
    if roles == roles[:period] * (len(roles) // period):
        return False  # The cells of a grid, in strict turns.
    if cards := {role for role, count in Counter(roles).items() if is_several(role) and count > 1}:
        # Another role only at either end is a title or a footer.
        has_headings = roles[0] not in cards and bool(run[0].heading())
        return len(cards.union(roles[1:-1])) > 1 and not has_headings
    return len(runs) == 1 and len(list(groupby(roles))) > period


def _are_records(runs: list[Parts]) -> bool:
    """Whether peers are cards with a list inside, rather than sections: most of their fields are their own."""
    if len(runs) < 2:
        return False
    repeating = repeated_fields(runs) | _fields([part for run in runs for part in run if len(part.records) > 1])
    presence = Counter(part.role for run in runs for part in run if not part.role & repeating)
    own = sum(role for role, count in presence.items() if 2 * count > len(runs))
    holds_table = any(part.tag == "table" and len(part.records) > 1 for run in runs for part in run)
    return not holds_table and own.bit_count() >= max(2, repeating.bit_count())


def _records(runs: list[Parts]) -> list[list[Record]]:
    """The records of each run."""
    by_role: dict[int, Parts] = {}
    for run in runs:
        for part in run:
            by_role.setdefault(part.role, []).append(part)
    repeating = repeated_fields(runs)
    sources = {role for role, parts in by_role.items() if _is_source(role, parts, repeating, runs)}
    if len(by_role) == 1 and sources:
        return _of_one_source(runs)
    if len(by_role) > 1 and repeating and (lead := _lead(runs, by_role, sources)):
        return _of_turns(runs, lead, sources)
    return [_combine(run, sources) for run in runs]


def _is_source(role: int, parts: Parts, repeating: int, runs: list[Parts]) -> bool:
    if not is_several(role):
        return False
    if is_several(role & repeating) or any(len(part.records) > 1 for part in parts):
        return True
    if not role & repeating:
        return len(runs) == 1 and len(parts) > 1  # List items with a field each.
    # One field repeats. These are records that lack the others, unless the field is in several places of one record.
    field = role & repeating
    for run in runs:
        for first, second in pairwise(part for part in run if part.fields & field):
            if first.tag != second.tag or _depth(first, field) != _depth(second, field):
                continue
            is_alike = first.tag not in _PIECES and look_of(first.element) == look_of(second.element)
            if is_alike or len(runs) == 1 or first.tag in _RECORDS:
                return True
    return False


def _depth(part: Part, field: int) -> int:
    """How far below `part` the first element of `field` is."""
    depth = 0
    while part.children:
        part = next(child for child in part.children if child.fields & field)
        depth += bool(part.tag)
    return depth


def _loose(parts: Parts) -> set[Part]:
    """The single values among records, such as a comment's own before its replies, as opposed to sparse records."""
    wholes = [part for part in parts if is_several(part.fields)]
    tags = _RECORDS.intersection(part.tag for part in wholes)
    suspects = [part for part in parts if not is_several(part.fields) and part.tag not in tags]
    if not wholes or not suspects:
        return set()
    depths = {
        (field, _depth(part, field))
        for field in {suspect.fields for suspect in suspects}
        for part in wholes
        if part.fields & field
    }
    looks = {look_of(part.element) for part in wholes}
    return {
        part
        for part in suspects
        if (part.fields, _depth(part, part.fields)) not in depths and look_of(part.element) not in looks
    }


def _of_one_source(runs: list[Parts]) -> list[list[Record]]:
    """Each child is a record or holds some, but for the loose values between them, which make records of their own."""
    loose = _loose([part for run in runs for part in run])
    if not loose:
        return [[record for part in run for record in part.records] for run in runs]
    grouped = [[(is_loose, list(parts)) for is_loose, parts in groupby(run, loose.__contains__)] for run in runs]
    for part in loose:
        part.role = part.fields
    of_loose = iter(_records([parts for groups in grouped for is_loose, parts in groups if is_loose]))
    return [
        [
            record
            for is_loose, parts in groups
            for record in (next(of_loose) if is_loose else [each for part in parts for each in part.records])
        ]
        for groups in grouped
    ]


def _lead(runs: list[Parts], by_role: dict[int, Parts], sources: set[int]) -> int:
    """The role that each record or section starts with, if roles take turns; else 0."""
    returning: set[int] = set()  # Roles that come back after another.
    repeated: set[int] = set()
    for run in runs:
        returning.update(role for role, n in Counter(role for role, _ in groupby(_roles(run))).items() if n > 1)
        repeated.update(role for role, n in Counter(_roles(run)).items() if n > 1)
    headings = {role: parts[0].heading() for role, parts in by_role.items() if not is_several(role)}
    # A heading that comes once, before all that repeats, is the whole run's.
    turns = next(_roles(run) for run in runs if repeated.intersection(_roles(run)))
    first = next(role for role in turns if role in repeated)
    above = set(turns[: turns.index(first)]) - repeated
    heading = next((role for role, tag in headings.items() if tag and role not in above), 0)
    if len(returning) > 1 or returning & sources:
        return heading if heading in repeated or (heading and returning <= sources) else first
    if heading in repeated and (len(runs) == 1 or headings[heading] == "dt" or sources):
        return heading if heading == first or returning else 0
    return first if len(runs) == 1 and first in returning and not heading else 0


def _roles(run: Parts) -> list[int]:
    return [part.role for part in run]


def _of_turns(runs: list[Parts], lead: int, sources: set[int]) -> list[list[Record]]:
    """Cuts each run where `lead` comes, and reads the pieces as peers."""
    once = _fields([part for run in runs for part in run]) & ~repeated_fields(runs) & ~lead
    above: list[Parts] = []
    rest: list[Parts] = []
    for run in runs:
        start = next((n for n, part in enumerate(run) if part.role & ~once or part.role in sources), len(run))
        above.append(run[:start])
        rest.append(run[start:])
    # Roles such as a picture before its heading: seen before a first lead, and never after a last.
    before, after = set(), set()
    for roles in map(_roles, rest):
        if lead in roles:
            before.update(roles[: roles.index(lead)])
            after.update(roles[len(roles) - roles[::-1].index(lead) :])
    leads = [part for run in rest for part in run if part.role == lead]
    openers = _openers(leads, [part for run in rest for part in run if part.role != lead])
    cuts = [_cut(run, lead, set() if leads[0].tag == "dt" else before - after, openers) for run in rest]
    pieces = [piece for cut in cuts for piece in cut]
    if pieces == runs:  # Nothing was cut, so reading the pieces would never end.
        return [_combine(run, sources) for run in runs]
    found = _records(pieces)
    if not _heads_sections(leads[0], pieces, found):
        for piece, records in zip(pieces, found, strict=True):
            lead_records = sum(len(part.records) for part in piece if part.role == lead)
            if lead_records < 2 or not is_several(lead):
                records[1:] = [{key: each[key] for key in each if not key & lead} for each in records[1:]]
    of_piece = iter(found)
    results = []
    for heads, cut in zip(above, cuts, strict=True):
        shared = merge(record for part in heads for record in part.records)
        results.append([shared | record for _ in cut for record in next(of_piece)] or [shared])
    return results


def _openers(leads: Parts, others: Parts) -> set[tuple[str, str]]:
    """The looks of elements that start a record even if they hold no value."""
    looks = {look_of(part.element) for part in leads if part.tag}
    if leads[0].heading() == leads[0].tag:
        return looks - {look_of(part.element) for part in others}
    return {look for look in looks if look[1]} - {look_of(part.element) for part in others}


def _cut(run: Parts, lead: int, early: set[int], openers: set[tuple[str, str]]) -> list[Parts]:
    pieces: list[Parts] = []
    has_body = False  # Whether the last piece has more than the roles that come before a lead.
    for part in run:
        starts = part.role == lead or part.role in early
        if not pieces or (has_body and (starts or _follows_break(part, openers)) and not _is_further_term(part)):
            pieces.append([])
        pieces[-1].append(part)
        has_body = part.role not in early
    return pieces


def _is_further_term(part: Part) -> bool:
    """In HTML, terms that follow one another share the description after them."""
    previous = previous_element(part.element) if part.tag == "dt" else None
    return previous is not None and previous.tag == "dt"


def _follows_break(part: Part, openers: set[tuple[str, str]]) -> bool:
    """Whether a rule, or a lead without a value, lies before the part."""
    return any(look_of(node) in openers or (node.tag == "hr" and not openers) for node in part.passed)


def _heads_sections(lead: Part, pieces: list[Parts], found: list[list[Record]]) -> bool:
    """Whether the lead heads all records of its piece. If not, it is the first one's, and the others lack it."""
    if 2 * sum(len(records) == 1 for records in found) < len(found):
        return True
    followers = [part for piece in pieces for part in piece if part.role != lead.role]
    if any(len(part.records) > 1 or part.heading() for part in followers):
        return True
    spans_row = lead.tag == "tr" and len(lead.element.findall("*")) == 1
    return bool(lead.heading() or spans_row) and any(is_several(part.role) for part in followers)


def _combine(run: Parts, sources: set[int]) -> list[Record]:
    """The records of a run in which no roles take turns: those of its sources, with all other values in each."""
    if not sources:
        return [merge([record for part in run for record in part.records])]
    lists: dict[int, list[Record]] = {}
    others = []
    previous = None
    for part in run:
        if part.role in sources:
            lists.setdefault(part.role, []).extend(part.records)
            previous = part
        elif previous and _is_next_row(previous, part):
            records = lists[previous.role]  # The second row of the last record.
            records[-1] = merge([records[-1], *part.records])
        else:
            others += part.records
    shared = merge(others)
    counts = set(map(len, lists.values()))
    if len(counts) != 1:
        return [shared | record for records in lists.values() for record in records] or [shared]
    count = counts.pop()
    # As many values as records make a list beside the records, not above them.
    beside = [field for field, elements in shared.items() if len(elements) == count and not _is_in_nav(elements[0])]
    return [
        shared | {field: [shared[field][row]] for field in beside} | merge(records)
        for row, records in enumerate(zip(*lists.values(), strict=True))
    ]


def _is_next_row(previous: Part, part: Part) -> bool:
    if part.tag == previous.tag == "br":
        return True
    return part.tag == previous.tag == "tr" and previous.element.getnext() is part.element


def _is_in_nav(element: Element) -> bool:
    return next(element.iterancestors("nav", "header", "footer", "head"), None) is not None
