"""Writes clicks into a Serrano unit."""

from dataclasses import dataclass
from itertools import product
from typing import Any

from serrano_scrapy.dom.page import Element, Page
from serrano_scrapy.dom.text import text_of
from serrano_scrapy.playground import json_text
from serrano_scrapy.playground.errors import Refused
from serrano_scrapy.playground.fields import Column, common_records, found_in, holds, relative, selector_for
from serrano_scrapy.serrano.source import read_text

FIRST_UNIT = '{\n  "result": {}\n}\n'
_FORMS = {"": "text", "href": "url", "src": "url", "outerHTML": "html"}  # By the property that is read.


@dataclass(frozen=True)
class _Reading:
    """A field's directive, in one of the shapes that clicks write."""

    css: str  # Empty for the record itself.
    prop: str
    several: bool
    in_page: bool  # It looks outside the record.

    def directive(self) -> list[Any]:
        last = [">!prop", self.prop] if self.prop else [">!trim"]
        if not self.css:
            return last
        sign = "$" if self.prop else "~" if self.several else "="
        search = [["!document"], [f">{sign}{self.css}"]] if self.in_page else [[sign + self.css]]
        return [*search, last, *([[">!first"]] if self.prop and not self.several else [])]

    @classmethod
    def of(cls, directive: Any) -> _Reading | None:
        steps = [step for step in directive if isinstance(step, list) and step] if isinstance(directive, list) else []
        words = (str(step[0]).removeprefix(">") for step in steps)
        css = next((word[1:] for word in words if word.startswith(("$", "~", "="))), "")
        shapes = (cls(css, *shape) for shape in product(_FORMS, (False, True), (False, True)))
        return next((shape for shape in shapes if shape.directive() == directive and "{{" not in css), None)


class UnitDraft:
    ways = ("do",)
    turns: list[str] = []

    def __init__(self, text: str, page: Page) -> None:
        self.text, self._page = text, page
        unit = self._unit()
        if not isinstance(unit, dict) or not isinstance(unit.get("result"), dict) or "{{" in unit.get("each", ""):
            raise Refused('Clicks can change only a single unit whose "result" is an object. This one needs typing.')

    def names(self) -> list[str]:
        return list(self._unit()["result"])

    def columns(self) -> list[Column]:
        records, columns = self._records(), []
        for name, directive in self._unit()["result"].items():
            if reading := _Reading.of(directive):
                in_records = "each" in self._unit() and not reading.in_page
                elements = found_in(self._page, reading.css, records if in_records else [None])
                columns.append(Column(name, elements, _FORMS[reading.prop], in_records or reading.several))
        return columns

    def write(self, columns: list[Column]) -> None:
        records = self._records()
        if not records and (records := common_records(columns)):
            # Selectors mean something else under "each", so all are written again.
            columns = list({each.name: each for each in (*self.columns(), *columns) if each.elements}.values())
            self.text = json_text.put(self.text, ("each",), selector_for(self._page, records), before="result")
        for column in columns:
            self.text = json_text.put(self.text, ("result", column.name), self._reading(column, records).directive())

    def rename(self, old: str, new: str) -> None:
        self.text = json_text.rename(self.text, self._path(old), new)

    def remove(self, name: str) -> None:
        self.text = json_text.remove(self.text, self._path(name))

    def enter(self, control: Element, value: str, kind: str = "ONCHANGE") -> None:
        if kind != "ONCHANGE":
            raise Refused("A unit cannot press keys. Type the text, and then click the form's button.")
        if control.tag == "select":  # val() goes by an option's value, and the user saw its label.
            options = (each for each in control.iter("option") if value in (each.get("label"), text_of(each)))
            value = next(map(self._page.value, options), value)
        # Data is not searched for templates, but an argument is.
        self._act(control, [">!apply", "val", ["!arr", value] if "{{" in value else [value]])

    def click(self, control: Element, way: str) -> None:
        self._act(control, [">!call", "click"])

    def _act(self, control: Element, step: list[Any]) -> None:
        unit = self._unit()
        if "waitActionsLoop" in unit:
            raise Refused('Clicks cannot add to a "waitActionsLoop". This one needs typing.')
        action = [["$" + selector_for(self._page, [control], by_text=True)], step]
        before = "each" if "each" in unit else "result"
        self.text = json_text.put(self.text, ("actions",), (*unit.get("actions", ()), action), before)

    def _reading(self, column: Column, records: list[Element]) -> _Reading:
        link = "src" if column.elements[0].get("src") else "href"
        prop = {"text": "", "url": link, "html": "outerHTML"}[column.form]
        if column.many and holds(records, column.elements):
            css, several = relative(self._page, column.elements, records)
            return _Reading(css, prop, several, False)
        return _Reading(selector_for(self._page, column.elements), prop, column.many, bool(records))

    def _unit(self) -> Any:
        return read_text(self.text, None).value

    def _records(self) -> list[Element]:
        return found_in(self._page, self._unit().get("each", ""), [None])

    def _path(self, name: str) -> json_text.Path:
        if name not in self.names():
            raise Refused(f"The result has no field {name}.")
        return "result", name
