"""Finds out what render="if-needed" would have made of a branch: its own test, then the steps on the sent document."""

from typing import Any, NoReturn

from serrano_scrapy.boded.output import BUILT_IN
from serrano_scrapy.boded.run import ServiceRun
from serrano_scrapy.boded.script import Script
from serrano_scrapy.boded.steps import Bodedlet
from serrano_scrapy.crawl.branch_run import BranchRun
from serrano_scrapy.crawl.plan import Arrival
from serrano_scrapy.crawl.runner import JobRunner
from serrano_scrapy.errors import PageError, WrapperError
from serrano_scrapy.replicas.replica import Replica
from serrano_scrapy.replicas.viewer import Needs
from serrano_scrapy.spiders.script_plan import ScriptPlan
from serrano_scrapy.spiders.wrapper_plan import WrapperPlan
from serrano_scrapy.state.branch import Fork, Harvest
from serrano_scrapy.trace.model import BrowserUse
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


async def try_as_sent(run: BranchRun, runner: JobRunner, use: BrowserUse) -> None:
    """Notes the outcome in `use`. It sends no request."""
    plan, sent, url = runner.plan, run.replica.first_document, run.branch.url
    script = plan.script if isinstance(plan, ScriptPlan) else None
    if script and not run.harvest.steps:  # a loop ended here
        return
    if not run.branch.visits or not sent:
        use.need = use.need or "its page comes from an event in the browser"
        return
    with Replica(runner.browsing, Needs("never"), network=_NoRequests(runner.browsing.network)) as replica:
        try:
            await replica.show(*sent)
            if await plan.needs_browser(Arrival(run.branch, replica, None, Harvest(), _no_claim)):
                use.need = use.need or f"the steps need more than the server sends for {url}"
            elif script and (own := _own_code(script, run.branch.task.service)):
                use.need = f"the BODEDLET on line {own.line} is your own code, which is not run twice to find out"
            elif harm := await _difference(run, replica, runner):
                use.harm = f"without it, {url} {harm}"
            else:
                use.spared += 1
        except (PageError, WrapperError) as error:
            use.harm = f"without it, {url} fails: {error}"


async def _no_claim(key: str) -> bool:
    return True


def _own_code(script: Script, service: str) -> Bodedlet | None:
    steps = script.services[service].walk()
    return next((step for step in steps if isinstance(step, Bodedlet) and step.emit not in BUILT_IN.values()), None)


async def _difference(run: BranchRun, replica: Replica, runner: JobRunner) -> str:
    plan, task, page = runner.plan, run.branch.task, run.replica.page
    host, harvest, in_browser = Bystander(replica), Harvest(), run.harvest
    if isinstance(plan, ScriptPlan):
        await ServiceRun(plan.script, task, replica, host, harvest).start()
        # The branch's own items have been through the pipelines, which may have changed them.
        snapshot, in_browser = Playback(Tape(page.url, pages=[page])), Harvest()
        await ServiceRun(plan.script, task, snapshot, Bystander(snapshot), in_browser).start()
    elif isinstance(plan, WrapperPlan) and (unit := plan.unit(page.url)):
        harvest.items += await host.scrape(unit, dict(runner.arguments))
    if harvest.failures or plain(harvest.items)[0] != plain(in_browser.items)[0]:
        return "gives other items"
    if list(map(_destination, harvest.forks)) != list(map(_destination, run.harvest.forks)):
        return "gives other links or variables"
    if harvest.forks and await _carried(replica, harvest) != await _carried(run.replica, run.harvest):
        return "lacks the cookies or storage that its scripts set, which later pages may need"
    return ""


def _destination(fork: Fork) -> tuple[Any, ...]:
    return fork.branch.visits, fork.branch.task.service, fork.branch.task.variables


async def _carried(replica: Replica, harvest: Harvest) -> tuple[Any, ...]:
    visitor = await replica.store.visitor(harvest.forks[-1].branch.position.visitor)
    storage = {origin: held for origin, held in visitor.storage.items() if any(held.values())}
    return sorted((cookie["name"], cookie["value"]) for cookie in visitor.cookies), storage
