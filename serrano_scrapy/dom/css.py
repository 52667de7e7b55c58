"""CSS selectors with jQuery's additions.

They are matched by walking the tree, not through XPath: that is quicker inside a small record, and
libxml2 takes quadratic time over ``:nth-child()`` and sibling combinators in a long table.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import Any

from lxml import etree

from serrano_scrapy.dom import css_filters as filters
from serrano_scrapy.dom.css_filters import Filter
from serrano_scrapy.dom.css_parser import ITSELF, Attribute, Compound, Group, Pseudo, SelectorError, parse
from serrano_scrapy.dom.css_tree import in_order, next_element, previous_element, until_seen
from serrano_scrapy.dom.page import Element, Page
from serrano_scrapy.dom.reading import TreeNode
from serrano_scrapy.dom.xpath_nodes import merge
from serrano_scrapy.errors import odd_characters, unknown

__all__ = ["Css", "Scopes", "SelectorError", "compile_css"]

Search = Callable[[Page, Element | None], list[Element]]

_POSITIONAL = {*filters.POSITIONS, *filters.COUNTED_POSITIONS}
_WITHOUT_ARGUMENT = {*filters.STATES, *filters.POSITIONS}
_WITH_ARGUMENT = {*filters.FUNCTIONS, *filters.COUNTED_POSITIONS, "not", "has", "is", "where"}


class Css:
    """A compiled selector. `search` is the call itself, for loops that want one frame fewer."""

    def __init__(self, source: str, group: Group) -> None:
        self.source = source
        names = set(_pseudo_names(group))
        self.needs_layout = not names.isdisjoint(("hidden", "visible"))
        self.positional = not names.isdisjoint(_POSITIONAL)
        self._chains = [[_Step.build(each) for each in compounds if each.combinator != ITSELF] for compounds in group]
        self._searches = [_searcher(steps) if steps else _itself for steps in self._chains]
        self.search = _union(self._searches)
        self.gives_text = any(compounds[-1].part for compounds in group)  # it has ``::text`` or ``::attr()``
        self._parts = [etree.XPath(compounds[-1].part or ".") for compounds in group if self.gives_text]

    def __repr__(self) -> str:
        return f"Css({self.source!r})"

    def __call__(self, page: Page, within: Element | None = None) -> list[Element]:
        """The matches in document order. With `within`, the whole selector must match inside it."""
        return self.search(page, within)

    def nodes(self, page: Page, within: Element | None = None) -> Sequence[TreeNode]:
        """As a call, but ``::text`` and ``::attr()`` give those nodes, and not their elements."""
        if not self.gives_text:
            return self.search(page, within)
        groups: list[list[Any]] = []
        for search, part in zip(self._searches, self._parts, strict=True):
            groups += [found for element in search(page, within) if isinstance(found := part(element), list)]
        return merge(page, groups) or list(chain.from_iterable(groups))

    def search_each(self, page: Page, scopes: Scopes) -> dict[Element, list[Element]] | None:
        """The matches inside each scope that has any, found in one pass. None if they cannot be found so."""
        if self.positional or any(steps[0].combinator in "+~" for steps in self._chains):
            return None
        parts = []
        for first, *rest in self._chains:
            starts = [scopes.top] if first.combinator == " " else scopes.elements
            found = first.keep(page, first.reach(starts))
            if rest:
                found = list(chain.from_iterable(scopes.group(found).values()))
            for step in rest:
                found = step.keep(page, step.reach(found))
            parts.append(found)
        return scopes.group(parts[0] if len(parts) == 1 else in_order(chain.from_iterable(parts)))

    def filter(self, page: Page, elements: Iterable[Element]) -> list[Element]:
        """Those of the elements that match, in the order given. Positions count over them."""
        given = list(elements)
        kept = {element for steps in self._chains for element in _matching(page, steps, given)}
        return [element for element in given if element in kept]


class Scopes:
    """Elements in document order, to be searched together. `apart` is false if one is inside another."""

    def __init__(self, elements: list[Element]) -> None:
        self.elements = elements
        parents = {parent for parent in map(Element.getparent, elements) if parent is not None}
        above = until_seen([parent, *parent.iterancestors()] for parent in parents)
        self._owners: dict[Element | None, Element | None] = dict.fromkeys([None, *above])
        self.apart = bool(parents) and self._owners.keys().isdisjoint(elements)
        self._owners.update(zip(elements, elements, strict=True))
        self.top = next(iter(parents)) if len(parents) == 1 else elements[0].getroottree().getroot()

    def group(self, found: Iterable[Element]) -> dict[Element, list[Element]]:
        """The elements that are inside a scope, by scope."""
        owners = self._owners
        groups: dict[Element, list[Element]] = {}
        for element in found:
            node: Any = element.getparent()
            while node not in owners:
                node = node.getparent()
            if (owner := owners[node]) in groups:
                groups[owner].append(element)
            elif owner is not None:
                groups[owner] = [element]
        return groups


@lru_cache(maxsize=1024)
def compile_css(selector: str) -> Css:
    """Compiles a selector, or raises SelectorError."""
    try:
        return Css(selector, parse(selector))
    except SelectorError as error:
        shown = selector if len(selector) < 200 else selector[:200] + "..."
        hint = odd_characters(selector)
        raise SelectorError(f"bad selector {shown!r}: {str(error).replace(hint, '')}{hint}") from None


@dataclass(frozen=True, slots=True)
class _Step:
    combinator: str
    tag: str
    keep: Filter
    positional: bool

    @classmethod
    def build(cls, compound: Compound) -> _Step:
        positional = not _POSITIONAL.isdisjoint(_pseudo_names(((compound,),)))
        return cls(compound.combinator, compound.tag, _in_turn([_filter(t) for t in compound.tests]), positional)

    def named(self, elements: Iterable[Element | None]) -> list[Element]:
        return [e for e in elements if e is not None and self.tag in ("*", e.tag)]

    def reach(self, starts: list[Element]) -> Iterable[Element]:
        """The elements of this step's tag that its combinator leads to, in document order."""
        tag, combinator = self.tag, self.combinator
        if len(starts) == 1 and combinator == " ":
            return starts[0].iterdescendants(tag)
        if combinator == " ":
            return dict.fromkeys(chain.from_iterable([start.iterdescendants(tag) for start in starts]))
        if combinator == ">":
            found = chain.from_iterable([start.iterchildren(tag) for start in starts])
        elif combinator == "+":
            found = chain(self.named(map(next_element, starts)))
        else:
            found = chain(until_seen(start.itersiblings(tag) for start in starts))
        return found if len(starts) == 1 or len(set(map(Element.getparent, starts))) == 1 else in_order(found)

    def reach_from_document(self, page: Page) -> Iterable[Element]:
        if self.combinator == " ":
            return page.root.iter(self.tag)
        return self.named([page.root] if self.combinator == ">" else [])


def _pseudo_names(group: Group) -> Iterator[str]:
    for test in (test for compounds in group for compound in compounds for test in compound.tests):
        if isinstance(test, Pseudo):
            yield test.name
            if isinstance(test.argument, tuple):
                yield from _pseudo_names(test.argument)


def _filter(test: Attribute | Pseudo) -> Filter:
    if isinstance(test, Attribute):
        return filters.attribute_filter(test)
    name, argument = test.name, test.argument
    if name not in _WITH_ARGUMENT and name not in _WITHOUT_ARGUMENT:
        raise SelectorError(unknown("pseudo-class", name, sorted(_WITH_ARGUMENT | _WITHOUT_ARGUMENT)))
    if (argument is None) != (name in _WITHOUT_ARGUMENT):
        raise SelectorError(f":{name} takes {'an' if argument is None else 'no'} argument")
    if argument is None:
        if name in filters.POSITIONS:
            return filters.position_filter(filters.POSITIONS[name])
        return filters.where(filters.STATES[name])
    if not isinstance(argument, str):
        return _nested_filter(name, Css("", argument))
    if name in filters.COUNTED_POSITIONS:
        return filters.position_filter(filters.COUNTED_POSITIONS[name](filters.whole_number(argument)))
    return filters.FUNCTIONS[name](argument)


def _nested_filter(name: str, inner: Css) -> Filter:
    def without(page: Page, found: Iterable[Element]) -> list[Element]:
        given = list(found)
        dropped = set(inner.filter(page, given))
        return [element for element in given if element not in dropped]

    return {"not": without, "has": filters.where(inner.search)}.get(name, inner.filter)


def _in_turn(parts: list[Filter]) -> Filter:
    if not parts:
        return lambda page, found: list(found)
    if len(parts) == 1:
        return parts[0]
    first, *rest = parts

    def keep(page: Page, found: Iterable[Element]) -> list[Element]:
        kept = first(page, found)
        for part in rest:
            kept = part(page, kept)
        return kept

    return keep


def _searcher(steps: Sequence[_Step]) -> Search:
    first, *rest = steps
    tag, keep, descends = first.tag, first.keep, first.combinator == " "

    def search(page: Page, within: Element | None) -> list[Element]:
        if within is None:
            found = keep(page, first.reach_from_document(page))
        else:
            found = keep(page, within.iterdescendants(tag) if descends else first.reach([within]))
        for step in rest:
            if not found:
                break
            found = step.keep(page, step.reach(found))
        return found

    return search


def _itself(page: Page, within: Element | None) -> list[Element]:
    return [page.root if within is None else within]


def _union(searches: list[Search]) -> Search:
    if len(searches) == 1:
        return searches[0]

    def search(page: Page, within: Element | None) -> list[Element]:
        parts = [found for each in searches if (found := each(page, within))]
        return parts[0] if len(parts) == 1 else in_order(chain.from_iterable(parts))

    return search


def _matching(page: Page, steps: Sequence[_Step], elements: list[Element]) -> list[Element]:
    """Matches from right to left, so that the cost does not grow with the rest of the page."""
    *left, last = steps
    found = last.named(elements)
    if left:
        move = Element.getparent if last.combinator in " >" else previous_element
        repeats = last.combinator in " ~"
        walks = (_walk(element, move, repeats) for element in found)
        if any(step.positional for step in left):
            anchors = _searcher(left)(page, None)
        else:
            anchors = _matching(page, left, until_seen(walks))
        known = dict.fromkeys(anchors, True)
        found = [element for element in found if _leads_to(_walk(element, move, repeats), known)]
    return last.keep(page, found)


def _walk(element: Element, move: Callable[[Element], Element | None], repeats: bool) -> Iterator[Element]:
    node = move(element)
    while node is not None:
        yield node
        node = move(node) if repeats else None


def _leads_to(walk: Iterator[Element], known: dict[Element, bool]) -> bool:
    """Whether a walk meets an anchor. The answer is noted for each element passed, for later walks."""
    passed, answer = [], False
    for node in walk:
        if node in known:
            answer = known[node]
            break
        passed.append(node)
    known.update(dict.fromkeys(passed, answer))
    return answer
