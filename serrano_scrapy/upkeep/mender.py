"""Decides, as the live crawl goes, which selectors have stopped matching, and what is to stand in their place."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from serrano_scrapy.dom.css_parser import pseudo_element_of
from serrano_scrapy.dom.page import Element, Page
from serrano_scrapy.infer.likeness import like
from serrano_scrapy.infer.pages import Pages
from serrano_scrapy.infer.selectors import Sought, selector_for
from serrano_scrapy.upkeep.fixture import Fixture
from serrano_scrapy.upkeep.likeness import Example, Profile, counterparts
from serrano_scrapy.upkeep.rewrite import Proposal, as_xpaths

Find = Callable[[str, Element | None], list[Element]]  # what a selector matches in one record, or in the page
Matches = Callable[[str], list[Element]]  # what it matches in all the records
_NAMED = re.compile(r"[.#\[]\S*$")


class Use(NamedTuple):
    """A selector in a file."""

    group: str
    label: str
    source: str
    file: str
    line: int
    is_css: bool
    is_control: bool

    @property
    def key(self) -> str:
        """It outlasts edits elsewhere in the file."""
        return f"{self.group}: {self.label} ({self.source})"


class Mender:
    def __init__(self, recorded: Fixture) -> None:
        self._examples: defaultdict[str, list[Example]] = defaultdict(list)
        for tape in recorded.tapes:
            for key, sights in tape.sights.items():
                for sight in sights:
                    scopes, found = (
                        [tape.element(sight.page, n) for n in part] for part in (sight.scopes, sight.found)
                    )
                    self._examples[key].append(Example(tape.page(sight.page), scopes, found))
        self._new: dict[Use, str] = {}
        self._matching: set[str] = set()  # somewhere on the live site
        self._displaced: set[str] = set()  # they match, but something else

    @property
    def proposals(self) -> list[Proposal]:
        """A selector that matched on a later page after all was not broken."""
        broken = [(use, new) for use, new in self._new.items() if use.key not in self._matching]
        return sorted({Proposal(use.file, use.line, use.source, new) for use, new in broken})

    def choose(self, use: Use, page: Page, scopes: Sequence[Element], find: Find, may_propose: bool) -> str:
        def matches(source: str) -> list[Element]:
            inside = (each for scope in scopes for each in find(source, scope))
            return list(dict.fromkeys(inside)) if scopes else find(source, None)

        if use.key in self._matching or not any(example.found for example in self._examples[use.key]):
            return use.source
        if use.key in self._displaced:
            return self._new[use]
        found = matches(use.source)
        if may_propose and use not in self._new and (new := self._propose(use, page, scopes, found, matches)):
            self._new[use] = new
            if found:
                self._displaced.add(use.key)
        elif found:
            self._matching.add(use.key)
        return use.source if use.key in self._matching else self._new.get(use, use.source)

    def _propose(
        self,
        use: Use,
        page: Page,
        scopes: Sequence[Element],
        found: list[Element],
        matches: Matches,
    ) -> str | None:
        examples = self._examples[use.key]
        # An XPath may look outside its record.
        if not all(example.is_inside for example in examples):
            examples, scopes = [example._replace(scopes=[]) for example in examples], []
        profile = Profile(examples)
        if found and (profile.values_among(found) or len(profile.values) < 2):
            return None
        for group in counterparts(profile, page, scopes):
            if found and profile.values_among(group) < max(2, len(group) / 2):
                return None  # only the recorded values, seen elsewhere, prove that a match is wrong
            options = [
                (source, set(matches(source))) for source in _sources(use, page, group, scopes, profile, matches)
            ]
            fits = {
                source: round(profile.fit(page, list(result), scopes), 1)
                for source, result in options
                if result and (result.issuperset(group) or result.issubset(group))
            }
            if fits:
                return max(fits, key=fits.__getitem__)
        return None


def _sources(
    use: Use, page: Page, group: list[Element], scopes: Sequence[Element], profile: Profile, matches: Matches
) -> Iterator[str]:
    """The better first."""
    pages = Pages(page)
    alike = like(pages, group, scopes)
    for wanted in (group, alike) if profile.is_single else (alike, group):
        css = selector_for(pages, wanted, scopes)
        # Without a name of its own, a "next" is told from the "previous" of later pages only by its text.
        if use.is_control and len(profile.values) == 1 and not (css and _NAMED.search(css)):
            css = selector_for(pages, wanted, scopes, Sought.CONTROL)
        if css and use.is_css:
            yield css + pseudo_element_of(use.source)
        elif css and (xpaths := list(as_xpaths(css, use.source, bool(scopes)))):
            yield next(each for each in xpaths if matches(each) == matches(xpaths[-1]))
