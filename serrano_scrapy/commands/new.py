"""`scrapy wrappers new`: the playground's first offer, taken from the shell."""

import sys
from argparse import Namespace
from pathlib import Path
from typing import TextIO

from scrapy.crawler import AsyncCrawlerProcess
from scrapy.settings import Settings

from serrano_scrapy.errors import SetupError
from serrano_scrapy.playground.autosave import write_whole
from serrano_scrapy.playground.errors import Refused
from serrano_scrapy.playground.gestures import Gesture
from serrano_scrapy.playground.script_draft import first_script
from serrano_scrapy.playground.session import Session, State
from serrano_scrapy.playground.spider import run_session
from serrano_scrapy.playground.table import Row
from serrano_scrapy.playground.unit_draft import FIRST_UNIT
from serrano_scrapy.project.files import shown, wrappers_folder
from serrano_scrapy.project.urls import web_url

FIRST_ROWS = 5
WIDEST_CELL = 32  # characters


def run(settings: Settings, words: list[str], options: Namespace) -> bool:
    url = words[0].strip()
    path = _output_path(options.output, url, wrappers_folder(settings).resolve()) if options.output else None

    async def write(session: Session, process: AsyncCrawlerProcess) -> None:
        try:
            await _write(session, url, path, process)
        except Refused as refusal:
            raise SetupError(str(refusal)) from None

    return run_session(settings, url, options.arguments, write)


def _output_path(given: str, url: str, folder: Path) -> Path:
    """A bare name is that of a script in the wrappers folder."""
    path = Path(given).expanduser()
    path = (folder / f"{given}.xml" if path.stem == given else path).resolve()
    if path.suffix.lower() not in (".xml", ".json"):
        raise SetupError("--output takes a name, or a file that ends in .xml (a script) or .json (a unit)")
    if path.exists():
        raise SetupError(f"{shown(path)} exists already; choose another name, or go on with it by `wrappers play`")
    if not web_url(url) and path.parent != folder:
        raise SetupError(f"{url!r} is no http:// or https:// URL, so the script must be saved in {shown(folder)}")
    return path


async def _write(session: Session, url: str, path: Path | None, process: AsyncCrawlerProcess) -> None:
    is_unit = path and path.suffix.lower() == ".json"
    state = State("unit", FIRST_UNIT, []) if is_unit else State("script", first_script(url), [])
    answer = await session.show(state, sends=True)
    if "scene" not in answer:
        raise Refused(f"{url}: {answer['problems'][0][1]}")
    if not answer["offers"]:
        raise Refused(f"{url} has no list that can be told for sure. Point at it with `scrapy wrappers play`.")
    answer = await session.show(state, sends=True, gesture=Gesture(**answer["offers"][0].change))
    if answer["problems"]:
        raise Refused(f"The script for {url} fails when it is tried: {answer['problems'][0][1]}")
    if path:
        write_whole(path, answer["text"])
    # Without a file, the script alone goes to the standard output.
    report = sys.stdout if path else sys.stderr
    print(answer["card"]["message"], end="\n\n", file=report)
    _print_table(answer["rows"][:FIRST_ROWS], report)
    if path:
        command = session.workspace.command(path, answer["text"], process.spider_loader)
        print(f"Saved {shown(path)}. Run it with: {command}")
    else:
        print(answer["text"], end="")


def _print_table(rows: list[Row], file: TextIO) -> None:
    lines = [[name for name, _ in rows[0]], *([text or "" for _, text in row] for row in rows)] if rows else []
    cells = [[_shortened(text) for text in line] for line in lines]
    widths = [max(map(len, column)) for column in zip(*cells, strict=False)]
    for line in cells:
        print("  ".join(map(str.ljust, line, widths, strict=False)).rstrip(), file=file)
    print(file=file)


def _shortened(text: str) -> str:
    """A page's control characters must not reach the terminal."""
    text = "".join(each if each.isprintable() else " " for each in text)
    return text if len(text) <= WIDEST_CELL else text[: WIDEST_CELL - 1] + "…"
