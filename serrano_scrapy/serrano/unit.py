"""A compiled unit, and how it runs: waits and actions first, then one record for each match."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace

from serrano_scrapy.cleaning.literals import Json
from serrano_scrapy.dom.css import Css, Scopes
from serrano_scrapy.dom.page import Element, Page
from serrano_scrapy.errors import WrapperError
from serrano_scrapy.serrano.compiler import UsedSelector
from serrano_scrapy.serrano.convert import to_json
from serrano_scrapy.serrano.limits import ITEM_SIZE, SMALL, Failure
from serrano_scrapy.serrano.live import Live
from serrano_scrapy.serrano.private_page import PrivatePage, copier
from serrano_scrapy.serrano.run import Batches, Context, Directive, Run, Storage, root_of, with_elements
from serrano_scrapy.serrano.source import Node
from serrano_scrapy.serrano.values import UNDEFINED, Selection, Value

OnError = Callable[[WrapperError], None]
# A RecursionError comes from arrays that a wrapper has nested without end.
_FAILURES = (Failure, RecursionError)
# With fewer records than this, a search inside each is quicker than one pass over the page.
_BATCH_FROM = 8


def _cause(failure: Exception) -> str:
    return str(failure) if isinstance(failure, Failure) else "the value is nested too deeply"


@dataclass(frozen=True)
class WaitRule:
    node: Node
    selector: Callable[[Run], Css]
    millis: float

    def perform(self, run: Run, live: Live) -> None:
        css = self.selector(run)
        if not live.wait(css, self.millis / 1000 or None):
            raise self.node.error(f"the wait for {css.source!r} was not met")
        run.refresh(Selection())


@dataclass(frozen=True)
class ActionRule:
    node: Node
    directive: Directive

    def perform(self, run: Run, live: Live) -> None:
        run.search.field_seconds = 0.0
        self.directive(run, UNDEFINED)


@dataclass(frozen=True, slots=True)
class Field:
    """A temp, or a directive of the result. `name` is dotted."""

    name: str
    node: Node
    directive: Directive

    def error(self, cause: str) -> WrapperError:
        return WrapperError(f"{self.name}: {cause}", self.node.file, self.node.line)


Result = Field | dict[str, "Result"]


@dataclass(frozen=True, eq=False, repr=False)
class Unit:
    """A checked and compiled unit. It holds no state, so one serves any number of pages."""

    file: str | None
    line: int | None
    source: Json
    needs_layout: bool
    searches: bool  # with a command such as `label`
    columns: list[str]
    required: list[str]
    selectors: list[UsedSelector]
    script: tuple[WaitRule | ActionRule, ...]
    each: tuple[Node, Callable[[Run], Css]] | None
    temps: tuple[Field, ...]
    result: Result
    # The required fields, each with the keys that lead to it in a record.
    checks: tuple[tuple[Field, tuple[str, ...]], ...]
    script_changes_page: bool
    records_change_page: bool
    empty: Css | bool = False  # the sign of a page that is rightly empty, or whether any may be

    def __repr__(self) -> str:
        return f"<Unit {self.file or 'from data'}:{self.line}>"

    @property
    def is_live(self) -> bool:
        """Whether it has waits or actions."""
        return bool(self.script)

    def after(self, action: Unit) -> Unit:
        """This unit, with another's actions before its own waits and actions."""
        return replace(
            self,
            script=action.script + self.script,
            selectors=action.selectors + self.selectors,
            needs_layout=action.needs_layout or self.needs_layout,
            script_changes_page=action.script_changes_page or self.script_changes_page,
        )

    def act(self, live: Live, context: Context | None = None, within: Element | None = None) -> dict[str, Value]:
        """Runs the waits and actions on a real page. Gives the storage, to be passed to `records` as it is."""
        run = Run(live.page(), context, live)
        run.scope = within
        self._perform(run, live)
        run.snapshots[run.page.root] = run.page
        used: set[Element] = set()

        def note(element: Element) -> Element:
            used.add(root_of(element))
            return element

        with_elements(run.storage, note)
        return Storage(run.storage, {root: page for root, page in run.snapshots.items() if root in used})

    def records(
        self,
        page: Page,
        context: Context | None = None,
        storage: Mapping[str, Value] | None = None,
        within: Element | None = None,
    ) -> list[Record]:
        """The page's records, to be evaluated in order. Runs no waits or actions, and never changes the page."""
        run = _start(page, context, storage or {}, within, self.records_change_page)
        return list(self._records(run))

    def scrape(
        self, page: Page, context: Context | None, storage: dict[str, Value], on_error: OnError, is_shared: bool
    ) -> Json:
        """Runs all of the unit without a browser."""
        run = _start(page, context, storage, None, is_shared and (self.script_changes_page or self.records_change_page))
        run.live = live = run.live or PrivatePage(page)
        self._perform(run, live)
        values = [record.evaluate(on_error) for record in self._records(run)]
        return values if self.each else values[0]

    def _perform(self, run: Run, live: Live) -> None:
        for step in self.script:
            try:
                step.perform(run, live)
            except _FAILURES as failure:
                kind = "wait" if isinstance(step, WaitRule) else "action"
                raise step.node.error(f"the {kind} failed: {_cause(failure)}") from None

    def _records(self, run: Run) -> Iterable[Record]:
        storage = run.storage
        if not self.each:
            return [Record(self, run, storage, run.scope)]
        node, selector = self.each
        try:
            css = selector(run)
        except Failure as failure:
            raise node.error(f"each: {failure}") from None
        matches = css.search(run.page, run.scope)
        if self.required and not matches:
            cause = f"each: nothing matches {css.source!r}, and the unit requires {', '.join(self.required)}"
            raise WrapperError(cause, node.file, node.line)
        if len(matches) >= _BATCH_FROM and not self.records_change_page and (scopes := Scopes(matches)).apart:
            run.batches = Batches(run.page, scopes)
        return (Record(self, run, storage, element) for element in matches)


def _start(
    page: Page, context: Context | None, storage: Mapping[str, Value], within: Element | None, private: bool
) -> Run:
    snapshots = storage.snapshots if isinstance(storage, Storage) else {}
    run = Run(page, context)
    run.storage, run.scope = dict(storage), within
    if private:
        move, copies = copier([page, *snapshots.values()])
        run.page = copies[move(page.root)]
        run.storage, run.scope = with_elements([run.storage, within], move)
        run.live = PrivatePage(run.page, run.page_of)
        snapshots = copies
    run.snapshots = {root: each for root, each in snapshots.items() if each is not run.page}
    return run


class Record:
    """One item of a page, not yet evaluated."""

    __slots__ = ("_run", "_storage", "element", "unit")

    def __init__(self, unit: Unit, run: Run, storage: dict[str, Value], element: Element | None) -> None:
        self.unit, self._run, self._storage, self.element = unit, run, storage, element

    def evaluate(self, on_error: OnError) -> Json:
        """The record as JSON data. A field that fails is null. Raises WrapperError if a required one is missing."""
        unit, run, element = self.unit, self._run, self.element
        run.built, run.on_error = 0, on_error
        record = _record(run, element, self._storage, unit.temps, unit.result, on_error)
        for field, keys in unit.checks:
            value = record
            for key in keys:
                value = value[key] if isinstance(value, dict) else None
            if value is None or value == "" or value == []:
                raise field.error("this required field is empty")
        return record

    def fields(self, on_error: OnError) -> dict[str, Json]:
        """As an item. A result that is no object is its one field."""
        result = self.evaluate(on_error)
        return result if isinstance(result, dict) else {"result": result}


@dataclass(frozen=True)
class NestedEach:
    """An `each` inside a result. As a directive, it gives the array of its records."""

    selector: Callable[[Run], Css]
    temps: tuple[Field, ...]
    result: Result

    def __call__(self, run: Run, given: Value) -> Value:
        assert run.on_error
        matches = self.selector(run).search(run.page, run.scope)
        run.charge(len(matches) * ITEM_SIZE)
        scope, storage, batches = run.scope, run.storage, run.batches
        run.batches = None  # They hold the matches in the outer records.
        try:
            return [_record(run, element, storage, self.temps, self.result, run.on_error) for element in matches]
        finally:
            run.scope, run.input, run.storage, run.batches = scope, given, storage, batches


def _record(
    run: Run,
    element: Element | None,
    storage: dict[str, Value],
    temps: tuple[Field, ...],
    result: Result,
    on_error: OnError,
) -> Json:
    run.scope, run.input, run.storage = element, UNDEFINED if element is None else element, storage.copy()
    for temp in temps:
        run.search.field_seconds = 0.0
        try:
            run.storage[temp.name] = temp.directive(run, run.input)
        except _FAILURES as failure:
            on_error(temp.error(_cause(failure)))
            run.storage[temp.name] = UNDEFINED
    return _evaluate(result, run, on_error) if isinstance(result, dict) else _evaluate({"": result}, run, on_error)[""]


def _evaluate(fields: dict[str, Result], run: Run, on_error: OnError) -> dict[str, Json]:
    record: dict[str, Json] = {}
    search, given = run.search, run.input
    for key, field in fields.items():
        if isinstance(field, dict):
            record[key] = _evaluate(field, run, on_error)
            continue
        search.field_seconds = 0.0
        try:
            value = field.directive(run, given)
            is_plain = type(value) is str and value.isascii() and len(value) <= SMALL
            record[key] = value if is_plain else to_json(run, value)
        except _FAILURES as failure:
            on_error(field.error(_cause(failure)))
            record[key] = None
    return record
