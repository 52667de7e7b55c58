"""Playwright's `http_credentials`, which go only to an origin that they name or that has asked for them."""

import logging
import re
from collections.abc import Mapping, Sequence

from ada_url import URL
from scrapy.http import Response
from w3lib.http import basic_auth_header

from serrano_scrapy.errors import SetupError
from serrano_scrapy.web.http import origin_of

logger = logging.getLogger(__name__)

type Login = Mapping[str, str]

BASIC_CHALLENGE = re.compile(rb"(?:^|,)\s*basic\b", re.IGNORECASE)


class Credentials:
    def __init__(self, given: Login | Sequence[Login]) -> None:
        self._by_origin: dict[str, bytes] = {}
        self._for_any: bytes | None = None
        self._has_warned = False
        try:
            for login in reversed([given] if isinstance(given, Mapping) else given):  # the first that fits holds
                header = basic_auth_header(login["username"], login["password"], "utf-8")
                if login.get("origin"):
                    self._by_origin[URL(login["origin"]).origin] = header
                else:
                    self._for_any = header
        except KeyError, TypeError, ValueError:
            raise SetupError(
                "PLAYWRIGHT_CONTEXTS: http_credentials need a username and a password, "
                "and their origin must be like https://example.com"
            ) from None

    def header_for(self, url: str) -> bytes | None:
        return self._by_origin.get(origin_of(url))

    def answer(self, response: Response) -> bytes | None:
        """The header that a 401 asks for. From then on its origin gets it at once."""
        challenges = response.headers.getlist("WWW-Authenticate")
        takes_basic = any(map(BASIC_CHALLENGE.search, challenges))
        if challenges and not takes_basic and not self._has_warned:
            self._has_warned, scheme = True, challenges[0].decode("latin-1").partition(" ")[0]
            logger.warning(
                "http_credentials answer only Basic authentication, and %s asks for %s", response.url, scheme
            )
        if not self._for_any or not takes_basic:
            return None
        return self._by_origin.setdefault(origin_of(response.url), self._for_any)
