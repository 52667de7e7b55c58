"""BODEDLETs: what turns variables into items."""

from collections.abc import Callable, Iterable, Mapping
from pkgutil import resolve_name
from typing import Any

from itemadapter import is_item

from serrano_scrapy.boded.rows import align, unpaired
from serrano_scrapy.boded.run import ServiceRun
from serrano_scrapy.boded.scope import Scope
from serrano_scrapy.cleaning.literals import Json
from serrano_scrapy.errors import PageError, unknown
from serrano_scrapy.garbage import no_collections

type Emitter = Callable[["ServiceRun", "Scope"], Iterable[Any]]


def save(run: ServiceRun, scope: Scope) -> list[dict[str, Json]]:
    return [run.from_variables(scope.public())]


@no_collections()
def rows(run: ServiceRun, scope: Scope) -> list[dict[str, Json]]:
    if not scope.lists:
        return save(run, scope)
    in_page = {
        name: list(zip(scope.variables[name], owners, strict=True))
        for name, owners in scope.lists.items()
        if owners is not None
    }
    # Lists of JSON have no place in the page; their records are their positions.
    in_json = {name: scope.variables[name] for name, owners in scope.lists.items() if owners is None}
    records = _by_position(align(in_page) if in_page else [], {name: each for name, each in in_json.items() if each})
    shared = scope.public()
    blank = shared | {name: None for name in scope.lists if name in shared}
    items = [
        blank | record if record.keys() <= blank.keys() else {name: record.get(name, blank[name]) for name in blank}
        for record in records
    ]
    for name in scope.lists.keys() & shared.keys():
        if (default := scope.defaults.get(name)) is not None:
            for item in items:
                item[name] = default if item[name] is None else item[name]
    return items


def _by_position(records: list[dict[str, Json]], lists: dict[str, list[Json]]) -> list[dict[str, Json]]:
    counts = {name: len(values) for name, values in lists.items()} | ({"the page": len(records)} if records else {})
    if len(set(counts.values())) > 1:
        raise unpaired(counts, "JMESPath leaves out a null in items[].price, and keeps it in map(&price, items)")
    if not lists:
        return records
    paired = [dict(zip(lists, values, strict=True)) for values in zip(*lists.values(), strict=True)]
    return [record | more for record, more in zip(records, paired, strict=True)] if records else paired


BUILT_IN: dict[str, Emitter] = {"save": save, "rows": rows}


def emitter(code: str, entries: Mapping[str, Any]) -> Emitter:
    """`entries` is the BODED_BODEDLETS setting. Raises ValueError."""
    known = {name.lower(): entry for name, entry in {**BUILT_IN, **entries}.items()}
    entry = known.get(code.lower()) or known.get(code.lower().rpartition(".")[0])
    if entry is None:
        raise ValueError(f"{unknown('BODEDLET', code, [*BUILT_IN, *entries])} (your own go in BODED_BODEDLETS)")
    if entry in BUILT_IN.values():
        return entry
    if isinstance(entry, str) and entry in BUILT_IN:
        return BUILT_IN[entry]
    try:
        function = resolve_name(entry) if isinstance(entry, str) else entry
    except (ImportError, AttributeError, ValueError) as error:
        raise ValueError(f"the BODED_BODEDLETS entry {entry!r} cannot be imported: {error}") from None
    if not callable(function):
        raise ValueError(f"the BODED_BODEDLETS entry {entry!r} is not a function")

    def own(run: ServiceRun, scope: Scope) -> list[Any]:
        try:
            given = function(dict(scope.variables), run.host.response())
            items = [given] if is_item(given) else [item for item in given or () if item is not None]
        except Exception as error:
            raise PageError(f"the BODEDLET {code} raised {error!r}") from error
        if strays := [item for item in items if not is_item(item)]:
            raise PageError(f"the BODEDLET {code} gave a {type(strays[0]).__name__}, which is no item")
        return items

    return own
