"""The user's files: where they are, and reading them."""

import os
from collections.abc import Mapping, Sequence
from io import BufferedReader
from pathlib import Path
from typing import Any

from scrapy.settings import BaseSettings
from w3lib.encoding import read_bom

from serrano_scrapy.errors import SetupError, SourceError, unknown
from serrano_scrapy.project.home import project_folder
from serrano_scrapy.project.lists.columns import FileRows
from serrano_scrapy.project.settings import mapping
lazy from serrano_scrapy.boded.inputs import Surroundings
lazy from serrano_scrapy.boded.script import Script
lazy from serrano_scrapy.serrano import Wrapper, load_wrapper

MAX_FILE_BYTES = 256 << 20  # scripts and wrappers have lower limits of their own


def wrappers_folder(settings: BaseSettings) -> Path:
    return project_folder(settings.get("SERRANO_WRAPPERS_DIR", "wrappers"))


def files_in(folder: Path, suffix: str) -> list[Path]:
    paths = folder.iterdir() if folder.is_dir() else ()
    return sorted(path for path in paths if path.suffix.lower() == suffix and path.is_file() and path.name[0] != ".")


def find_file(name: str, suffix: str, settings: BaseSettings) -> Path:
    """`name` is a path, or a name in the wrappers folder."""
    folder = wrappers_folder(settings)
    for path in (Path(name).expanduser(), folder / name, folder / f"{name}{suffix}"):
        if path.is_file():
            return path
    raise SetupError(
        f"{unknown('file', name, [path.name for path in files_in(folder, suffix)])} (looked in {folder} too)"
    )


def shown(path: Path) -> str:
    path, here = path.absolute(), Path.cwd()
    return str(path.relative_to(here) if path.is_relative_to(here) else path)


def opened(path: Path) -> BufferedReader:
    try:
        return path.open("rb")
    except OSError as error:
        raise SourceError(f"cannot be read: {error.strerror}", shown(path)) from None


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise SourceError(f"the file is larger than the limit of {MAX_FILE_BYTES >> 20} MB", shown(path))
        return decode(path.read_bytes(), shown(path))
    except OSError as error:
        raise SourceError(f"cannot be read: {error.strerror}", shown(path)) from None


def decode(data: bytes, file: str) -> str:
    encoding, mark = read_bom(data)
    try:
        return data[len(mark or b"") :].decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        raise SourceError(
            "this is not UTF-8; save the file as UTF-8", file, data.count(b"\n", 0, error.start) + 1
        ) from None


def parse_wrapper(text: str, file: str, settings: BaseSettings) -> Wrapper:
    return load_wrapper(text, file, mapping(settings, "SERRANO_COMMANDS"))


def read_wrapper(path: Path, settings: BaseSettings) -> Wrapper:
    return parse_wrapper(read_text(path), shown(path), settings)


def read_script(
    path: Path, settings: BaseSettings, arguments: Mapping[str, Any] | None, text: str | None = None
) -> tuple[Script, dict[str, str]]:
    """The script, and the text of each wrapper that it names. With `arguments` None, any argument may be named."""
    wrappers, folder = {}, path.resolve().parent

    def load_wrapper(name: str) -> Wrapper:
        file = next((each for each in (folder / name, folder / f"{name}.json") if each.is_file()), folder / name)
        if not file.resolve().is_relative_to(folder):
            raise ValueError(f"the wrapper {name!r} is outside the script's folder")
        if not file.is_file():
            raise ValueError(unknown("wrapper", name, [each.name for each in files_in(folder, ".json")]))
        wrappers[name] = read_text(file)
        return parse_wrapper(wrappers[name], shown(file), settings)

    def load_rows(file: Path, columns: Sequence[str], main_column: str | None) -> FileRows:
        with opened(file) as data:
            return FileRows(data, shown(file), columns, main_column)

    bodedlets = mapping(settings, "BODED_BODEDLETS")
    surroundings = Surroundings(arguments, os.environ, bodedlets, load_wrapper, folder, load_rows)
    return Script(read_text(path) if text is None else text, shown(path), surroundings), wrappers
