"""The last few snapshots of a replica's window and frames, and the way from an element in one to the newest."""

from collections import defaultdict, deque
from uuid import uuid4

from serrano_scrapy.browser.messages import News, SnapshotOrder
from serrano_scrapy.dom.locator import Locator
from serrano_scrapy.dom.page import Element, Page
from serrano_scrapy.dom.snapshot import Snapshot
from serrano_scrapy.errors import PageError
from serrano_scrapy.replicas.rendering import Rendering
from serrano_scrapy.web.http import without_fragment

KEPT_SNAPSHOTS = 8  # as in page/tree/snapshots.js


class Snapshots:
    """`frames` leads from the window to the document that is meant."""

    def __init__(self, layout: bool) -> None:
        self.frames: list[Locator] = []
        self._layout = layout
        self._by_depth: defaultdict[int, deque[Snapshot]] = defaultdict(lambda: deque(maxlen=KEPT_SNAPSHOTS))

    @property
    def kept(self) -> deque[Snapshot]:
        return self._by_depth[len(self.frames)]

    def order(self, unless_unchanged: bool = False, lazily: bool = False) -> SnapshotOrder:
        known = self.kept[-1].version if unless_unchanged else None
        return {"serial": uuid4().hex[:12], "layout": self._layout, "known": known, "lazily": lazily}

    def keep(self, news: News | None, order: SnapshotOrder) -> None:
        if news and (taken := news.get("snapshot")):
            page = Page.from_dump(taken["dump"], news["url"])
            self.kept.append(Snapshot(page, taken["volatile"], order["serial"], news["version"], taken["rotating"]))
        elif not self.kept:
            raise PageError("the browser shows no document that can be read")

    async def take(self, rendering: Rendering) -> None:
        order = self.order()
        self.keep(await rendering.ask(self.frames, "snapshot", order), order)

    def holding(self, element: Element) -> Snapshot | None:
        return next((snapshot for snapshot in reversed(self.kept) if snapshot.holds(element)), None)

    async def current(self, element: Element, rendering: Rendering | None) -> Element:
        """The same node in the newest snapshot, or the element itself if it is gone."""
        earlier, newest = self.holding(element), self.kept[-1]
        if not earlier or earlier is newest:
            return element
        # What is still followed is still needed, so it is the last to be let go.
        self.kept.remove(earlier)
        self.kept.insert(-1, earlier)
        if earlier.serial and rendering:
            was_at = earlier.page.index(element)
            if (position := await rendering.ask(self.frames, "follow", earlier.serial, was_at, newest.serial)) >= 0:
                return newest.page.elements[position]
        same_document = without_fragment(earlier.page.url) == without_fragment(newest.page.url)
        successor = newest.successor(element, earlier) if same_document else None
        return element if successor is None else successor
