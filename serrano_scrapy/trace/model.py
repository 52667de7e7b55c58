"""What a trace keeps of a crawl. All of it is bounded."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime

from serrano_scrapy.dom.page import Page
from serrano_scrapy.state.branch import Caption, Tally
from serrano_scrapy.state.incidents import Incident, Incidents

MAX_BRANCHES = 1000
MAX_BEYOND = 200  # of the failed ones after those, and of the empty ones
MAX_EVIDENCE = 20  # of each of these too


def now() -> datetime:
    return datetime.now().astimezone()


@dataclass
class Evidence:
    """How the page was, of a branch that failed or gave nothing."""

    page: Page | None = None
    screenshot: bytes | None = None
    remark: str = ""
    masked: set[str] = field(default_factory=set)  # the secrets that were known when the screenshot was taken


@dataclass
class TracedBranch:
    id: str
    parent: str | None
    service: str
    url: str  # where it ended
    link: str  # that it followed, if any
    event: str  # how it came about
    caption: Caption
    variables: dict[str, str]  # that it started with
    has_page: bool
    items: int
    steps: dict[int, Tally]
    incidents: Incidents
    failures: list[str]
    emptiness: str  # why it gave nothing, if it did and has not failed
    evidence: Evidence | None = None

    @property
    def outcome(self) -> str:
        return "failed" if self.failures else "empty" if self.emptiness else "fine"


@dataclass
class BrowserUse:
    """Of one service."""

    branches: int = 0
    in_browser: int = 0
    spared: int = 0  # pages that render="if-needed" would have read as they were sent, with the same results
    need: str = ""  # why the first of the others needed the browser
    harm: str = ""  # what render="if-needed" would have got wrong


@dataclass
class Trace:
    began: datetime = field(default_factory=now)
    ended: datetime = field(default_factory=now)
    stop: str = ""  # why, if the crawl was stopped
    nodes: list[TracedBranch] = field(default_factory=list)
    totals: defaultdict[int, Tally] = field(default_factory=lambda: defaultdict(Tally))
    items: int = 0
    outcomes: Counter[str] = field(default_factory=Counter)
    incidents: Counter[Incident] = field(default_factory=Counter)
    browser_use: defaultdict[str, BrowserUse] = field(default_factory=lambda: defaultdict(BrowserUse))
    _beyond: Counter[str] = field(default_factory=Counter)

    def wants_evidence(self, outcome: str) -> bool:
        return outcome != "fine" and self.outcomes[outcome] < MAX_EVIDENCE

    def has_room_for(self, node: TracedBranch) -> bool:
        return len(self.nodes) < MAX_BRANCHES or (node.outcome != "fine" and self._beyond[node.outcome] < MAX_BEYOND)

    def add(self, node: TracedBranch) -> None:
        self.items += node.items
        self.outcomes[node.outcome] += 1
        self.incidents += node.incidents.counts
        use = self.browser_use[node.service]
        use.branches += 1
        use.in_browser += node.incidents.used_browser
        for number, tally in node.steps.items():
            total = self.totals[number]
            total.runs += tally.runs
            total.matches += tally.matches
            total.seconds += tally.seconds
        if self.has_room_for(node):
            self._beyond[node.outcome] += len(self.nodes) >= MAX_BRANCHES
            self.nodes.append(node)
