"""Reads page rules and documents, and finds the item for a URL. Units are left as they are written."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from urllib.parse import unquote, urlsplit

from serrano_scrapy.errors import WrapperError
from serrano_scrapy.serrano.limits import Failure
from serrano_scrapy.serrano.regexp import Searcher, checked
from serrano_scrapy.serrano.source import Node
from serrano_scrapy.serrano.unit_reader import UNIT_KEYS
from serrano_scrapy.serrano.values import RegExp

ITEM_KEYS = ("domain", "rules", "regexp", "path", "doc")
RULES_KEYS = ("scraping", "actions", "doc")

_DOMAIN = re.compile(r"\*|\[[0-9a-f:.]+\]|[^\s/:*?#@.]+(\.[^\s/:*?#@.]+)*\.?", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Item:
    """A document item. A unit or an action without a name has the key None."""

    node: Node
    units: dict[str | None, Node]
    actions: dict[str | None, Node]
    domain: str = "*"
    regexp: RegExp | None = None
    path: str | None = None

    def unit_key(self, name: str | None) -> str | None:
        """The key under which the unit of that name would be."""
        return next(iter(self.units), None) if name is None or None in self.units else name


def is_routed(node: Node) -> bool:
    return isinstance(node.value, list) or (isinstance(node.value, dict) and ("domain" in node or "rules" in node))


def read_items(node: Node) -> list[Item]:
    """The items of a file of any kind. A unit or page rules make one item for every URL."""
    if is_routed(node):
        return [_item(each) for each in (node.items("a document") if isinstance(node.value, list) else [node])]
    keys = node.members("a unit, page rules, a document item or an array of document items").keys()
    only_actions = "actions" in keys and keys <= {*RULES_KEYS, "$schema"}
    if only_actions or ("result" not in keys and any(get_close_matches(key, ["scraping"], cutoff=0.8) for key in keys)):
        return [Item(node, *_rules(node))]
    return [Item(node, {None: node}, {})]


def _item(node: Node) -> Item:
    keys = node.members("a document item: an object with 'domain' and 'rules'", ITEM_KEYS)
    for key in ("domain", "rules"):
        if key not in keys:
            raise node.error(f"the document item has no {key!r}")
    if not _DOMAIN.fullmatch(domain := keys["domain"].text("a domain")):
        raise keys["domain"].expected('a domain such as "example.com", without scheme, port or path, or "*"')
    node.at_most_one("regexp", "path")
    path = unquote(keys["path"].text("a path")) if "path" in keys else None
    try:
        regexp = checked(keys["regexp"].text("a regular expression")) if "regexp" in keys else None
    except Failure as failure:
        raise keys["regexp"].error(str(failure)) from None
    return Item(node, *_rules(keys["rules"]), _host(domain), regexp, path)


def _rules(node: Node) -> tuple[dict[str | None, Node], dict[str | None, Node]]:
    keys = node.members("page rules: an object with 'scraping' or 'actions'", RULES_KEYS)
    if "scraping" not in keys and "actions" not in keys:
        raise node.error("page rules need 'scraping' or 'actions'")
    scraping, actions = keys.get("scraping"), keys.get("actions")
    return (
        _by_name(scraping, _has_named_units(scraping)) if scraping else {},
        _by_name(actions, isinstance(actions.value, dict)) if actions else {},
    )


def _by_name(node: Node, has_names: bool) -> dict[str | None, Node]:
    return {name: node[name] for name in node.value} if has_names else {None: node}


def _has_named_units(node: Node) -> bool:
    parts = node.members("a unit, or an object of named units")
    if not parts or "result" in parts or not all(isinstance(part.value, dict) for part in parts.values()):
        return False
    # With no "result" at either level it is wrong both ways, and the likelier one gives the better error.
    return any("result" in part for part in parts.values()) or not any(
        get_close_matches(name, UNIT_KEYS, cutoff=0.8) for name in parts
    )


def _host(name: str) -> str:
    name = name.lower().strip("[]").removesuffix(".")
    if not name.isascii():
        with suppress(UnicodeError):
            return name.encode("idna").decode()
    return name


class Routes:
    """Items by domain, and then by path, so that a look-up does not grow with the document."""

    def __init__(self, items: Iterable[Item]) -> None:
        self._by_regexp: dict[str, list[tuple[RegExp, Item]]] = {}
        self._by_path: dict[tuple[str, str | None], Item] = {}
        for item in items:
            if item.regexp:
                self._by_regexp.setdefault(item.domain, []).append((item.regexp, item))
            else:
                self._by_path.setdefault((item.domain, item.path), item)

    def find(self, url: str) -> Item | None:
        try:
            parts = urlsplit(url)
        except ValueError:
            parts = urlsplit("")
        path, search = unquote(parts.path) or "/", Searcher()
        for domain in _domains(_host(parts.hostname or "")):
            for regexp, item in self._by_regexp.get(domain, ()):
                try:
                    if search.run("exec", regexp, url) is not None:
                        return item
                except Failure as failure:
                    raise item.node["regexp"].error(str(failure)) from None
            if found := self._by_path.get((domain, path)) or self._by_path.get((domain, None)):
                return found
        return None


def _domains(host: str) -> Iterator[str]:
    while host:
        yield host
        host = host.partition(".")[2]
    yield "*"


def find_clashes(items: Iterable[Item]) -> list[WrapperError]:
    """An error for each item that an earlier file's item hides."""
    claims: dict[object, Item] = {}
    clashes = []
    for item in items:
        first = claims.setdefault((item.domain, item.path, item.regexp and item.regexp.source), item)
        if first.node.file != item.node.file:
            claim = ", ".join(
                f"{key} {item.node.value[key]!r}" for key in ("domain", "regexp", "path") if key in item.node
            )
            cause = f"{first.node.file}:{first.node.line} has the same {claim}, and is used instead"
            clashes.append(WrapperError(cause, item.node.file, item.node.line))
    return clashes
