"""`scrapy wrappers tune`: runs the tuner, prints its report and writes the script."""

import logging
import re
import sys
from argparse import Namespace
from functools import partial
from pathlib import Path

from scrapy.crawler import AsyncCrawlerProcess
from scrapy.exceptions import UsageError
from scrapy.settings import SETTINGS_PRIORITIES, Settings
from w3lib.encoding import read_bom

from serrano_scrapy.commands.wrappers import DEFAULT_PAGES
from serrano_scrapy.errors import SetupError
from serrano_scrapy.project.files import read_text, shown
from serrano_scrapy.tuning.report import Tuning
from serrano_scrapy.tuning.tuner import tune
from serrano_scrapy.upkeep.crawls import LOGGER
from serrano_scrapy.upkeep.files import find, is_script


def run(settings: Settings, names: list[str], options: Namespace) -> bool:
    pages = DEFAULT_PAGES if options.pages is None else options.pages
    if pages < 1:
        raise UsageError("--pages must be 1 or more")
    if options.fix and options.output is not None:
        raise UsageError("give --fix or --output, not both")
    path = find(names[0], settings)
    if not is_script(path):
        raise SetupError(f"{shown(path)} is a Serrano wrapper; only a BODED script can be tuned")
    target = path if options.fix else None if options.output is None else Path(options.output)
    if target and (target.is_dir() or not target.parent.is_dir()):
        raise SetupError(f"cannot write {target}: {'it is a folder' if target.is_dir() else 'no such folder'}")
    original, text = path.read_bytes(), read_text(path)
    tuning = _tuned(path, options.arguments, pages, settings)
    print(*tuning.report(), sep="\n")
    if not target and tuning.is_changed:
        print("Nothing was changed. To write this script, add --fix or --output FILE.")
    elif target and (tuning.is_changed or not options.fix):
        if options.fix and path.read_bytes() != original:
            raise SetupError(f"{shown(path)} has been edited meanwhile, so it is left as it is")
        try:
            target.write_bytes(_saved_like(original, text, tuning.text) if tuning.is_changed else original)
        except OSError as error:
            raise SetupError(f"cannot write {target}: {error.strerror}") from None
        print(f"Wrote {shown(target)}{'' if tuning.is_changed else ', unchanged'}.")
    return True


def _saved_like(original: bytes, old: str, new: str) -> bytes:
    """With the file's encoding and line ends."""
    encoding, mark = read_bom(original)
    line_end = found[0] if (found := re.search("\r\n?|\n", old)) else "\n"
    return (mark or b"") + new.replace("\n", line_end).encode(encoding or "utf-8")


def _tuned(path: Path, arguments: dict[str, str], pages: int, settings: Settings) -> Tuning:
    settings = settings.copy()
    if settings.getpriority("LOG_LEVEL") != SETTINGS_PRIORITIES["cmdline"]:
        settings.set("LOG_LEVEL", "ERROR", "cmdline")
        logging.getLogger(LOGGER).setLevel(logging.CRITICAL)  # the report names the failures
    outcome: Tuning | Exception = SetupError("the tuning was stopped")

    class Process(AsyncCrawlerProcess):
        async def join(self) -> None:
            """The reactor stops when this returns."""
            nonlocal outcome
            try:
                outcome = await tune(self, path, arguments, pages, say=partial(print, file=sys.stderr))
            except Exception as error:
                outcome = error

    Process(settings).start()
    if isinstance(outcome, Exception):
        raise outcome
    return outcome
