"""Pins an event down as plain data. A click that can only follow a link is a page load, which needs no replica."""

from dataclasses import dataclass, replace

from serrano_scrapy.dom.links import is_password, link_around
from serrano_scrapy.dom.locator import Locator
from serrano_scrapy.dom.page import Element
from serrano_scrapy.dom.snapshot import Snapshot
from serrano_scrapy.errors import PageError
from serrano_scrapy.replicas.rendering import Rendering
from serrano_scrapy.state.event import Event, visit
from serrano_scrapy.web.http import Reply, is_web, require_web, without_fragment
from serrano_scrapy.web.policies import referrer_policy, upgraded


@dataclass
class Pinning:
    """For the document that a replica stands in. It has a `rendering` if a browser shows it."""

    snapshot: Snapshot
    frames: list[Locator]
    rendering: Rendering | None
    may_render: bool
    document: Reply  # the window's, as it was sent
    may_try: bool  # a click can be tried without the server hearing of it

    async def event(self, event: Event, read_from: Snapshot | None, here: bool) -> Event:
        """`here`: it is for this replica, whose tab, if it has one, can just as well go by itself."""
        page, element = self.snapshot.page, event.element
        by_itself = here and self.rendering is not None
        if event.type == "URL" and by_itself:
            require_web(str(event.value))
            return replace(event, frames=self.frames)
        if event.type == "URL":
            return self.url(str(event.value))
        if event.type == "ONLOAD":
            return self.url(page.url, reload=True)
        link = link_around(element) if event.type == "ONCLICK" and element is not None and not by_itself else None
        if link is not None:
            url = page.absolute(link.get("href", ""))
            if await self._only_loads(link, url, read_from or self.snapshot):
                return self.url(url, link=link)
        if not self.rendering and (page.is_xml or not self.may_render):
            cause = "the page is XML" if page.is_xml else 'the service has render="never"'
            raise PageError(f"{'js' if event.code else event.type} needs a browser here, and {cause}")
        if element is None:
            return replace(event, frames=self.frames)
        is_secret = event.type == "ONCHANGE" and is_password(element)
        return replace(event, target=self.snapshot.locator(element), frames=self.frames, secret=is_secret)

    def url(self, url: str, reload: bool = False, link: Element | None = None) -> Event:
        require_web(url)
        if self.frames or (self._is_fragment(url) and not reload):
            return Event("URL", url, frames=self.frames)
        return visit(upgraded(url, self.document), referrer_policy(self.document, self.snapshot.page, link))

    def _is_fragment(self, url: str) -> bool:
        return "#" in url and without_fragment(url) == without_fragment(self.snapshot.page.url)

    async def _only_loads(self, link: Element, url: str, read_from: Snapshot) -> bool:
        """Whether a click on the link does nothing but load `url` into the window."""
        names_frame = link.get("target", "_")[:1] not in ("_", "") and self.snapshot.has_frames
        saves = "download" in link.attrib and url.startswith(("data:", "blob:"))
        if self.frames or names_frame or saves or url.lower().startswith("javascript:"):
            return False
        if not self.rendering:
            return True
        if self._is_fragment(url) or not read_from.holds(link):
            return False
        if read_from.plain_links is None:
            read_from.plain_links = set(await self.rendering.ask(self.frames, "plainLinks", read_from.serial))
        if read_from.page.index(link) in read_from.plain_links:
            return True
        return self.may_try and is_web(url) and await self.rendering.only_loads(read_from.locator(link), url)
