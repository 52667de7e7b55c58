"""Takes secrets out of what is written for people to keep: fixtures and traces.

The crawl knows the passwords that it typed. To those this adds what could open a session if a page repeats it.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import quote, unquote

from lxml import etree
from scrapy.settings import BaseSettings

from serrano_scrapy.dom.names import storable
from serrano_scrapy.dom.page import Page
from serrano_scrapy.dom.text import squash
from serrano_scrapy.state.secrets import SECRET_NAME, URL_PASSWORD, Secrets
from serrano_scrapy.state.spellings import HIDDEN, Mask, forms
from serrano_scrapy.state.trail import Visitor
from serrano_scrapy.web.http import is_web

HIDDEN_SITE = "https://hidden.invalid/"  # for a URL that is a secret as a whole, so that links still resolve
MAX_TOKENS = 500
# Not a word or a date, which the page may show for reasons of its own.
_TOKEN = re.compile(r"(?![a-z-]+$|[\d:.TZ-]{,24}$|https?:)[\w.~+/=%:|-]{10,}", re.ASCII)
_PARAMETER = re.compile(r"[?&;#]([\w-]+)=([^&;#\s]*)")
_IS_CREDENTIAL = re.compile(
    r"(?:access|auth|id)?[_-]?token|api[_-]?key|(?:j|php)?sess(?:ion)?[_-]?id|sid", re.IGNORECASE
)


class Privacy:
    def __init__(self, secrets: Secrets, arguments: Mapping[str, Any], settings: BaseSettings) -> None:
        self._crawl_secrets, self._all = secrets, Mask(())
        self._tokens: set[str] = set()
        self._given: set[str] = set()
        for name, value in arguments.items():
            self._given.update([str(value)] if SECRET_NAME.search(name) else URL_PASSWORD.findall(str(value)))
        for name, value in settings.getdict("DEFAULT_REQUEST_HEADERS").items():
            if value and SECRET_NAME.search(name):
                self._note(*re.split(r"[\s;]+\w+=|^\w+=|[\s;]+", str(value)))
        self._given.add(settings.get("HTTPAUTH_PASS") or "")
        self._known: set[str] = set()

    @property
    def passwords(self) -> set[str]:
        return (self._given | self._crawl_secrets.known) - {""}

    @property
    def values(self) -> set[str]:
        derived = {form for password in self.passwords for form in forms(password)}
        derived |= set(map(squash, self.passwords))  # as an element's text has it
        return (derived | {unquote(value) for value in self._given} | self._tokens) - {""}

    @property
    def is_crowded(self) -> bool:
        """The room that is left for tokens should go to the pages that are kept whole."""
        return len(self._tokens) > MAX_TOKENS // 2

    def note_visitor(self, visitor: Visitor) -> None:
        self._note(*(unquote(cookie["value"]).strip('"') for cookie in visitor.cookies))
        for held in visitor.storage.values():
            for name, value in (*held.get("local", ()), *held.get("session", ())):
                if SECRET_NAME.search(name) or re.search("auth|jwt|session", name, re.IGNORECASE):
                    self._note(*value.split('"'))

    def note_url(self, url: str) -> None:
        self._given.update(URL_PASSWORD.findall(url))
        self._note(*(unquote(value) for name, value in _PARAMETER.findall(url) if _IS_CREDENTIAL.fullmatch(name)))

    def note_page(self, page: Page) -> None:
        self.note_url(page.url)
        for element in page.root.iter("input", "meta"):
            if SECRET_NAME.search(element.get("name", "")):
                self._note(element.get("value") or element.get("content", ""))

    def note_data(self, data: Any) -> None:
        self._note(*_named_secrets(data))

    def _note(self, *values: str) -> None:
        if len(self._tokens) < MAX_TOKENS:
            self._tokens.update(filter(_TOKEN.fullmatch, values))

    def learn(self) -> None:
        """Call it before hiding, for what has been noted or typed since."""
        if (values := self.values) != self._known:
            self._known, self._all = values, Mask(values)

    def text(self, text: str) -> str:
        return self._all.hide(text)

    def data(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self.text(key): self.data(part) for key, part in value.items()}
        if isinstance(value, list):
            return list(map(self.data, value))
        if isinstance(value, str):
            return self.text(value)
        return HIDDEN if type(value) in (int, float) and str(value) in self._known else value

    def url(self, url: str) -> str:
        hidden = self.text(url)
        return HIDDEN_SITE + hidden if is_web(url) and not is_web(hidden) else hidden

    def page(self, original: Page) -> Page:
        """A copy with the same elements."""
        page = original.copy()
        page.url, page.base_url = self.url(original.url), self.url(original.base_url)
        for node in page.root.iter():
            if node.tag is etree.ProcessingInstruction:  # a template's content
                node.text = quote(self.text(unquote(node.text or "")))
            elif (text := self._changed(node.text)) is not None:
                node.text = text
            if (tail := self._changed(node.tail)) is not None:
                node.tail = tail
            for name, written in node.items() if isinstance(node.tag, str) else ():
                if (hidden := self._changed(str(written))) is not None:
                    node.set(name, hidden)
        for control in page.root.iter("input", "textarea"):
            if control.get("type", "").lower() == "password":
                with suppress(KeyError):
                    del control.attrib["value"]
                page.set_value(control, "")
            elif (value := self._changed(page.value(control))) is not None:
                page.set_value(control, value)
        return page

    def _changed(self, text: str | None) -> str | None:
        return storable(hidden) if text and (hidden := self.text(text)) != text else None


def _named_secrets(data: Any) -> Iterator[str]:
    parts = [data]
    for part in parts:
        if isinstance(part, dict):
            yield from (value for key, value in part.items() if isinstance(value, str) and SECRET_NAME.search(key))
        if isinstance(part, dict | list):
            parts += part.values() if isinstance(part, dict) else part
