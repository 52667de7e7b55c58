"""Scrape JavaScript sites with Scrapy from BODED scripts and Serrano wrappers."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from serrano_scrapy.errors import CrawlError, WrapperError

if TYPE_CHECKING:
    from serrano_scrapy.library.caller import run
    from serrano_scrapy.plugin.addon import Addon
    from serrano_scrapy.plugin.queries import apply_wrappers, query
    from serrano_scrapy.serrano import command, scrape, select_unit
    from serrano_scrapy.spiders.boded import BodedSpider
    from serrano_scrapy.spiders.serrano import SerranoSpider

__all__ = [
    "Addon",
    "BodedSpider",
    "CrawlError",
    "SerranoSpider",
    "WrapperError",
    "apply_wrappers",
    "command",
    "query",
    "run",
    "scrape",
    "select_unit",
]

# Loaded on first use: `scrape` needs no Scrapy, and a script needs no Serrano.
_HOMES = {
    "Addon": "plugin.addon",
    "BodedSpider": "spiders.boded",
    "SerranoSpider": "spiders.serrano",
    "apply_wrappers": "plugin.queries",
    "query": "plugin.queries",
    "run": "library.caller",
    "command": "serrano",
    "scrape": "serrano",
    "select_unit": "serrano",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
