"""Turns a tab's paused requests into asks. DevTools does not say who asks, so that is worked out here."""

from base64 import b64decode
from typing import Any

from serrano_scrapy.web.http import Ask, Purpose

DESTINATIONS = {
    "Document": "iframe",
    "Script": "script",
    "Other": "worker",
    "Stylesheet": "style",
    "Image": "image",
    "Font": "font",
}


class Asks:
    def __init__(self) -> None:
        self._frame_urls: dict[str, str] = {}
        self._redirected: dict[str, Ask] = {}  # by the id of the request

    def of(self, event: dict[str, Any], purpose: Purpose, page_url: str) -> Ask:
        request, kind = event["request"], event["resourceType"]
        url, headers = request["url"], request["headers"]
        body = b"".join(b64decode(entry.get("bytes", "")) for entry in request.get("postDataEntries", ()))
        ask = Ask(url, purpose, request["method"], headers, body, page_url, destination=DESTINATIONS.get(kind, "empty"))
        if earlier := self._redirected.pop(event.get("redirectedRequestId", ""), None):
            ask.initiator, ask.redirected_from = earlier.initiator, (*earlier.redirected_from, earlier.url)
        elif kind == "Document":
            ask.initiator = headers.get("Referer", page_url)
        elif headers.get("Origin", "null") != "null":
            ask.initiator = headers["Origin"]
        else:
            ask.initiator = self._frame_urls.get(event["frameId"], page_url)
        if purpose is Purpose.PAGE:
            ask.page_url = url + request.get("urlFragment", "")
        return ask

    def note_answer(self, event: dict[str, Any], ask: Ask, status: int) -> None:
        if status // 100 == 3:
            self._redirected[event["requestId"]] = ask
        elif ask.purpose is Purpose.FRAME:
            self._frame_urls[event["frameId"]] = ask.url
