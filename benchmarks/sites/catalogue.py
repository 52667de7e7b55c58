"""Static pages with one record each, and an index that links to them all."""

from dataclasses import dataclass
from html import escape

from benchmarks.sites.base import HEAD, Item, Site


@dataclass
class Catalogue(Site):
    pages: int

    @property
    def label(self) -> str:
        return f"{self.pages:,} page" + "s" * (self.pages > 1)

    def items(self) -> list[Item]:
        return [self.record(number) for number in range(self.pages)]

    def page(self, path: list[int], is_api: bool) -> str:
        if not path:
            return HEAD + "".join(f"<li><a href=/{number}>Record {number}</a>" for number in range(self.pages))
        record = {key: escape(value) for key, value in self.record(*path).items()}
        prose = "".join(f"<li><b>{n}</b> {escape(self.words(10, path, n))}</li>" for n in range(20))
        return f"{HEAD}<aside><h2>{record['name']}</h2><p>{record['note']}</p></aside><ul>{prose}</ul>"
