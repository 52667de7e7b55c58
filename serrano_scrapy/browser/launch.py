"""Starts or connects to Chromium through scrapy-playwright's settings and provider."""

import asyncio
import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from platformdirs import user_cache_dir
from playwright.async_api import Browser
from playwright.async_api import Error as PlaywrightError
from scrapy.settings import Settings
from scrapy.utils.misc import load_object
from scrapy_playwright.handler import Config
from scrapy_playwright.provider import BrowserProvider, PlaywrightBrowserProvider

from serrano_scrapy.browser.options import BrowserOptions
from serrano_scrapy.browser.scratch import ScratchFolder
from serrano_scrapy.browser.threaded_process import processes_on_any_loop
from serrano_scrapy.errors import SetupError

ON_PATH = ("chromium-headless-shell", "chrome-headless-shell", "chromium", "chromium-browser", "google-chrome")
HOW_TO_GET_ONE = (
    "To get one, run `playwright install chromium-headless-shell`, or install your system's package "
    "(`apt install chromium-headless-shell`), or set executable_path in PLAYWRIGHT_LAUNCH_OPTIONS."
)
# Chromium reads only the last of a repeated flag, so the first two lines repeat what is needed of Playwright's.
# The rest save a new frame host for each document, a spare process, and a wait for the next frame after each input.
DISABLED_FEATURES = (
    "AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,HttpsUpgrades,MediaRouter,PaintHolding,"
    "ThirdPartyStoragePartitioning,AvoidCorsURLLoaderRestartOnRedirect,OptimizationHints,NetworkTimeServiceQuerying,"
    "RenderDocument,BackForwardCache,LocalNetworkAccessChecks,SpareRendererForSitePerProcess,"
    "DeferRendererTasksAfterInput,UrgentMainFrameForInput"
)
BLINK_SETTINGS = (
    "primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4,lazyLoadEnabled=false"
)
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-smooth-scrolling",
    "--js-flags=--invocation-count-for-maglev=5000",  # most documents are gone before optimised code pays off
    f"--disable-features={DISABLED_FEATURES}",
    "--enable-features=CDPScreenshotNewSurface,NetworkServiceInProcess2",  # it has little to do but keep cookies
]

_starting_driver = asyncio.Lock()  # the process's environment is changed meanwhile


class Launcher:
    def __init__(self, settings: Settings, options: BrowserOptions) -> None:
        self._config = Config.from_settings(settings)
        self._provider_class = load_object(settings["PLAYWRIGHT_BROWSER_PROVIDER"] or PlaywrightBrowserProvider)
        self._provider: BrowserProvider | None = None
        self._scratch: ScratchFolder | None = None
        self._options = options
        self.is_remote = bool(self._config.cdp_url or self._config.connect_url)
        self.may_restart = self._config.restart_disconnected_browser

    async def launch(self) -> Browser:
        if self._config.browser_type_name != "chromium":
            raise SetupError(f"PLAYWRIGHT_BROWSER_TYPE is {self._config.browser_type_name!r}; it must be 'chromium'")
        given = self._config.launch_options
        images = "" if self._options.images else ",imagesEnabled=false"
        # Each batch of an endless list takes two frames. Other pages would only be drawn more often.
        frame_rate = ["--disable-frame-rate-limit"] if self._options.scrolls else []
        options: dict[str, Any] = {
            "handle_sigint": False,  # Scrapy shuts down in order
            "chromium_sandbox": not hasattr(os, "geteuid") or os.geteuid() != 0,
            **given,
            "args": [*FLAGS, *frame_rate, f"--blink-settings={BLINK_SETTINGS}{images}", *given.get("args", ())],
        }
        self._provider = provider = self._provider_class(replace(self._config, launch_options=options))
        await self._start_driver(provider)
        if isinstance(provider, PlaywrightBrowserProvider) and not {"executable_path", "channel"} & given.keys():
            assert provider.browser_type
            options["executable_path"] = _find_browser(provider.browser_type.executable_path)
        try:
            try:
                return await provider.launch_browser()
            except PlaywrightError as error:
                if "chromium_sandbox" in given or "sandbox" not in error.message.lower().partition("call log")[0]:
                    raise
                options["chromium_sandbox"] = False  # the system gives this user no namespaces
                return await provider.launch_browser()
        except PlaywrightError as error:
            cause = error.message.partition("\n")[0]
            advice = "" if self.is_remote else f" {HOW_TO_GET_ONE}"
            raise SetupError(f"This crawl needs a browser, and none could be started ({cause}).{advice}") from None

    async def close(self) -> None:
        provider, self._provider = self._provider, None
        if provider:
            with suppress(Exception):  # its process may be dead
                await provider.close()
        scratch, self._scratch = self._scratch, None
        if scratch:
            scratch.remove()

    async def _start_driver(self, provider: BrowserProvider) -> None:
        # It is a Node program, which starts faster from its compiled code.
        os.environ.setdefault("NODE_COMPILE_CACHE", user_cache_dir("serrano_scrapy"))
        self._scratch = ScratchFolder()
        async with _starting_driver:
            with _children_write_to(self._scratch.path), _children_in_batch_mode(), processes_on_any_loop():
                await provider.start()


@contextmanager
def _children_write_to(folder: Path) -> Iterator[None]:
    with ExitStack() as undo:
        for name in "TMPDIR", "TEMP", "TMP":
            if name in os.environ:
                undo.callback(os.environ.__setitem__, name, os.environ[name])
            else:
                undo.callback(os.environ.pop, name)
            os.environ[name] = str(folder)
        yield


@contextmanager
def _children_in_batch_mode() -> Iterator[None]:
    """Each message passes through a dozen threads. In Linux's batch mode, a woken thread does not push aside the one
    that woke it, which saves a tenth of the work. The priority stays the same, and the browser inherits the mode.
    """
    with ExitStack() as undo:
        with suppress(AttributeError, OSError):
            if os.sched_getscheduler(0) == os.SCHED_OTHER:
                os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
                undo.callback(os.sched_setscheduler, 0, os.SCHED_OTHER, os.sched_param(0))
        yield


def _find_browser(playwrights: str) -> str | None:
    """None stands for Playwright's own install, whose headless shell lies beside its full Chromium."""
    for folder in Path(playwrights).parents:
        if folder.name.startswith("chromium-"):
            shell = folder.with_name(folder.name.replace("chromium-", "chromium_headless_shell-"))
            if shell.exists():
                return None
    return next(filter(None, map(shutil.which, ON_PATH)), playwrights if Path(playwrights).exists() else None)
