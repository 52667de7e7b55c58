"""Reads the fields of a script's service from what its steps matched, and writes them back."""

from dataclasses import replace

from serrano_scrapy.boded.markup import Tag
from serrano_scrapy.infer.fields import PickedField, Picks
from serrano_scrapy.infer.readings import Reading, exact_selector, reading_of
from serrano_scrapy.infer.records import Records
from serrano_scrapy.playground.errors import Refused
from serrano_scrapy.playground.scene import Scene
from serrano_scrapy.playground.script_draft import ScriptDraft, name_of

_LINK = " link "  # An EVENT in the loop moves with the records as a field does. No VAR has such a name.
_FORMS = ("url", "html", "number", "date", "shown")


class ScriptFields:
    """Fields of records go into a FOREACH, unless the service already has lists that `rows` pairs up."""

    def __init__(self, draft: ScriptDraft, scene: Scene, may_use_rows: bool = True) -> None:
        self._draft, self._scene = draft, scene
        self._numbers = {tag.start: number for number, tag in enumerate(draft.steps())}
        loop, pages = draft.loop(), scene.pages
        has_rows = not loop and any(tag.attributes.get("code", "").lower() == "rows" for tag in draft.tail())
        own = [self._field(tag, has_rows and _takes_all(tag)) for tag in draft.tail() if tag.name == "VAR"]
        if loop:
            self._records = Records(scene.matches(self._numbers[loop.start]))
            own += [self._field(tag, True) for tag in loop.children if tag.name in ("VAR", "EVENT")]
        else:
            found = (Records.around(pages, field.elements) for field in own if field.in_records)
            self._records = min(filter(None, found), key=lambda each: pages.place(each.boxes[0]), default=Records())
        self._uses_rows = has_rows and may_use_rows
        self._fields = {field.name: field for field in own}
        self.picks = Picks(pages, self._records, own, [*draft.names(), *scene.columns])

    def _field(self, tag: Tag, in_records: bool) -> PickedField:
        elements = self._scene.matches(self._numbers[tag.start])
        if not in_records:
            elements = list(filter(self._scene.snapshot.holds, elements))
        form = tag.attributes.get("as", "text").lower()
        return PickedField(_key(tag), elements, in_records, form)

    def write(self, picks: Picks) -> None:
        """Only what has changed."""
        draft, records = self._draft, picks.records
        has_moved = set(records.boxes).isdisjoint(self._records.boxes)
        if records and not self._uses_rows:
            has_moved |= not draft.loop()
            self._write_loop(picks, has_moved)
        for field in picks.fields.values():
            old = self._fields.get(field.name)
            if old and old.in_records and not has_moved:
                old = replace(old, elements=[each for each in old.elements if records.hold([each])])
            if field != old or (field.in_records and has_moved and field.elements):
                in_loop = field.in_records and not self._uses_rows
                self._write_field(field, reading_of(picks.pages, replace(field, in_records=in_loop), records), in_loop)

    def _write_loop(self, picks: Picks, has_moved: bool) -> None:
        draft, loop = self._draft, self._draft.loop()
        if not loop:
            draft.add_loop(exact_selector(picks.pages, picks.records.boxes))
        elif has_moved and any(tag.name == "SCRAPE" for tag in loop.children):
            raise Refused("That is outside the records that the SCRAPE reads.")
        elif picks.records.boxes != self._records.boxes:
            draft.change(loop, {"css": exact_selector(picks.pages, picks.records.boxes), "xpath": None, "from": None})

    def _write_field(self, field: PickedField, reading: Reading, in_loop: bool) -> None:
        draft, loop = self._draft, self._draft.loop()
        attributes = place_of(reading)
        inside = loop.children if loop else []
        old = next((tag for tag in (*inside, *draft.tail()) if _key(tag) == field.name), None)
        if not field.name.startswith(_LINK):
            is_list = reading.is_list or (field.in_records and not in_loop)
            attributes = {"name": field.name, **attributes, "take": None if is_list else "first"}
            if not old or field.form != self._fields[field.name].form:
                attributes["as"] = field.form if field.form in _FORMS else None
            if reading.attribute.endswith("srcset"):
                attributes["match"] = r"[^\s,]\S*[^\s,]"
        if old and (old in inside) == in_loop:
            draft.change(old, attributes)
            return
        if old:
            draft.delete(old)
        draft.add_variable({**(old.attributes if old else {}), **attributes}, in_loop)


def place_of(reading: Reading) -> dict[str, str | None]:
    """The attributes that say where a step looks."""
    css = reading.css + (f"::attr({reading.attribute})" if reading.attribute else "")
    is_itself = not (reading.css or reading.column or reading.label)
    return {
        "css": css if reading.css else None,
        "xpath": (f"@{reading.attribute}" if reading.attribute else ".") if is_itself else None,
        "column": reading.column or None,
        "label": reading.label or None,
    }


def _key(tag: Tag) -> str:
    return {"VAR": name_of(tag), "EVENT": _LINK + tag.attributes.get("service", "")}.get(tag.name, "")


def _takes_all(variable: Tag) -> bool:
    xpath = variable.attributes.get("xpath", "")
    return variable.attributes.get("take", "").lower() != "first" and "(" not in xpath.partition("[")[0][1:]
