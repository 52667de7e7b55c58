"""Writes the CSS selector that a person would write for some elements, and that finds no others.

Short selectors are made from what the elements and their ancestors are called, and tried from the cheapest up.
Each that fails leaves a counter-example, which rules out most others without a search, and suggests a ``:not()``.
"""

import heapq
import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import cache
from itertools import combinations, islice, product
from typing import NamedTuple

from serrano_scrapy.dom.css import Css, compile_css
from serrano_scrapy.dom.css_tree import next_element, previous_element, text_content
from serrano_scrapy.dom.page import Element
from serrano_scrapy.dom.text import text_of
from serrano_scrapy.infer.captions import caption_of, label_of
from serrano_scrapy.infer.names import FAIR, POSITION, STATE, quoted, tests_for
from serrano_scrapy.infer.pages import Pages, around, path_to, position

_SAMPLES = 12
_ANCESTORS = 8
_MOST_TRIES = 3000
_MOST_IN_UNION = 3
_BOXES = ("div", "span")
_LANDMARKS = ("h1", "title", "main", "article", "nav", "header", "footer", "aside", "time", "address")
_TELLING = ("h2", "h3", "h4", "h5", "h6", "img", "input", "select", "textarea")  # Within a record.
_PAGING = re.compile(r"next|prev|older|newer|:contains| \+ ", re.IGNORECASE)
_PAGER_TEXT = re.compile(r"\W*((next|prev|older|newer)\b.*|\W)", re.IGNORECASE)


class Sought(Enum):
    VALUE = auto()
    CONTROL = auto()  # Its text is the same on other pages, so it may be quoted.
    PAGER = auto()  # It may also be found beside the mark of the present page.


class _Part(NamedTuple):
    cost: float
    text: str
    is_named: bool = True


def selector_for(
    pages: Pages, wanted: Sequence[Element], records: Sequence[Element] = (), sought: Sought = Sought.VALUE
) -> str | None:
    """One that finds just `wanted` in the pages, or when each of `records` is searched. None if there is no such."""
    search = _Search(pages, wanted, records, sought)
    if not wanted or any(search.scope_of(element) is None for element in wanted):
        return None
    candidates = _candidates(search, sought)
    found = search.cheapest(candidates)
    if len(wanted) == 1:
        return found or (None if sought is Sought.PAGER or records else search.by_rank(candidates))
    return found or _union(pages, wanted, records, sought)


def _union(pages: Pages, wanted: Sequence[Element], records: Sequence[Element], sought: Sought) -> str | None:
    """Of a selector for each kind of element. A kind that has only its position to go by would be a row number."""
    kinds: dict[object, list[Element]] = {}
    for element in wanted:
        kinds.setdefault((element.tag, *tests_for(element)), []).append(element)
    if not 1 < len(kinds) <= _MOST_IN_UNION:
        return None
    parts = [selector_for(pages, kind, records, sought) or ":eq" for kind in kinds.values()]
    return None if re.search(":(eq|nth|last|first)", union := ", ".join(parts)) else union


class _Search:
    def __init__(self, pages: Pages, wanted: Sequence[Element], records: Sequence[Element], sought: Sought) -> None:
        self.records = dict.fromkeys(records)
        self.samples = list(dict.fromkeys([*wanted[:: len(wanted) // _SAMPLES + 1], *wanted[-1:]]))
        self._pages, self._wanted = pages, set(wanted)
        self._skips_disabled = sought is Sought.PAGER  # as an EVENT does
        self._exclusions = cache(self._exclusions_of)

    def scope_of(self, element: Element) -> Element | None:
        parent = element.getparent()
        return None if parent is None else around(parent, self.records or self._pages.roots)

    def cheapest(self, candidates: list[tuple[float, str]]) -> str | None:
        queue, missed, strays = sorted(candidates)[: _MOST_TRIES // 2], list[Element](), list[Element]()
        for _ in range(_MOST_TRIES):
            if not queue:
                break
            cost, source = heapq.heappop(queue)
            css = compile_css(source)
            if not all(self._selects(css, element) for element in reversed(missed)):
                continue
            stray = next((element for element in reversed(strays) if self._selects(css, element)), None)
            if stray is None:
                found = self._matches(css)
                if found == self._wanted:
                    return source
                if lacking := self._wanted - found:
                    missed.append(min(lacking, key=self._pages.place))
                    continue
                strays.append(stray := min(found - self._wanted, key=self._pages.place))
            if source.count(":not(") < 2:
                for part in self._exclusions(stray):
                    heapq.heappush(queue, (cost + part.cost, f"{source}:not({part.text})"))
        return None

    def by_rank(self, candidates: list[tuple[float, str]]) -> str | None:
        """The last resort for one element among equals."""
        element = self.samples[0]
        for _, source in sorted(candidates)[:25]:
            if element in (found := compile_css(source)(self._pages.of(element))):
                ranked = compile_css(f"{source}:eq({found.index(element)})")
                if self._matches(ranked) == self._wanted:
                    return ranked.source
        return None

    def _matches(self, css: Css) -> set[Element]:
        found = self._pages.search(css, list(self.records))
        return {each for each in found if not (self._skips_disabled and self._pages.of(each).disabled(each))}

    def _selects(self, css: Css, element: Element) -> bool:
        page = self._pages.of(element)
        return element in css(page, self.scope_of(element)) if self.records else bool(css.filter(page, [element]))

    def _exclusions_of(self, stray: Element) -> list[_Part]:
        """The cheapest test that the stray passes, and none of the wanted."""
        parts = [_Part(2 + min(cost, FAIR), test) for test, cost in tests_for(stray).items()]
        for node in islice(stray.iterdescendants("*"), 30):
            parts += [_Part(3 + part.cost, f":has({part.text})") for part in _names([node])[:2]]
        for node in path_to(stray, self.records)[:-1]:
            parts += [_Part(3 + min(part.cost, FAIR), f"{part.text} *") for part in _names([node])[:2]]
        if len(self._wanted) > 1 and {stray.tag} == {each.tag for each in self.samples}:
            texts = filter(None, map(_fixed_words, islice(stray.itertext(), 30)))
            parts += [_Part(STATE, f":contains({quoted(text)})") for text in texts]
        tested = ((part, compile_css(part.text)) for part in sorted(parts))
        apart = (part for part, css in tested if not any(css.filter(self._pages.of(e), [e]) for e in self._wanted))
        return list(islice(apart, 1))


def _candidates(search: _Search, sought: Sought) -> list[tuple[float, str]]:
    """Selectors of up to three parts that the samples may all match, with their costs."""
    samples, in_record = search.samples, bool(search.records)
    paths = [path_to(sample, search.records)[::-1] for sample in samples]
    own = _parts(samples, sought, in_record, is_subject=True)
    levels = islice(zip(*paths, strict=False), 1, _ANCESTORS)
    above = [_parts(nodes, sought, in_record) for nodes in levels]
    above.append(_named_ancestors(paths))
    chains = [(part.text, [part]) for part in own]
    for depth, parts in enumerate(above):
        for outer, part in product(parts[:8], own):
            chains.append((f"{outer.text} {part.text}", [outer, part]))
            if depth == 0:
                chains.append((f"{outer.text} > {part.text}", [outer, part, _Part(0, "", False)]))
    for (near, inners), (_, outers) in combinations(enumerate(above), 2):
        for outer, inner, part in product(outers[:3], _best(inners), _best(own)):
            chains.append((f"{outer.text} {inner.text} {part.text}", [outer, inner, part]))
            if near == 0:
                chains.append((f"{outer.text} > {inner.text} > {part.text}", [outer, inner, part, _Part(1, "", False)]))
    if in_record and len({len(path) for path in paths}) == 1 and len(paths[0]) <= 4:
        for steps in product(*[_best(parts) for parts in [own, *above[: len(paths[0]) - 1]]][::-1]):
            chains.append(("> " + " > ".join(step.text for step in steps), [*steps, _Part(0.3, "", False)]))
    is_pager = sought is Sought.PAGER or all(_is_link_like(sample, _PAGER_TEXT) for sample in samples)
    is_telling = in_record and samples[0].tag in _TELLING

    def cost(text: str, parts: list[_Part]) -> float:
        # What happens to fit these pages may not fit the next: a bare tag, or a pager's only link.
        is_vague = not is_telling and not any(part.is_named for part in parts)
        risk = 3.5 * is_vague + POSITION * (is_pager and not _PAGING.search(text))
        return risk + sum(part.cost + 0.3 for part in parts) + len(text) / 1000

    return [(cost(text, parts), text) for text, parts in dict(chains).items() if text.count(":nth-") <= 2]


def _is_link_like(element: Element, words: re.Pattern[str]) -> bool:
    return element.tag in ("a", "button") and bool(words.fullmatch(text_of(element)))


def _best(parts: list[_Part]) -> list[_Part]:
    """The best by name, and the best by place."""
    placed = [part for part in parts if re.search(r"-child| \+ |:contains", part.text)]
    return [*[part for part in parts if part not in placed][:2], *placed[:2]]


def _named_ancestors(paths: list[list[Element]]) -> list[_Part]:
    """The names that all samples have somewhere above them, however far."""
    names = [{part for node in path[1:] for part in _names([node]) if part.is_named} for path in paths]
    return sorted(part._replace(cost=part.cost + 0.2) for part in set.intersection(*names))


def _names(nodes: Sequence[Element], *, captions: bool = False) -> list[_Part]:
    """The tag that the nodes share, and that tag with each name or pair of names that they share."""
    tag = nodes[0].tag if len({node.tag for node in nodes}) == 1 and "_x" not in nodes[0].tag else ""
    first, *others = (tests_for(node, captions=captions) for node in nodes)
    shared = [(test, cost) for test, cost in first.items() if all(test in other for other in others)]
    # Of equally good names, the one written first is usually the main one.
    ranked = sorted((cost + rank / 100, test) for rank, (test, cost) in enumerate(shared))
    tests = ranked[:5] + [(cost, test) for cost, test in ranked[5:] if test[0] == "["]
    prefix = "" if tag in _BOXES else tag
    parts = [_Part(cost, test if test[0] == "#" else prefix + test) for cost, test in tests]
    parts += [_Part(cost + 0.5, tag + test) for cost, test in tests[:2] if tag != prefix]
    parts += [_Part(a + b, prefix + first + second) for (a, first), (b, second) in combinations(tests[:3], 2)]
    if tag not in ("", "html"):
        parts.append(_Part(FAIR if tag in _BOXES else 1.6, tag, tag in _LANDMARKS))
    return sorted(parts) or [_Part(2 * STATE, "*", False)]


def _parts(nodes: Sequence[Element], sought: Sought, in_record: bool, is_subject: bool = False) -> list[_Part]:
    is_control = is_subject and (sought is not Sought.VALUE or all(node.tag == "button" for node in nodes))
    names = _names(nodes, captions=is_control)
    bases = list(dict.fromkeys([names[0], *(part for part in names if not part.is_named)]))
    parts = list(names)
    extras = list(_refinements(nodes, sought, is_subject, is_control))
    # Words that stand in every record, or that head a table, will stand on other pages too.
    if (in_record and len(set(nodes)) > 1) or (nodes[0].tag == "table" and nodes[0].find(".//th") is not None):
        extras += _quoting(nodes, [caption_of(node) or "" for node in nodes], 2, is_named=True)
    for base, extra in product(bases, extras):
        parts.append(_Part(base.cost + extra.cost, base.text + extra.text, base.is_named or extra.is_named))
    parts += [_Part(cost, f"{text} + {bases[-1].text}", is_named) for cost, text, is_named in _before(nodes, sought)]
    return sorted(parts)


def _refinements(nodes: Sequence[Element], sought: Sought, is_subject: bool, is_control: bool) -> Iterator[_Part]:
    if sought is not Sought.PAGER:
        places = set(map(position, nodes))
        if len(places) == 1:
            yield _Part(1.5 if nodes[0].tag == "td" else POSITION, f":nth-child({min(places)})", False)
        elif min(places) > 1:
            yield _Part(POSITION, ":not(:first-child)", False)
    if all(next_element(node) is None for node in nodes):
        yield _Part(POSITION + 0.2, ":last-child", False)
    if is_control or (is_subject and all(_is_link_like(node, _PAGER_TEXT) for node in nodes)):
        words = [_fixed_words(text_of(node)) or ("" if sought is Sought.PAGER else text_of(node)) for node in nodes]
        # A title may begin with "Next", so a pager's words need the name of a box too.
        yield from _quoting(nodes, words, 1.2, is_named=sought is not Sought.PAGER)
    if is_subject:
        inside = [islice(node.iterdescendants("*"), 12) for node in nodes]
        held = [{part for child in children for part in _names([child], captions=is_control)} for children in inside]
        shared = set.intersection(*held)
        for part in [_Part(1.6, "td", False)] if nodes[0].tag == "tr" and shared else sorted(shared)[:4]:
            # A record of a later page may lack what all of these happen to hold.
            yield _Part(1.5 + part.cost, f":has({part.text})", part.is_named and is_control)


def _quoting(nodes: Sequence[Element], texts: list[str], cost: float, is_named: bool) -> Iterator[_Part]:
    if len(set(texts)) == 1 and 0 < len(texts[0]) <= 40 and texts[0] in text_content(nodes[0]):
        yield _Part(cost, f":contains({quoted(texts[0])})", is_named)


def _fixed_words(text: object) -> str:
    """A short text, less any count in it."""
    words = re.split(r"\s*\(?\d", str(text).strip())[0]
    return words if len(words) <= 40 and words.isprintable() else ""


def _before(nodes: Sequence[Element], sought: Sought) -> Iterator[_Part]:
    """Tests for what stands just before each node: its label, or the number of the present page."""
    labels = [label for label in map(label_of, nodes) if label is not None]
    if len(labels) == len(nodes):
        for part in _quoting(labels, [_fixed_words(text_of(label)) for label in labels], 3, is_named=True):
            yield part._replace(text=labels[0].tag + part.text)
    marked = [
        mark for mark in map(previous_element, nodes) if mark is not None and re.match(r"\D*\d+\D*$", text_of(mark))
    ]
    if sought is Sought.PAGER and len(marked) == len(nodes):
        own = {part.text for node in nodes for part in _names([node])}
        yield from (part._replace(cost=min(part.cost, 3)) for part in _names(marked) if part.text not in own)
        held = [{part.text for node in mark.iterdescendants("*") for part in _names([node])} for mark in marked]
        for text in sorted(set.intersection(*held)):
            yield _Part(3.5, f"{marked[0].tag}:has({text})")
        yield _Part(3.5, f"{marked[0].tag}:not(:has(a[href]))", False)
