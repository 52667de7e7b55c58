"""Who the crawl says it is. The headers and `navigator` are both made from this, so they agree."""

import json
import re
import sys
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

HINTS = ("Sec-Ch-Ua", "Sec-Ch-Ua-Mobile", "Sec-Ch-Ua-Platform")  # those that a browser sends unasked
LANGUAGE = re.compile(r"(?:^|,)\s*([a-z]{2,3}(?:-[a-z0-9]{2,8})*)(?=\s*(?:[,;]|$))", re.IGNORECASE)
VENDORS = {"Edg": "Microsoft Edge", "OPR": "Opera", "HeadlessChrome": "HeadlessChrome", "Chrome": "Google Chrome"}


class Platform(NamedTuple):
    hint: str
    in_navigator: str


PLATFORMS = {  # by the first of these words that a user agent has
    "Android": Platform("Android", "Linux armv81"),
    "iPhone": Platform("iOS", "iPhone"),
    "iPad": Platform("iOS", "iPad"),
    "Windows": Platform("Windows", "Win32"),
    "Macintosh": Platform("macOS", "MacIntel"),
    "CrOS": Platform("Chrome OS", "Linux x86_64"),
    "Linux": Platform("Linux", "Linux x86_64"),
}
THIS_PLATFORM = PLATFORMS[{"win32": "Windows", "darwin": "Macintosh"}.get(sys.platform, "Linux")]


@dataclass(frozen=True)
class Identity:
    user_agent: str
    accept_language: str = ""

    @cached_property
    def languages(self) -> list[str]:
        return LANGUAGE.findall(self.accept_language)

    @property
    def platform(self) -> Platform:
        return next((each for word, each in PLATFORMS.items() if word in self.user_agent), THIS_PLATFORM)

    @property
    def is_mobile(self) -> bool:
        return "Mobile" in self.user_agent

    @property
    def brands(self) -> dict[str, str]:
        """With their versions. A crawler is its own brand, and browsers other than Chromium have none."""
        products = dict(re.findall(r"([A-Za-z][\w.-]*)/(\d+)", self.user_agent, re.ASCII))
        if chromium := products.get("Chrome") or products.get("HeadlessChrome"):
            vendor = next(product for product in VENDORS if product in products)
            return {VENDORS[vendor]: products[vendor], "Chromium": chromium, "Not:A-Brand": "8"}
        return {} if "Mozilla" in products else dict(list(products.items())[:1])


@lru_cache(maxsize=256)
def client_hints(user_agent: str) -> dict[str, str]:
    identity = Identity(user_agent)
    brands = ", ".join(f'"{brand}";v="{version}"' for brand, version in identity.brands.items())
    values = brands, "?1" if identity.is_mobile else "?0", json.dumps(identity.platform.hint)
    return dict(zip(HINTS, values, strict=True)) if brands else {}
