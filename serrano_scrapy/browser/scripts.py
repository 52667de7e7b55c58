"""The script that runs in every document before the page's own."""

import json
from functools import cache
from importlib.resources import files

API_NAME = "__serrano"
BARRIER_PATH = "/.serrano-barrier"
NEWS_MARK = "serrano:"
SAME_ANSWER = "same-answer"
PARTS = ("clock", "work", "loads", "volatile", "storage", "navigation", "steady", "locate", "scroll", "pointer",
         "events", "shortcut", "api")  # fmt: skip


@cache
def init_script(horizon: float, images: bool, paints: bool) -> str:
    package = files("serrano_scrapy")
    constants = {
        "API_NAME": API_NAME,
        "BARRIER_PATH": BARRIER_PATH,
        "NEWS_MARK": NEWS_MARK,
        "SAME_ANSWER": SAME_ANSWER,
        "HORIZON_MS": horizon * 1000,
        "LOADS_IMAGES": images,
        "PAINTS": paints,
    }
    parts = [f"const {name} = {json.dumps(value)};" for name, value in constants.items()]
    parts += [(package / path).read_text("utf-8") for path in ("dom/dump.js", *(f"browser/page/{p}.js" for p in PARTS))]
    return f"if (!window.{API_NAME}) (() => {{\n" + "\n".join(parts) + "\n})();"
