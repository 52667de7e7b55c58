"""Reads and checks the settings for rendering."""

import math
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies

from scrapy.http import Headers
from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object
from scrapy.utils.python import to_unicode

from serrano_scrapy.browser.aborting import AbortRule
from serrano_scrapy.browser.options import RELAY_HOST, BrowserOptions
from serrano_scrapy.errors import SetupError
from serrano_scrapy.web.identity import Identity

# Those of a context's options that the crawl handles by itself.
NOT_FOR_CONTEXTS = ("storage_state", "http_credentials", "proxy", "user_data_dir")
# A small laptop's. Playwright's 720 pixels leave some apps' lists less room than any desktop does.
VIEWPORT = {"width": 1280, "height": 800}


def seconds(settings: BaseSettings, name: str, default: float, lowest: float, highest: float = 86400) -> float:
    value = settings.get(name, default)
    try:
        number = float(value)
    except TypeError, ValueError:
        number = math.nan
    if not lowest <= number <= highest:
        raise SetupError(f"{name} is {value!r}; it must be a number of seconds from {lowest:g} to {highest:g}")
    return number


def mapping(settings: BaseSettings, name: str) -> dict[str, Any]:
    try:
        return settings.getdict(name)
    except TypeError, ValueError:
        raise SetupError(f"{name} must be a dict, or a JSON object on the command line") from None


def trace_folder(settings: BaseSettings) -> Path | None:
    if not (folder := settings["BODED_TRACE"]):
        return None
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
    except OSError, TypeError:
        raise SetupError(f"BODED_TRACE is {folder!r}; it must be a folder that can be written to") from None
    return Path(folder)


def default_context(settings: BaseSettings) -> dict[str, Any]:
    return mapping(settings, "PLAYWRIGHT_CONTEXTS").get("default", {})


def playwright_proxy(settings: BaseSettings) -> dict[str, str] | None:
    return default_context(settings).get("proxy") or mapping(settings, "PLAYWRIGHT_LAUNCH_OPTIONS").get("proxy")


def identity_of(settings: BaseSettings) -> Identity:
    """Playwright's settings go before Scrapy's."""
    context = default_context(settings)
    extra = Headers(context.get("extra_http_headers") or {})
    default = Headers(settings.getdict("DEFAULT_REQUEST_HEADERS"))
    agents = context.get("user_agent"), extra.get("User-Agent"), default.get("User-Agent"), settings["USER_AGENT"]
    languages = extra.get("Accept-Language"), context.get("locale"), default.get("Accept-Language", "en")
    return Identity(*(to_unicode(next(filter(None, given), "")) for given in (agents, languages)))


def browser_options(settings: BaseSettings) -> BrowserOptions:
    given = default_context(settings)
    if "user_data_dir" in given:
        raise SetupError("PLAYWRIGHT_CONTEXTS: replicas cannot share a user_data_dir; give a storage_state instead")
    launch = mapping(settings, "PLAYWRIGHT_LAUNCH_OPTIONS")
    identity, proxy = identity_of(settings), playwright_proxy(settings) or _environment_proxy(settings)
    context = {
        "viewport": VIEWPORT,
        "user_agent": identity.user_agent or None,
        "locale": next(iter(identity.languages), None),
        "ignore_https_errors": not settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"),
        "proxy": proxy and proxy | {"bypass": ",".join(filter(None, [proxy.get("bypass"), RELAY_HOST]))},
    }
    return BrowserOptions(
        timeout=seconds(settings, "BODED_TIMEOUT", 30, 0.1),
        horizon=seconds(settings, "BODED_TIMER_HORIZON", 10, 0),
        max_tabs=settings.getint("PLAYWRIGHT_MAX_CONTEXTS") or settings.getint("CONCURRENT_REQUESTS") or 16,
        max_redirects=settings.getint("REDIRECT_MAX_TIMES"),
        memory=_megabytes(settings, "BODED_MEMORY_LIMIT_MB", BrowserOptions.memory),
        abort_rule=_abort_rule(settings),
        images=settings.getbool("BODED_IMAGES"),
        paints=settings.getbool("BODED_IMAGES") or bool(settings["BODED_TRACE"]) or not launch.get("headless", True),
        is_traced=bool(settings["BODED_TRACE"]),
        is_remote=bool(settings["PLAYWRIGHT_CDP_URL"] or settings["PLAYWRIGHT_CONNECT_URL"]),
        context=context | {name: value for name, value in given.items() if name not in NOT_FOR_CONTEXTS},
    )


def _megabytes(settings: BaseSettings, name: str, default: int) -> int:
    value = settings.get(name, default)
    if not str(value).isdecimal():
        raise SetupError(f"{name} is {value!r}; it must be a whole number of megabytes")
    return int(value)


def _abort_rule(settings: BaseSettings) -> AbortRule | None:
    given = settings["PLAYWRIGHT_ABORT_REQUEST"]
    try:
        return load_object(given) if given else None
    except (ImportError, NameError, TypeError, ValueError) as error:
        raise SetupError(f"PLAYWRIGHT_ABORT_REQUEST must be a function or its import path: {error}") from None


def _environment_proxy(settings: BaseSettings) -> dict[str, str] | None:
    """For WebSockets and event streams, the only connections that the browser makes itself."""
    proxies = getproxies() if settings.getbool("HTTPPROXY_ENABLED") else {}
    if not (url := proxies.get("https") or proxies.get("http")):
        return None
    parts = urlsplit(url if "//" in url else f"http://{url}")
    proxy = {"server": f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}", "bypass": proxies.get("no", "")}
    login = {"username": unquote(parts.username), "password": unquote(parts.password or "")} if parts.username else {}
    return proxy | login
