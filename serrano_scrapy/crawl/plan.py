"""What a generic spider has loaded: the seeds of its job, and what to do with each page."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass

from scrapy.http import Response

from serrano_scrapy.boded.replica import AnyReplica
from serrano_scrapy.dom.page import Page
from serrano_scrapy.replicas.viewer import Needs
from serrano_scrapy.state.branch import Branch, Harvest

type Claim = Callable[[str], Awaitable[bool]]  # whether this branch is the first in the job to ask for a key


@dataclass
class Arrival:
    """A branch that has its page."""

    branch: Branch
    replica: AnyReplica
    response: Response | None  # once Scrapy has one
    harvest: Harvest
    claim: Claim


class Plan(ABC):
    identity: dict[str, str]  # the texts of the user's files by label, which tell one job from another
    columns: Sequence[str] = ()  # of the items, as far as they are known, for CSV
    name = ""  # that BODED_SEEN knows it by; without one it has no use for that
    keeps_pages = False  # it has a once="ever"
    login_place = ""  # the FILE:LINE of the steps that log in
    makes_queries = True  # its items may hold Serrano queries, which can fail in the pipeline

    @abstractmethod
    def seeds(self) -> Iterable[Branch]: ...

    @abstractmethod
    def needs(self, branch: Branch) -> Needs: ...

    @abstractmethod
    def place(self, branch: Branch) -> str:
        """The FILE:LINE that a failure to reach the branch's page is put down to."""

    async def is_wanted(self, branch: Branch, claim: Claim) -> bool:
        """Asked before the branch's request is sent."""
        return True

    async def needs_browser(self, arrival: Arrival) -> bool:
        """Asked of a page that is to be rendered only if it lacks something."""
        return True

    def is_logged_out(self, page: Page) -> bool:
        return False

    async def log_in(self, arrival: Arrival) -> None:
        """On a page that `is_logged_out`."""
        raise NotImplementedError

    @abstractmethod
    async def run(self, arrival: Arrival) -> None:
        """Fills the harvest."""

    def advice(self) -> str:
        """The very last line of a crawl that has gone well."""
        return ""

    def remarks(self, marks: set[str]) -> Iterable[str]:
        """Warnings for the crawl's last lines."""
        return ()
