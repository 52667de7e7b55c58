"""A reply as the browser is given it."""

import re
from base64 import b64encode
from dataclasses import replace
from http.client import responses
from typing import Any

from serrano_scrapy.errors import PageError
from serrano_scrapy.web.caching import is_same_for_all
from serrano_scrapy.web.documents import DocumentKind, content_type, kind_of, with_open_roots
from serrano_scrapy.web.http import MAX_BROWSER_BYTES, STAMP, Reply, too_large_for_browser
from serrano_scrapy.web.policies import CSP, UPGRADE, upgrades, without_meta_policies
from serrano_scrapy.web.streams import STAYS_OPEN

type Command = tuple[str, dict[str, Any]]

REFUSE: Command = ("Fetch.failRequest", {"errorReason": "Failed"})
# They describe Scrapy's connection. The body is handed over whole and unpacked.
OF_THE_CONNECTION = {"content-encoding", "transfer-encoding", "connection", "alt-svc", STAYS_OPEN.lower()}
# A refresh is the crawler's to follow, preloads would be fetched in vain, and a policy could shut the page script out.
NOT_FOR_DOCUMENTS = ("Refresh", "Link", CSP, f"{CSP}-Report-Only", "Content-Type")
CODE_TRAITS = (  # what the page script has to know of the page's code
    ("imports", re.compile(rb"import\s*\(")),
    ("tells-input", re.compile(rb"isTrusted(?!\s*:\s*0)")),  # a table of fields to copy reads nothing
    ("tells-input", re.compile(rb""":(?:hover|active|focus[-a-z]*)["'`]\s*\)""")),
)
TIMING_FOR_ALL = ("Timing-Allow-Origin", "*")


def as_document(reply: Reply) -> Reply:
    if reply.location or reply.status == 204:
        return reply
    kind = kind_of(reply)
    if kind is DocumentKind.DOWNLOAD:
        cookies = [pair for pair in reply.headers if pair[0].lower() == "set-cookie"]
        return replace(reply, status=204, headers=cookies, body=b"")
    headers = [("Server-Timing", f'serrano;desc="{reply.header(STAMP)}"'), *_code_notes(reply), TIMING_FOR_ALL]
    headers.append(("Content-Type", content_type(reply)))
    if b"shadowrootmode" in reply.body:
        headers.append(_note("declares-roots"))
    if upgrades(reply):
        headers.append((CSP, UPGRADE))
    body = without_meta_policies(with_open_roots(reply.body)) if kind is DocumentKind.HTML else reply.body
    return replace(reply, headers=reply.headers_but(*NOT_FOR_DOCUMENTS) + headers, body=body)


def as_asset(reply: Reply) -> Reply:
    """A tab is kept for other branches, and so is the renderer's own cache. It may hold only what they could share."""
    if is_same_for_all(reply):
        return reply
    return replace(reply, headers=[*reply.headers_but("Cache-Control"), ("Cache-Control", "no-store")])


def with_code_notes(reply: Reply) -> Reply:
    notes = _code_notes(reply)
    return replace(reply, headers=[*reply.headers, *notes, TIMING_FOR_ALL]) if notes else reply


def with_pragma(reply: Reply, word: str) -> Reply:
    """A word for the page script. Pragma is one of the few headers that a page may read from any origin."""
    return replace(reply, headers=[*reply.headers_but("Pragma"), ("Pragma", word)])


def passed_headers(reply: Reply) -> list[tuple[str, str]]:
    length = str(len(reply.body))  # but the reply to a HEAD tells that of a body which it does not have
    return [
        (name, length if reply.body and name.lower() == "content-length" else value)
        for name, value in reply.headers
        if name.lower() not in OF_THE_CONNECTION
    ]


def status_text(reply: Reply) -> str:
    """The standard's, since Scrapy does not keep the server's own wording."""
    return responses.get(reply.status, str(reply.status))


def fulfil(reply: Reply) -> Command:
    if len(reply.body) > MAX_BROWSER_BYTES:
        raise PageError(too_large_for_browser(reply.url))
    lines = (f"{name}: {value}" for name, value in passed_headers(reply))
    return "Fetch.fulfillRequest", {
        "responseCode": reply.status,
        "responsePhrase": status_text(reply),
        "binaryResponseHeaders": b64encode("\0".join(lines).encode("latin-1", "replace")).decode(),
        "body": b64encode(reply.body).decode(),
    }


def let_through(headers: dict[str, str], **changes: str) -> Command:
    listed = [{"name": name, "value": value} for name, value in headers.items()]
    return "Fetch.continueRequest", {"headers": listed, **changes}


def _code_notes(code: Reply) -> list[tuple[str, str]]:
    """For page/work/loads.js. As headers, they stay with a script in the browser's cache."""
    return [_note(trait) for trait, pattern in CODE_TRAITS if pattern.search(code.body)]


def _note(trait: str) -> tuple[str, str]:
    return "Server-Timing", f"serrano-code;desc={trait}"
