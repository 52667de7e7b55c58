"""One long table."""

import random
from dataclasses import dataclass

from parsel import Selector

from benchmarks.extraction import table_page, table_with_parsel
from benchmarks.sites.base import Item, Site


@dataclass
class Table(Site):
    rows: int

    @property
    def label(self) -> str:
        return f"{self.rows:,} rows"

    def items(self) -> list[Item]:
        return table_with_parsel(Selector(self.page([], False)))

    def page(self, path: list[int], is_api: bool) -> str:
        return table_page(random.Random(self.seed), self.rows)
