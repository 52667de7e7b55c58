"""The cheaper forms of steps. A new one is a function in REWRITES; it proposes, and the tuner verifies."""

from collections.abc import Callable, Iterator

from serrano_scrapy.boded.outlook import Role, outlook
from serrano_scrapy.boded.steps import Bodedlet, EventStep, Foreach, LoginStep, Service, Var
from serrano_scrapy.dom.links import link_around
from serrano_scrapy.tuning.edits import Edit, Rewrite, is_itself, required, spelt
from serrano_scrapy.tuning.evidence import Unproven, if_fields_vary, names_in, unused
from serrano_scrapy.tuning.json_rewrite import from_json
from serrano_scrapy.tuning.shared_loops import shared_events, shared_turns
from serrano_scrapy.tuning.survey import Survey, Visit

type Proposals = Iterator[Rewrite | Unproven]


def own_json(service: Service, written: Survey, best: Survey) -> Proposals:
    """A page that is whole as served is left to `if_needed`, which can still turn to the browser."""
    visits = written.of(service.name)
    if any(visit.replies for visit in visits) and not all(_is_whole_as_served(service, visit) for visit in visits):
        yield from_json(service, written)


def never(service: Service, written: Survey, best: Survey) -> Proposals:
    """For a listing, whose last page has no next link and would get a browser for that alone."""
    steps = list(service.walk())[1:]
    is_listing = any(step.role is Role.NEXT for step in steps)
    is_plain = all(isinstance(step, Var | Foreach | EventStep | Bodedlet) for step in steps)
    if not (is_listing and is_plain and not service.empty and _may_be_served(service, written, best)):
        return
    edits = [Edit(service.number, {"render": "never"})]
    name = unused("_served", names_in(written.script))
    for step in steps:
        if isinstance(step, Var) and step.role and not step.required:
            edits.append(Edit(step.number, {"required": "true"}))
        elif (
            isinstance(step, Foreach | EventStep)
            and step.role not in (None, Role.NEXT)
            and not is_itself(step.selector)
        ):
            assert step.selector
            edits.append(
                Edit(step.number, before=[required(name, spelt(step.selector) | {"take": "first", "as": "html"})])
            )
    yield _as_served(service, written, edits, "without a browser")


def if_needed(service: Service, written: Survey, best: Survey) -> Proposals:
    if service.needs_layout:
        cause = 'label, as="shown", :visible and :hidden go by the layout; other selectors need no browser'
        yield Unproven(cause, service.number, f"{service.name} as it is served")
    elif service.render != "if-needed" and _may_be_served(service, written, best):
        yield _as_served(service, written, [Edit(service.number, {"render": "if-needed"})], "as it is served")


def href(service: Service, written: Survey, best: Survey) -> Proposals:
    for step in service.walk():
        if not (isinstance(step, EventStep) and step.selector and step.type in ("", "ONCLICK")):
            continue
        forks = written.issued(step)
        links = [(turn.page, issued.element, child) for turn, issued, child in forks if issued.element is not None]
        if not links or not (best.has_tried_links or any(not best.visits[child.way].is_load for *_, child in forks)):
            continue
        if any(
            link_around(each) is not each or page.absolute(each.get("href", "")) != child.url
            for page, each, child in links
        ):
            continue
        edit = Edit(step.number, {"type": "URL"})
        if step.role is not Role.NEXT:  # an element without a link would be passed over
            name = unused("_link", names_in(written.script))
            link = required(name, spelt(step.selector) | {"take": "first", "as": "url"})
            attributes = {"css": None, "xpath": None, "type": None, "url": f"{{{{{name}}}}}"}
            edit = Edit(
                step.number,
                attributes,
                inside=[link],
                condition=None if is_itself(step.selector) else spelt(step.selector),
            )
        yield Rewrite(step.number, "the link in place of the click", [edit])


REWRITES = (own_json, never, if_needed, href, shared_turns, shared_events)


def proposals(written: Survey, best: Callable[[], Survey]) -> Proposals:
    """`best` gives the survey of what has been kept so far."""
    for propose in REWRITES:
        for service in written.script.services.values():
            if not isinstance(service, LoginStep) and any(visit.is_rendered for visit in best().of(service.name)):
                yield from propose(service, written, best())


def _as_served(service: Service, written: Survey, edits: list[Edit], how: str) -> Rewrite | Unproven:
    """A text that is the same on all pages may be a placeholder, which a script replaces on others."""
    return if_fields_vary(Rewrite(service.number, f"{service.name} {how}", edits), service, written)


def _may_be_served(service: Service, written: Survey, best: Survey) -> bool:
    if service.needs_layout or any(step.ends_outlook for step in service.walk()):
        return False
    clicks = (step for step in service.walk() if isinstance(step, EventStep))
    forks = [fork for step in clicks for fork in written.issued(step)]
    if any(not best.visits[child.way].is_load and child.url == turn.page.url for turn, _, child in forks):
        return False  # its events stay in the page
    visits = [written.visits[each.way] for each in best.of(service.name) if each.is_load and each.is_rendered]
    return any(not visit.served or _is_whole_as_served(service, visit) for visit in visits)


def _is_whole_as_served(service: Service, visit: Visit) -> bool:
    """At a glance, which saves trying."""
    if not (visit.served and visit.steps) or any(isinstance(step, Var) and step.response for step in service.steps):
        return False
    reading = [step for step in service.steps if isinstance(step, Var) and step.can_peek]
    is_same = outlook(reading, visit.served) == outlook(reading, visit.steps.page)
    return is_same and outlook(service.steps, visit.served).keys() == outlook(service.steps, visit.steps.page).keys()
