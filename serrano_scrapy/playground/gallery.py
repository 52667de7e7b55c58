"""The scenes that the user has been shown lately, their pictures, and what a click on one has hit."""

from itertools import pairwise
from typing import Any

from serrano_scrapy.dom.page import Element
from serrano_scrapy.dom.text import text_of
from serrano_scrapy.playground.errors import Refused
from serrano_scrapy.playground.gestures import Gesture
from serrano_scrapy.playground.picture import Picture, Scrolls, hit_test, take_picture
from serrano_scrapy.playground.scene import Scene
from serrano_scrapy.playground.stage import Stage

KEPT = 12  # Scenes, and pictures.
FRAMES = ("iframe", "frame")
_SHOWING = ("img", "input", "select", "textarea", "video", *FRAMES)


class Gallery:
    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._scenes: dict[str, Scene] = {}
        self._pictures: dict[str, Picture] = {}

    def add(self, scene: Scene) -> None:
        _keep(self._scenes, scene.key, scene)

    def scene(self, key: str) -> Scene:
        if key not in self._scenes:
            raise Refused("The page has changed.")
        return self._scenes[key]

    async def layout(self, scene: Scene, scrolls: Scrolls) -> dict[str, Any]:
        """The image is then to be had under its name."""
        assert scene.end
        name = scene.key + "".join(f"-{position}-{top}" for position, top in scrolls)
        if not (picture := self._pictures.get(name)):
            async with self._stage.replica(scene.end) as replica:
                picture = await take_picture(replica, scene.page, scrolls)
        _keep(self._pictures, name, picture)
        return picture.layout | {"name": name}

    def image(self, name: str) -> bytes | None:
        return self._pictures[name].image if name in self._pictures else None

    async def target(self, scene: Scene, gesture: Gesture) -> Element:
        """What takes a click, or for a pick what is seen there: that may lie under a clear sheet."""
        page, picture = scene.page, self._pictures.get(gesture.picture)
        if gesture.scene != scene.key or not scene.end or not picture or gesture.position >= len(page.elements):
            raise Refused("The page has changed. Click again.")
        if gesture.position >= 0:
            return page.elements[gesture.position]
        boxed = picture.under(page, gesture.x, gesture.y)
        are_nested = all(outer in inner.iterancestors() for outer, inner in pairwise(boxed))
        if gesture.kind == "pick" and boxed and are_nested:
            return boxed[-1]
        async with self._stage.replica(scene.end) as replica:
            found = await hit_test(replica, page, picture.scrolls, gesture.x, gesture.y)
        found = [each for each in found if each.tag not in ("html", "body")]
        if gesture.kind == "pick":
            found = _seen(found, boxed) or found
        if not found:
            raise Refused("There is nothing there.")
        return found[0]


def _seen(found: list[Element], boxed: list[Element]) -> list[Element]:
    """Those that show something themselves, before the boxes around them."""
    showing = [each for each in found if each in boxed and (each.tag in _SHOWING or text_of(each))]
    inside = list(showing[0].iterdescendants()) if showing else []
    return [each for each in showing if each in inside] or showing


def _keep[T](recent: dict[str, T], key: str, value: T) -> None:
    recent.pop(key, None)
    recent[key] = value
    if len(recent) > KEPT:
        del recent[next(iter(recent))]
