"""A screenshot of a page, with the boxes of its elements. So none of the page's markup reaches the playground."""

import json
from base64 import b64decode
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

from serrano_scrapy.browser.scripts import API_NAME
from serrano_scrapy.dom.page import Element, Page
from serrano_scrapy.infer.names import classes
from serrano_scrapy.replicas.replica import Replica

MAX_HEIGHT = 12_000  # pixels
_SCRIPT = (files("serrano_scrapy.playground") / "picture.js").read_text("utf-8")

type Scrolls = list[tuple[int, int]]  # How far down the panes at some positions are.


@dataclass
class Picture:
    image: bytes
    layout: dict[str, Any]
    scrolls: Scrolls

    def under(self, page: Page, x: int, y: int) -> list[Element]:
        """The elements whose boxes have the point, in document order."""

        def has_point(left: int, top: int, width: int, height: int) -> bool:
            return left <= x < left + width and top <= y < top + height

        boxes = self.layout["boxes"]
        return [page.elements[box["position"]] for box in boxes if any(has_point(*rect) for rect in box["rects"])]


async def take_picture(replica: Replica, page: Page, scrolls: Scrolls) -> Picture:
    """Of a replica of `page`, whose positions the boxes have."""
    layout, tab = await _ask(replica, scrolls), replica.rendering.tab
    assert tab
    clip = {"x": 0, "y": 0, "width": layout["width"], "height": layout["height"], "scale": 1}
    if holder := (await tab.windows.document(replica.frames)).holder:
        box = await tab.supervise(holder[1].bounding_box())
        left, top = await tab.supervise(tab.window.page.evaluate("[scrollX, scrollY]"))
        if box:  # The frame's borders lie evenly around its document.
            clip["x"] = left + box["x"] + (box["width"] - layout["width"]) / 2
            clip["y"] = top + box["y"] + (box["height"] - layout["height"]) / 2
    if goes_beyond := layout["isTall"] or bool(holder):
        tab.state = None
    options = {"format": "jpeg", "quality": 92, "clip": clip, "captureBeyondViewport": goes_beyond}
    shot = await tab.supervise(tab.window.session.send("Page.captureScreenshot", options))
    twins = _twins(replica.page, page)
    layout["boxes"] = [
        box | {"position": page.index(element), "label": ".".join([element.tag, *classes(element)[:2]])}
        for box in layout["boxes"]
        if (element := twins[box["position"]]) is not None
    ]
    return Picture(b64decode(shot["data"]), layout, scrolls)


async def hit_test(replica: Replica, page: Page, scrolls: Scrolls, x: int, y: int) -> list[Element]:
    """The elements of `page` that the browser finds at a point of its picture, the topmost first."""
    twins, answer = _twins(replica.page, page), await _ask(replica, scrolls, (x, y))
    return [element for position in answer["found"] if (element := twins[position]) is not None]


async def panes_of(replica: Replica) -> set[Element]:
    """The elements of its page that have more content than they show."""
    boxes = (await _ask(replica, []))["boxes"]
    return {replica.page.elements[box["position"]] for box in boxes if "scroll" in box and box["position"]}


async def _ask(replica: Replica, scrolls: Scrolls, point: tuple[int, int] | None = None) -> dict[str, Any]:
    tab = replica.rendering.tab
    assert tab
    request = {"api": API_NAME, "serial": replica.snapshot.serial, "scrolls": scrolls, "maxHeight": MAX_HEIGHT}
    document = await tab.windows.document(replica.frames)
    answer = json.loads(await tab.supervise(document.frame.evaluate(_SCRIPT, request | {"point": point})))
    if answer["moved"]:
        tab.state = None  # The page may notice, and a crawl would not have done this to it.
    return answer


def _twins(replayed: Page, page: Page) -> list[Element | None]:
    """For each element of a replay, the one that is in its place in `page`."""
    twins = {replayed.root: page.root}
    for element in replayed.elements:
        if element in twins:
            children = zip(element.iterchildren("*"), twins[element].iterchildren("*"), strict=False)
            twins.update(pair for pair in children if pair[0].tag == pair[1].tag)
    return [twins.get(element) for element in replayed.elements]
