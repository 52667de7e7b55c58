"""Apart from the tab, so that catching it does not import Playwright."""

from serrano_scrapy.errors import PageError


class BrowserLost(PageError):
    """The tab or the browser died. What it was doing can be done again on another."""
