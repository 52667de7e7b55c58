"""HTTP's rules that need neither a browser nor a crawl."""

import math
from email.utils import formatdate

import pytest

from serrano_scrapy.web import documents
from serrano_scrapy.web.caching import shared_seconds
from serrano_scrapy.web.documents import DocumentKind, kind_of
from serrano_scrapy.web.http import Reply
from serrano_scrapy.web.identity import Identity, client_hints
from serrano_scrapy.web.referrers import referer_for

DATE = 10**9
DATED = f"Last-Modified: {formatdate(DATE)}"


def reply(headers, body=b""):
    return Reply("https://shop.test/", 200, [tuple(line.split(": ")) for line in headers.split("|") if line], body)


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ("", 0),
        (DATED, math.inf),
        ('Cache-Control: public, MAX-AGE="60"', 60),
        ("Cache-Control: max-age=60|Age: 50", 10),
        ("Cache-Control: max-age=60|Cache-Control: private", 0),
        ("Cache-Control: max-age=60, s-maxage=0", 0),
        (f"Cache-Control: max-age=soon|{DATED}", 0),
        (f"Date: {formatdate(DATE)}|Expires: {formatdate(DATE + 30)}", 30),
        (f"Expires: 0|{DATED}", 0),
        ("Expires: 0|Cache-Control: max-age=60", 60),
        (f"Pragma: no-cache|{DATED}", 0),
        (f"Vary: Accept-Encoding|Vary: Cookie|{DATED}", 0),
        (f"Vary: *|{DATED}", 0),
        (f"Set-Cookie: a=1|{DATED}", 0),
    ],
)
def test_how_long_a_reply_is_shared(headers, seconds):
    assert max(shared_seconds(reply(headers)), 0) == seconds


@pytest.mark.parametrize(
    ("headers", "body", "kind"),
    [
        ("", b"%PDF-1.7 text", DocumentKind.DOWNLOAD),
        ("", b"PK\3\4", DocumentKind.DOWNLOAD),
        ("", b'{"a": 1}', DocumentKind.TEXT),
        ("", b" <?xml version='1.0'?><a/>", DocumentKind.XML),
        ("X-Content-Type-Options: nosniff", b"<html>", DocumentKind.TEXT),
        ("Content-Type: html", b"<html>", DocumentKind.HTML),
        ("Content-Type: text/plain", b"<html>", DocumentKind.TEXT),
        ("Content-Type: text/plain", b"\0\1\2", DocumentKind.DOWNLOAD),
        ("Content-Type: text/plain|Content-Type: TEXT/HTML", b"x", DocumentKind.HTML),
        ("Content-Type: text/csv", b"a,b", DocumentKind.DOWNLOAD),
        ("Content-Type: application/octet-stream", b"<html>", DocumentKind.DOWNLOAD),
    ],
)
def test_what_kind_a_document_is(headers, body, kind):
    assert kind_of(reply(headers, body)) is kind


@pytest.mark.parametrize(
    ("headers", "text", "codec"),
    [
        ("Content-Type: text/xml; charset=koi8-r", "цена", "koi8-r"),
        ("Content-Type: text/html", "Цена товара указана в рублях и включает доставку", "cp1251"),
        ("Content-Type: text/html", "5 € or £4", "cp1252"),
        ("Content-Type: application/xhtml+xml", "not <br> well formed", "utf-8"),
    ],
)
def test_text_is_read_in_its_encoding(headers, text, codec):
    page = documents.read(reply(headers, f"<p>{text}</p>".encode(codec)))
    assert "".join(page.root.itertext()) == text.replace("<br>", "")


@pytest.mark.parametrize(
    ("policy", "target", "referer"),
    [
        ("", "https://shop.test/b", "https://shop.test/a?q"),
        ("", "https://other.test/", "https://shop.test/"),
        ("", "http://other.test/", ""),
        ("origin", "http://other.test/", "https://shop.test/"),
        ("no-referrer-when-downgrade", "https://other.test/", "https://shop.test/a?q"),
    ],
)
def test_a_referer_has_no_login_or_fragment(policy, target, referer):
    assert referer_for("https://ann:pass@shop.test/a?q#top", target, policy) == referer


def test_hints_follow_the_user_agent():
    edge = "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 Chrome/140.0.0.0 Mobile Safari/537.36 Edg/141.0"
    brands = '"Microsoft Edge";v="141", "Chromium";v="140", "Not:A-Brand";v="8"'
    assert list(client_hints(edge).values()) == [brands, "?1", '"Android"']
    assert client_hints("Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0") == {}
    assert Identity("", "de-CH, de;q=0.9,*;q=0.5").languages == ["de-CH", "de"]
