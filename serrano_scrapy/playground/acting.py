"""A click or an entry on the real page. Each becomes a step, which is tried before it is kept."""

from serrano_scrapy.dom.page import Element, Page
from serrano_scrapy.dom.text import text_of
from serrano_scrapy.infer import controls
from serrano_scrapy.infer.fields import PickedField
from serrano_scrapy.infer.naming import name_for
from serrano_scrapy.infer.pagers import looks_like_paging, words_of
from serrano_scrapy.infer.pages import Pages
from serrano_scrapy.infer.readings import exact_selector, reading_of
from serrano_scrapy.infer.selectors import Sought
from serrano_scrapy.playground.bench import Bench
from serrano_scrapy.playground.errors import Refused
from serrano_scrapy.playground.gestures import Card, Gesture, counted
from serrano_scrapy.playground.paging import Paging, Scrolling, try_paging, try_scrolling
from serrano_scrapy.playground.scene import Scene
from serrano_scrapy.playground.script_draft import ScriptDraft
from serrano_scrapy.playground.script_fields import ScriptFields, place_of
from serrano_scrapy.playground.unit_draft import UnitDraft

WAYS = {
    "each": "Each like it",
    "follow": "Just this link",
    "next": "Next page",
    "do": "Click once",
    "more": "Click repeatedly",
}
_NO_KIND = ("link", "title", "name")  # Names of a link that do not say what kind of page it opens.


async def click(bench: Bench, control: Element, gesture: Gesture) -> Card:
    scene, draft, what = bench.scene, bench.draft, quoted(control)
    line = [control, *control.iterancestors()]
    if known := next((way for way in scene.exits if way.element in line and way.element.tag != "body"), None):
        bench.route.append(known.key)
        return Card(f"The script goes through {what} already.")
    if scene.page.disabled(control):
        raise Refused(f"{what} is disabled.")
    if isinstance(draft, UnitDraft):
        draft.click(_selector(scene.page, control))
        await _require_success(bench)
        return Card(f"Clicks {what}.")
    way, paging, doubt = gesture.way, None, ""
    if way == "next" or (not way and looks_like_paging(control)):
        try:
            paging = await try_paging(bench.stage, scene, control, draft.last_clicks())
        except Refused as refusal:
            if way:
                raise
            doubt = f" It is not taken for a pager. {refusal}"
    if paging:
        way, message = "more" if paging.grows else "next", write_paging(bench, draft, paging, what)
        bench.route += [] if paging.grows else [draft.name]
    else:
        way = way or _guess(scene.page, control, may_be_one_of_a_list=not doubt)
        message = await _WRITERS[way](bench, draft, control)
    await _require_success(bench)
    card = Card(message + doubt)
    has_twins = len(controls.controls_like(scene.page, control)) > 1
    card.offer("way", {key: label for key, label in WAYS.items() if key != "each" or has_twins}, way)
    return card


def _guess(page: Page, control: Element, may_be_one_of_a_list: bool) -> str:
    if may_be_one_of_a_list and controls.is_one_of_a_list(page, control):
        return "each"
    return "follow" if controls.leads_away(control) else "do"


def write_paging(bench: Bench, draft: ScriptDraft, paging: Paging, what: str) -> str:
    if paging.grows:
        draft.add_do({"css": paging.css, "repeat": "true"})
        return f"Clicks {what} until nothing more comes."
    attributes = {"css": paging.css, "optional": "true" if paging.ends_in_404 else None}
    bench.route += draft.add_paging(attributes, paging.clicks)
    end = "the last among them" if paging.has_ended else "but not to the end"
    return f"Follows {what} page after page. Tried on {counted(len(paging.pages), 'page')}, {end}."


async def _each(bench: Bench, draft: ScriptDraft, control: Element) -> str:
    page, fields = bench.scene.page, ScriptFields(draft, bench.scene, may_use_rows=False)
    picks, name = fields.picks, name_for(page, control, "link")
    links = picks.adopt_links(controls.controls_like(page, control))
    if not links:
        raise Refused("These links are no part of the records that this page has been given.")
    is_bare = not any(field.in_records for field in picks.fields.values())
    fields.write(picks)
    reading = reading_of(picks.pages, PickedField("", links, True), picks.records, by_caption=False)
    if is_bare and len(set(map(text_of, links))) > 1:
        own = {"css": reading.css, "take": "first"} if reading.css else {"xpath": "string(.)"}
        draft.add_variable({"name": picks.new_name(name), **own}, in_loop=True)
    await _go_on(bench, control, draft.add_event("details" if name in _NO_KIND else name, place_of(reading), True))
    return f"Opens each of {len(links)} links like {quoted(control)} (FOREACH and EVENT)."


async def _follow(bench: Bench, draft: ScriptDraft, control: Element) -> str:
    page = bench.scene.page
    await _go_on(bench, control, draft.add_event(name_for(page, control, "page"), {"css": _selector(page, control)}))
    return f"Opens {quoted(control)}, and reads that page with a new service (EVENT)."


async def _do(bench: Bench, draft: ScriptDraft, control: Element) -> str:
    css, before = _selector(bench.scene.page, control), bench.scene
    draft.add_do({"css": css})
    after = await bench.outcome()
    # What an earlier page lacks, or what is only sent away, may not be there on the next page either.
    if len(after.route) < len(before.route) or _only_closes(before, after):
        draft.change(draft.last_do(), {"optional": "true"})
        return f"Clicks {quoted(control)} wherever it is there."
    return f"Clicks {quoted(control)}, and goes on with the page as it is then."


async def _more(bench: Bench, draft: ScriptDraft, control: Element) -> str:
    return write_paging(bench, draft, Paging(_selector(bench.scene.page, control), grows=True), quoted(control))


_WRITERS = {"each": _each, "follow": _follow, "do": _do, "more": _more}


def _only_closes(before: Scene, after: Scene) -> bool:
    old, new = words_of(before.page), words_of(after.page)
    return before.page.url == after.page.url and bool(old - new) and not new - old


async def enter_frame(bench: Bench, frame: Element) -> Card:
    draft, css = bench.draft, _selector(bench.scene.page, frame)
    if not isinstance(draft, ScriptDraft):
        raise Refused("A unit reads one document. A script can go into a frame.")
    # Any event inside a frame gives its service that frame, and this one changes nothing.
    name = draft.service_of_frame(css) or draft.add_event("frame", {"css": "body", "type": "ONMOUSEOVER"}, frame=css)
    bench.route.append(name)
    await _require_success(bench)
    return Card("This is the frame, with a service of its own. Click in it again.")


async def enter(bench: Bench, control: Element, gesture: Gesture) -> Card:
    page, draft = bench.scene.page, bench.draft
    css, value, card = _selector(page, control), gesture.value, Card(f"Enters “{gesture.value}”.")
    if controls.entry_kind(control) == "password" and value:
        value = bench.workspace.passwords.keep(value, draft.text)
        card = Card(f"Enters {value}. The password itself is never saved: a crawl gets it as an argument.")
    elif control.tag == "select":
        # The user chose a label. Values are looked at first, and a unit knows only those.
        values = {controls.label_of_option(each): page.value(each) for each in reversed(list(control.iter("option")))}
        if isinstance(draft, UnitDraft) or value in values.values():
            value = values.get(value, value)
    if isinstance(draft, UnitDraft):
        draft.enter(css, value, gesture.key)
    else:
        draft.add_do({"css": css, "type": "ONCHANGE", "value": value})
        if gesture.key:
            draft.add_do({"css": css, "type": "ONKEYPRESS", "value": gesture.key})
    await _require_success(bench)
    return card


async def scroll(bench: Bench, draft: ScriptDraft) -> Card:
    card = Card(write_scrolling(draft, await try_scrolling(bench.stage, bench.scene) or Scrolling()))
    await _require_success(bench)
    return card


def write_scrolling(draft: ScriptDraft, scrolling: Scrolling) -> str:
    attributes = {"css": scrolling.pane, "type": "ONSCROLL", "repeat": "true"}
    if scrolling.recycles:
        draft.enclose_in_do(attributes)
        return "Scrolls to the end, and reads on the way, since the page drops what is out of view."
    draft.add_do(attributes)
    return "Scrolls until nothing more comes."


async def _go_on(bench: Bench, control: Element, service: str) -> None:
    """Through the very link that was clicked."""
    position, scene = bench.scene.page.index(control), await bench.outcome()
    twins = scene.page.elements[position : position + 1]
    bench.route.append(next((way.key for way in scene.exits if way.element in twins), service))


async def _require_success(bench: Bench) -> None:
    scene, known = await bench.outcome(), {problem.cause for problem in bench.scene.problems}
    if cause := next((problem.cause for problem in scene.problems if problem.cause not in known), None):
        raise Refused(f"The step was tried, and is not kept: {cause}")


def _selector(page: Page, control: Element) -> str:
    sought = Sought.VALUE if controls.entry_kind(control) else Sought.CONTROL
    return exact_selector(Pages(page), [control], sought=sought)


def quoted(control: Element) -> str:
    captions = controls.captions_of(control)
    return f"“{captions[0][:40]}”" if captions else f"this <{control.tag}>"
