"""The pages that the user has been to, as replicas of the crawl's own engine."""

from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass

from serrano_scrapy.errors import PageError, SetupError
from serrano_scrapy.net.login import first_visitor
from serrano_scrapy.playground.memory import RememberingNetwork
from serrano_scrapy.replicas.browsing import Browsing
from serrano_scrapy.replicas.replica import Needs, Replica
from serrano_scrapy.state.branch import Branch
from serrano_scrapy.state.event import visit
from serrano_scrapy.state.trail import Position, Store

KEPT_PAGES = 40


@dataclass
class _Reached:
    replica: Replica
    position: Position


class Stage:
    """Holds no tab between uses, so it works with any limit on tabs. One caller uses it at a time."""

    def __init__(self, browsing: Browsing, arguments: Mapping[str, str], locate: Callable[[str], str]) -> None:
        self.network = RememberingNetwork(browsing.network)
        self.timeout = browsing.options.timeout
        self._browsing, self._locate, self._store = browsing, locate, Store()
        self._visitor = self._store.put_visitor(first_visitor(browsing.settings, arguments))
        self._arrivals: dict[object, _Reached] = {}

    def seed(self, url: str) -> Branch:
        if not url:
            return Branch(Position(visitor=self._visitor), None)
        try:
            return Branch(Position(visitor=self._visitor), visit(self._locate(url)))
        except SetupError as error:
            raise PageError(str(error)) from None

    @asynccontextmanager
    async def replica(self, branch: Branch, render: str = "always", changes: bool = True) -> AsyncIterator[Replica]:
        """The branch's page. Unless the caller `changes` it, that is the same snapshot each time, at no cost."""
        # "auto" gives the same items with a browser as without, and a picture needs one.
        render = "never" if render == "never" else "always"
        position, lineage = branch.position, branch.lineage
        if branch.event:
            arrival = await self._arrive(branch, render)
            position, lineage = arrival.position, arrival.replica.lineage
        is_shared = branch.event and not changes
        replica = arrival.replica if is_shared else self._new(lineage, render)
        with replica:
            if not is_shared:
                await replica.start(position, None)
            yield replica

    async def _arrive(self, branch: Branch, render: str) -> _Reached:
        assert branch.event
        after = branch.event.after(branch.lineage)
        key = after, branch.position.url, render
        arrival = self._arrivals.pop(key, None)
        if not arrival:
            # A replica adds an event to its lineage by itself, but not a page load.
            with self._new(after if branch.visits else branch.lineage, render) as replica:
                await replica.start(branch.position, branch.event)
                arrival = _Reached(replica, await replica.position(None))
            if self.network.withheld:
                raise PageError("the page has not been loaded yet")
        self._arrivals[key] = arrival
        if len(self._arrivals) > KEPT_PAGES:
            del self._arrivals[next(iter(self._arrivals))]
        return arrival

    def _new(self, lineage: str, render: str) -> Replica:
        return Replica(self._browsing, Needs(render, layout=True), self._store, lineage, self.network)
