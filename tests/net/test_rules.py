"""Unpacking, the proxy's bypass list and credentials, without a crawl."""

import gzip
import io
import zlib
from compression import zstd

import brotli
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scrapy.http import Response

from serrano_scrapy.errors import SetupError
from serrano_scrapy.net.bypass import is_bypassed
from serrano_scrapy.net.credentials import Credentials
from serrano_scrapy.net.unpacking import TooLarge, unpack


def named_gzip(data):
    packed = io.BytesIO()
    with gzip.GzipFile("page.html", "wb", fileobj=packed) as file:
        file.write(data)
    return packed.getvalue()


PACKERS = [  # with the bytes at the end that are only a checksum
    ("gzip", gzip.compress, 8),
    ("gzip", named_gzip, 8),
    ("deflate", zlib.compress, 4),
    ("deflate", lambda data: zlib.compress(data, wbits=-15), 0),
    ("br", brotli.compress, 0),
    ("zstd", zstd.compress, 0),
]


@pytest.mark.parametrize(("coding", "pack", "checksum"), PACKERS)
@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.binary(min_size=1), st.integers(1, 500), st.integers(0))
def test_a_body_is_unpacked_whole_or_not_at_all(coding, pack, checksum, piece, times, cut):
    packed, body = pack(piece * times), piece * times
    assert unpack(packed, coding, len(body)) == body
    with pytest.raises(TooLarge):
        unpack(packed, coding, len(body) - 1)
    if len(packed) - checksum > 1:
        with pytest.raises(ValueError, match=coding):
            unpack(packed[: 1 + cut % (len(packed) - checksum - 1)], coding, len(body))


def test_a_body_may_have_several_members_or_an_unknown_coding():
    assert unpack(gzip.compress(b"a") + gzip.compress(b"b") + b"\n", "gzip", 9) == b"ab"
    assert unpack(b"as sent", "utf-8", 9) == b"as sent"


@pytest.mark.parametrize(
    ("rules", "bypassed", "proxied"),
    [
        ("a.test, shop.test", "https://SHOP.test/", "https://www.shop.test/"),
        (".shop.test", "https://www.shop.test/", "https://workshop.test/"),
        ("*shop.test:443", "https://workshop.test/", "http://shop.test/"),
        ("http://shop.test", "http://shop.test:81/", "https://shop.test/"),
        ("10.0.0.0/8", "http://10.1.2.3/", "http://11.1.2.3/"),
        ("[::1]", "http://[::1]:81/", "http://[::2]/"),
        ("<local>", "http://intranet/", "http://shop.test/"),
    ],
)
def test_a_proxy_is_bypassed(rules, bypassed, proxied):
    assert (is_bypassed(bypassed, rules), is_bypassed(proxied, rules)) == (True, False)


def test_credentials_with_an_origin_go_nowhere_else():
    credentials = Credentials([{"username": "u", "password": "p", "origin": "https://Shop.test:443"}])
    assert credentials.header_for("https://shop.test/a") == b"Basic dTpw"
    assert credentials.header_for("http://shop.test/a") is None
    assert credentials.answer(Response("https://other.test/", 401, {"WWW-Authenticate": "Basic"})) is None
    with pytest.raises(SetupError, match="http_credentials"):
        Credentials({"user": "u"})
