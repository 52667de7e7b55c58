"""A screenshot of a page, with the boxes of its elements. So none of the page's markup reaches the playground."""

import json
from base64 import b64decode
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

from serrano_scrapy.browser.scripts import API_NAME
from serrano_scrapy.dom.page import Element, Page
from serrano_scrapy.dom.suggest_names import classes
from serrano_scrapy.dom.text import text_of
from serrano_scrapy.playground.acts import entry_kind
from serrano_scrapy.replicas.replica import Replica

MAX_HEIGHT = 12_000  # pixels
_MEASURE = (files("serrano_scrapy.playground") / "picture.js").read_text("utf-8")


@dataclass
class Picture:
    image: bytes
    layout: dict[str, Any]


async def take_picture(replica: Replica, page: Page, scrolls: list[tuple[int, int]]) -> Picture:
    """Of a replica of `page`, whose positions the boxes have. `scrolls` moves the panes at some positions."""
    tab = replica.rendering.tab
    assert tab
    request = {"api": API_NAME, "serial": replica.snapshot.serial, "scrolls": scrolls, "maxHeight": MAX_HEIGHT}
    layout = json.loads(await tab.supervise(tab.window.page.evaluate(_MEASURE, request)))
    if layout["moved"] or layout["isTall"]:
        tab.state = None  # The page may notice, and a crawl would not have done this to it.
    clip = {"x": 0, "y": 0, "width": layout["width"], "height": layout["height"], "scale": 1}
    options = {"format": "jpeg", "quality": 92, "clip": clip, "captureBeyondViewport": layout["isTall"]}
    shot = await tab.supervise(tab.window.session.send("Page.captureScreenshot", options))
    twins = _twins(replica.page, page)
    layout["boxes"] = [
        box | _describe(page, element) for box in layout["boxes"] if (element := twins[box["position"]]) is not None
    ]
    return Picture(b64decode(shot["data"]), layout)


def _twins(replayed: Page, page: Page) -> list[Element | None]:
    """For each element of a replay, the one that is in its place in `page`."""
    twins = {replayed.root: page.root}
    for element in replayed.elements:
        if element in twins:
            children = zip(element.iterchildren("*"), twins[element].iterchildren("*"), strict=False)
            twins.update(pair for pair in children if pair[0].tag == pair[1].tag)
    return [twins.get(element) for element in replayed.elements]


def _describe(page: Page, element: Element) -> dict[str, Any]:
    facts: dict[str, Any] = {"position": page.index(element), "label": ".".join([element.tag, *classes(element)[:2]])}
    if kind := entry_kind(element):
        facts["entry"] = kind
    if kind == "select":
        facts["options"] = [option.get("label") or text_of(option) for option in element.iter("option")]
    return facts
