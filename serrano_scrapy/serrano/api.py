"""Runs Serrano on Python data and a string of HTML, without a crawl."""

import json
import logging
import os
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from serrano_scrapy.dom.page import Page
from serrano_scrapy.errors import WrapperError
from serrano_scrapy.garbage import no_collections
from serrano_scrapy.serrano.convert import from_python
from serrano_scrapy.serrano.limits import Failure
from serrano_scrapy.serrano.own_commands import Overrides, command_table
from serrano_scrapy.serrano.routes import Routes, read_items
from serrano_scrapy.serrano.run import Context
from serrano_scrapy.serrano.signature import Commands
from serrano_scrapy.serrano.source import as_json, read_data
from serrano_scrapy.serrano.unit import Unit
from serrano_scrapy.serrano.unit_reader import read_directive, read_unit
from serrano_scrapy.serrano.wrapper import Wrapper, load_wrapper

logger = logging.getLogger(__name__)


def compile_unit(data: object, commands: Overrides | Commands | None = None) -> Unit:
    """Checks and compiles a unit or a bare directive. Equal data gives the same Unit again."""
    return data if isinstance(data, Unit) else _compiled(as_json(data), command_table(commands))


@lru_cache(maxsize=256)
def _compiled(text: str, commands: Commands) -> Unit:
    node = read_data(text)
    return read_directive(node, commands) if isinstance(node.value, list) else read_unit(node, commands)


def _unit_in(path: Path, url: str, commands: Commands) -> Unit:
    try:
        data = path.read_bytes()
        text = data.decode(json.detect_encoding(data))
    except OSError as error:
        raise WrapperError(f"cannot be read: {error.strerror}", str(path)) from None
    except UnicodeDecodeError:
        raise WrapperError("this is not UTF-8; save the file as UTF-8", str(path)) from None
    if not (unit := _wrapper(text, str(path), commands).select(url)):
        raise WrapperError(f"it has no unit for the url {url!r}", str(path))
    return unit


@lru_cache(maxsize=16)
def _wrapper(text: str, file: str, commands: Commands) -> Wrapper:
    return load_wrapper(text, file, commands)


@no_collections()
def scrape(
    unit: object,
    html: str | Page,
    url: str = "about:blank",
    context: Context | None = None,
    *,
    storage: Mapping[str, object] | None = None,
    commands: Overrides | Commands | None = None,
) -> Any:
    """The result of a unit, a directive or the wrapper at a path, as JSON data; with ``each``, a list of them.

    A field that fails is logged and null. Raises WrapperError for a wrong unit, an unmet wait, a failed action
    or a missing required field. A Page keeps its own URL, and is not changed.
    """
    if isinstance(unit, str | os.PathLike):
        unit = _unit_in(Path(unit), html.url if isinstance(html, Page) else url, command_table(commands))
    compiled = compile_unit(unit, commands)
    if not isinstance(html, str | Page):
        raise TypeError(f"html must be a string or a Page, not {type(html).__name__}")
    try:
        stored = from_python(storage) if storage else {}
    except Failure as failure:
        raise TypeError(f"storage: {failure}") from None
    page = html if isinstance(html, Page) else Page.from_html(html, url)

    def log(error: WrapperError) -> None:
        logger.warning("A field failed on %s: %s", page.url, error)

    return compiled.scrape(page, context, stored, log, is_shared=page is html or bool(stored))


def select_unit(document: Any, url: str, name: str | None = None) -> Any:
    """The unit, as written, that a document has for a URL, or None. Of named units it is the first, unless named."""
    item = _routes(as_json(document)).find(url)
    node = item.units.get(item.unit_key(name)) if item else None
    if not node:
        return None
    for key in node.path:
        document = document[key]
    return document


@lru_cache(maxsize=16)
def _routes(text: str) -> Routes:
    return Routes(read_items(read_data(text)))
