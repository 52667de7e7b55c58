"""What the generic spiders change in their own crawl's settings."""

import warnings
from contextlib import suppress

from scrapy.extensions.spiderstate import SpiderState
from scrapy.settings import BaseSettings
from scrapy.spidermiddlewares.depth import DepthMiddleware
from scrapy.spidermiddlewares.metacopy import MetaCopyDetectionMiddleware
from scrapy.spidermiddlewares.start import StartSpiderMiddleware
from scrapy.spidermiddlewares.urllength import UrlLengthMiddleware
from scrapy.utils.misc import load_object

from serrano_scrapy.crawl.commit import CommitMiddleware
from serrano_scrapy.crawl.downloader import on_top_of
from serrano_scrapy.crawl.media import MediaLoginMiddleware, NoteBranchMiddleware
from serrano_scrapy.crawl.runner import JobRunner
from serrano_scrapy.crawl.scheduler import PassingScheduler
from serrano_scrapy.errors import SetupError
from serrano_scrapy.feeds.durable import configure_feeds
from serrano_scrapy.net.cache import PROJECT_STORAGE, BranchCacheStorage
from serrano_scrapy.plugin.addon import Addon, replace_setting
from serrano_scrapy.project.settings import default_context
from serrano_scrapy.project.unheeded import warn_of_job_settings
from serrano_scrapy.state.secrets import Secrets

# The spiders yield no requests, and every item would pass through these for nothing.
FOR_REQUESTS_ONLY = DepthMiddleware, MetaCopyDetectionMiddleware, StartSpiderMiddleware, UrlLengthMiddleware


def configure(settings: BaseSettings) -> None:
    warn_of_job_settings(settings)
    Addon().update_settings(settings)
    configure_feeds(settings)
    replace_setting(settings, "SCHEDULER", PassingScheduler)
    replace_setting(settings, "DOWNLOADER", on_top_of(load_object(settings["DOWNLOADER"])))
    settings.set_in_component_priority_dict("SPIDER_MIDDLEWARES", CommitMiddleware, 0)
    for middleware in FOR_REQUESTS_ONLY:
        settings.set_in_component_priority_dict("SPIDER_MIDDLEWARES", middleware, None)
    settings.set_in_component_priority_dict("EXTENSIONS", SpiderState, None)  # it would write a pickle into JOBDIR
    if settings.getbool("LOG_INSTALL_ROOT_HANDLER"):
        # Scrapy would make a debug record of each page and item, only for the handler to drop it.
        levels = dict.fromkeys(("scrapy.core.engine", "scrapy.core.scraper"), settings["LOG_LEVEL"])
        replace_setting(settings, "LOG_LEVELS", levels | settings.getdict("LOG_LEVELS"))
    with suppress(SetupError):  # the runner reads this setting again, and refuses it
        settings.set("DOWNLOAD_VERIFY_CERTIFICATES", not default_context(settings).get("ignore_https_errors"), "addon")
    if settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"):
        _add_roots(settings)
    for extension in JobRunner, Secrets:
        settings.setdefault_in_component_priority_dict("EXTENSIONS", extension, 0)
    if settings["FILES_STORE"] or settings["IMAGES_STORE"]:
        settings.set_in_component_priority_dict("SPIDER_MIDDLEWARES", NoteBranchMiddleware, 1)
        settings.set_in_component_priority_dict("DOWNLOADER_MIDDLEWARES", MediaLoginMiddleware, 20)
    if settings["BODED_TRACE"]:
        settings["EXTENSIONS"]["serrano_scrapy.trace.extension.TraceExtension"] = 0
    if settings.getbool("HTTPCACHE_ENABLED"):
        settings.set(PROJECT_STORAGE, settings["HTTPCACHE_STORAGE"], "addon")
        replace_setting(settings, "HTTPCACHE_STORAGE", BranchCacheStorage)


def _add_roots(settings: BaseSettings) -> None:
    """By the one setting that reaches every Twisted download handler, the user's too. Nothing has replaced it."""
    name = "DOWNLOADER_CLIENTCONTEXTFACTORY"
    if not settings.getpriority(name):
        settings.set(name, "serrano_scrapy.net.roots.RootedContextFactory", "addon")
        warnings.filterwarnings("ignore", f"The '{name}' setting is deprecated")
