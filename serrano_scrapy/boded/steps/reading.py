"""The step that reads the page."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from serrano_scrapy.boded import attributes as kinds
from serrano_scrapy.boded import sources
from serrano_scrapy.boded.attributes import attribute, choice
from serrano_scrapy.boded.cleaner import Cleaner
from serrano_scrapy.boded.code import CODE, Code
from serrano_scrapy.boded.expressions import Selector, owner
from serrano_scrapy.boded.outlook import Role
from serrano_scrapy.boded.run import ServiceRun
from serrano_scrapy.boded.scope import Scope
from serrano_scrapy.boded.sources import Data, Nodes, Source
from serrano_scrapy.boded.steps.base import Names, Step
from serrano_scrapy.cleaning.conversions import CONVERSIONS
from serrano_scrapy.cleaning.json_paths import JsonPath
from serrano_scrapy.cleaning.literals import Json, parse_json
from serrano_scrapy.cleaning.patterns import Pattern
from serrano_scrapy.dom.page import Page
from serrano_scrapy.dom.reading import unconcealed_text
from serrano_scrapy.dom.xpath_nodes import is_node
from serrano_scrapy.errors import PageError
from serrano_scrapy.state.branch import Tally

# Of each group of attributes, a VAR takes at most one.
_RIVALS = (
    ("xpath or css", "response", "js"),
    ("column", "label", "response", "js"),
    ("column", "label", "jmespath"),
    ("required", "default"),
)


@dataclass(kw_only=True, eq=False)
class Var(Step):
    """Sets a variable from the page, or from JSON that the page holds or fetched."""

    name: str = attribute(name=kinds.NAME)
    selector: Selector | None = attribute(None, xpath=kinds.XPATH, css=kinds.CSS)
    column: str | None = attribute(None, column=kinds.NAME)
    label: str | None = attribute(None, label=kinds.NAME)
    response: Pattern | None = attribute(None, response=kinds.PATTERN)
    jmespath: JsonPath | None = attribute(None, jmespath=kinds.JMESPATH)
    js: Code | None = attribute(None, js=CODE)
    take: str = attribute("", take=choice("take", "first", "all"))
    match: Pattern | None = attribute(None, match=kinds.PATTERN)
    form: str = attribute("text", as_=choice("form", *CONVERSIONS))
    default: str | None = attribute(None, default_=kinds.TEXT)
    required: bool = attribute(False, required=kinds.FLAG)
    source: Source = field(init=False)
    cleaner: Cleaner = field(init=False)

    def check(self, script: Names) -> None:
        given = {name for name, value in vars(self).items() if value not in (None, False)}
        given |= {"xpath or css"} if self.selector else set()
        for rivals in _RIVALS:
            if len(both := [name for name in rivals if name in given]) > 1:
                raise ValueError(f"VAR cannot have both {both[0]} and {both[1]}")
        self.source, self.cleaner = self._source(), self._cleaner(script)

    def _source(self) -> Source:
        if self.js:
            return sources.Evaluated(self.js, self.jmespath)
        if self.response:
            return sources.Replies(self.response, self.jmespath, self.take)
        if self.jmespath:
            return sources.JsonInPage(self.selector, self.jmespath, self.take)
        if self.column:
            return sources.InColumn(self.selector, self.column)
        if self.label:
            return sources.BesideLabel(self.selector, self.label)
        if self.selector:
            return sources.Selected(self.selector, keeps_space=self.form == "json")
        raise ValueError("VAR needs one of xpath, css, column, label, jmespath, response and js")

    def _cleaner(self, script: Names) -> Cleaner:
        conversion, default = CONVERSIONS[self.form], self.default
        # A pattern is written for the words that are shown, and so is a column's or a label's value meant.
        if (self.form == "date" and self.match) or (self.form == "text" and (self.column or self.label)):
            conversion = replace(conversion, read=unconcealed_text)
        typed = None
        if default is not None and self.form in ("number", "json"):
            with suppress(ValueError):
                typed = parse_json(default)
        return Cleaner(conversion, self.match, default if typed is None else typed, script.locale)

    @property
    def changes_page(self) -> bool:
        return self.js is not None

    @property
    def needs_layout(self) -> bool:
        return super().needs_layout or bool(self.label) or CONVERSIONS[self.form].needs_layout

    @property
    def role(self) -> Role | None:
        return Role.VALUE if not self.selector or self.selector.reads_page else None

    @property
    def can_peek(self) -> bool:
        return self.selector.stands_alone if self.selector else bool(self.column or self.label)

    def peek(self, page: Page, node: Any) -> list[Any]:
        if not self.can_peek or not isinstance(self.source, sources.InColumn | sources.BesideLabel):
            return super().peek(page, node)
        starts = super().peek(page, node) if self.selector else [owner(node) if is_node(node) else page.root]
        try:
            return list(self.source.find(page, starts).nodes)
        except PageError:  # The step will name it.
            return list(starts)

    async def run(self, run: ServiceRun, scope: Scope) -> None:
        found = await self.source.read(self, run, scope)
        value = self._cleaned(found, run.replica.page, run.tally(self))
        if self.required and value in (None, "", [], [""], [None]):
            raise PageError(f"the required VAR {self.name} has no value")
        places = None if self.take == "first" else found.places
        scope.set(self.name, self.cleaner.or_default(value), places, self.cleaner.default)

    def _cleaned(self, found: Nodes | Data, page: Page, tally: Tally) -> Json:
        if isinstance(found, Nodes):
            return self._taken(found.nodes, self.cleaner.of_node, page, tally)
        if isinstance(found.value, list):
            return self._taken(found.value, self.cleaner.of_data, page, tally)
        return self.cleaner.of_data(page, found.value, tally)

    def _taken[T](self, items: Sequence[T], clean: Callable[[Page, T, Tally], Json], page: Page, tally: Tally) -> Json:
        if self.take != "first":
            values = [clean(page, item, tally) for item in items]
            return values if self.default is None else list(map(self.cleaner.or_default, values))
        # With a pattern, it is the first that matches.
        for item in items if self.match else ():
            if (value := clean(page, item, Tally())) is not None:
                return value
        return clean(page, items[0], tally) if items else None
