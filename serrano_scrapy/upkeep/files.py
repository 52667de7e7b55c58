"""The scripts and wrappers that a command is about."""

from pathlib import Path

from scrapy.settings import BaseSettings

from serrano_scrapy import project
from serrano_scrapy.errors import SetupError, unknown

SUFFIXES = (".xml", ".json")


def is_script(path: Path) -> bool:
    return path.suffix.lower() != ".json"


def all_files(folder: Path) -> list[Path]:
    return sorted(path for suffix in SUFFIXES for path in project.files_in(folder, suffix))


def find(name: str, settings: BaseSettings) -> Path:
    """A path, or a name in the wrappers folder. A script comes before a wrapper of the same name."""
    for suffix in SUFFIXES:
        try:
            return project.find_file(name, suffix, settings)
        except (SetupError, OSError):
            continue
    raise SetupError(unknown("file", name, [path.name for path in all_files(project.wrappers_folder(settings))]))
