"""The cookie rules for pages without a browser, held against Chromium's own."""

import asyncio
import shutil
import time
from base64 import b64encode
from email.utils import formatdate

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from playwright.async_api import async_playwright

from serrano_scrapy.web.cookies import MAX_PER_DOMAIN, cookie_header, cookies_after, is_valid
from serrano_scrapy.web.http import Reply

LINES = [
    "a=1", " b = 2 ", "c", "=d", "=e=f", "g=", "=", 'h="x y"', "i=a=b,c", "j=x\ty", "k=\xc3\xa9", "l m=1", "$n=1",
    "long=" + "x" * 4092, "longer=" + "x" * 4091, "path=1; Path=/" + "x" * 1030,
    "p1=1; Path=/shop", "p2=1; Path=/shop/", "p3=1; Path=/sh", "p4=1; Path=shop", "p5=1; Path=/x; PATH=/",
    "a=2; Path=/",
    "d1=1; Domain=shop.co.uk", "d2=1; Domain=.SHOP.co.uk", "d3=1; Domain=co.uk", "d4=1; Domain=other.co.uk",
    "d5=1; Domain=www.shop.co.uk", "d6=1; Domain=", "d7=1; Domain=localhost", "d8=1; Domain=127.0.0.1",
    "d9=1; Domain=0.0.1", "d10=1; Domain=github.io", "d11=1; Domain=printer.local", "d12=1; Domain=local",
    "s1=1; Secure", "s2=1; SameSite=None", "s3=1; SameSite=none; secure", "s4=1; SameSite=STRICT", "s5=1; SameSite=x",
    "s6=1; HttpOnly", "s7=1; Partitioned", "s8=1; Partitioned; Secure", "s9=1; Version=1; Port=1",
    "__Secure-a=1", "__secure-b=1; Secure", "__Host-a=1; Path=/", "__Host-b=1; Secure; Path=/", "__Host-c=1; Secure",
    "__Host-d=1; Secure; Path=/; Domain=shop.co.uk", "__Http-a=1; Secure", "__Http-b=1; Secure; HttpOnly", "__Host-e",
    "e1=1; Max-Age=0", "e2=1; Max-Age=-5", "e3=1; Max-Age=1000", "e4=1; Max-Age=soon", "e5=1; Max-Age=" + "9" * 30,
    "e6=1; Max-Age=1000; Expires=Thu, 01 Jan 1970 00:00:00 GMT", "e7=1; Expires=Thursday, 01-Jan-70 00:00:01 GMT",
    "e8=1; Expires=never", "e9=1; Expires=Jan 5 03:04:05 2999", "e10=1; Expires=31 Feb 2001 00:00:00",
    "e11=1; Expires=0",
    "gone=1", "gone=; Max-Age=0", "again=1", "between=1", "again=2",
]  # fmt: skip
ORIGINS = [
    *("https://www.shop.co.uk", "http://www.shop.co.uk", "https://shop.co.uk", "http://img.shop.co.uk"),
    *("http://localhost:81", "http://127.0.0.1:81", "https://me.github.io", "http://printer.local"),
]
PATHS = ["/", "/shop", "/shop/cart", "/shopping"]


def setting(url, *lines, date=None):
    return Reply(url, 200, [("Set-Cookie", line) for line in lines] + ([("Date", date)] if date else []), b"")


async def in_chromium(replies, urls, handed_over):
    """Its cookies after the replies, what it sends to each URL, and its cookies after taking `handed_over`."""
    sent, answers = {}, {reply.url: reply.headers for reply in replies}

    async def answer(event):
        url = event["request"]["url"]
        sent[url] = event["request"]["headers"].get("Cookie", "")
        lines = "\0".join(f"{name}: {value}" for name, value in answers.get(url, [("Server", "none")]))
        reply = {"responseCode": 204, "binaryResponseHeaders": b64encode(lines.encode("latin-1")).decode(), "body": ""}
        await session.send("Fetch.fulfillRequest", {"requestId": event["requestId"], **reply})

    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=shutil.which("chromium-headless-shell"))
        page = await browser.new_page()
        session = await page.context.new_cdp_session(page)
        session.on("Fetch.requestPaused", answer)
        await session.send("Fetch.enable")  # every request is answered here
        for url in [*answers, *urls]:
            await session.send("Page.navigate", {"url": url})
        held = (await session.send("Network.getAllCookies"))["cookies"]
        await session.send("Network.clearBrowserCookies")
        await session.send("Network.setCookies", {"cookies": handed_over})
        return held, sent, (await session.send("Network.getAllCookies"))["cookies"]


def described(cookies):
    fields = "name", "value", "domain", "path", "secure", "httpOnly", "sameSite", "partitionKey"
    days = (round((each["expires"] - time.time()) / 86400) if each["expires"] > 0 else None for each in cookies)
    return {str([*map(each.get, fields), left]) for each, left in zip(cookies, days, strict=True)}


def test_chromium_keeps_and_sends_the_same():
    replies = [setting(f"{origin}/shop/set", *LINES) for origin in ORIGINS]
    replies.append(setting("http://www.shop.co.uk/shop/over", "s1=insecure"))
    replies.append(setting("http://late.test/", f"skew=1; Expires={formatdate(10**9 + 86400)}", date=formatdate(10**9)))
    urls = [origin + path for origin in ORIGINS for path in PATHS]
    cookies = []
    for reply in replies:
        cookies = cookies_after(cookies, reply)
    held, sent, taken = asyncio.run(in_chromium(replies, urls, cookies))
    assert described(cookies) == described(held) == described(taken)
    for url in urls:
        assert sorted(cookie_header(cookies, url).decode().split("; ")) == sorted(sent[url].split("; ")), url


def test_longer_paths_and_then_older_cookies_come_first():
    cookies = cookies_after([], setting("https://shop.test/", "a=1", "b=1", "c=1; Path=/x", "a=1"))
    assert cookie_header(cookies, "https://shop.test/x") == b"c=1; a=1; b=1"


@pytest.mark.parametrize(
    ("initiator", "sent"),
    [
        ("", b"s=1; l=1"),
        ("https://a.shop.test/", b"s=1; l=1"),
        ("http://shop.test/", b"l=1"),
        ("https://b.test/", b"l=1"),
    ],
)
def test_a_strict_cookie_does_not_follow_a_link_from_another_site(initiator, sent):
    cookies = cookies_after([], setting("https://shop.test/", "s=1; SameSite=Strict", "l=1; SameSite=Lax"))
    assert cookie_header(cookies, "https://shop.test/", initiator) == sent


def test_a_domain_has_a_bounded_number():
    cookies = cookies_after([], setting("https://shop.test/", *(f"n{n}=1" for n in range(200))))
    assert (len(cookies), cookies[-1]["name"]) == (MAX_PER_DOMAIN, "n199")


PIECES = st.sampled_from([*"=; \t\0\xff.-/a1", "; Domain=", "; Max-Age=", "; Expires=", "1 Jan 99 1:1:1", "__Host-"])


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(PIECES).map("".join))
def test_any_line_gives_a_valid_cookie_or_none(line):
    cookies = cookies_after([], setting("https://shop.test/", line))
    assert all(map(is_valid, cookies))
    assert not set(cookie_header(cookies, "https://shop.test/")) & set(b"\0\t;")
