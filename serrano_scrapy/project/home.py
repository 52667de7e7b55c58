"""Where a project's own folders are: beside scrapy.cfg, or in its package, which Scrapyd keeps in a zipped egg."""

import os
import sys
import zipfile
from functools import cache
from hashlib import file_digest
from pathlib import Path
from tempfile import TemporaryDirectory

from platformdirs import user_cache_path
from scrapy.utils.conf import closest_scrapy_cfg

from serrano_scrapy.errors import SetupError


def project_folder(name: str | Path) -> Path:
    """The first that exists. If none does, the one beside scrapy.cfg."""
    beside_config = Path(closest_scrapy_cfg()).parent / name
    places = [beside_config]
    if package := _package_of_settings():
        places.append(package / name)
        if package.parent.is_file():  # an egg; the working folder is then Scrapyd's, not the project's
            places = [_unzipped(each, package.parent) for each in (package.parent / name, package / name)] + places
    return next((place for place in places if place.is_dir()), beside_config)


def _package_of_settings() -> Path | None:
    package = sys.modules.get(os.environ.get("SCRAPY_SETTINGS_MODULE", "").partition(".")[0])
    return next(map(Path, getattr(package, "__path__", ())), None)


def _unzipped(path: Path, egg: Path) -> Path:
    if path.is_relative_to(egg) and zipfile.Path(egg, f"{path.relative_to(egg).as_posix()}/").exists():
        return _copy_of(egg) / path.relative_to(egg)
    return path


@cache
def _copy_of(egg: Path) -> Path:
    """Named by its content, so that every run of a job sees its files at one path."""
    with egg.open("rb") as file:
        folder = user_cache_path("serrano_scrapy") / "eggs" / file_digest(file, "sha256").hexdigest()[:16]
    try:
        if not folder.is_dir():
            folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with TemporaryDirectory(dir=folder.parent) as draft, zipfile.ZipFile(egg) as archive:
                archive.extractall(draft)
                Path(draft).rename(folder)
    except OSError as error:
        if not folder.is_dir():  # else another crawl was quicker
            raise SetupError(f"cannot unpack {egg} into {folder}: {error}") from None
    return folder
