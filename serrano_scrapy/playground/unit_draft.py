"""Writes clicks into a Serrano unit."""

from dataclasses import dataclass
from itertools import product
from typing import Any

from serrano_scrapy.dom.css import compile_css
from serrano_scrapy.dom.reading import FIELDS
from serrano_scrapy.infer.fields import PickedField, Picks
from serrano_scrapy.infer.readings import exact_selector, reading_of
from serrano_scrapy.infer.records import Records
from serrano_scrapy.playground import json_text
from serrano_scrapy.playground.errors import Refused
from serrano_scrapy.playground.scene import Scene
from serrano_scrapy.serrano.source import read_text

FIRST_UNIT = '{\n  "result": {}\n}\n'
# For each form: the sign of the search, and the step that reads a match.
_FORMS = {
    "text": ("~", [">!trim"]),
    "url": ("$", [">!prop", "href"]),
    "image": ("$", [">!prop", "src"]),
    "html": ("$", [">!prop", "outerHTML"]),
    "number": ("~", [">!number"]),
    "date": ("~", [">!isoDate"]),
    "value": ("$", [">!prop", "value"]),
}


@dataclass(frozen=True)
class _Directive:
    """A field's directive, in one of the shapes that clicks write."""

    css: str  # Empty for the record itself.
    form: str
    is_list: bool
    in_page: bool  # It looks outside the record.

    def written(self) -> list[Any]:
        sign, last = _FORMS[self.form]
        if not self.css:
            return last
        search = [["!document"], [f">{sign}{self.css}"]] if self.in_page else [[sign + self.css]]
        return [*search, last, *([] if self.is_list else [[">!first"]])]

    @classmethod
    def of(cls, written: Any) -> _Directive | None:
        steps = [step for step in written if isinstance(step, list) and step] if isinstance(written, list) else []
        words = (str(step[0]).removeprefix(">") for step in steps)
        css = next((word[1:] for word in words if word.startswith(("$", "~", "="))), "")
        shapes = (cls(css, *shape) for shape in product(_FORMS, (False, True), (False, True)))
        if css and written == [[f"={css}"], [">!trim"]]:  # as people write it
            return cls(css, "text", False, False)
        return next((shape for shape in shapes if shape.written() == written and "{{" not in css), None)


class UnitDraft:
    def __init__(self, text: str, scene: Scene) -> None:
        self.text, self._pages, unit = text, scene.pages, read_text(text, None).value
        if not isinstance(unit, dict) or not isinstance(unit.get("result"), dict) or "{{" in unit.get("each", ""):
            raise Refused('Clicks can change only a single unit whose "result" is an object. This one needs typing.')
        self._records = Records(self._pages.search(compile_css(unit["each"])) if "each" in unit else [])
        directives = {name: _Directive.of(written) for name, written in unit["result"].items()}
        self._fields = {name: self._field(name, each) for name, each in directives.items() if each}
        self.picks = Picks(self._pages, self._records, self._fields.values(), self.names())

    def _field(self, name: str, directive: _Directive) -> PickedField:
        in_records = "each" in self._unit() and not directive.in_page
        elements = self._records.boxes
        if directive.css:
            elements = self._pages.search(compile_css(directive.css), elements if in_records else ())
        return PickedField(
            name, elements, in_records, {"image": "url", "value": "text"}.get(directive.form, directive.form)
        )

    def names(self) -> list[str]:
        return list(self._unit()["result"])

    def write(self, picks: Picks) -> None:
        # Selectors mean something else under another "each", so then all are written again.
        if has_moved := picks.records.boxes != self._records.boxes:
            each = exact_selector(picks.pages, picks.records.boxes)
            self.text = json_text.put(self.text, ("each",), each, before="result")
        for field in picks.fields.values():
            if field != self._fields.get(field.name) or (has_moved and field.elements):
                reading = reading_of(picks.pages, field, picks.records, by_caption=False)
                in_page = bool(picks.records) and not field.in_records
                if reading.attribute:
                    raise Refused(f"A unit cannot read the {reading.attribute} of {field.name}. A script can.")
                directive = _Directive(reading.css, _form_of(field), reading.is_list, in_page)
                self.text = json_text.put(self.text, ("result", field.name), directive.written())

    def rename(self, old: str, new: str) -> None:
        self.text = json_text.rename(self.text, self._path(old), new)

    def remove(self, name: str) -> None:
        self.text = json_text.remove(self.text, self._path(name))

    def enter(self, css: str, value: str, key: str) -> None:
        if key:
            raise Refused("A unit cannot press keys. Type the text, and then click the form's button.")
        # Data is not searched for templates, but an argument is.
        self._act(css, [">!apply", "val", ["!arr", value] if "{{" in value else [value]])

    def click(self, css: str) -> None:
        self._act(css, [">!call", "click"])

    def _act(self, css: str, step: list[Any]) -> None:
        unit = self._unit()
        if "waitActionsLoop" in unit:
            raise Refused('Clicks cannot add to a "waitActionsLoop". This one needs typing.')
        before = "each" if "each" in unit else "result"
        self.text = json_text.put(self.text, ("actions",), (*unit.get("actions", ()), [["$" + css], step]), before)

    def _unit(self) -> Any:
        return read_text(self.text, None).value

    def _path(self, name: str) -> json_text.Path:
        if name not in self.names():
            raise Refused(f"The result has no field {name}.")
        return "result", name


def _form_of(field: PickedField) -> str:
    tag = field.elements[0].tag
    if field.form == "url":
        return "image" if tag == "img" else "url"
    return "value" if tag in FIELDS and field.form != "html" else field.form
