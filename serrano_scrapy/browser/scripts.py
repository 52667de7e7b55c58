"""The script that runs in every document before the page's own."""

import json
from functools import cache
from importlib.resources import files

from serrano_scrapy.browser.options import BrowserOptions

API_NAME = "__serrano"
BARRIER_PATH = "/.serrano-barrier"
NEWS_MARK = "serrano:"
SAME_ANSWER = "same-answer"
PARTS = ("clock", "work", "loads", "volatile", "storage", "navigation", "steady", "drawing", "locate",
         "scroll", "scroll_to_end", "pointer", "events", "shortcut", "api")  # fmt: skip


def init_script(options: BrowserOptions) -> str:
    constants = {
        "API_NAME": API_NAME,
        "BARRIER_PATH": BARRIER_PATH,
        "NEWS_MARK": NEWS_MARK,
        "SAME_ANSWER": SAME_ANSWER,
        "HORIZON_MS": options.horizon * 1000,
        "LOADS_IMAGES": options.images,
        "PAINTS": options.paints,
    }
    lines = [f"const {name} = {json.dumps(value)};" for name, value in constants.items()]
    return f"if (!window.{API_NAME}) (() => {{\n" + "\n".join([*lines, _code()]) + "\n})();"


@cache
def _code() -> str:
    paths = "dom/dump.js", *(f"browser/page/{part}.js" for part in PARTS)
    return "\n".join((files("serrano_scrapy") / path).read_text("utf-8") for path in paths)
