"""What a hand-written crawler does on each site, whichever library opens its tabs.

Its author has read the site's code, so knows its URLs and what to wait for.
"""

from collections.abc import AsyncIterator, Callable
from functools import partial
from typing import Any

from parsel import Selector

from benchmarks.peers.reading import detail, papers
from benchmarks.peers.tab import Tab, Visit

Results = AsyncIterator[Visit | dict[str, Any]]


def _heading(path: list[int]) -> str:
    return f"h1[data-at='{'-'.join(map(str, path))}']"


def _below(path: list[int], page: Selector) -> list[list[int]]:
    return [[*path, n, 0] if path else [n] for n in range(len(page.css("td a")))]


def _following(path: list[int]) -> list[int]:
    return [*path[:-1], path[-1] + 1]


async def archive_by_url(ready: str, path: list[int], tab: Tab) -> Results:
    page = await tab.read()
    for paper in papers(page):
        yield paper
    for to in [_following(path)] if page.css("#next") else _below(path, page):
        yield Visit("/" + "/".join(map(str, to)), ready, partial(archive_by_url, ready, to))


async def archive_by_clicks(path: list[int], tab: Tab) -> Results:
    """One tab for each topic, which clicks down to it and then through its pages."""
    for index, reached in zip(path, (path[:1], path), strict=False):
        await tab.click(f"td:nth-child({index + 1}) a", _heading(reached))
    page = await tab.read()
    for to in _below(path, page):
        yield Visit("/", "h1", partial(archive_by_clicks, to))
    while True:
        for paper in papers(page):
            yield paper
        if not page.css("#next"):
            return
        await tab.click("#next", _heading(path := _following(path)))
        page = await tab.read()


async def shop_list(number: int, tab: Tab) -> Results:
    page = await tab.read()
    if page.css("#next:enabled"):
        yield Visit(f"/?page={number + 1}", "#next", partial(shop_list, number + 1))
    for link in page.css("a.product::attr(href)").getall():
        yield Visit(link, "#price", shop_product)


async def shop_product(tab: Tab) -> Results:
    page = await tab.read()
    yield {"name": page.css("h1::text").get(), "price": page.css("#price::text").get()}


async def button_list(tab: Tab) -> Results:
    number = 0
    while True:
        page = await tab.read()
        for index in range(len(page.css("li"))):
            yield Visit("/", "h1", partial(button_detail, number, index))
        if not page.css("#next"):
            return
        await tab.click("#next", _heading([number := number + 1]))


async def button_detail(number: int, index: int, tab: Tab) -> Results:
    """On a fresh load, so that no detail can disturb another."""
    for turned in range(number):
        await tab.click("#next", _heading([turned + 1]))
    await tab.click(f"li:nth-child({index + 1}) button", "aside p")
    yield detail(await tab.read())


async def dialog_list(tab: Tab) -> Results:
    """Opens and closes each in one tab."""
    number = 0
    while True:
        page = await tab.read()
        for index in range(len(page.css("main li"))):
            await tab.click(f"main li:nth-child({index + 1}) button", ".modal.show:focus")
            yield detail(Selector(await tab.page.inner_html(".modal")))
            await tab.page.keyboard.press("Escape")
            await tab.page.wait_for_selector(".modal-backdrop", state="detached")
        if not page.css("#next"):
            return
        await tab.click("#next", _heading([number := number + 1]))


async def link_list(tab: Tab) -> Results:
    page = await tab.read()
    for link in page.css("#next::attr(href)").getall():
        yield Visit(link, "footer", link_list)
    for link in page.css("li > a::attr(href)").getall():
        yield Visit(link, "aside p", linked_detail)


async def linked_detail(tab: Tab) -> Results:
    yield detail(await tab.read())


async def endless_list(by_scrolling: bool, tab: Tab) -> Results:
    while count := await tab.page.evaluate("window.more && document.querySelectorAll('li').length"):
        await (tab.page.evaluate("more.scrollIntoView()") if by_scrolling else tab.page.click("#more"))
        await tab.page.wait_for_function("count => document.querySelectorAll('li').length > count", arg=count)
    for row in Selector(await tab.page.content()).css("li"):
        yield {"name": row.css("b::text").get(), "note": row.css("span::text").get()}


def _first(ready: str, callback: Callable[..., Results], *arguments: object) -> Visit:
    return Visit("/", ready, partial(callback, *arguments))


PLANS = {
    "static": _first("", archive_by_url, "", []),
    "scripted": _first("h1", archive_by_url, "h1", []),
    "spa": _first("h1", archive_by_clicks, []),
    "react": _first("#next", shop_list, 1),
    "buttons": _first("h1", button_list),
    "dialogs": _first("h1", dialog_list),
    "links": _first("footer", link_list),
    "load-more": _first("li", endless_list, False),
    "scroll": _first("li", endless_list, True),
}
