"""Rewrites that run a loop's turns one after another on one page, in place of a replica for each."""

from collections.abc import Iterator

from serrano_scrapy.boded.steps import Bodedlet, Do, EventStep, Foreach, Service, Step, Var
from serrano_scrapy.tuning.edits import Edit, Rewrite, block, lines_inside
from serrano_scrapy.tuning.evidence import Unproven, if_fields_vary
from serrano_scrapy.tuning.survey import Survey

SUMMARY = "a shared loop"
WHOLE_PAGE = {"from": "/HTML"}  # inside a FOREACH, `css` would search only its node


def shared_turns(service: Service, written: Survey, best: Survey) -> Iterator[Rewrite | Unproven]:
    """Of a FOREACH that acts on the page itself."""
    for loop in _loops(service):
        if loop.needs_replicas:
            edits = [Edit(loop.number, {"shared": "true"}), *_requiring_values(loop)]
            yield _if_provable(Rewrite(loop.number, SUMMARY, edits, {loop.number}), loop, loop, written)


def shared_events(service: Service, written: Survey, best: Survey) -> Iterator[Rewrite | Unproven]:
    """Of a FOREACH whose EVENT opens something in the page. The steps of its service move into the loop."""
    script = written.script
    for loop in _loops(service):
        event = loop.steps[-1]
        if not isinstance(event, EventStep) or loop.needs_replicas or event.once or event.optional:
            continue
        target = event.target
        callers = [step for step in script.steps if isinstance(step, EventStep) and step.target is target]
        only_reads = all(isinstance(step, Var | Bodedlet | Foreach) for step in list(target.walk())[1:])
        stays = not any(child.is_load or child.url != turn.page.url for turn, _, child in written.issued(event))
        if callers != [event] or target is script.first_service or target.changes_page or target.empty:
            continue
        if only_reads and stays:
            steps = block("FOREACH", WHOLE_PAGE, lines_inside(script.text, target.number, _requiring_values(target)))
            edits = [
                Edit(loop.number, {"shared": "true"}),
                Edit(event.number, {"service": None, "once": None}, after=steps, name="DO"),
                Edit(target.number, removes=True),
            ]
            yield _if_provable(Rewrite(loop.number, SUMMARY, edits, {event.number}), event, target, written)


def _loops(service: Service) -> Iterator[Foreach]:
    """Not those in a repeating DO, whose rounds leave out the forks that they have had."""
    repeated = {each for step in service.walk() if isinstance(step, Do) for each in step.walk()}
    for step in service.walk():
        if isinstance(step, Foreach) and step.selector and step.steps and not step.shared and step not in repeated:
            yield step


def _if_provable(rewrite: Rewrite, forking: Step, reading: Step, written: Survey) -> Rewrite | Unproven:
    """Only two turns in a row can show what one leaves behind for the next."""
    forks = [way for way in written.visits if way[-2:-1] == (forking.number,)]
    if not any((*way[:-1], way[-1] + 1) in written.visits for way in forks):
        return Unproven("the sample has no two turns in a row; raise --pages", rewrite.step, rewrite.summary)
    return if_fields_vary(rewrite, reading, written)


def _requiring_values(holder: Step) -> list[Edit]:
    """A turn that finds nothing no longer fails by itself, since other turns on its page find something."""
    reading = (step for step in holder.walk() if isinstance(step, Var) and step.role)
    return [Edit(step.number, {"required": "true"}) for step in reading if step.default is None and not step.required]
