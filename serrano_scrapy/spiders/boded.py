"""The spider that runs a BODED script."""

from serrano_scrapy.crawl.plan import Plan
from serrano_scrapy.crawl.runner import JobRunner
from serrano_scrapy.errors import SetupError
from serrano_scrapy.project.files import find_file
from serrano_scrapy.spiders.base import JobSpider
from serrano_scrapy.spiders.script_plan import ScriptPlan


class BodedSpider(JobSpider):
    """``scrapy crawl boded -a script=NAME``, or a subclass that sets `name` and `script`."""

    name = "boded"
    script: str | None = None

    async def load_plan(self, runner: JobRunner) -> Plan:
        if not (name := self.script or self.arguments.get("script")):
            raise SetupError("name a script: scrapy crawl boded -a script=FILE")
        plan = ScriptPlan(runner, find_file(name, ".xml", self.settings))
        await plan.load()
        return plan
