"""Runs a Serrano wrapper on the playground's page."""

from collections.abc import Mapping

from serrano_scrapy.boded import live
from serrano_scrapy.dom.css import compile_css
from serrano_scrapy.errors import PageError, Skipped, WrapperError
from serrano_scrapy.playground.errors import Problem
from serrano_scrapy.playground.scene import Crumb, Mark, Scene
from serrano_scrapy.playground.stage import Stage
from serrano_scrapy.serrano import Record, Unit, Wrapper


async def unit_scene(stage: Stage, wrapper: Wrapper, url: str, arguments: Mapping[str, str]) -> Scene:
    seed, scene = stage.seed(url), Scene([Crumb("", "Page", "")])
    if not (unit := wrapper.select(seed.url)):
        raise WrapperError("no wrapper is for this URL", wrapper.file, 1)
    async with stage.replica(seed, changes=unit.is_live) as replica:
        records = []
        try:
            records = await live.records(unit, replica, arguments)
        except WrapperError as error:
            scene.problems.append(Problem(error.line, error.cause))
        except (PageError, Skipped) as error:
            scene.problems.append(Problem(unit.line, str(error)))
        await scene.end_at(replica)
    scene.items = [item for record in records if (item := scene.item_of(record, {})) is not None]
    _mark(scene, unit, records)
    return scene


def _mark(scene: Scene, unit: Unit, records: list[Record]) -> None:
    """A unit does not say what each selector was given, so it is tried on the records, and then on the page."""
    scopes = [record.element for record in records if record.element is not None]
    for used in unit.selectors:
        css, is_field = compile_css(used.text), used.field not in ("each", "wait", "actions")
        found = [element for scope in scopes for element in css(scene.page, scope)] if is_field else []
        scene.marks.append(Mark(used.line, used.field if is_field else "", found or css(scene.page)))
