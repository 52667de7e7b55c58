"""An in-page listing whose buttons each open a detail in place."""

from dataclasses import dataclass

from benchmarks.sites.base import Item, Site, app
from tests.support.server import Answer, as_json


@dataclass
class Buttons(Site):
    pages: int
    buttons: int

    @property
    def label(self) -> str:
        return f"{self.pages} pages of " * (self.pages > 1) + f"{self.buttons} buttons"

    def items(self) -> list[Item]:
        return [self.record(page, index) for page in range(self.pages) for index in range(self.buttons)]

    def page(self, path: list[int], is_api: bool) -> Answer | str:
        if not is_api:
            return app("buttons(0)")
        if len(path) == 2:
            return as_json(self.record(*path))
        names = [self.record(*path, index)["name"] for index in range(self.buttons)]
        return as_json({"names": names, "more": path[0] + 1 < self.pages})
