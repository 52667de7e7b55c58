"""What a reply is to a browser (a page, a feed, text or a download), and its tree without one."""

import re
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from html import escape
from html.entities import html5
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from serrano_scrapy.dom.page import Page
from serrano_scrapy.errors import PageError
from serrano_scrapy.web.charsets import encoding_of, label_of, text_of
from serrano_scrapy.web.http import Reply
from serrano_scrapy.web.media_types import XHTML, shown_type

SHOWN_AS_TEXT = re.compile(r"text/.*|application/(.*\+)?json|application/(x-)?(java|ecma)script")
SAVED_TEXT = re.compile(
    r"text/(x-)?(csv|tsv|(comma|tab)-separated-values|v?calendar|vcard|vcf|rtf|ldif|qif|ofx|directory)"
)
XML_DECLARATION = re.compile(r"\A\s*<\?xml\s[^>]*>")
DOCTYPE = re.compile(r"<!DOCTYPE[^>\[]*>")  # with one, libxml2 would add a <meta>
ENTITY = re.compile(r"&(\w+;)")
CLOSED_ROOT = re.compile(rb"""(<template\s[^<>]*?\bshadowrootmode\s*=\s*["']?)closed""", re.IGNORECASE)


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
    if reply.header("Content-Disposition") and reply.disposition.get_content_disposition() == "attachment":
        return DocumentKind.DOWNLOAD
    media_type = shown_type(reply)
    if media_type in ("text/html", XHTML):
        return DocumentKind.HTML
    if media_type.endswith(("/xml", "+xml")):
        return DocumentKind.XML
    is_shown = SHOWN_AS_TEXT.fullmatch(media_type) and not SAVED_TEXT.fullmatch(media_type)
    return DocumentKind.TEXT if is_shown else DocumentKind.DOWNLOAD


def read(reply: Reply) -> Page:
    kind = kind_of(reply)
    if kind is DocumentKind.DOWNLOAD:
        return Page.from_html("", reply.url)
    if kind is DocumentKind.XML and not label_of(reply):
        return Page.from_xml(reply.body, reply.url)
    encoding = encoding_of(reply)
    text = text_of(reply, encoding)
    if kind is DocumentKind.XML:
        return Page.from_xml(XML_DECLARATION.sub("", text).encode(), reply.url)
    if shown_type(reply) == XHTML:
        with suppress(PageError):  # else it is read as the HTML that it was meant to be
            return _read_xhtml(text, reply.url, encoding)
    return Page.from_html(f"<pre>\n{escape(text)}</pre>" if kind is DocumentKind.TEXT else text, reply.url, encoding)


def _read_xhtml(text: str, url: str, encoding: str) -> Page:
    """By XML's syntax, in which <script/> is empty, with HTML's entities and meaning."""

    def by_number(entity: re.Match[str]) -> str:
        return "".join(f"&#{ord(character)};" for character in html5.get(entity[1], "")) or entity[0]

    xml = ENTITY.sub(by_number, DOCTYPE.sub("", XML_DECLARATION.sub("", text), count=1))
    return Page(Page.from_xml(xml.encode(), url).root, url, encoding=encoding)


def content_type(reply: Reply) -> str:
    """As the crawler reads the document, so that the browser guesses nothing else."""
    return f"{shown_type(reply)}; charset={encoding_of(reply)}"


def with_open_roots(html: bytes) -> bytes:
    """No script can reach a shadow root that the markup declares as closed, so the browser is told that it is open."""
    return CLOSED_ROOT.sub(rb"\1open", html)


def refresh(header: str, url: str) -> tuple[float, str] | None:
    """The seconds and the URL in a Refresh header."""
    return Page.from_html(f'<meta http-equiv=refresh content="{escape(header)}">', url).refresh if header else None
