"""A Scrapy response that is a snapshot of a steady page."""

from functools import cached_property
from typing import Any

from scrapy.http import HtmlResponse, Request, Response, TextResponse, XmlResponse
from scrapy.selector import Selector

from serrano_scrapy.dom.page import Page
from serrano_scrapy.dom.serialize import outer_html
from serrano_scrapy.errors import PageError

OF_THE_DOCUMENT = "status", "headers", "flags", "certificate", "ip_address", "protocol"


class PageResponse(HtmlResponse):
    """Its selectors search the tree that the browser built, which lxml's own parser would rearrange."""

    page: Page | None = None  # not in a copy, whose body may differ
    unit: Any = None  # the routed Serrano unit, whose actions may have led to another URL
    storage: Any = None  # what they stored

    @classmethod
    def of(cls, page: Page, sent: Response | None, request: Request | None = None) -> PageResponse:
        """With the status and headers of `sent`, the document that it was made from."""
        details = {name: getattr(sent, name) for name in OF_THE_DOCUMENT} if sent else {}
        response = cls(page.url, encoding="utf-8", request=request or (sent and sent.request), **details)
        response.headers.pop("Content-Length", None)
        response.headers["Content-Type"] = "text/html; charset=utf-8"
        response.page = page
        return response

    @cached_property
    def body(self) -> bytes:
        """Written out only when it is asked for, which for most pages is never."""
        return outer_html(self.page.root).encode(errors="replace") if self.page else super().body

    @cached_property
    def selector(self) -> Selector:
        # A copy, since a selector can drop nodes.
        return Selector(root=page_of(self).copy().root, type="html")


def page_of(response: Response) -> Page:
    if isinstance(response, PageResponse) and response.page:
        return response.page
    if isinstance(response, XmlResponse):
        return Page.from_xml(response.body, response.url)
    if not isinstance(response, TextResponse):
        raise PageError(f"{response.url} is not a page")
    return Page.from_html(response.text, response.url, response.encoding)
