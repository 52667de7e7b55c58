"""How pages are rendered, apart from where the settings came from."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class BrowserOptions:
    timeout: float = 30  # seconds for one load or event
    horizon: float = 10  # seconds of timers that are run
    max_tabs: int = 16
    max_redirects: int = 20
    images: bool = False
    paints: bool = False  # someone will look at the pages
    scrolls: bool = False  # the crawl will spend its time waiting for frames
    context: dict[str, Any] = field(default_factory=dict)  # for Playwright's new_context
