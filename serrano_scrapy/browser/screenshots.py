"""A picture of the whole page."""

from base64 import b64decode
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from serrano_scrapy.browser.tab import Tab

MAX_SIDE = 16_000  # pixels; Chromium cannot draw much more at once


async def screenshot(tab: Tab) -> bytes:
    """As PNG."""
    session = tab.window.session
    metrics = await session.send("Page.getLayoutMetrics")
    content, view = metrics["cssContentSize"], metrics["cssLayoutViewport"]
    is_larger = content["width"] > view["clientWidth"] or content["height"] > view["clientHeight"]
    if is_larger:
        tab.state = None  # The page may notice that it is drawn at another size, and its replicas would not.
    clip = {"x": 0, "y": 0, "width": min(content["width"], MAX_SIDE), "height": min(content["height"], MAX_SIDE)}
    options = {"clip": clip | {"scale": 1}, "captureBeyondViewport": is_larger}
    return b64decode((await session.send("Page.captureScreenshot", options))["data"])
