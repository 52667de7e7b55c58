"""A document's encoding, by the name that the web gives it, so that a tab can be told the same."""

import re

from frostwork.encoding import bom_encoding, declared_encoding, decode, detect_encoding

from serrano_scrapy.web.http import Reply

CHARSET = re.compile(r""";\s*charset=["']?([^\s"',;]+)""", re.IGNORECASE)
WESTERN = "windows-1252"
ASCII = bytes(range(128))
ENOUGH_TO_GUESS = 5  # different bytes beyond ASCII. With fewer, a pound sign passes for a Polish letter


def label_of(reply: Reply) -> str | None:
    labels = CHARSET.findall(reply.list_header("Content-Type"))
    return labels[-1] if labels else None


def encoding_of(reply: Reply) -> str:
    body, label = reply.body, label_of(reply)
    encoding = detect_encoding(body, label, url=reply.url)
    is_guess = encoding != "UTF-8" and not (label or bom_encoding(body) or declared_encoding(body))
    return WESTERN if is_guess and 0 < len(set(body.translate(None, ASCII))) < ENOUGH_TO_GUESS else encoding


def text_of(reply: Reply, encoding: str) -> str:
    return decode(reply.body, encoding).removeprefix("\ufeff")
