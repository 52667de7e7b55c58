"""Answers the playground's page. The page holds the text and the route, so undo and reload need nothing here."""

import asyncio
from dataclasses import asdict, dataclass, replace
from typing import Any

from serrano_scrapy.boded.script import Script
from serrano_scrapy.dom.serialize import outer_html
from serrano_scrapy.errors import PageError, SetupError, Skipped, SourceError
from serrano_scrapy.playground import gestures, table
from serrano_scrapy.playground.errors import Problem, Refused
from serrano_scrapy.playground.picture import Picture, take_picture
from serrano_scrapy.playground.scene import Scene
from serrano_scrapy.playground.script_draft import ScriptDraft, first_script
from serrano_scrapy.playground.script_scene import script_scene
from serrano_scrapy.playground.stage import Stage
from serrano_scrapy.playground.unit_draft import FIRST_UNIT, UnitDraft
from serrano_scrapy.playground.unit_scene import unit_scene
from serrano_scrapy.playground.workspace import Workspace
from serrano_scrapy.project.files import shown
from serrano_scrapy.state.branch import Branch

MAX_ROWS = 500
MAX_SOURCE = 50_000  # Characters shown of a page that has no picture.
KEPT = 12  # Scenes, and pictures.
_FAULTS = (SourceError, PageError, Skipped, SetupError)


@dataclass(frozen=True)
class State:
    kind: str  # script or unit
    text: str
    route: list[str]


class Session:
    def __init__(self, url: str, stage: Stage, workspace: Workspace) -> None:
        self.url, self.workspace = url, workspace
        self._stage = stage
        self._turn = asyncio.Lock()
        self._scenes: dict[str, Scene] = {}
        self._pictures: dict[str, Picture] = {}

    def beginning(self) -> dict[str, Any]:
        return {"url": self.url, "texts": {"script": first_script(self.url), "unit": FIRST_UNIT}}

    async def show(self, state: State, sends: bool, gesture: gestures.Gesture | None = None) -> dict[str, Any]:
        """What `state` gives, after the gesture. Unless it `sends`, the site gets no request."""
        async with self._turn:
            network, card = self._stage.network, None
            network.sends, network.withheld = sends, False
            try:
                if gesture:
                    state, card = await self._apply(state, gesture)
                answer = self._describe(await self._scene(state))
            except _FAULTS as error:
                answer = {"problems": [self._problem(error)]}
            finally:
                network.sends = False
            problems = [] if network.withheld else dict.fromkeys(answer["problems"])
            return answer | {
                "text": state.text,
                "card": card and asdict(card),
                "problems": [(line, self.workspace.passwords.hide(cause)) for line, cause in problems][:20],
                "needsRun": network.withheld,
            }

    async def picture(self, key: str, scrolls: list[tuple[int, int]]) -> dict[str, Any]:
        """The layout of a scene that has been shown. Its image is then to be had under its name."""
        async with self._turn:
            if not (scene := self._scenes.get(key)):
                raise Refused("The page has changed.")
            if not scene.position:
                return {"source": self.workspace.passwords.hide(outer_html(scene.page.root)[:MAX_SOURCE])}
            name = key + "".join(f"-{position}-{top}" for position, top in scrolls)
            try:
                if not (picture := self._pictures.get(name)):
                    async with self._stage.replica(Branch(scene.position, None)) as replica:
                        picture = await take_picture(replica, scene.page, scrolls)
            except _FAULTS as error:
                raise Refused(f"No picture of the page could be taken: {error}") from None
            _keep(self._pictures, name, picture)
            return picture.layout | {"name": name}

    def image(self, name: str) -> bytes | None:
        return self._pictures[name].image if name in self._pictures else None

    async def _scene(self, state: State) -> Scene:
        loaded = self.workspace.load(state.kind, state.text)
        if isinstance(loaded, Script):
            return await script_scene(self._stage, loaded, state.route)
        return await unit_scene(self._stage, loaded, self.url, self.workspace.arguments)

    async def _apply(self, state: State, gesture: gestures.Gesture) -> tuple[State, gestures.Card | None]:
        try:
            scene = await self._scene(state)
        except _FAULTS as error:
            line, cause = self._problem(error)
            raise Refused(f"First put line {line or 1} right: {cause}") from None
        is_script = state.kind == "script"
        draft = ScriptDraft(state.text, scene.page, scene.service) if is_script else UnitDraft(state.text, scene.page)
        effect = gestures.apply(gesture, draft, scene, self.workspace.passwords)
        state = replace(state, text=draft.text, route=[*scene.route, *draft.turns])
        if effect.through is not None:
            position, after = scene.page.index(effect.through), await self._scene(state)
            elements = after.page.elements[position : position + 1]
            state = replace(state, route=after.route + [way.turn for way in after.exits if way.element in elements][:1])
        return state, effect.card

    def _describe(self, scene: Scene) -> dict[str, Any]:
        _keep(self._scenes, scene.key, scene)
        positions = {element: position for position, element in enumerate(scene.page.elements)}
        marks: dict[tuple[int | None, str], list[int]] = {}
        for line, name, elements in scene.marks:
            marks.setdefault((line, name), []).extend(positions[each] for each in elements if each in positions)
        items = [item for item in scene.items if item != {}]
        # Where the items come from a later page, the table shows what this one adds to them.
        passed_on = [] if items else [way.variables for way in scene.exits if way.variables]
        return {
            "scene": scene.key,
            "url": self.workspace.passwords.hide(scene.page.url),
            "route": scene.route,
            "crumbs": [crumb._asdict() for crumb in scene.crumbs],
            "lines": scene.lines,
            "marks": [{"line": line, "field": name, "positions": found} for (line, name), found in marks.items()],
            "rows": table.rows((items or passed_on)[:MAX_ROWS], self.workspace.passwords),
            "count": len(items),
            "exits": len(scene.exits),
            "problems": scene.problems,
        }

    def _problem(self, error: Exception) -> Problem:
        drafts = [shown(self.workspace.draft_path(kind)) for kind in ("script", "unit")]
        if isinstance(error, SourceError):
            return Problem(error.line, error.cause) if error.file in drafts else Problem(None, str(error))
        return Problem(getattr(error, "line", None), str(error))


def _keep(recent: dict[str, Any], key: str, value: Any) -> None:
    recent.pop(key, None)
    recent[key] = value
    if len(recent) > KEPT:
        del recent[next(iter(recent))]
