"""The one line of set-up: ``ADDONS = {"serrano_scrapy.Addon": 500}``."""

from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object

lazy from serrano_scrapy.net.wire import PAGE_SLOT  # `scrapy list` and its like need none of this

LOADER = "serrano_scrapy.spiders.loader.SpiderLoader"
PROJECT_LOADER = "SERRANO_PROJECT_SPIDER_LOADER_CLASS"
COMPONENTS = (
    ("DOWNLOADER_MIDDLEWARES", "serrano_scrapy.plugin.middleware.RenderMiddleware", 10),
    ("DOWNLOADER_MIDDLEWARES", "serrano_scrapy.net.unpacking.UnpackingMiddleware", 595),
    ("DOWNLOADER_MIDDLEWARES", "serrano_scrapy.net.proxies.KeepProxyMiddleware", 745),
    ("DOWNLOADER_MIDDLEWARES", "serrano_scrapy.net.wire.WireMiddleware", 950),
    ("DOWNLOADER_MIDDLEWARES", "serrano_scrapy.net.once.OnceMiddleware", 10_000),
    ("ITEM_PIPELINES", "serrano_scrapy.plugin.pipeline.SerranoPipeline", 1),
)


class Addon:
    @classmethod
    def update_pre_crawler_settings(cls, settings: BaseSettings) -> None:
        if settings["SPIDER_LOADER_CLASS"] != LOADER:
            settings.set(PROJECT_LOADER, settings["SPIDER_LOADER_CLASS"], "addon")
            replace_setting(settings, "SPIDER_LOADER_CLASS", LOADER)

    def update_settings(self, settings: BaseSettings) -> None:
        for name, component, order in COMPONENTS:
            settings.setdefault_in_component_priority_dict(name, load_object(component), order)
        slot = {PAGE_SLOT: {"concurrency": 64, "delay": 0}}
        replace_setting(settings, "DOWNLOAD_SLOTS", slot | settings.getdict("DOWNLOAD_SLOTS"))


def replace_setting(settings: BaseSettings, name: str, value: object) -> None:
    """Whoever set it last."""
    settings.set(name, value, settings.getpriority(name) or 0)
