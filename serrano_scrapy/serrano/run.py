"""The state of one run of a unit on one page."""

from collections.abc import Callable, Mapping, Sequence

from serrano_scrapy.dom.css import Css, Scopes
from serrano_scrapy.dom.page import Element, Page
from serrano_scrapy.errors import WrapperError
from serrano_scrapy.serrano.limits import ITEM_SIZE, MAX_BUILT, MAX_INSERTED, SMALL, Failure
from serrano_scrapy.serrano.live import Live
from serrano_scrapy.serrano.regexp import Searcher
from serrano_scrapy.serrano.values import UNDEFINED, Selection, Value, is_list

Context = Mapping[str, object]
# A compiled directive. Its second argument is what a piped first step gets.
Directive = Callable[["Run", Value], Value]
# Makes a selector's value from its matches.
Shape = Callable[[Sequence[Element]], Value]
SIZED = frozenset((str, list, Selection))


class Storage(dict[str, Value]):
    """Stored values, with the snapshots that their elements come from, by root."""

    def __init__(self, values: Mapping[str, Value], snapshots: Mapping[Element, Page]) -> None:
        super().__init__(values)
        self.snapshots = dict(snapshots)


def root_of(element: Element) -> Element:
    return element.getroottree().getroot()


def with_elements(value: Value, replace: Callable[[Element], Element], done: dict[int, Value] | None = None) -> Value:
    """The value with each element in it replaced. Shared parts are visited once."""
    if isinstance(value, Element):
        return replace(value)
    if not is_list(value) and not isinstance(value, dict):
        return value
    done = {} if done is None else done
    if id(value) not in done:
        if isinstance(value, dict):
            done[id(value)] = {key: with_elements(part, replace, done) for key, part in value.items()}
        else:
            done[id(value)] = type(value)(with_elements(part, replace, done) for part in value)
    return done[id(value)]


class Batches(dict[tuple[Css, Shape], dict[Element | None, Value] | None]):
    """Each selector's values by record. They are found for all records when the first asks, on a fixed page."""

    def __init__(self, page: Page, scopes: Scopes) -> None:
        self._page, self._scopes = page, scopes

    def __missing__(self, key: tuple[Css, Shape]) -> dict[Element | None, Value] | None:
        css, shape = key
        found = css.search_each(self._page, self._scopes)
        self[key] = None if found is None else dict(zip(found, map(shape, found.values()), strict=True))
        return self[key]


class Run:
    def __init__(self, page: Page, context: Context | None, live: Live | None = None) -> None:
        self.page = page
        self.context = context or {}
        # None on a shared page, which nothing may change.
        self.live = live
        self.storage: dict[str, Value] = {}
        self.snapshots: dict[Element, Page] = {}
        self.search = Searcher()
        # The current record's element, as the selectors and as the piped first steps take it.
        self.scope: Element | None = None
        self.input: Value = UNDEFINED
        self.batches: Batches | None = None
        self.on_error: Callable[[WrapperError], None] | None = None  # hears of the current record's failed fields
        self.built = self.inserted = self.output = 0

    def page_of(self, element: Element) -> Page:
        """The snapshot that knows the element's layout and form state."""
        return self.snapshots.get(root_of(element), self.page) if self.snapshots else self.page

    def refresh(self, selection: Selection) -> Selection:
        """Moves on to the snapshot that follows an effect, and gives the selection as it is there."""
        if self.live and (page := self.live.page()) is not self.page:
            self.snapshots[self.page.root], self.page = self.page, page
            if current := getattr(self.live, "current", None):
                self.storage, self.scope = with_elements([self.storage, self.scope], current)
                return with_elements(selection, current)
        return selection

    def charge(self, size: int) -> None:
        if self.built + size > MAX_BUILT:
            raise Failure(f"the record's values are over the limit of {MAX_BUILT:,} characters")
        self.built += size

    def charge_for(self, value: Value) -> Value:
        size = len(value) if type(value) is str else len(value) * ITEM_SIZE if is_list(value) else 0
        if size > SMALL:
            self.charge(size)
        return value

    def charge_insertion(self, size: int) -> None:
        if self.inserted + size > MAX_INSERTED:
            raise Failure(f"the changes to the page are over the limit of {MAX_INSERTED:,} characters")
        self.inserted += size

    def each(self, function: Callable[..., Value], items: Value, *arguments: Value) -> list[Value]:
        """Maps a function over a list."""
        results = []
        for item in items:
            result = function(self, item, *arguments) if arguments else function(self, item)
            if type(result) in SIZED and len(result) > 1:
                self.charge(len(result) if type(result) is str else len(result) * ITEM_SIZE)
            results.append(result)
        return results
