"""Writes the CSS selector that a person would write for some elements.

Short selectors are made from what the elements and their ancestors are called, and tried from the
cheapest up. Each that fails leaves a counter-example, which rules out most others without a search.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, combinations, islice, product
from typing import NamedTuple

from serrano_scrapy.dom.css import Css, Scopes, compile_css
from serrano_scrapy.dom.css_tree import previous_element, text_content
from serrano_scrapy.dom.page import Element, Page
from serrano_scrapy.dom.suggest_like import like, path_to, position
from serrano_scrapy.dom.suggest_names import FAIR, POOR, quoted, tests_for
from serrano_scrapy.dom.text import text_of

__all__ = ["like", "suggest"]

_SAMPLES = 12
_ANCESTORS = 8
_MOST_TRIES = 1500
_NEAR_TRIES = 25
_MOST_IN_UNION = 4
_PLACE = 3.5
_BOXES = ("div", "span")
_LANDMARKS = ("h1", "title", "main", "article", "nav", "header", "footer", "aside", "time", "address")
_LABELS = ("dt", "th", "td", "label", "b", "strong", "span")
_COMMAND = re.compile(r"\W*((next|prev|older|newer|(load|show|view|see) more|more|(log|sign) ?in)\b.*)?", re.IGNORECASE)
_PAGING = re.compile(r"next|prev|older|newer|^\W+$|:contains", re.IGNORECASE)


class _Part(NamedTuple):
    cost: float
    text: str
    named: bool = True
    places: int = 0


def suggest(
    page: Page,
    wanted: Sequence[Element],
    within: Sequence[Element] | None = None,
    exact: bool = False,
    *,
    by_text: bool = False,
) -> str | None:
    """A selector for `wanted` and all like them, or with `exact` for them alone. None if there is no good one.

    With `within`, the selector is one to search each of those records with. `by_text` lets it quote the
    elements' own text, which suits a control but not a value.
    """
    search = _Search(page, within)
    if not wanted or (within and any(search.record_of(element) is None for element in wanted)):
        return None
    goal = sorted(set(wanted), key=page.index) if exact else like(page, wanted, within)
    candidates = _candidates(_spread(goal), search, by_text)
    found = search.first_exact(candidates, goal)
    if found or not exact:
        return found or search.nearest(_candidates(_spread(wanted), search, by_text), wanted, goal)
    if len(goal) == 1:
        return search.by_rank(candidates, goal[0])
    return _union(page, goal, within)


def _union(page: Page, goal: list[Element], within: Sequence[Element] | None) -> str | None:
    groups: dict[object, list[Element]] = {}
    for element in goal:
        groups.setdefault((element.tag, *tests_for(element)), []).append(element)
    parts = list(groups.values()) if len(groups) > 1 else [[element] for element in goal]
    if len(parts) > _MOST_IN_UNION:
        return None
    selectors = [suggest(page, part, within, exact=True) for part in parts]
    return ", ".join(filter(None, selectors)) if all(selectors) else None


def _spread(elements: Sequence[Element]) -> list[Element]:
    return list(dict.fromkeys([*elements[:: len(elements) // _SAMPLES + 1], elements[-1]]))


class _Search:
    """Tries selectors on the page, or on each record."""

    def __init__(self, page: Page, within: Sequence[Element] | None) -> None:
        self.page = page
        self.records = dict.fromkeys(within or ())
        self._scopes = Scopes(sorted(self.records, key=page.index)) if within else None

    def record_of(self, element: Element) -> Element | None:
        return next((ancestor for ancestor in element.iterancestors() if ancestor in self.records), None)

    def matches(self, css: Css) -> set[Element]:
        if self._scopes is None:
            return set(css(self.page))
        groups = css.search_each(self.page, self._scopes) if self._scopes.apart else None
        found = (css(self.page, record) for record in self.records) if groups is None else groups.values()
        return set(chain.from_iterable(found))

    def selects(self, css: Css, element: Element) -> bool:
        if self.records:
            return element in css(self.page, self.record_of(element))
        return bool(css.filter(self.page, [element]))

    def first_exact(self, candidates: list[str], goal: list[Element]) -> str | None:
        expected = set(goal)
        trials: list[Element] = []
        for css in map(compile_css, candidates):
            if all(self.selects(css, element) == (element in expected) for element in reversed(trials)):
                wrong = self.matches(css) ^ expected
                if not wrong:
                    return css.source
                trials.append(min(wrong, key=self.page.index))
        return None

    def nearest(self, candidates: list[str], wanted: Sequence[Element], goal: list[Element]) -> str | None:
        """Of the selectors that find all of `wanted`, that which strays least from `goal`."""
        fitting = (css for css in map(compile_css, candidates) if all(self.selects(css, each) for each in wanted))
        best = min(islice(fitting, _NEAR_TRIES), key=lambda css: len(self.matches(css) ^ set(goal)), default=None)
        return best.source if best else None

    def by_rank(self, candidates: list[str], element: Element) -> str | None:
        """The last resort for one element among equals."""
        for css in map(compile_css, candidates[:_NEAR_TRIES]):
            found = css(self.page, self.record_of(element))
            if element in found:
                ranked = compile_css(f"{css.source}:eq({found.index(element)})")
                if self.matches(ranked) == {element}:
                    return ranked.source
        return None


def _candidates(samples: list[Element], search: _Search, by_text: bool) -> list[str]:
    """Selectors of up to three parts that the samples may all match, cheapest first."""
    paths = [path_to(sample, search.records)[::-1] for sample in samples]
    own = _parts(samples, is_subject=True, by_text=by_text)
    above = [_parts(nodes) for nodes in islice(zip(*paths, strict=False), 1, _ANCESTORS)]
    above.append(_named_ancestors(paths))
    chains = [(part.text, [part]) for part in own]
    for depth, parts in enumerate(above):
        for outer, part in product(parts[:6], own):
            chains.append((f"{outer.text} {part.text}", [outer, part]))
            if depth == 0:
                chains.append((f"{outer.text} > {part.text}", [outer, part, _Part(0.3, "", False)]))
    for (near, inners), (_, outers) in combinations(enumerate(above), 2):
        for outer, inner, part in product(outers[:3], _best_of_each(inners), _best_of_each(own)):
            chains.append((f"{outer.text} {inner.text} {part.text}", [outer, inner, part]))
            if near == 0:
                chains.append((f"{outer.text} > {inner.text} > {part.text}", [outer, inner, part, _Part(1, "", False)]))
    if search.records and len({len(path) for path in paths}) == 1 and len(paths[0]) <= 3:
        levels = [_best_of_each(parts) for parts in [own, *above[: len(paths[0]) - 1]]][::-1]
        for steps in product(*levels):
            chains.append(("> " + " > ".join(step.text for step in steps), [*steps, _Part(1, "", False)]))
    # A bare tag that happens to fit this page is unlikely to fit the next.
    vague = 0.5 if search.records else 4
    # Nor does a pager's only link stay alone: the second page has a "previous" too.
    is_pager = all(_is_command(sample) and _PAGING.search(text_of(sample)) for sample in samples)

    def cost(text: str, parts: list[_Part]) -> float:
        risk = vague * (not any(part.named for part in parts)) + POOR * (is_pager and not _PAGING.search(text))
        return risk + sum(part.cost + 0.3 for part in parts)

    short = ((text, parts) for text, parts in chains if sum(part.places for part in parts) <= 2)
    ranked = sorted((cost(text, parts), len(text), text) for text, parts in short)
    return list(dict.fromkeys(text for _, _, text in ranked))[:_MOST_TRIES]


def _best_of_each(parts: list[_Part]) -> list[_Part]:
    return [*[part for part in parts if not part.places][:2], *[part for part in parts if part.places][:2]]


def _named_ancestors(paths: list[list[Element]]) -> list[_Part]:
    """The names that all samples have somewhere above them, however far."""
    names = [{part for node in path[1:] for part in _names([node]) if part.named} for path in paths]
    return sorted(part._replace(cost=part.cost + 0.2) for part in set.intersection(*names))


def _names(nodes: Sequence[Element], *, captions: bool = False) -> list[_Part]:
    """The tag that the nodes share, and that tag with each name or pair of names that they share."""
    tag = nodes[0].tag if len({node.tag for node in nodes}) == 1 and "_x" not in nodes[0].tag else ""
    first, *others = (tests_for(node, captions=captions) for node in nodes)
    shared = [(test, cost) for test, cost in first.items() if all(test in other for other in others)]
    # Of equally good names, the one written first is usually the main one.
    tests = sorted((cost + rank / 100, test) for rank, (test, cost) in enumerate(shared))[:5]
    prefix = "" if tag in _BOXES else tag
    parts = [_Part(cost, test if test[0] == "#" else prefix + test) for cost, test in tests]
    parts += [_Part(cost + 0.5, tag + test) for cost, test in tests[:2] if tag != prefix]
    parts += [_Part(a + b, prefix + first + second) for (a, first), (b, second) in combinations(tests[:3], 2)]
    if tag not in ("", "html"):
        parts.append(_Part(FAIR if tag in _BOXES else 1.6, tag, tag in _LANDMARKS))
    return sorted(parts) or [_Part(POOR, "*", False)]


def _parts(nodes: Sequence[Element], *, is_subject: bool = False, by_text: bool = False) -> list[_Part]:
    is_control = is_subject and (by_text or all(map(_is_command, nodes)))
    names = _names(nodes, captions=is_control)
    bases = [names[0], *(part for part in names[1:] if not part.named)]
    parts = list(names)
    for base, extra in product(bases, _refinements(nodes, is_subject, is_control)):
        parts.append(_Part(base.cost + extra.cost, base.text + extra.text, base.named or extra.named, extra.places))
    if label := _label(nodes):
        parts.append(_Part(3, f"{label} + {bases[-1].text}"))
    return sorted(parts)


def _refinements(nodes: Sequence[Element], is_subject: bool, is_control: bool) -> Iterator[_Part]:
    places = set(map(position, nodes))
    if len(places) == 1:
        yield _Part(1.5 if nodes[0].tag in ("td", "th") else _PLACE, f":nth-child({min(places)})", False, 1)
    elif min(places) > 1:
        yield _Part(_PLACE, ":not(:first-child)", False, 1)
    if all(next(node.itersiblings("*"), None) is None for node in nodes):
        yield _Part(_PLACE + 0.2, ":last-child", False, 1)
    if is_control and (text := _caption(nodes)):
        yield _Part(1.2, f":contains({quoted(text)})")
    ours = {test for node in nodes for test in tests_for(node)}
    twins = chain.from_iterable(islice(parent.iterchildren(nodes[0].tag), 50) for parent in _parents(nodes))
    theirs = {test: cost for twin in twins for test, cost in tests_for(twin).items() if test not in ours}
    for test in sorted(theirs, key=theirs.__getitem__)[:3]:
        yield _Part(2 + theirs[test], f":not({test})", False)
    if is_subject:
        held = [{part for child in islice(node.iterdescendants("*"), 12) for part in _names([child])} for node in nodes]
        for part in sorted(set.intersection(*held))[:3]:
            yield _Part(1.5 + part.cost, f":has({part.text})", part.named)


def _parents(nodes: Sequence[Element]) -> list[Element]:
    return [parent for parent in dict.fromkeys(map(Element.getparent, nodes)) if parent is not None]


def _is_command(element: Element) -> bool:
    """Whether an element's text says what it does, and so is the same on other pages."""
    return element.tag == "button" or (element.tag == "a" and bool(_COMMAND.fullmatch(text_of(element))))


def _caption(nodes: Sequence[Element]) -> str | None:
    """The short text that the nodes share, less any count in it."""
    texts = {re.split(r"\s*\(?\d", text_of(node))[0] or text_of(node) for node in nodes}
    text = texts.pop()
    return text if not texts and 0 < len(text) <= 40 and text in text_content(nodes[0]) else None


def _label(nodes: Sequence[Element]) -> str | None:
    """A selector for the heading just before each node, as in a list of terms or a table of properties."""
    labels = [label for label in map(previous_element, nodes) if label is not None and label.tag in _LABELS]
    text = _caption(labels) if len(labels) == len(nodes) else None
    if text and (labels[0].tag in ("dt", "th", "label") or text.endswith(":")):
        return f"{labels[0].tag}:contains({quoted(text)})"
    return None
