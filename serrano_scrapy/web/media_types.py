"""The type of a document, as a browser takes it from a sloppy header or guesses it from the first bytes."""

import re

from serrano_scrapy.web.http import Reply

UNKNOWN = {"", "unknown/unknown", "application/unknown", "*/*"}
SNIFFED_BYTES = 1024
BOMS = (b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff")
BINARY = re.compile(rb"[\x00-\x08\x0b\x0e-\x1a\x1c-\x1f]")
XHTML = "application/xhtml+xml"
XHTML_ROOT = re.compile(rb"""<html\s[^>]*?xmlns\s*=\s*["']http://www\.w3\.org/1999/xhtml["']""")
FIRST_TAG = re.compile(rb"<[A-Za-z]")
SIGNATURES = {b"%PDF-": "application/pdf", b"%!PS-Adobe-": "application/postscript", b"GIF8": "image/gif"}


def shown_type(reply: Reply) -> str:
    given, head = reply.media_type, reply.body[:SNIFFED_BYTES]
    if given in ("text/xml", "application/xml"):
        return _xml_type(head, given)
    if given != "text/plain" and given not in UNKNOWN:
        return given
    if head and reply.header("X-Content-Type-Options").strip().lower() == "nosniff":
        return "text/plain"
    if given in UNKNOWN:
        # More than Chromium, which knows only some tags: text in place of a tree would help nobody.
        start = head.removeprefix(BOMS[0]).lstrip()
        if start.startswith(b"<?xml"):
            return _xml_type(head, "text/xml")
        if start[:1] in (b"<", b""):
            return "text/html"
    if signed := next((kind for signature, kind in SIGNATURES.items() if head.startswith(signature)), None):
        return signed if given in UNKNOWN or BINARY.search(head) else given
    return "application/octet-stream" if BINARY.search(head) and not head.startswith(BOMS) else "text/plain"


def _xml_type(head: bytes, otherwise: str) -> str:
    root = FIRST_TAG.search(head)
    return XHTML if root and XHTML_ROOT.match(head, root.start()) else otherwise
