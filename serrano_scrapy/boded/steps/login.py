"""The steps that log in again whenever a page shows a sign."""

from dataclasses import dataclass

from serrano_scrapy.boded import attributes as kinds
from serrano_scrapy.boded.attributes import attribute
from serrano_scrapy.boded.expressions import Selector
from serrano_scrapy.boded.steps.base import Names, Service
from serrano_scrapy.dom.page import Page


@dataclass(kw_only=True, eq=False)
class LoginStep(Service):
    """The steps that log in, on any page that shows the sign."""

    name: str = "<LOGIN>"
    render: str = "auto"
    empty: Selector | bool = True
    sign: Selector = attribute(css=kinds.CSS, xpath=kinds.XPATH)

    def check(self, script: Names) -> None:
        if not self.sign.stands_alone:
            raise ValueError("the sign of LOGIN can use no variables")
        if not self.changes_page:
            raise ValueError("LOGIN needs the steps that log in, such as DO")
        for step in self.walk():
            if step.emits or step.why_it_forks():
                raise ValueError(f"LOGIN only logs in, so the {step.tag} on line {step.line} cannot be in it")

    def is_needed(self, page: Page) -> bool:
        return bool(self.sign(page, None, {}, None))
