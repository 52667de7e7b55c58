"""Turns what the user did on the picture into a change of the text, and into a card that offers other readings."""

from dataclasses import dataclass, field
from typing import Any

from serrano_scrapy.dom.page import Element
from serrano_scrapy.dom.suggest import like
from serrano_scrapy.dom.text import text_of
from serrano_scrapy.playground import acts
from serrano_scrapy.playground.errors import Refused
from serrano_scrapy.playground.fields import link_of, pick
from serrano_scrapy.playground.passwords import Passwords
from serrano_scrapy.playground.scene import Scene
from serrano_scrapy.playground.script_draft import MOST_REPEATS, ScriptDraft
from serrano_scrapy.playground.unit_draft import UnitDraft

type Draft = ScriptDraft | UnitDraft

_WAYS = {
    "each": ("Each like it", "Opens each of {count} links like {what} (FOREACH and EVENT)."),
    "follow": ("Just this link", "Opens {what}, and reads that page with a new service (EVENT)."),
    "next": ("Next page", "Follows {what} page after page, reading each alike (an EVENT loop)."),
    "do": ("Click once", "Clicks {what}, and goes on with the page as it is then."),
    "more": ("Click repeatedly", f"Clicks {{what}} until nothing changes, {MOST_REPEATS} times at most."),
}


@dataclass(frozen=True)
class Gesture:
    """`kind` is pick, click, enter, scroll, rename or remove. An empty option is left to the playground."""

    kind: str
    scene: str = ""  # The key of the one that it was made on.
    position: int = -1
    scope: str = ""
    form: str = ""
    way: str = ""
    value: str = ""
    key: str = ""
    name: str = ""
    old_name: str = ""


@dataclass
class Card:
    message: str = ""
    name: str | None = None  # Of the field.
    # Groups of choices. Each is the gesture again, with some options changed.
    choices: list[list[dict[str, Any]]] = field(default_factory=list)

    def offer(self, option: str, labels: dict[str, str], chosen: str) -> None:
        if len(labels) > 1:
            group = [{"label": label, "on": key == chosen, "change": {option: key}} for key, label in labels.items()]
            self.choices.append(group)


@dataclass
class Effect:
    card: Card | None = None
    through: Element | None = None  # The route goes on through the EVENT on this.


def apply(gesture: Gesture, draft: Draft, scene: Scene, passwords: Passwords) -> Effect:
    if gesture.kind == "rename":
        _rename(draft, gesture.old_name, gesture.name)
        return Effect()
    if gesture.kind == "remove":
        draft.remove(gesture.name)
        return Effect()
    if gesture.kind == "scroll" and isinstance(draft, ScriptDraft):
        draft.scroll()
        return Effect(Card(f"Scrolls until nothing more comes, {MOST_REPEATS} times at most."))
    if gesture.scene != scene.key or not 0 <= gesture.position < len(scene.page.elements):
        raise Refused("The page has changed. Click again.")
    element = scene.page.elements[gesture.position]
    if gesture.kind == "pick":
        return Effect(_pick(gesture, draft, scene, element))
    if gesture.kind == "click":
        return _click(gesture, draft, scene, acts.control_around(element))
    return Effect(_enter(gesture, draft, element, passwords))


def _rename(draft: Draft, old: str, new: str) -> None:
    if (new := new.strip()) and new != old:
        if new in draft.names():
            raise Refused(f"There is a field called {new} already.")
        draft.rename(old, new)


def _pick(gesture: Gesture, draft: Draft, scene: Scene, element: Element) -> Card:
    page, before = scene.page, draft.columns()
    changed = pick(page, before, element, draft.names(), gesture.scope, gesture.form)
    column = changed[0]
    draft.write([each for each in changed if each not in before])
    _rename(draft, column.name, gesture.name)
    count = len(column.elements if column.many else like(page, [element]))
    hint = " Click another like it to get them all." if count > 1 else ""
    card = Card(f"{count} value{'s' * (count > 1)}." if column.many else f"One value.{hint}")
    card.name = gesture.name.strip() or column.name
    scopes = {"one": "This one"} | ({"all": f"All {count}"} if count > 1 else {})
    if gesture.scope == "own" or any(each.name == column.name and element not in each.elements for each in before):
        scopes["own"] = "A field of its own"
    card.offer("scope", scopes, gesture.scope or ("all" if column.many else "one"))
    links = {} if link_of(element) is None else {"url": "URL", "both": "Text and URL"}
    card.offer("form", {"text": "Text", **links, "html": "HTML"}, gesture.form or column.form)
    if (parent := element.getparent()) is not None and parent.tag not in ("body", "html"):
        change = {"position": page.index(parent), "scope": "", "name": ""}
        card.choices.append([{"label": f"Enclosing <{parent.tag}>", "on": False, "change": change}])
    return card


def _click(gesture: Gesture, draft: Draft, scene: Scene, control: Element) -> Effect:
    line = [control, *control.iterancestors()]
    if known := [way.element for way in scene.exits if way.element in line]:
        return Effect(Card(f"The script goes through {_quoted(control)} already."), known[0])
    if scene.page.disabled(control):
        raise Refused(f"{_quoted(control)} is disabled.")
    way = gesture.way or acts.guess(scene.page, control)
    way = way if way in draft.ways else "do"
    draft.click(control, way)
    count = len(like(scene.page, [control]))
    card = Card(_WAYS[way][1].format(what=_quoted(control), count=count))
    card.offer("way", {each: _WAYS[each][0] for each in draft.ways if each != "each" or count > 1}, way)
    return Effect(card, None if way in ("do", "more") else control)


def _enter(gesture: Gesture, draft: Draft, control: Element, passwords: Passwords) -> Card:
    value, card = gesture.value, Card(f"Enters “{gesture.value}”.")
    if acts.entry_kind(control) == "password" and value:
        value = passwords.keep(value, draft.text)
        card = Card(f"Enters {value}. The password itself is never saved: a crawl gets it as an argument.")
    draft.enter(control, value)
    if gesture.key:
        draft.enter(control, gesture.key, "ONKEYPRESS")
    return card


def _quoted(control: Element) -> str:
    text = text_of(control) or control.get("aria-label") or control.get("value")
    return f"“{text[:40]}”" if text else f"this <{control.tag}>"
