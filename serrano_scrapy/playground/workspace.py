"""The user's files: opens one, loads the editor's text as if it stood beside it, and saves."""

import json
import os
import re
import shlex
from pathlib import Path
from typing import Any

from scrapy.settings import BaseSettings
from scrapy.spiderloader import SpiderLoaderProtocol

from serrano_scrapy.boded.script import Script
from serrano_scrapy.boded.steps import Issuing
from serrano_scrapy.errors import SetupError, SourceError
from serrano_scrapy.playground.autosave import Autosave, write_whole
from serrano_scrapy.playground.errors import Refused
from serrano_scrapy.playground.markup_text import start_of
from serrano_scrapy.playground.passwords import Passwords
from serrano_scrapy.playground.script_draft import first_script
from serrano_scrapy.playground.unit_draft import FIRST_UNIT
from serrano_scrapy.project.files import parse_wrapper, read_script, read_text, shown, wrappers_folder
from serrano_scrapy.project.urls import web_url
from serrano_scrapy.serrano import Wrapper

SUFFIXES = {"script": ".xml", "unit": ".json"}
_NAME = re.compile(r"[A-Za-z0-9][\w-]{0,63}", re.ASCII)
_SIGNS = {".xml": r"(?i)<BODED\b", ".json": r'"result"\s*:'}  # Tell a wrapper from a document to scrape.


class Exists(Refused):
    """The file holds something that the user has not seen here, and has not said to replace."""


class Workspace:
    def __init__(self, subject: str, settings: BaseSettings, arguments: dict[str, str], passwords: Passwords) -> None:
        """`subject` is a page, or the name or path of a saved script or wrapper."""
        self.arguments, self.passwords, self._settings = arguments, passwords, settings
        self.opened = _saved_as(subject, wrappers_folder(settings))
        self.folder = self.opened.parent if self.opened else wrappers_folder(settings).resolve()
        self._seen: dict[Path, str] = {}  # What each file held when it was opened or saved here.
        self._autosave = Autosave(str(self.opened or subject))
        self.url = self._page_of(self.opened) if self.opened else subject

    def _page_of(self, path: Path) -> str:
        if path.suffix.lower() == ".xml":
            return start_of(read_text(path))
        if "url" not in self.arguments:
            raise SetupError(f"{shown(path)} needs a page to be shown on: add -a url=URL")
        return self.arguments["url"]

    def beginning(self) -> dict[str, Any]:
        """The states that the history starts with, the one to show last."""
        texts, kind = {"script": first_script(self.url), "unit": FIRST_UNIT}, "script"
        if self.opened:
            kind = "unit" if self.opened.suffix.lower() == ".json" else "script"
            texts[kind] = self._seen[self.opened] = read_text(self.opened)
        fresh = {"kind": kind, "texts": texts, "route": [], "isTried": True}
        states, name, remark = [fresh], self.opened.stem if self.opened else "", ""
        if (draft := self._autosave.read()) and draft["state"]["texts"] != texts:
            if draft["base"] == self._base:
                states, name = [fresh, draft["state"]], draft["name"]
                remark = "This is where you left off. Undo starts afresh."
            else:
                states, remark = [draft["state"], fresh], "The file has changed. Undo brings back your draft of it."
        return {"url": self.url, "name": name, "states": states, "remark": remark}

    def keep(self, state: dict[str, Any], name: str) -> None:
        texts = state["texts"].items()
        if not any(self._spells_password(kind, text) for kind, text in texts):
            self._autosave.write({"state": state, "name": name, "base": self._base})

    @property
    def _base(self) -> str | None:
        return self._seen.get(self.opened) if self.opened else None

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
        path = self._path_for(name.strip().removesuffix(SUFFIXES[kind]), SUFFIXES[kind])
        try:
            self.load(kind, text)
        except SourceError as error:
            raise Refused(f"Not saved, as it does not load. Line {error.line}: {error.cause}") from None
        if self._spells_password(kind, text):
            raise Refused("Not saved, as it holds a password. Write {{password}} in its place.")
        if path.exists() and not overwrite and not self._is_as_seen(path):
            raise Exists(f"{shown(path)} {'has been changed elsewhere' if path in self._seen else 'exists already'}.")
        write_whole(path, text)
        self._seen[path] = text
        return path

    def _path_for(self, name: str, suffix: str) -> Path:
        if self.opened and (self.opened.stem, self.opened.suffix.lower()) == (name, suffix):
            return self.opened
        if not _NAME.fullmatch(name):
            raise Refused("A name has only letters, digits, - and _, and no folder.")
        path = self.folder / f"{name}{suffix}"
        if path.is_symlink():
            raise Refused(f"{shown(path)} is a link to another file. Choose another name.")
        return path

    def _is_as_seen(self, path: Path) -> bool:
        try:
            return self._seen.get(path) == read_text(path)
        except SourceError:
            return False

    def arguments_for(self, text: str) -> dict[str, str]:
        """All but the passwords that it no longer names."""
        named = (name for name in self.arguments if not self._is_password(name) or f"{{{{{name}}}}}" in text)
        return {name: self.arguments[name] for name in named}

    def _is_password(self, name: str) -> bool:
        return self.arguments[name] in self.passwords.typed

    def command(self, path: Path, text: str, spiders: SpiderLoaderProtocol) -> str:
        """What runs a saved file."""
        taken = path.stem in spiders.list() and not getattr(spiders.load(path.stem), "script", None)
        is_at_home = path.parent == wrappers_folder(self._settings).resolve()
        file = path.name if is_at_home else shown(path)
        if path.suffix.lower() == ".json":
            spider, given = "serrano", {"wrapper": file, "url": self.url}
        else:
            spider, given = (path.stem, {}) if is_at_home and not taken else ("boded", {"script": file})
        for name, value in self.arguments_for(text).items():
            given[name] = "..." if self._is_password(name) else value
        options = [word for name, value in given.items() for word in ("-a", f"{name}={value}")]
        return " ".join(map(_shell_word, ["scrapy", "crawl", spider, *options, "-O", f"{path.stem}.csv"]))

    def _spells_password(self, kind: str, text: str) -> bool:
        """Where an argument stands for the password, the same word elsewhere is something else, such as a user name."""
        named = {value for name, value in self.arguments.items() if f"{{{{{name}}}}}" in text}
        if not (passwords := self.passwords.typed - named):
            return False
        try:
            loaded = self.load(kind, text)
        except SourceError:
            return any(password in text for password in passwords)
        if isinstance(loaded, Script):
            values = (step.value.source for step in loaded.steps if isinstance(step, Issuing) and step.value)
            return not passwords.isdisjoint(values)
        actions = json.dumps([step.node.value for unit in loaded.units() for step in unit.script])
        return any(json.dumps([password]) in actions for password in passwords)


def _shell_word(word: str) -> str:
    quoted = shlex.quote(word)
    return f'"{word}"' if os.name == "nt" and quoted != word else quoted  # cmd.exe knows no single quotes


def _saved_as(subject: str, folder: Path) -> Path | None:
    if web_url(subject):
        return None
    for path in (folder / subject, folder / f"{subject}.xml", folder / f"{subject}.json", Path(subject).expanduser()):
        sign = _SIGNS.get(path.suffix.lower())
        if sign and path.is_file() and re.search(sign, read_text(path)):
            return path.resolve()
    return None
