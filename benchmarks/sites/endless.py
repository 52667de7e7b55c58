"""A list that grows by a "load more" button, or as it is scrolled."""

from dataclasses import dataclass

from benchmarks.sites.base import Item, Site, app
from tests.support.server import Answer, as_json

BATCH = 50


@dataclass
class Endless(Site):
    rows: int
    by_scrolling: bool

    @property
    def label(self) -> str:
        return f"{self.rows:,} rows"

    def items(self) -> list[Item]:
        return [self.record(row) for row in range(self.rows)]

    def page(self, path: list[int], is_api: bool) -> Answer | str:
        if not is_api:
            return app(f"endless({int(self.by_scrolling)})")
        rest = range(path[0] * BATCH, self.rows)
        return as_json({"rows": [self.record(row) for row in rest[:BATCH]], "more": len(rest) > BATCH})
