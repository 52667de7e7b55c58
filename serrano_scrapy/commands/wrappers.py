"""`scrapy wrappers`: its options, and which function does what."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from io import TextIOWrapper
from pkgutil import resolve_name
from typing import NamedTuple

from scrapy.commands import ScrapyCommand
from scrapy.exceptions import UsageError
from scrapy.utils.conf import arglist_to_dict

from serrano_scrapy.errors import SetupError, SourceError, unknown

DEFAULT_PAGES = 30


class Subcommand(NamedTuple):
    function: str  # takes the settings, the words after the action and the options, and says whether all is well
    words: str
    least: int
    most: int | None
    options: tuple[str, ...] = ()


ACTIONS = {
    "check": Subcommand("serrano_scrapy.commands.upkeep:check", "[FILE...]", 0, None),
    "schema": Subcommand("serrano_scrapy.commands.upkeep:schema", "[FOLDER]", 0, 1),
    "record": Subcommand("serrano_scrapy.commands.upkeep:record", "NAME", 1, 1, ("-a", "--pages")),
    "test": Subcommand("serrano_scrapy.commands.upkeep:test", "[NAME...]", 0, None, ("-a", "--live", "--fix")),
    "tune": Subcommand("serrano_scrapy.commands.tune:run", "NAME", 1, 1, ("-a", "--pages", "--fix", "--output")),
    "show": Subcommand("serrano_scrapy.commands.show:run", "URL", 1, 1, ("-a", "--css", "--xpath")),
    "new": Subcommand("serrano_scrapy.commands.new:run", "URL", 1, 1, ("-a", "--output")),
    "play": Subcommand("serrano_scrapy.commands.play:run", "URL|NAME", 1, 1, ("-a", "--port", "--no-open")),
}


class Command(ScrapyCommand):
    requires_crawler_process = False  # most actions need none

    def syntax(self) -> str:
        return " | ".join(f"{name} {action.words}" for name, action in ACTIONS.items())

    def short_desc(self) -> str:
        return "Check, record, test, tune and write scripts and wrappers"

    def long_desc(self) -> str:
        return (
            "check: find the faults in scripts and wrappers. schema: write the schemas for editors. "
            "record: save a short crawl as a fixture. test: run the wrappers on their fixtures, or on the live site. "
            "tune: find a faster script that gives the same items. "
            "show: print a page once it is steady, or what a selector gives on it. "
            "new: write a script for a page's main list. "
            "play: write one by pointing and clicking, in a web page."
        )

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("-a", action="append", metavar="NAME=VALUE", help="an argument of the crawl (repeatable)")
        parser.add_argument(
            "--pages",
            type=int,
            metavar="N",
            help=f"record: at most this many pages; tune: so many of each step (default: {DEFAULT_PAGES})",
        )
        parser.add_argument("--live", action="store_true", default=None, help="test: compare with the site as it is")
        parser.add_argument("--fix", action="store_true", default=None, help="test --live, tune: change the file")
        parser.add_argument("--output", metavar="FILE", help="tune, new: write the script there")
        parser.add_argument("--css", metavar="SELECTOR", help="show: print the text of each match")
        parser.add_argument("--xpath", metavar="EXPRESSION", help="show: the same, for XPath")
        parser.add_argument("--port", type=int, metavar="N", help="play: listen on this port (default: a free one)")
        parser.add_argument("--no-open", action="store_true", default=None, help="play: do not open a browser")

    def complete_argument(self, args: list[str]) -> Iterable[str]:
        return () if args else ACTIONS

    def run(self, args: list[str], opts: Namespace) -> None:
        action = self._action(args, opts)
        if isinstance(sys.stdout, TextIOWrapper):  # on Windows, a pipe's encoding lacks most of the web's letters
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            opts.arguments = arglist_to_dict(opts.a or [])
        except ValueError:
            raise UsageError("-a takes NAME=VALUE") from None
        try:
            self.exitcode = 0 if resolve_name(action.function)(self.settings, args[1:], opts) else 1
        except (SetupError, SourceError) as error:
            print(error, file=sys.stderr)
            self.exitcode = 1

    def _action(self, args: list[str], opts: Namespace) -> Subcommand:
        if not args:
            raise UsageError
        if strays := [word for word in args if word.startswith("-")]:
            raise UsageError(f"unknown option {strays[0].partition('=')[0]}")
        if not (action := ACTIONS.get(args[0])):
            raise UsageError(unknown("action", args[0], ACTIONS))
        if not action.least <= len(args) - 1 <= (action.most or len(args)):
            raise UsageError(f"it is: scrapy wrappers {args[0]} {action.words}")
        for option in {option for each in ACTIONS.values() for option in each.options} - set(action.options):
            if getattr(opts, option.lstrip("-").replace("-", "_")) is not None:
                raise UsageError(f"{option} does not go with {args[0]}")
        return action
