"""What a trace keeps of a crawl. All of it is bounded."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from serrano_scrapy.dom.page import Page
from serrano_scrapy.state.branch import Tally

MAX_BRANCHES = 1000
MAX_FAILED = 200  # beyond those
MAX_EVIDENCE = 20


@dataclass
class Evidence:
    """How a failed branch's page was."""

    page: Page | None = None
    screenshot: bytes | None = None
    remark: str = ""
    masked: set[str] = field(default_factory=set)  # the secrets that were known when the screenshot was taken


@dataclass
class TracedBranch:
    id: str
    parent: str | None
    service: str
    url: str
    event: str
    rendered: bool
    items: int
    steps: dict[int, Tally]
    failures: list[str]
    evidence: Evidence | None = None


@dataclass
class Trace:
    nodes: list[TracedBranch] = field(default_factory=list)
    totals: defaultdict[int, Tally] = field(default_factory=lambda: defaultdict(Tally))
    counts: Counter[str] = field(default_factory=Counter)
    rendered: Counter[str] = field(default_factory=Counter)  # pages in a browser, by service
    pages: Counter[str] = field(default_factory=Counter)
    browser_needs: dict[str, str] = field(default_factory=dict)  # why a service needs one

    @property
    def wants_evidence(self) -> bool:
        return self.counts["failed"] < MAX_EVIDENCE

    def add(self, node: TracedBranch) -> None:
        self.counts.update(branches=1, items=node.items, failed=bool(node.failures))
        self.pages[node.service] += 1
        self.rendered[node.service] += node.rendered
        for number, tally in node.steps.items():
            total = self.totals[number]
            total.runs += tally.runs
            total.matches += tally.matches
            total.seconds += tally.seconds
        if len(self.nodes) < MAX_BRANCHES + MAX_FAILED * bool(node.failures):
            self.nodes.append(node)
