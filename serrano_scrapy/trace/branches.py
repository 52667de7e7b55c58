"""What a trace notes of a branch that has ended."""

import json

from serrano_scrapy.boded.captions import MAX_LENGTH
from serrano_scrapy.boded.script import Script
from serrano_scrapy.crawl.branch_run import BranchRun
from serrano_scrapy.state.branch import Branch, Caption
from serrano_scrapy.state.incidents import Incidents
from serrano_scrapy.state.secrets import SECRET_NAME
from serrano_scrapy.trace.model import TracedBranch

MAX_FAILURES = 20  # of one branch


def traced(run: BranchRun, script: Script | None) -> TracedBranch:
    branch, replica, harvest = run.branch, run.replica, run.harvest
    return TracedBranch(
        id=run.entry.id,
        parent=branch.parent,
        service=branch.task.service,
        url=replica.page.url if replica.has_page else branch.url,
        link=branch.visits or "",
        event=_event(branch),
        caption=branch.task.caption or Caption(element="", turn=""),
        variables=_variables(branch),
        has_page=replica.has_page,
        items=len(run.receipts.scraped),
        steps=harvest.steps,
        incidents=replica.rendering.incidents or Incidents(),
        failures=list(map(str, harvest.failures[:MAX_FAILURES])),
        emptiness=_emptiness(run, script) if replica.has_page and not harvest.failures else "",
    )


def _event(branch: Branch) -> str:
    """Not the event's value, which may be a secret."""
    if branch.is_seed:
        return ""
    if not (event := branch.event):
        return f"turns {part[0] + 1:,} to {part[1]:,} of FOREACH" if (part := branch.task.part) else "a turn of FOREACH"
    if event.visits:
        return "link"
    return f"{event.type} on <{event.target['tag']}>" if event.target else event.type


def _variables(branch: Branch) -> dict[str, str]:
    return {
        name: json.dumps(value, ensure_ascii=False, default=str)[:MAX_LENGTH]
        for name, value in branch.task.variables.items()
        if not name.startswith("_") and not SECRET_NAME.search(name)
    }


def _emptiness(run: BranchRun, script: Script | None) -> str:
    harvest, service, page = run.harvest, run.branch.task.service, run.replica.page
    if harvest.items or run.replica.download:
        return ""
    if not script:
        return "The page is rightly empty."
    if not harvest.steps:  # a loop ended here
        return ""
    if harvest.lacks_values:
        return "No VAR matched."
    if script.shows_empty_sign(service, page):
        return "The page shows the sign that it is rightly empty."
    if harvest.forks:
        return ""
    if script.is_rightly_empty(service, page):
        return 'The page gave nothing, which empty="true" allows.'
    return "The steps gave no item and no event."
