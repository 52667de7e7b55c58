"""What a reply is to a browser (a page, a feed, text or a download), and its tree without one."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from html import escape
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from serrano_scrapy.dom.page import Page
from serrano_scrapy.web.http import Network, Reply

SHOWN_AS_TEXT = re.compile(r"text/(plain|css|javascript)|application/(.*\+)?json|application/javascript")
CLOSED_ROOT = re.compile(rb"""(<template\s[^<>]*?\bshadowrootmode\s*=\s*["']?)closed""", re.IGNORECASE)
# Where Python's name for an encoding is none of the web's labels.
LABELS = {"cp932": "shift_jis", "cp949": "euc-kr", "big5hkscs": "big5", "cp874": "windows-874", "ascii": "utf-8"}


class DocumentKind(Enum):
    HTML = auto()
    XML = auto()
    TEXT = auto()
    DOWNLOAD = auto()


@dataclass
class Download:
    name: str
    media_type: str
    body: bytes
    is_attachment: bool = True  # false for what a browser shows, such as plain text

    @classmethod
    def of(cls, reply: Reply, name: str = "") -> Download:
        name = reply.disposition.get_filename() or name or PurePosixPath(unquote(urlsplit(reply.url).path)).name
        return cls(name, reply.media_type, reply.body, kind_of(reply) is DocumentKind.DOWNLOAD)


def kind_of(reply: Reply) -> DocumentKind:
    media_type = reply.media_type
    if reply.header("Content-Disposition") and reply.disposition.get_content_disposition() == "attachment":
        return DocumentKind.DOWNLOAD
    if not media_type and reply.body.lstrip().startswith(b"<?xml"):
        return DocumentKind.XML
    if media_type in ("", "text/html", "application/xhtml+xml"):
        return DocumentKind.HTML
    if media_type.endswith(("/xml", "+xml")):
        return DocumentKind.XML
    return DocumentKind.TEXT if SHOWN_AS_TEXT.fullmatch(media_type) else DocumentKind.DOWNLOAD


def read(reply: Reply, network: Network) -> Page:
    kind = kind_of(reply)
    if kind is DocumentKind.XML:
        return Page.from_xml(reply.body, reply.url)
    text, encoding = ("", "utf-8") if kind is DocumentKind.DOWNLOAD else network.decode(reply)
    return Page.from_html(f"<pre>\n{escape(text)}</pre>" if kind is DocumentKind.TEXT else text, reply.url, encoding)


def content_type(reply: Reply, network: Network) -> str:
    """With the encoding in which the crawler reads the page, so that the browser guesses no other."""
    encoding = network.decode(reply)[1]
    return f"{reply.media_type or 'text/html'}; charset={LABELS.get(encoding, encoding.replace('_', '-'))}"


def with_open_roots(html: bytes) -> bytes:
    """No script can reach a shadow root that the markup declares as closed, so the browser is told that it is open."""
    return CLOSED_ROOT.sub(rb"\1open", html)


def refresh(header: str, url: str) -> tuple[float, str] | None:
    """The seconds and the URL in a Refresh header."""
    return Page.from_html(f'<meta http-equiv=refresh content="{escape(header)}">', url).refresh if header else None
