"""Runs a Serrano unit's waits and actions on a replica, as the events and waits of BODED."""

from collections.abc import Awaitable, Mapping
from typing import Any

from greenlet import getcurrent, greenlet

from serrano_scrapy.boded.replica import AnyReplica, Blame, Impression
from serrano_scrapy.dom.css import Css
from serrano_scrapy.dom.page import Element, Page
from serrano_scrapy.errors import FoundNothing, WrapperError
from serrano_scrapy.state.event import Event, EventValue
from serrano_scrapy.state.secrets import Secrets
from serrano_scrapy.web.http import digest
lazy from serrano_scrapy.serrano import Record, Unit, finds


async def act(unit: Unit, replica: AnyReplica, context: Mapping[str, Any], within: Element | None = None) -> Any:
    """Gives the unit's storage. The language is synchronous, so it runs in a greenlet that hands over what to await."""
    runner = greenlet(lambda: unit.act(_Live(replica), context, within))
    result = runner.switch()
    while not runner.dead:
        try:
            value = await result
        except BaseException as error:
            result = runner.throw(error)
        else:
            result = runner.switch(value)
    return result


async def records(unit: Unit, replica: AnyReplica, context: Mapping[str, Any]) -> list[Record]:
    """After the unit's waits and actions, if it has any."""
    storage = await act(unit, replica, context) if unit.is_live else None
    return unit.records(replica.page, context, storage)


async def found_records(unit: Unit, replica: AnyReplica, context: Mapping[str, Any]) -> list[Record]:
    """For a crawl, in which a page that gives nothing is a failure."""

    async def look() -> Impression:
        return Impression(finds.any_selector_matches(unit, replica.page) is False and not shows_sign())

    def shows_sign() -> bool:
        return unit.empty is not True and finds.is_rightly_empty(unit, replica.page)

    storage = await act(unit, replica, context) if unit.is_live else None
    if replica.is_in_doubt:
        await replica.look_twice(look, Blame.ANY)
    found = unit.records(replica.page, context, storage)
    if finds.finds_anything(unit, replica.page, found, context):
        return found
    if finds.is_rightly_empty(unit, replica.page):
        return []
    if unit.required:
        return found  # the pipeline names the field
    raise WrapperError(str(FoundNothing("the unit", '"empty": "CSS"', '"empty": true')), unit.file, unit.line)


def name_literals(unit: Unit, secrets: Secrets) -> None:
    """Any string in a unit's actions could be typed into a password field."""
    parts = [unit.source] if unit.is_live else []
    for number, part in enumerate(parts):
        if isinstance(part, str):
            secrets.values[f"unit {unit.line} {number} {digest(str(unit.file).encode())[:6]}"] = part
        elif isinstance(part, dict | list):
            parts += part.values() if isinstance(part, dict) else part


def _wait_for[T](work: Awaitable[T]) -> T:
    parent = getcurrent().parent
    assert parent is not None
    return parent.switch(work)


class _Live:
    def __init__(self, replica: AnyReplica) -> None:
        self._replica = replica

    def page(self) -> Page:
        return self._replica.page

    def current(self, element: Element) -> Element:
        return _wait_for(self._replica.current(element))

    def wait(self, selector: Css, seconds: float | None) -> bool:
        async def is_met() -> bool:
            return bool(selector(self._replica.page))

        return _wait_for(self._replica.wait(is_met, seconds))

    def click(self, element: Element) -> None:
        if not self.page().disabled(element):
            self._issue("ONCLICK", element)

    def fill(self, element: Element, value: str | list[str]) -> None:
        if element.get("type", "").lower() not in ("checkbox", "radio"):
            self._issue("ONCHANGE", element, value)
        elif isinstance(value, list):
            self._issue("ONCHANGE", element, str(self.page().value(element) in value))
        else:
            self.change(element, "attr", "value", value)

    def change(self, element: Element, operation: str, *arguments: str) -> None:
        self._issue("EDIT", element, [operation, *arguments])

    def _issue(self, kind: str, element: Element, value: EventValue = None) -> None:
        element = self.current(element)
        # As in jQuery, an element that an earlier action took out of the page is no error.
        if self._replica.snapshot.holds(element):
            _wait_for(self._replica.act(Event(kind, value, element)))
