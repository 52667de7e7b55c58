"""Finds out whether a branch needed its browser, by running its steps again on the document as it was sent."""

from typing import Any, NoReturn

from serrano_scrapy.boded.output import BUILT_IN
from serrano_scrapy.boded.run import ServiceRun
from serrano_scrapy.boded.steps import Bodedlet, Do, Frame, Scrape, Step, Var
from serrano_scrapy.crawl.branch_run import BranchRun
from serrano_scrapy.crawl.runner import JobRunner
from serrano_scrapy.errors import PageError, WrapperError
from serrano_scrapy.replicas.replica import Needs, Replica
from serrano_scrapy.spiders.script_plan import ScriptPlan
from serrano_scrapy.spiders.wrapper_plan import WrapperPlan
from serrano_scrapy.state.branch import Fork, Harvest
from serrano_scrapy.upkeep.fixture import Tape
from serrano_scrapy.upkeep.items import Bystander, plain
from serrano_scrapy.upkeep.playback import Playback
from serrano_scrapy.web.http import Ask, Network


class _NoRequests:
    def __init__(self, network: Network) -> None:
        self._network = network

    def __getattr__(self, name: str) -> Any:
        return getattr(self._network, name)

    async def fetch(self, ask: Ask) -> NoReturn:
        raise PageError("it leads on to another page")


async def need_for_browser(branch: BranchRun, runner: JobRunner) -> str | None:
    """The reason, or None if the branch gave the same without one. Raises PageError if it fails without one."""
    task, sent, url = branch.branch.task, branch.replica.first_document, branch.replica.page.url
    plan = runner.plan
    script = plan.script if isinstance(plan, ScriptPlan) else None
    if script and not branch.harvest.steps:  # a loop ended here
        return None
    for step in script.services[task.service].walk() if script else ():
        if cause := _need_of(step):
            return f"the {step.tag} on line {step.line} {cause}"
    if not branch.branch.visits or not sent:
        return "its page comes from an event in the browser"
    if not all(fork.branch.visits for fork in branch.harvest.forks):
        return f"on {url} its events are more than plain links"
    replica = Replica(runner.browsing, Needs("never"), network=_NoRequests(runner.browsing.network))
    await replica.show(*sent)
    host, harvest, in_browser = Bystander(replica), Harvest(), branch.harvest
    if replica.page.refresh:
        return f"{url} refreshes itself"
    if script:
        await ServiceRun(script, task, replica, host, harvest).start()
        # The branch's own items have been through the pipelines, which may have changed them.
        snapshot, in_browser = Playback(Tape(url, pages=[branch.replica.page])), Harvest()
        await ServiceRun(script, task, snapshot, Bystander(snapshot), in_browser).start()
    elif isinstance(plan, WrapperPlan) and (unit := plan.unit(url)):
        if unit.is_live:
            return "a unit has waits or actions"
        try:
            harvest.items += await host.scrape(unit, dict(runner.arguments))
        except WrapperError as error:
            raise PageError(error.cause) from None
    if harvest.failures or plain(harvest.items)[0] != plain(in_browser.items)[0]:
        return f"without one, {url} gives other items"
    if list(map(_destination, harvest.forks)) != list(map(_destination, branch.harvest.forks)):
        return f"without one, {url} gives other links or variables"
    if harvest.forks and await _carried(replica, harvest) != await _carried(branch.replica, branch.harvest):
        return f"the scripts of {url} set cookies or storage, which later pages may need"
    return None


def _need_of(step: Step) -> str | None:
    if isinstance(step, Bodedlet) and step.emit not in BUILT_IN.values():
        return "is your own code, which is not run twice to find out"
    if isinstance(step, Var) and step.response:
        return "reads JSON that the page fetches"
    acts = isinstance(step, Do | Frame) or (isinstance(step, Scrape | Var) and step.changes_page)
    return "acts on the page" if acts else None


def _destination(fork: Fork) -> tuple[Any, ...]:
    return fork.branch.visits, fork.branch.task.service, fork.branch.task.variables


async def _carried(replica: Replica, harvest: Harvest) -> tuple[Any, ...]:
    visitor = await replica.store.visitor(harvest.forks[-1].branch.position.visitor)
    storage = {origin: held for origin, held in visitor.storage.items() if any(held.values())}
    return sorted((cookie["name"], cookie["value"]) for cookie in visitor.cookies), storage
