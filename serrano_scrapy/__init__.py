"""Scrape JavaScript sites with Scrapy from BODED scripts and Serrano wrappers."""

from serrano_scrapy.errors import CrawlError, WrapperError

# `scrape` needs no Scrapy, and a script needs no Serrano.
lazy from serrano_scrapy.library.caller import run
lazy from serrano_scrapy.plugin.addon import Addon
lazy from serrano_scrapy.plugin.queries import apply_wrappers, query
lazy from serrano_scrapy.serrano import command, scrape, select_unit
lazy from serrano_scrapy.spiders.boded import BodedSpider
lazy from serrano_scrapy.spiders.serrano import SerranoSpider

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
