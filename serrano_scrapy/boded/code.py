"""`js`: code that runs in the page. Variables reach it as data."""

import re
from dataclasses import dataclass

from serrano_scrapy.boded.attributes import NAME, AttributeKind
from serrano_scrapy.boded.expressions import PLACEHOLDER, Template
from serrano_scrapy.boded.run import ServiceRun
from serrano_scrapy.boded.scope import Scope
from serrano_scrapy.state.event import Event

_NAMED = re.compile(r"""(?<![\w.$])vars(?:\.([\w$]+)|\[\s*["']([^"']+)["']\s*\])""")


@dataclass(frozen=True)
class Code(Template):
    """It names variables as a template does, but nothing is filled in."""

    @property
    def names(self) -> list[str]:
        return [dotted or quoted for dotted, quoted in _NAMED.findall(self.source)]

    def event(self, run: ServiceRun, scope: Scope, reads: bool = False) -> Event:
        """The page gets only what the code mentions, since the rest may be secret."""
        known = (*scope.variables, *scope.nodes, *run.script.arguments)
        mentioned = [name for name in known if re.search(rf"(?<![\w$]){re.escape(name)}(?![\w$])", self.source)]
        variables = {name: run.value(name, scope) for name in (*self.names, *mentioned)}
        element = scope.element
        this = element if element is not None and run.replica.snapshot.holds(element) else None
        return Event("CODE", self.source, this, code={"variables": variables, "reads": reads})


def _code(text: str) -> Code:
    if (found := PLACEHOLDER.search(text)) and found[1].isidentifier():
        raise ValueError(f"nothing is pasted into code: write vars.{found[1]} in place of {found[0]}")
    return Code(NAME.parse(text))


CODE = AttributeKind(_code)
