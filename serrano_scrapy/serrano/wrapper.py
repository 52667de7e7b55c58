"""A wrapper file, checked and compiled."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from serrano_scrapy.errors import WrapperError, unknown
from serrano_scrapy.serrano.own_commands import Overrides, command_table
from serrano_scrapy.serrano.routes import Item, Routes, find_clashes, is_routed, read_items
from serrano_scrapy.serrano.signature import Commands
from serrano_scrapy.serrano.source import read_text
from serrano_scrapy.serrano.unit import Unit
from serrano_scrapy.serrano.unit_reader import read_action, read_unit


@dataclass(frozen=True)
class _Rules:
    units: dict[str | None, Unit]
    actions: dict[str | None, Unit]


class Wrapper:
    """The units of one or more files, and the URLs that each is for."""

    def __init__(self, rules: Mapping[Item, _Rules], routed: bool, file: str | None = None) -> None:
        self.file = file
        # True for a document item or a global document. A unit or page rules are for any URL.
        self.routed = routed
        self.clashes = find_clashes(rules)
        self._rules = rules
        self._routes = Routes(rules)

    def select(self, url: str, unit: str | None = None, action: str | None = None) -> Unit | None:
        """The unit for a URL, after the named action. None if no item matches, or the one that does has no unit.

        A unit or an action that has no name answers to any. Raises WrapperError if the item lacks the name.
        """
        item = self._routes.find(url) if self.routed else next(iter(self._rules), None)
        if not item or not item.units:
            return None
        rules = self._rules[item]
        chosen = rules.units.get(item.unit_key(unit))
        if not chosen:
            raise item.node.error(_unknown("unit", str(unit), rules.units))
        if action is None:
            return chosen
        first = rules.actions.get(action) or rules.actions.get(None)
        if not first:
            raise item.node.error(_unknown("action", action, rules.actions))
        return chosen.after(first)

    def check_names(self, unit: str | None = None, action: str | None = None) -> None:
        """Raises WrapperError if no rule has the unit, or none has the action."""
        units = [name for rules in self._rules.values() for name in rules.units]
        actions = [name for rules in self._rules.values() for name in rules.actions]
        if unit is not None and unit not in units:
            raise WrapperError(_unknown("unit", unit, units), self.file)
        if action is not None and action not in actions and None not in actions:
            raise WrapperError(_unknown("action", action, actions), self.file)

    def units(self) -> list[Unit]:
        return [unit for rules in self._rules.values() for unit in rules.units.values()]


def _unknown(kind: str, name: str, names: Iterable[str | None]) -> str:
    valid = [each for each in names if each is not None]
    return unknown(kind, name, valid) + ("" if valid else f"; there are no named {kind}s")


def load_wrapper(text: str, file: str, commands: Overrides | Commands | None = None) -> Wrapper:
    """Reads a unit, page rules, a document item or a global document. Raises WrapperError at the first fault."""
    table, node = command_table(commands), read_text(text, file)
    rules = {
        item: _Rules(
            {name: read_unit(each, table) for name, each in item.units.items()},
            {name: read_action(each, table) for name, each in item.actions.items()},
        )
        for item in read_items(node)
    }
    return Wrapper(rules, is_routed(node), file)


def combine(wrappers: Iterable[Wrapper]) -> Wrapper:
    """One global document from the items of several files, in order."""
    return Wrapper({item: rules for wrapper in wrappers for item, rules in wrapper._rules.items()}, routed=True)
