"""`into`: the items of a loop become a list variable."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from itemadapter import ItemAdapter

from serrano_scrapy.boded import attributes as kinds
from serrano_scrapy.boded.attributes import attribute
from serrano_scrapy.boded.keys import without_repeats
from serrano_scrapy.boded.run import ServiceRun
from serrano_scrapy.boded.scope import Scope
from serrano_scrapy.boded.steps.base import Names, Step


@dataclass(kw_only=True, eq=False)
class Collecting(Step):
    """What FOREACH and DO share."""

    into: str = attribute("", into=kinds.NAME)

    def complete(self, script: Names) -> None:
        if not self.into:
            return
        inner = [step for each in self.steps for step in each.walk()]
        if not any(step.emits for step in inner):
            raise ValueError(
                f'into collects items, and nothing in this {self.tag} emits one: add <BODEDLET code="save"/>'
            )
        for step in self, *inner:
            if cause := step.why_it_forks():
                raise ValueError(
                    f"into collects the items of one branch, and the {step.tag} on line {step.line} {cause}"
                )
        for step in inner:
            step.is_collected = True

    @contextmanager
    def collecting(self, run: ServiceRun, scope: Scope) -> Iterator[None]:
        if not self.into:
            yield
            return
        items, first = run.harvest.items, len(run.harvest.items)
        outside = scope.variables, scope.outer
        scope.variables, scope.outer = dict(scope.variables), set(scope.variables)
        try:
            yield
            collected = [
                ItemAdapter(run.host.finished(item)).asdict()
                for item in without_repeats(items[first:], run.harvest.keys)
            ]
        finally:
            del items[first:]
            scope.variables, scope.outer = outside
        scope.set(self.into, collected, None)
        del scope.lists[self.into]  # `rows` keeps it whole
