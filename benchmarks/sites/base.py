"""What the sites share: their interface, their words and their assets."""

import random
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tests.support.server import Answer, Asked

Item = dict[str, Any]
WORDS = ["amber", "birch", "cedar", "delta", "ember", "fjord", "grove", "café", "Łódź", "図書", "Q&A", "<i>"]
# Each page costs a browser what a real one does: 100 kB of library to compile, a style sheet and images.
LIBRARY = "".join(f"function lib{n}(list,k){{return list.filter(v=>v%{n + 2}).map(v=>v+k*{n})}}\n" for n in range(1500))
STYLE = "li{height:24px}" + "".join(f".s{n}{{padding:{n % 7}px;color:#{n:03x}}}" for n in range(600))
IMAGE = '<svg xmlns="http://www.w3.org/2000/svg" width="32" height="32"><rect width="32" height="32"/></svg>'
ASSETS = {
    "library.js": ("text/javascript", LIBRARY),
    "client.js": ("text/javascript", Path(__file__).with_name("client.js").read_text()),
    "style.css": ("text/css", STYLE),
    **{f"{n}.svg": ("image/svg+xml", IMAGE) for n in range(4)},
}
HEAD = "<!doctype html><title>Site</title><link rel=stylesheet href=/assets/style.css>" + "".join(
    f"<img src=/assets/{name}>" for name in ASSETS if name.endswith(".svg")
)


@dataclass
class Site:
    seed: int

    @property
    def label(self) -> str:
        """Its size, in words."""
        raise NotImplementedError

    def items(self) -> list[Item]:
        raise NotImplementedError

    def page(self, path: list[int], is_api: bool) -> Answer | str:
        """For /1/2 or /api/1/2."""
        raise NotImplementedError

    def __call__(self, asked: Asked) -> Answer | str | None:
        parts = asked.path.strip("/").split("/")
        if parts[0] == "assets":
            kind, body = ASSETS[parts[1]]
            return Answer(body, type=kind, headers={"Cache-Control": "max-age=3600"})
        if parts[0] == "favicon.ico":
            return None
        return self.page([int(part) for part in parts if part.isdigit()], parts[0] == "api")

    def words(self, count: int, *key: object) -> str:
        return " ".join(random.Random(repr((self.seed, key))).sample(WORDS, count))

    def record(self, *key: int) -> Item:
        return {"name": f"{self.words(2, key)} {'.'.join(map(str, key))}", "note": self.words(6, key, "note")}


def app(start: str) -> str:
    """A page that the functions of client.js fill in."""
    scripts = "<script src=/assets/library.js></script><script src=/assets/client.js></script>"
    return f"{HEAD}{scripts}<main></main><script>{start}</script>"


def href(path: list[int]) -> str:
    return "/" + "/".join(map(str, path))
