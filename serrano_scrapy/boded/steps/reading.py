"""The step that reads the page."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from serrano_scrapy.boded import attributes as kinds
from serrano_scrapy.boded.attributes import attribute, choice
from serrano_scrapy.boded.code import CODE, Code
from serrano_scrapy.boded.expressions import Selector, anchor, scalar
from serrano_scrapy.boded.outlook import Role
from serrano_scrapy.boded.run import ServiceRun
from serrano_scrapy.boded.scope import Scope
from serrano_scrapy.boded.steps.base import Names, Step
from serrano_scrapy.dom.xpath import value_of
from serrano_scrapy.errors import PageError

if TYPE_CHECKING:
    pass


@dataclass(kw_only=True, eq=False)
class Var(Step):
    """Sets a variable from the page, or from the JSON that the page fetched."""

    name: str = attribute(name=kinds.NAME)
    selector: Selector | None = attribute(None, xpath=kinds.XPATH, css=kinds.CSS)
    take: str = attribute("all", take=choice("take", "first", "all"))
    form: str = attribute("text", as_=choice("form", "text", "html", "url"))
    response: re.Pattern[str] | None = attribute(None, response=kinds.PATTERN)
    jmespath: Any = attribute(None, jmespath=kinds.JMESPATH)
    js: Code | None = attribute(None, js=CODE)
    required: bool = attribute(False, required=kinds.FLAG)

    def check(self, script: Names) -> None:
        if sum(map(bool, (self.selector, self.response, self.js))) != 1:
            raise ValueError("VAR needs one of xpath, css, response and js")
        if self.jmespath and not self.response:
            raise ValueError("jmespath needs response, a regular expression for the URL of the JSON")

    @property
    def changes_page(self) -> bool:
        return self.js is not None

    @property
    def role(self) -> Role | None:
        return Role.VALUE if not self.selector or self.selector.reads_page else None

    @property
    def can_peek(self) -> bool:
        return self.selector is not None and self.selector.stands_alone

    async def run(self, run: ServiceRun, scope: Scope) -> None:
        page, owners = run.replica.page, None
        value = await (run.select(self, self.selector, scope) if self.selector else self._data(run, scope))
        matched = value not in (None, "", [])
        if self.selector and not isinstance(value, list):
            run.finds.note_computed(value, self.selector)
        else:
            run.finds.note_variable(matched)
        if self.selector and isinstance(value, list):
            nodes = value[:1] if self.take == "first" else value
            form = None if self.form == "text" else self.form
            value, owners = [value_of(page, node, form) for node in nodes], list(map(anchor, nodes))
        elif self.selector:
            value = page.absolute(value) if self.form == "url" and matched and isinstance(value, str) else scalar(value)
        if self.take == "first" and isinstance(value, list):
            value = value[0] if value else None
        if self.required and (value in (None, "", []) or value == [""]):
            raise PageError(f"the required VAR {self.name} has no value")
        scope.set(self.name, value, owners)

    async def _data(self, run: ServiceRun, scope: Scope) -> Any:
        if self.js:
            data = await run.replica.evaluate(self.js.event(run, scope, reads=True))
        else:
            assert self.response
            data = await run.replica.fetched_json(self.response.search)
        try:
            value = self.jmespath.search(data) if self.jmespath and data is not None else data
        except (ValueError, TypeError) as error:
            raise PageError(f"jmespath: {error}") from None
        run.tally(self).matches += value is not None
        return value
