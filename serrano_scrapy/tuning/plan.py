"""The plan of a survey: it runs a form of a script, and writes down each branch as a visit."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from serrano_scrapy.boded.run import Host
from serrano_scrapy.cleaning.literals import parse_json
from serrano_scrapy.crawl.branch_run import BranchRun
from serrano_scrapy.crawl.plan import Arrival
from serrano_scrapy.crawl.runner import JobRunner
from serrano_scrapy.replicas.replica import Replica
from serrano_scrapy.spiders.script_plan import ScriptPlan
from serrano_scrapy.state.branch import Branch, Task
from serrano_scrapy.tuning.choice import way_of
from serrano_scrapy.tuning.edits import Variant
from serrano_scrapy.tuning.noting import SurveyRun
from serrano_scrapy.tuning.recorder import Recorder
from serrano_scrapy.tuning.survey import DataReply, Survey, Visit
from serrano_scrapy.web import documents
from serrano_scrapy.web.http import Purpose, origin_of


class SurveyPlan(ScriptPlan):
    def __init__(
        self, runner: JobRunner, path: Path, variant: Variant, written: Survey | None, recorder: Recorder
    ) -> None:
        """`written` is the survey of the script as written, unless this is that one."""
        super().__init__(runner, path, variant.text)
        self.survey = Survey(self.script)
        self._variant, self._written, self._recorder = variant, written, recorder
        self._run: SurveyRun | None = None

    def seeds(self) -> Iterable[Branch]:
        for number, seed in enumerate(super().seeds()):
            yield replace(seed, task=replace(seed.task, recorded_from=[number]))

    def service_run(self, task: Task, arrival: Arrival, host: Host) -> SurveyRun:
        sampled = self._written.visits if self._written else ()
        self._run = SurveyRun(
            self._recorder, self._variant, sampled, self.script, task, arrival.replica, host, arrival.harvest
        )
        return self._run

    async def run(self, arrival: Arrival) -> None:
        self._run = None
        try:
            await super().run(arrival)
        finally:
            if self._run:  # else a loop has ended here
                self._run.conclude()

    async def note_ending(self, branch: BranchRun) -> None:
        run, self._run, replica = self._run, None, branch.replica
        visits = run.visits if run else [Visit(way_of(branch.branch))]
        visit = visits[0]
        visit.service, visit.is_load = branch.branch.task.service, bool(branch.branch.visits)
        visit.url = replica.page.url if replica.has_page else branch.branch.url
        visit.is_rendered = replica.has_page and replica.is_rendered
        visit.failures += (fault.cause for fault in branch.harvest.failures)
        if self._variant.origins[branch.branch.task.steps] is None and not visit.failures:
            return  # it has only led to the first page
        self.survey.visits |= {each.way: each for each in visits}
        if self._written:
            for each in visits:
                each.steps = None
                self.survey.difference = self.survey.difference or self._written.visits[each.way].difference(each)
        elif visit.is_rendered:
            visit.replies = await _data_replies(replica, branch.branch.position.trail)
            if visit.is_load and replica.first_document:
                visit.served = documents.read(replica.first_document.reply)


async def _data_replies(replica: Replica, since: str | None) -> list[DataReply]:
    moves = await replica.store.moves(replica.rendering.trail)
    keys, origin = [key for key, _ in moves], origin_of(replica.page.url)
    replies = {}
    for _, move in moves[keys.index(since) + 1 :] if since in keys else moves:
        for each in move.exchanges:
            is_data = each.purpose == Purpose.DATA.value and each.method == "GET" and each.status == 200
            if is_data and origin_of(each.url) == origin:
                with suppress(ValueError):
                    replies[each.url] = DataReply(each.url, parse_json((await replica.store.get(each.body)).decode()))
    return list(replies.values())
