"""How pages are rendered, apart from where the settings came from."""

from dataclasses import dataclass, field
from typing import Any

from serrano_scrapy.browser.aborting import AbortRule

RELAY_HOST = "serrano-relay.localhost"  # see relay.py; a name of its own lets it alone pass by a proxy


@dataclass(frozen=True)
class BrowserOptions:
    timeout: float = 30  # seconds for one load or event
    horizon: float = 10  # seconds of timers that are run
    max_tabs: int = 16
    max_redirects: int = 20
    memory: int = 1536  # megabytes for one page; 0 for no limit
    abort_rule: AbortRule | None = None
    images: bool = False
    paints: bool = False  # someone will look at the pages
    is_traced: bool = False
    scrolls: bool = False  # the crawl will spend its time waiting for frames
    is_remote: bool = False  # the browser may be on another machine
    context: dict[str, Any] = field(default_factory=dict)  # for Playwright's new_context
