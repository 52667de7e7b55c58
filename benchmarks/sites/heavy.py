"""A catalogue whose pages weigh what the web's do: 20 scripts, nearly all of them real libraries."""

import shutil
import subprocess
from dataclasses import dataclass
from functools import cache
from html import escape
from pathlib import Path
from typing import Literal

from benchmarks.sites.base import Item, Site, href
from tests.support.server import Answer, Asked, as_json

HERE = Path(__file__).parent
PER_PAGE = 20
SCRIPTS = (
    "core-js-bundle/minified.js",
    "jquery/dist/jquery.min.js",
    "bootstrap/dist/js/bootstrap.bundle.min.js",
    "lodash/lodash.min.js",
    "moment/min/moment.min.js",
    "dayjs/dayjs.min.js",
    "d3/dist/d3.min.js",
    "chart.js/dist/chart.umd.js",
    "leaflet/dist/leaflet.js",
    "swiper/swiper-bundle.min.js",
    "vue/dist/vue.runtime.global.prod.js",
    "axios/dist/axios.min.js",
    "gsap/dist/gsap.min.js",
    "marked/lib/marked.umd.js",
    "dompurify/dist/purify.min.js",
    "mustache/mustache.min.js",
    "sortablejs/Sortable.min.js",
    "aos/dist/aos.js",
    "tom-select/dist/js/tom-select.complete.min.js",
)
STYLES = ("bootstrap/dist/css/bootstrap.min.css", "swiper/swiper-bundle.min.css", "aos/dist/aos.css")
HEADER = (
    "<!doctype html><meta charset=utf-8><title>Catalogue</title>"
    + "".join(f"<link rel=stylesheet href=/npm/{name}>" for name in STYLES)
    + "<nav class=nav>"
    + "".join(f"<div class=nav-item><a class=nav-link href=/topics><b>Topic</b> {n}</a></div>" for n in range(120))
    + "</nav><div class=swiper><div class=swiper-wrapper>"
    + "".join(f"<div class=swiper-slide>News {n}</div>" for n in range(5))
    + "</div></div>"
)
FOOTER = (
    "<div class='modal fade' tabindex=-1><div class=modal-dialog><div class=modal-content></div></div></div>"
    "<footer><select id=language><option>English<option>Deutsch</select></footer>"
    + "".join(f"<script src=/npm/{name}></script>" for name in SCRIPTS)
    + "<script src=/heavy.js></script>"
)


@cache
def _libraries() -> Path:
    build = HERE / "build"
    shutil.copytree(HERE / "libraries", build, dirs_exist_ok=True)
    install = ["npm", "install", "--ignore-scripts", "--no-audit", "--prefer-offline", "--silent"]
    subprocess.run(install, cwd=build, check=True)
    return build / "node_modules"


@dataclass
class Heavy(Site):
    pages: int
    build: Literal["served", "fetched", "dialog"]  # where a record is: in its page, fetched by it, or in the list's

    def __post_init__(self) -> None:
        self._files = {f"/npm/{name}": _libraries() / name for name in SCRIPTS + STYLES}
        self._files["/heavy.js"] = HERE / "heavy.js"

    @property
    def label(self) -> str:
        return f"{self.pages * PER_PAGE} records"

    def items(self) -> list[Item]:
        return [self.record(page, index) for page in range(self.pages) for index in range(PER_PAGE)]

    def __call__(self, asked: Asked) -> Answer | str | None:
        if file := self._files.get(asked.path):
            kind = "text/css" if file.suffix == ".css" else "text/javascript"
            return Answer(file.read_bytes(), type=kind, headers={"Cache-Control": "max-age=3600"})
        return super().__call__(asked)

    def page(self, path: list[int], is_api: bool) -> Answer | str:
        if len(path) == 2:
            return as_json(self.record(*path)) if is_api else HEADER + self._detail(path) + FOOTER
        number = path[0] if path else 0
        names, more = [self.record(number, index)["name"] for index in range(PER_PAGE)], number + 1 < self.pages
        if is_api:
            return as_json({"records": names, "more": more})
        if self.build == "dialog":
            return f"{HEADER}<main data-list=0></main>{FOOTER}"
        links = "".join(f"<li><a href={href([number, n])}>{escape(name)}</a>" for n, name in enumerate(names))
        following = f"<a id=next href={href([number + 1])}>Next</a>" if more else ""
        return f"{HEADER}<main><h1>Records</h1><ul>{links}</ul>{following}</main>{FOOTER}"

    def _detail(self, path: list[int]) -> str:
        if self.build == "fetched":
            return f"<main data-record={path[0]}/{path[1]}></main>"
        name, note = map(escape, self.record(*path).values())
        return f"<main><aside><h2>{name}</h2><p>{note}</p></aside></main>"
