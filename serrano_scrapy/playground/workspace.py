"""Loads the editor's text as if it were a file in the wrappers folder, and makes it one."""

import json
import re
import shlex
from pathlib import Path

from scrapy.settings import BaseSettings

from serrano_scrapy.boded.script import Script
from serrano_scrapy.boded.steps import Issuing
from serrano_scrapy.errors import SourceError
from serrano_scrapy.playground.errors import Refused
from serrano_scrapy.playground.passwords import Passwords
from serrano_scrapy.project.files import parse_wrapper, read_script, shown
from serrano_scrapy.serrano import Wrapper

SUFFIXES = {"script": ".xml", "unit": ".json"}
_NAME = re.compile(r"[A-Za-z0-9][\w-]{0,63}", re.ASCII)


class Exists(Refused):
    """The file is there already, and the user has not said to replace it."""


class Workspace:
    def __init__(self, folder: Path, settings: BaseSettings, arguments: dict[str, str], passwords: Passwords) -> None:
        self.folder, self.arguments, self.passwords = folder, arguments, passwords
        self._settings = settings

    def draft_path(self, kind: str) -> Path:
        """Never written. What the text names is looked for beside it."""
        return self.folder / f"(playground){SUFFIXES[kind]}"

    def load(self, kind: str, text: str) -> Script | Wrapper:
        """Raises SourceError."""
        if kind == "unit":
            return parse_wrapper(text, shown(self.draft_path(kind)), self._settings)
        script = read_script(self.draft_path(kind), self._settings, self.arguments, text)[0]
        for name, value in script.from_environment.items():
            self.passwords.add(f"argument {name}", value, secret=True)
        return script

    def save(self, kind: str, text: str, name: str, overwrite: bool) -> Path:
        name = name.strip().removesuffix(SUFFIXES[kind])
        if not _NAME.fullmatch(name):
            raise Refused("A name has only letters, digits, - and _, and no folder.")
        try:
            loaded = self.load(kind, text)
        except SourceError as error:
            raise Refused(f"Not saved, as it does not load. Line {error.line}: {error.cause}") from None
        if self._holds_password(loaded):
            raise Refused("Not saved, as it holds a password. Write {{password}} in its place.")
        path = self.folder / f"{name}{SUFFIXES[kind]}"
        if path.is_symlink():
            raise Refused(f"{shown(path)} is a link to another file. Choose another name.")
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with path.open("wb" if overwrite else "xb") as file:
                file.write(text.encode(errors="replace"))
        except FileExistsError:
            raise Exists(f"{shown(path)} exists already.") from None
        except OSError as error:
            raise Refused(f"{shown(path)} cannot be written: {error.strerror}.") from None
        return path

    def command(self, path: Path, text: str, url: str, taken: bool) -> str:
        """What runs a saved file. `taken`: another spider has its name."""
        given = {"wrapper": path.name, "url": url} if path.suffix == ".json" else {"script": path.name} if taken else {}
        spider = "serrano" if "wrapper" in given else "boded" if given else path.stem
        for name, value in self.arguments.items():
            if value not in self.passwords.typed:
                given[name] = value
            elif f"{{{{{name}}}}}" in text:
                given[name] = "..."
        options = [word for name, value in given.items() for word in ("-a", f"{name}={value}")]
        return shlex.join(["scrapy", "crawl", spider, *options, "-O", f"{path.stem}.csv"])

    def _holds_password(self, loaded: Script | Wrapper) -> bool:
        typed = self.passwords.typed
        if isinstance(loaded, Script):
            return any(isinstance(step, Issuing) and step.value and step.value.source in typed for step in loaded.steps)
        actions = [step.node.value for unit in loaded.units() for step in unit.script]
        return any(json.dumps([password]) in json.dumps(actions) for password in typed)
