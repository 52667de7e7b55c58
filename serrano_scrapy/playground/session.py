"""Answers the playground's page. The page holds the text and the route, so undo needs nothing here."""

import asyncio
from dataclasses import asdict, dataclass
from typing import Any

from serrano_scrapy.dom.page import Element
from serrano_scrapy.dom.serialize import outer_html
from serrano_scrapy.errors import PageError, SetupError, Skipped, SourceError
from serrano_scrapy.infer.controls import control_around, entry_kind, label_of_option
from serrano_scrapy.infer.readings import Inexact
from serrano_scrapy.playground import acting, offers, table
from serrano_scrapy.playground.bench import Bench, scene_of
from serrano_scrapy.playground.errors import Problem, Refused
from serrano_scrapy.playground.gallery import FRAMES, Gallery
from serrano_scrapy.playground.gestures import Card, Gesture
from serrano_scrapy.playground.picking import pick
from serrano_scrapy.playground.picture import Scrolls
from serrano_scrapy.playground.scene import Scene
from serrano_scrapy.playground.script_draft import ScriptDraft
from serrano_scrapy.playground.stage import Stage
from serrano_scrapy.playground.workspace import Workspace
from serrano_scrapy.project.files import shown

MAX_ROWS = 500
MAX_SOURCE = 50_000  # Characters shown of a page that has no picture.
FAULTS = (SourceError, PageError, Skipped, SetupError)


@dataclass(frozen=True)
class State:
    kind: str  # script or unit
    text: str
    route: list[str]


class _NeedsValue(Exception):
    """The click was on a form field."""

    def __init__(self, position: int, field: Element) -> None:
        options = list(map(label_of_option, field.iter("option")))
        self.entry = {"position": position, "kind": entry_kind(field), "options": options}


class Session:
    def __init__(self, stage: Stage, workspace: Workspace) -> None:
        self.workspace, self.gallery = workspace, Gallery(stage)
        self._stage = stage
        self._lock = asyncio.Lock()
        self._first_offers: dict[tuple[str, str], offers.Offers] = {}  # Of the latest page only.

    async def show(self, state: State, sends: bool, gesture: Gesture | None = None) -> dict[str, Any]:
        """What `state` gives, after the gesture. Unless it `sends`, the site gets no request."""
        async with self._lock:
            network, card, text = self._stage.network, None, state.text
            network.sends, network.withheld = sends, False
            try:
                scene = await scene_of(self._stage, self.workspace, state.kind, text, state.route)
                if gesture:
                    bench = Bench(self._stage, self.workspace, state.kind, text, scene)
                    card = await self._apply(bench, gesture)
                    text, scene = bench.draft.text, await bench.outcome()
                answer = self._describe(scene, state.kind)
            except _NeedsValue as need:
                return {"entry": need.entry}
            except Inexact:
                raise Refused("No selector finds exactly that, so none was written. Try the box around it.") from None
            except FAULTS as error:
                line, cause = problem = self._problem(error)
                if gesture:
                    raise Refused(f"First put line {line} right: {cause}" if line else cause) from None
                answer = {"problems": [problem]}
            finally:
                network.sends = False
            problems = [] if network.withheld else dict.fromkeys(answer["problems"])
            return answer | {
                "text": text,
                "card": card and asdict(card),
                "problems": [(line, self.workspace.passwords.hide(cause)) for line, cause in problems][:20],
                "needsRun": network.withheld,
            }

    async def picture(self, key: str, scrolls: Scrolls) -> dict[str, Any]:
        """The layout of a scene that has been shown."""
        async with self._lock:
            scene = self.gallery.scene(key)
            if not scene.end:
                return {"source": self.workspace.passwords.hide(outer_html(scene.page.root)[:MAX_SOURCE])}
            try:
                return await self.gallery.layout(scene, scrolls)
            except FAULTS as error:
                raise Refused(f"No picture of the page could be taken: {error}") from None

    async def _apply(self, bench: Bench, gesture: Gesture) -> Card | None:
        match gesture.kind, bench.draft:
            case "pick" | "click" | "enter", _:
                return await self._apply_at(bench, await self.gallery.target(bench.scene, gesture), gesture)
            case "rename", _:
                _rename(bench, gesture.old_name, gesture.name)
            case "remove", draft:
                draft.remove(gesture.name)
            case "list", _:
                return await offers.take_list(bench)
            case "data", ScriptDraft() as script:
                return offers.take_linked_data(bench, script)
            case "scroll", ScriptDraft() as script:
                return await acting.scroll(bench, script)
            case "drop", ScriptDraft() as script:
                script.drop_event(gesture.position)
        return None

    async def _apply_at(self, bench: Bench, element: Element, gesture: Gesture) -> Card:
        if element.tag in FRAMES:
            return await acting.enter_frame(bench, element)
        if gesture.kind == "pick":
            fields = bench.fields()
            card = pick(fields.picks, element, gesture)
            fields.write(fields.picks)
            if card.name and gesture.name:
                card.name = _rename(bench, card.name, gesture.name)
            return card
        control = control_around(element)
        if gesture.kind == "enter":
            return await acting.enter(bench, control, gesture)
        if entry_kind(control):
            raise _NeedsValue(bench.scene.page.index(control), control)
        return await acting.click(bench, control, gesture)

    def _describe(self, scene: Scene, kind: str) -> dict[str, Any]:
        self.gallery.add(scene)
        marks: dict[tuple[int | None, str], list[int]] = {}
        for mark in scene.marks:
            shown_ones = filter(scene.snapshot.holds, mark.elements)
            marks.setdefault((mark.line, mark.field), []).extend(map(scene.page.index, shown_ones))
        items = [item for item in scene.items if item != {}]
        # Where the items come from a later page, the table shows what this one adds to them.
        passed_on = [] if items else [way.variables for way in scene.exits if way.variables]
        offered = self._offers(scene, kind)
        return {
            "scene": scene.key,
            "url": self.workspace.passwords.hide(scene.page.url),
            "route": scene.route,
            "crumbs": [crumb._asdict() for crumb in scene.crumbs],
            "lines": scene.lines,
            "marks": [{"line": line, "field": name, "positions": found} for (line, name), found in marks.items()],
            "rows": table.rows((items or passed_on)[:MAX_ROWS], self.workspace.passwords),
            "count": len(items),
            "isCut": scene.is_cut,
            "exits": len(scene.exits),
            "problems": scene.problems,
            "remark": self.workspace.passwords.hide(offered.remark),
            "offers": offered.choices + offers.removals(scene),
        }

    def _offers(self, scene: Scene, kind: str) -> offers.Offers:
        if not scene.end or len(scene.items) > 1 or any(mark.field for mark in scene.marks):
            return offers.Offers("", [])
        if (key := (scene.key, kind)) not in self._first_offers:
            self._first_offers = {key: offers.first_offers(scene, kind == "script")}
        return self._first_offers[key]

    def _problem(self, error: Exception) -> Problem:
        drafts = [shown(self.workspace.draft_path(kind)) for kind in ("script", "unit")]
        if isinstance(error, SourceError):
            return Problem(error.line, error.cause) if error.file in drafts else Problem(None, str(error))
        return Problem(getattr(error, "line", None), str(error))


def _rename(bench: Bench, old: str, new: str) -> str:
    if (new := new.strip()) and new != old:
        if new in bench.draft.names():
            raise Refused(f"There is a field called {new} already.")
        bench.draft.rename(old, new)
    return new or old
