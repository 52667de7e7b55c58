"""Which local files a script may read: those that the user names, and those in its own folder."""

from collections.abc import Callable, Collection
from pathlib import Path

from serrano_scrapy.boded.expressions import PLACEHOLDER, Template


def local_file(
    template: Template,
    text_of: Callable[[str], str],
    arguments: Collection[str],
    read: Collection[str],
    folder: Path | None,
) -> Path:
    """`read` has the names whose values may come from a page. Raises ValueError with the cause."""
    if name := next((name for name in template.names if name in read), None):
        raise ValueError(f"a file comes from an argument or the script's folder, never from a page, as {name} may")
    given = template.fill(text_of).strip()
    places = [(folder / given, folder)] if folder else []
    if (first := PLACEHOLDER.match(template.source.strip())) and first[1] in arguments:
        # The user has named this file, or the folder that it is in.
        named = Path(text_of(first[1]).strip()).expanduser()
        if first[0] == template.source.strip():
            return _existing(given, [named, *([folder / named] if folder else [])])
        if named.parts and named.is_dir():
            places.insert(0, (Path(given).expanduser(), named))
    if not (allowed := [path for path, within in places if _is_in(path, within)]):
        raise ValueError(f"the file {given!r} is hidden or outside the script's folder; name it with an argument")
    return _existing(given, allowed)


def _is_in(path: Path, folder: Path) -> bool:
    path, folder = path.resolve(), folder.resolve()
    return path.is_relative_to(folder) and not any(part.startswith(".") for part in path.relative_to(folder).parts)


def _existing(given: str, paths: list[Path]) -> Path:
    for path in paths:
        if path.exists() and not path.is_dir():
            return path
    raise ValueError(f"there is no file {given!r}")
