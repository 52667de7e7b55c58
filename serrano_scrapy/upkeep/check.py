"""Finds the faults in scripts and wrappers without running them."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from scrapy.settings import BaseSettings

from serrano_scrapy.errors import SourceError
from serrano_scrapy.project.files import files_in, read_script, read_wrapper, shown, wrappers_folder
from serrano_scrapy.project.urls import web_start
from serrano_scrapy.serrano import combine
from serrano_scrapy.upkeep.files import is_script


def faults_in(paths: list[Path], settings: BaseSettings) -> list[str]:
    faults: list[SourceError] = []
    for path in paths:
        try:
            _load(path, settings)
        except SourceError as error:
            faults += [error, *error.others]
    faults += _clashes(paths, settings)
    faults.sort(key=lambda fault: (fault.file or "", fault.line or 1))
    # A wrapper's fault turns up again for each script that names it.
    return list(dict.fromkeys(f"{fault.file}:{fault.line or 1}: {fault.cause}" for fault in faults))


def _load(path: Path, settings: BaseSettings) -> None:
    if not is_script(path):
        read_wrapper(path, settings)
        return
    script, _ = read_script(path, settings, arguments=None)
    if script.init.url.source and not script.init.url.names:
        web_start(script, path.resolve().parent)


def _clashes(paths: list[Path], settings: BaseSettings) -> Iterator[SourceError]:
    """Those of the routed folder that these files have a part in."""
    routed = files_in(wrappers_folder(settings), ".json")
    asked = {path.resolve() for path in paths}
    names = [shown(path) for path in routed if path.resolve() in asked]
    wrappers = []
    for path in routed if names else ():
        with suppress(SourceError):
            wrappers.append(read_wrapper(path, settings))
    for clash in combine(wrapper for wrapper in wrappers if wrapper.routed).clashes:
        if clash.file in names or any(clash.cause.startswith(f"{name}:") for name in names):
            yield clash
