"""What the playground proposes before it is asked: a page's main list, its JSON-LD, and steps to take back."""

from dataclasses import dataclass

from serrano_scrapy.dom.text import text_of
from serrano_scrapy.infer.fields import Picks
from serrano_scrapy.infer.linked_data import SCRIPTS, linked_data
from serrano_scrapy.infer.lists import columns_of, count_strays, main_records, records_like
from serrano_scrapy.infer.naming import unused
from serrano_scrapy.infer.pagers import paging_controls
from serrano_scrapy.infer.pages import Pages
from serrano_scrapy.infer.readings import reading_of
from serrano_scrapy.infer.selectors import selector_for
from serrano_scrapy.playground.acting import quoted, write_paging, write_scrolling
from serrano_scrapy.playground.bench import Bench
from serrano_scrapy.playground.errors import Refused
from serrano_scrapy.playground.gestures import Card, Choice, counted
from serrano_scrapy.playground.paging import Paging, try_paging, try_scrolling
from serrano_scrapy.playground.scene import Scene
from serrano_scrapy.playground.script_draft import ScriptDraft

_MOST_NAMED = 8  # columns


@dataclass
class Offers:
    remark: str
    choices: list[Choice]


def first_offers(scene: Scene, is_script: bool) -> Offers:
    """For a page of which nothing is read yet."""
    offers = Offers("", [])
    if picks := _main_list(scene):
        pager = " It seems to have more pages." if is_script and paging_controls(scene.page, picks.records.runs) else ""
        offers.remark = f"This page lists {_described(picks)}{pager}"
        offers.choices.append(Choice("Take the list", {"kind": "list"}))
    if is_script and (data := linked_data(scene.page)):
        offers.choices.append(Choice(f"Take its {data.type} (JSON-LD)", {"kind": "data"}))
    return offers


def removals(scene: Scene) -> list[Choice]:
    ways = {way.step: way for way in reversed(scene.exits)}
    labels = {
        step: "the paging" if way.branch.task.service == scene.service else f"the step to {way.branch.task.service}"
        for step, way in sorted(ways.items())
    }
    return [Choice(f"Remove {label}", {"kind": "drop", "position": step}) for step, label in labels.items()]


async def take_list(bench: Bench) -> Card:
    if not (picks := _main_list(bench.scene)):
        raise Refused("No list was found that could be read exactly.")
    if isinstance(bench.draft, ScriptDraft):
        return await _write_whole_list(bench, bench.draft, picks)
    for field in list(picks.fields.values()):
        if reading_of(picks.pages, field, picks.records).attribute:
            del picks.fields[field.name]
    bench.draft.write(picks)
    return Card(f"{_described(picks)} A unit reads only this page.")


async def _write_whole_list(bench: Bench, draft: ScriptDraft, picks: Picks) -> Card:
    """With the first control that pages, or else with word of why the likeliest does not."""
    scene, steps, doubt = bench.scene, [], ""
    scrolling, paging, what = await try_scrolling(bench.stage, scene), None, ""
    for control in paging_controls(scene.page, picks.records.runs):
        try:
            tried = await try_paging(bench.stage, scene, control, draft.last_clicks())
            picks = picks if tried.grows else _on_all_pages(tried, scene)
        except Refused as refusal:
            doubt = doubt or f"{quoted(control)} is not taken for a pager, so later pages are not read. {refusal}"
        else:
            paging, what = tried, quoted(control)
            break
    bench.fields().write(picks)
    # Where a scroll brings the records of the next page, both together would read them twice.
    if scrolling and not (paging and (paging.grows or scrolling.added & set(map(text_of, picks.records.boxes)))):
        steps.append(write_scrolling(draft, scrolling))
    steps.append(write_paging(bench, draft, paging, what) if paging else doubt)
    return Card(f"{_described(picks)} {' '.join(filter(None, steps)) or 'No way to further pages was found.'}")


def _on_all_pages(paging: Paging, scene: Scene) -> Picks:
    """Later pages may have values of kinds that the first lacks."""
    pages = Pages(*paging.pages)
    records = records_like(pages, main_records(paging.pages[0]))
    if len({pages.place(box)[0] for box in records.boxes}) < len(paging.pages):
        raise Refused("It leads to another kind of page.")
    return columns_of(pages, records, scene.columns)


def take_linked_data(bench: Bench, draft: ScriptDraft) -> Card:
    if not (data := linked_data(bench.scene.page)):
        raise Refused("The page has no JSON-LD.")
    for name, path in data.paths.items():
        draft.add_variable({"name": unused(name, draft.names()), "css": SCRIPTS, "jmespath": path, "take": "first"})
    return Card(f"{counted(len(data.paths), 'field')} from the page's {data.type}.")


def _main_list(scene: Scene) -> Picks | None:
    pages, records = Pages(scene.page), main_records(scene.page)
    picks = columns_of(pages, records, scene.columns) if selector_for(pages, records.boxes) else None
    return picks if picks and picks.fields else None


def _described(picks: Picks) -> str:
    first = picks.pages.roots[0]
    count = sum(box.getroottree().getroot() is first for box in picks.records.boxes)
    names = [each.name + f" ({each.form})" * (each.form in ("number", "date")) for each in picks.fields.values()]
    more = " and more" if len(names) > _MOST_NAMED else ""
    strays = count_strays(picks)
    warning = f" Not read: {counted(strays, 'similar one')} outside the list." if strays else ""
    return f"{counted(count, 'record')} with {', '.join(names[:_MOST_NAMED])}{more}.{warning}"
