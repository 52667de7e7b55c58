"""A Scrapy response that is a snapshot of a steady page."""

from functools import cached_property
from typing import Any

from scrapy.http import HtmlResponse, Response, TextResponse, XmlResponse
from scrapy.selector import Selector

from serrano_scrapy.dom.page import Page
from serrano_scrapy.dom.serialize import outer_html
from serrano_scrapy.errors import PageError


class PageResponse(HtmlResponse):
    """Its selectors search the tree that the browser built, which lxml's own parser would rearrange."""

    page: Page | None = None  # not in a copy, whose body may differ
    unit: Any = None  # the routed Serrano unit, whose actions may have led to another URL
    storage: Any = None  # what they stored

    @classmethod
    def of(cls, page: Page, like: Response) -> PageResponse:
        headers = like.headers.copy()
        headers.pop("Content-Length", None)
        headers["Content-Type"] = "text/html; charset=utf-8"
        body = outer_html(page.root).encode(errors="replace")
        response = like.replace(cls=cls, url=page.url, headers=headers, body=body, encoding="utf-8")
        response.page = page
        return response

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
