"""Serrano queries in items. A callback makes them, and the item pipeline evaluates them on the page's snapshot."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar
from weakref import WeakKeyDictionary

from scrapy.http import Request, Response, TextResponse

from serrano_scrapy.dom.page import Page
from serrano_scrapy.errors import SetupError
from serrano_scrapy.plugin.response import page_of

if TYPE_CHECKING:
    from serrano_scrapy.serrano import Record, Unit


@dataclass(frozen=True)
class Wrappers:
    """What `apply_wrappers` needs of the crawl."""

    select: Callable[[str, str | None], Unit | None]
    arguments: Mapping[str, Any]
    has_consent: bool = True  # the spider or the request said beforehand that it uses them
    finish: Callable[[Any], Any] | None = None  # in `scrapy shell` and `scrapy parse`, which show items as they are


class PendingItem(dict[str, Any]):
    """An item that the pipeline finishes: it merges the record's result over these fields."""

    __slots__ = ("item_class", "record", "url")

    def __init__(self, fields: Mapping[str, Any], record: Record, url: str, item_class: type | None = None) -> None:
        super().__init__(fields)
        self.record, self.url, self.item_class = record, url, item_class


@dataclass(frozen=True)
class Query:
    """The value of one field, still to be extracted."""

    in_use: ClassVar[bool] = False  # until then, the pipeline need not search items

    unit: Any  # a unit or a directive
    page: Page
    context: Mapping[str, Any]


# Beside the requests and responses and not in their meta, which must stay as the spider made it and can be stored.
WRAPPERS: WeakKeyDictionary[Request, Wrappers] = WeakKeyDictionary()
PAGES: WeakKeyDictionary[Response, Page] = WeakKeyDictionary()


def _wrappers(response: Response) -> Wrappers | None:
    return None if response.request is None else WRAPPERS.get(response.request)


def _page(response: Response) -> Page:
    if response not in PAGES:
        PAGES[response] = page_of(response)
    return PAGES[response]


def apply_wrappers(
    response: Response, context: Mapping[str, Any] | None = None, item_class: type | None = None
) -> Iterator[PendingItem]:
    """The items of the wrapper that is routed to the response's URL, if there is one.

    Fields that you set on them are kept. The pipeline makes each a dict, or an `item_class`.
    """
    if (wrappers := _wrappers(response)) is None:
        raise SetupError('apply_wrappers needs ADDONS = {"serrano_scrapy.Addon": 500}')
    unit = getattr(response, "unit", None) or wrappers.select(response.url, response.meta.get("serrano_unit"))
    if unit and isinstance(response, TextResponse):
        if not wrappers.has_consent and _lacks_browser(unit, response):
            raise SetupError(f'{unit.file} needs a browser here; give the request meta={{"serrano_wrappers": True}}')
        storage = getattr(response, "storage", None)
        for record in unit.records(_page(response), _context(response, context), storage):
            fields = wrappers.finish(PendingItem({}, record, response.url)) if wrappers.finish else {}
            if fields is not None:
                yield PendingItem(fields, record, response.url, item_class)


def _lacks_browser(unit: Unit, response: Response) -> bool:
    if response.meta.get("serrano_render") is False:
        return False
    is_rendered = "rendered" in response.flags
    return unit.is_live or (unit.needs_layout if is_rendered else _page(response).can_run)


def query(response: Response, directive: Any, context: Mapping[str, Any] | None = None) -> Any:
    """A value for a field of any item: the pipeline replaces it with the result of the directive or unit."""
    Query.in_use = True
    asked, wrappers = Query(directive, _page(response), _context(response, context)), _wrappers(response)
    return wrappers.finish(asked) if wrappers and wrappers.finish else asked


def _context(response: Response, given: Mapping[str, Any] | None) -> dict[str, Any]:
    wrappers = _wrappers(response)
    of_request = {**wrappers.arguments, **response.meta.get("serrano_context", {})} if wrappers else {}
    return of_request | dict(given or {})
