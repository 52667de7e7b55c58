"""Where one gesture is worked into the text, and the result is tried."""

from serrano_scrapy.boded.script import Script
from serrano_scrapy.playground.scene import Scene
from serrano_scrapy.playground.script_draft import ScriptDraft
from serrano_scrapy.playground.script_fields import ScriptFields
from serrano_scrapy.playground.script_scene import script_scene
from serrano_scrapy.playground.stage import Stage
from serrano_scrapy.playground.unit_draft import UnitDraft
from serrano_scrapy.playground.unit_scene import unit_scene
from serrano_scrapy.playground.workspace import Workspace


async def scene_of(stage: Stage, workspace: Workspace, kind: str, text: str, route: list[str]) -> Scene:
    loaded = workspace.load(kind, text)
    if isinstance(loaded, Script):
        return await script_scene(stage, loaded, route)
    return await unit_scene(stage, loaded, workspace.url, workspace.arguments)


class Bench:
    """`scene` is what the text gave before the gesture."""

    def __init__(self, stage: Stage, workspace: Workspace, kind: str, text: str, scene: Scene) -> None:
        self.stage, self.workspace, self.scene, self._kind = stage, workspace, scene, kind
        self.draft = ScriptDraft(text, scene.service) if kind == "script" else UnitDraft(text, scene)
        self.route = scene.route
        self._tried = text, scene.route, scene

    def fields(self) -> ScriptFields | UnitDraft:
        return ScriptFields(self.draft, self.scene) if isinstance(self.draft, ScriptDraft) else self.draft

    async def outcome(self) -> Scene:
        """What the text gives now."""
        text, route = self.draft.text, list(self.route)
        if (text, route) != self._tried[:2]:
            self._tried = text, route, await scene_of(self.stage, self.workspace, self._kind, text, route)
        return self._tried[2]
