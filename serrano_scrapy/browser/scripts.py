"""The script that runs in every document before the page's own."""

import json
from functools import cache
from importlib.resources import files

from serrano_scrapy.browser.linker import link
from serrano_scrapy.browser.options import BrowserOptions

API_NAME = "__serrano"
BARRIER_PATH = "/.serrano-barrier"
NEWS_MARK = "serrano:"
SAME_ANSWER = "same-answer"
OPEN_ANSWER = "stays-open"
ENTRY = "browser/page/main.js"
SETTINGS = "browser/page/settings.js"  # has no file: settings.d.ts declares it


def init_script(options: BrowserOptions) -> str:
    settings = {
        "API_NAME": API_NAME,
        "BARRIER_PATH": BARRIER_PATH,
        "NEWS_MARK": NEWS_MARK,
        "SAME_ANSWER": SAME_ANSWER,
        "OPEN_ANSWER": OPEN_ANSWER,
        "HORIZON_MS": options.horizon * 1000,
        "LOADS_IMAGES": options.images,
        "PAINTS": options.paints,
    }
    return _linked("\n".join(f"export const {name} = {json.dumps(value)};" for name, value in settings.items()))


def read_module(path: str) -> str:
    return (files("serrano_scrapy") / path).read_text("utf-8")


@cache
def _linked(settings: str) -> str:
    script = link(ENTRY, lambda path: settings if path == SETTINGS else read_module(path))
    return f"if (!window.{API_NAME}) {script};"
