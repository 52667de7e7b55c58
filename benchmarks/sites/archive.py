"""A bibliography of categories, topics and pages of papers, in four builds."""

from dataclasses import dataclass
from html import escape
from itertools import product
from typing import Any

from benchmarks.sites.base import HEAD, Item, Site, app, href
from tests.support.server import Answer, as_json

PAPERS_A_PAGE = 20
STARTS = {
    "scripted": "archive({path}, to => location.assign('/' + to.join('/')))",  # real URLs, but no real links
    "spa": "const go = to => archive(to, go); go([])",  # one URL
    "slow": "const go = to => archive(to, go, 400); go([])",  # and a timer before each view
}


@dataclass
class Archive(Site):
    categories: int
    topics: int
    pages: int
    build: str

    @property
    def label(self) -> str:
        return f"{1 + self.categories * (1 + self.topics * self.pages):,} pages"

    def items(self) -> list[Item]:
        paths = product(range(self.categories), range(self.topics), range(self.pages))
        return [
            {"topic": view["heading"], "title": title, "author": author, "venue": venue}
            for view in (self._view(list(path)) for path in paths)
            for title, author, venue in view["papers"]
        ]

    def page(self, path: list[int], is_api: bool) -> Answer | str:
        if is_api:
            return as_json(self._view(path))
        return _static(self._view(path)) if self.build == "static" else app(STARTS[self.build].format(path=path))

    def _view(self, path: list[int]) -> dict[str, Any]:
        view: dict[str, Any] = {"heading": f"Section {path[:2]}", "links": [], "papers": [], "next": None}
        if not path:
            return view | {"links": [(f"Category {n}", [n]) for n in range(self.categories)]}
        if len(path) == 1:
            return view | {"links": [(f"Topic {n}", [*path, n, 0]) for n in range(self.topics)]}
        for row in range(PAPERS_A_PAGE):
            *title, first, last, venue = self.words(7, path, row).split()
            view["papers"].append([f"{' '.join(title)} {path[2]}.{row}", f"{first}, {last}", f"Journal of {venue}"])
        return view | {"next": [*path[:2], path[2] + 1] if path[2] + 1 < self.pages else None}


def _static(view: dict[str, Any]) -> str:
    links = [f"<a href={href(to)}>{text}</a>" for text, to in view["links"]]
    rows = [links] if links else [list(map(escape, paper)) for paper in view["papers"]]
    table = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    onward = f"<a id=next href={href(view['next'])}>next</a>" if view["next"] else ""
    return f"{HEAD}<h1>{view['heading']}</h1><table>{table}</table>{onward}"
