"""What the replicas of one crawl share."""

from collections.abc import Callable
from dataclasses import dataclass, field

from scrapy.settings import Settings

from serrano_scrapy.browser.options import BrowserOptions
from serrano_scrapy.errors import Stopped
from serrano_scrapy.replay.assets import Assets
from serrano_scrapy.replicas.lessons import Lessons
from serrano_scrapy.replicas.live_sessions import LiveSteps
from serrano_scrapy.state.secrets import Secrets
from serrano_scrapy.state.sessions import Renewals
from serrano_scrapy.web.http import Network
lazy from serrano_scrapy.browser.launch import Launcher
lazy from serrano_scrapy.browser.pool import Pool

type _LazyPool = Pool  # a dataclass reads its annotations, which would set off the import


@dataclass
class Browsing:
    settings: Settings  # for scrapy-playwright's launch settings
    options: BrowserOptions
    network: Network
    secrets: Secrets
    count: Callable[[str], None]
    assets: Assets = field(default_factory=Assets)
    renewals: Renewals = field(default_factory=Renewals)
    live_steps: LiveSteps = field(default_factory=LiveSteps)
    lessons: Lessons = field(default_factory=Lessons)
    discerning: set[str] = field(default_factory=set)  # origins whose pages have told a shortcut from the real thing
    started: _LazyPool | None = None
    stopped: bool = False

    @property
    def pool(self) -> Pool:
        """A crawl that needs no browser does not even import Playwright."""
        if self.stopped:
            raise Stopped
        if not self.started:
            self.started = Pool(lambda: Launcher(self.settings, self.options), self.options, self.count)
        return self.started

    def stop(self) -> None:
        self.stopped = True
        if self.started:
            self.started.stop()

    async def close(self) -> None:
        self.stop()
        if self.started:
            await self.started.close()
