"""An event as plain data. A click that can only follow a link is a page load, which needs no replica."""

from typing import TYPE_CHECKING, Any

from serrano_scrapy.dom.links import is_password, link_around
from serrano_scrapy.dom.page import Element
from serrano_scrapy.errors import PageError
from serrano_scrapy.replay.branch import visit
from serrano_scrapy.replay.http import require_web, without_fragment
from serrano_scrapy.replay.trail import Action

if TYPE_CHECKING:
    from serrano_scrapy.browser.replica import Replica


async def for_event(replica: "Replica", kind: str, element: Element | None, value: Any, here: bool) -> Action:
    """`here`: it is for this replica, whose tab, if it has one, can just as well go by itself."""
    by_itself, page = here and replica.is_rendered, replica.page
    if kind == "URL" and by_itself:
        require_web(value)
        return {"type": "URL", "frames": replica.frames, "value": value}
    if kind in ("URL", "ONLOAD"):
        return for_url(replica, page.url if kind == "ONLOAD" else value, reload=kind == "ONLOAD")
    link = link_around(element) if kind == "ONCLICK" and element is not None and not by_itself else None
    if link is not None and await _only_loads(replica, link, url := page.absolute(link.get("href", ""))):
        return for_url(replica, url)
    is_secret = kind == "ONCHANGE" and element is not None and is_password(element)
    if is_secret:
        replica.browsing.secrets.typed_as_password(str(value))
    if not replica.is_rendered and (replica.render == "never" or page.is_xml):
        cause = "the page is XML" if page.is_xml else 'the service has render="never"'
        raise PageError(f"{kind} needs a browser here, and {cause}")
    target = None if element is None else replica.view.locator(element)
    return {"type": kind, "target": target, "frames": replica.frames, "value": value, "secret": is_secret}


def for_url(replica: "Replica", url: str, reload: bool = False) -> Action:
    require_web(url)
    if replica.frames or (_is_fragment(replica, url) and not reload):
        return {"type": "URL", "frames": replica.frames, "value": url}
    return visit(url)


def _is_fragment(replica: "Replica", url: str) -> bool:
    return "#" in url and without_fragment(url) == without_fragment(replica.page.url)


async def _only_loads(replica: "Replica", link: Element, url: str) -> bool:
    """Whether a click on the link does nothing but load `url` into the window."""
    into_frame = replica.frames or (link.get("target", "_")[:1] not in ("_", "") and replica.view.has_frames)
    saves = "download" in link.attrib and url.startswith(("data:", "blob:"))
    if into_frame or saves or url.lower().startswith("javascript:"):
        return False
    return not replica.is_rendered or (not _is_fragment(replica, url) and await _is_unwatched(replica, link))


async def _is_unwatched(replica: "Replica", link: Element) -> bool:
    view = replica.view_of(link) or replica.view
    if view.plain_links is None:
        view.plain_links = set(await replica.rendering.ask(replica.frames, "plainLinks", view.serial))
    return view.holds(link) and view.page.index(link) in view.plain_links
