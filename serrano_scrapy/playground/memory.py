"""A network that remembers, so that running the text again on each keystroke sends the site nothing."""

from contextlib import AbstractAsyncContextManager, nullcontext
from typing import Any

from serrano_scrapy.errors import PageError
from serrano_scrapy.web.http import SAFE_METHODS, Ask, Network, Purpose, Reply


class RememberingNetwork:
    """While `sends` is false, a half-typed step cannot reach the site: its request is withheld."""

    def __init__(self, network: Network) -> None:
        self.sends = False
        self.withheld = False
        self._network = network
        self._outcomes: dict[tuple[str, bytes], Reply | PageError] = {}

    def __getattr__(self, name: str) -> Any:
        return getattr(self._network, name)

    def present(self, page_url: str) -> AbstractAsyncContextManager[int | None]:
        return nullcontext()

    async def fetch(self, ask: Ask) -> Reply:
        key = ask.lineage, ask.key
        known = self._outcomes.get(key)
        has_failed = not isinstance(known, Reply) or known.status >= 500
        if known is None and not (self.sends or _is_asset(ask)):
            self.withheld |= ask.purpose is not Purpose.EXTRA
            raise PageError(f"{ask.url} has not been asked for yet")
        if known is None or (has_failed and self.sends and ask.method in SAFE_METHODS):
            try:
                known = await self._network.fetch(ask)
            except PageError as error:
                known = error
            self._outcomes[key] = known
        if isinstance(known, PageError):
            raise known
        return known


def _is_asset(ask: Ask) -> bool:
    return ask.method == "GET" and ask.purpose in (Purpose.CODE, Purpose.EXTRA)
