"""scrapy-playwright's PLAYWRIGHT_ABORT_REQUEST: the user's say in what a page may load."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from inspect import isawaitable
from typing import Any

from serrano_scrapy.errors import SetupError

type AbortRule = Callable[[PausedRequest], bool | Awaitable[bool]]


@dataclass(frozen=True)
class PausedRequest:
    """As much of Playwright's Request as is known before it is sent."""

    url: str
    method: str
    resource_type: str
    headers: dict[str, str]
    post_data: str | None

    def is_navigation_request(self) -> bool:
        return self.resource_type == "document"

    async def all_headers(self) -> dict[str, str]:
        return self.headers

    async def header_value(self, name: str) -> str | None:
        return self.headers.get(name.lower())


async def is_aborted(rule: AbortRule, event: dict[str, Any]) -> bool:
    """`event` is DevTools' Fetch.requestPaused."""
    sent = event["request"]
    headers = {name.lower(): value for name, value in sent["headers"].items()}
    request = PausedRequest(sent["url"], sent["method"], event["resourceType"].lower(), headers, sent.get("postData"))
    try:
        verdict = rule(request)
        return bool(await verdict if isawaitable(verdict) else verdict)
    except Exception as error:
        raise SetupError(f"PLAYWRIGHT_ABORT_REQUEST raised {error!r} for {request.url}") from error
