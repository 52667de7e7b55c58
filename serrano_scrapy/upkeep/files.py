"""The scripts and wrappers that a command is about."""

from pathlib import Path

from scrapy.settings import BaseSettings

from serrano_scrapy.errors import SetupError, unknown
from serrano_scrapy.project.files import files_in, find_file, wrappers_folder

SUFFIXES = (".xml", ".json")


def is_script(path: Path) -> bool:
    return path.suffix.lower() != ".json"


def all_files(folder: Path) -> list[Path]:
    return sorted(path for suffix in SUFFIXES for path in files_in(folder, suffix))


def find(name: str, settings: BaseSettings) -> Path:
    """A path, or a name in the wrappers folder. A script comes before a wrapper of the same name."""
    for suffix in SUFFIXES:
        try:
            return find_file(name, suffix, settings)
        except SetupError, OSError:
            continue
    raise SetupError(unknown("file", name, [path.name for path in all_files(wrappers_folder(settings))]))
