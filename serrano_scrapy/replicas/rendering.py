"""A replica's side in the browser: makes moves on a tab, and writes them into the trail."""

from base64 import b64decode
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from serrano_scrapy.browser.lost import BrowserLost
from serrano_scrapy.browser.messages import SnapshotOrder
from serrano_scrapy.browser.screenshots import screenshot
from serrano_scrapy.dom.locator import Locator
from serrano_scrapy.errors import PageError
from serrano_scrapy.replay.recording import Recording
from serrano_scrapy.replay.replayer import Replayer
from serrano_scrapy.replay.sent import Sent
from serrano_scrapy.replay.sources import Sources
from serrano_scrapy.replicas.browsing import Browsing
from serrano_scrapy.state.event import Event
from serrano_scrapy.state.incidents import Incident, Incidents
from serrano_scrapy.state.trail import Move, Visitor
from serrano_scrapy.web.documents import Download
from serrano_scrapy.web.http import Reply, digest, origin_of

if TYPE_CHECKING:
    from serrano_scrapy.browser.settling import Steady
    from serrano_scrapy.browser.tab import Tab


TRIES = 3  # of a move whose tab or browser dies


@dataclass
class Moved:
    steady: Steady
    recording: Recording

    @property
    def download(self) -> Download | None:
        """One that the page made itself, or that a request brought."""
        made = self.steady.download
        if made and "body" in made:
            return Download(made["name"], made["type"], b64decode(made["body"]))
        return self.recording.download


class Rendering:
    """The tab is only a cache of `trail`: when it is lost, another is brought to the same state."""

    def __init__(self, browsing: Browsing, sources: Sources, sent: Sent) -> None:
        self.trail: str | None = None
        self.tab: Tab | None = None
        self.owns_session = False  # the server has sent its document for this tab, and no replay came between
        self.incidents = Incidents() if browsing.options.is_traced else None
        self._is_inherited = True  # no move has been made yet, so any tab is the parent's
        self._browsing, self._sources, self._store, self._sent = browsing, sources, sources.store, sent

    def note(self, kind: Incident, text: str) -> None:
        if self.incidents:
            self.incidents.note(kind, text)

    def release(self) -> None:
        if self.tab:
            assert self._browsing.started
            self._distrust_trials()
            self._browsing.started.give_back(self.tab)
            self.tab = None

    def hand_over(self, heir: Rendering) -> None:
        heir.tab, heir.owns_session, self.tab = self.tab, self.owns_session, None

    async def forget_waits(self, trail: str | None) -> None:
        """Since `trail`, if they have brought nothing. Else each replica would have to wait as long."""
        key = self.trail
        while key and key != trail:
            move = await self._store.move(key)
            if not move.event or not move.event.is_wait or move.exchanges:
                return
            key = move.parent
        if key and self.tab and self.tab.state == self.trail:
            self.trail = self.tab.state = key

    async def load(self, document: Reply, referer: str, visitor: Visitor, order: SnapshotOrder) -> Moved:
        async def load(tab: Tab) -> Moved:
            recording = self._recording(paced=False)
            recording.checkpoint = visitor.cookies, referer
            return await self._record(tab, Move([]), recording, tab.load(document, referer, visitor, order))

        self.trail = None
        return await self._on_tab(load)

    async def perform(self, event: Event, order: SnapshotOrder, as_sent: bool) -> Moved:
        """`as_sent`: a document that the event leads to is not to be shown in the tab."""
        self._distrust_trials()
        if event.type != "PASS":
            self._sent.lineage = event.after(self._sent.lineage)

        async def perform(tab: Tab) -> Moved:
            lineage = self._sent.lineage
            async with self._present(event, tab.requests.page_url) as present:
                present = self._sent.presents.setdefault(lineage, present) if present else None
                # The lineage keeps siblings, which start from one state, from drawing the same random numbers.
                move = Move([], self.trail, event, seed=digest(lineage.encode()), present=present)
                recording = self._recording(paced=True)
                recording.as_sent = as_sent
                return await self._record(tab, move, recording, tab.perform(move, order))

        return await self._on_tab(perform, clicks=event.type == "ONCLICK")

    async def only_loads(self, link: Locator, url: str) -> bool:
        """Tries a click on the link, unless the site's links have not been worth it."""
        lessons, origin = self._browsing.lessons, origin_of(url)
        if self._browsing.options.images or not lessons.is_worth_trying_links(origin):
            return False
        is_plain = await self._on_tab(lambda tab: tab.supervise(tab.try_link(link, url)))
        lessons.note_link(origin, is_plain)
        self._browsing.count("links/plain" if is_plain else "links/handled")
        self.note(Incident.TRIED_LINK, f"{url} {'only loads its page' if is_plain else 'is handled by a script'}")
        if not is_plain:
            self._distrust_trials()
        return is_plain

    def _distrust_trials(self) -> None:
        if self.tab and self.tab.is_tried:
            self.tab.state = None

    async def ask(self, frames: list[Locator], method: str, *arguments: Any) -> Any:
        return await self._on_tab(lambda tab: tab.supervise(tab.ask(frames, method, *arguments)))

    async def screenshot(self) -> bytes:
        return await self._on_tab(lambda tab: tab.supervise(screenshot(tab)))

    async def visitor(self) -> Visitor:
        return await self._on_tab(lambda tab: tab.supervise(tab.visitor()))

    async def _on_tab[T](self, work: Callable[[Tab], Awaitable[T]], clicks: bool = False) -> T:
        if self.incidents:
            self.incidents.used_browser = True
        tries = 0
        while True:
            try:
                return await work(await self._restored(clicks))
            except BrowserLost:
                self.release()
                if (tries := tries + 1) == TRIES:
                    raise
                self._browsing.count("browser/retries")
                self.note(Incident.SECOND_TRY, "the tab or the browser was lost")
                await self._browsing.pool.check()

    def _present(self, event: Event, page_url: str) -> AbstractAsyncContextManager[int | None]:
        return nullcontext() if event.is_wait else self._sources.network.present(page_url)

    def _recording(self, paced: bool) -> Recording:
        return Recording(self._sources, self._sent, paced)

    async def _record(self, tab: Tab, move: Move, recording: Recording, work: Coroutine[None, None, Steady]) -> Moved:
        tab.state, tab.tripped_over = None, ""
        steady = await self._supervise(tab, recording, work)
        if recording.checkpoint:
            cookies, referer = recording.checkpoint
            storage = {origin: held for origin, held in (tab.storage | steady.born).items() if any(held.values())}
            move = Move(
                recording.exchanges, visitor=self._store.put_visitor(Visitor(cookies, storage)), referer=referer
            )
            self.owns_session = True
            tab.count_document()
            if tab.windows.has_openers:
                await tab.supervise(tab.windows.close_openers())
        else:
            loaded = steady.news.get("loaded") or steady.frames or any(e.purpose != "data" for e in recording.exchanges)
            take = steady.news.get("take")
            if take and recording.withheld:
                take["imitable"] = False
            move = replace(move, exchanges=recording.exchanges, loaded_nothing=not loaded, take=take)
        if steady.news.get("farAhead"):
            self._browsing.count("events/ahead")
        move.channels, move.live = steady.channels, steady.news.get("usedChannel", False)
        self.trail = tab.state = self._store.put_move(move)
        self._sent.counts.update(recording.counts)
        self._sent.replies.clear()
        return Moved(steady, recording)

    async def _supervise(self, tab: Tab, recording: Recording, work: Coroutine[None, None, Steady]) -> Steady:
        tab.on_script_error = partial(self.note, Incident.SCRIPT_ERROR) if self.incidents else None
        try:
            steady = await tab.supervise(work, recording)
        except PageError as error:
            # A page that never comes to rest is often asking a broken server again and again.
            broken = next(
                (each for each in recording.failures.by_key.values() if each.is_breakdown and each.is_own), None
            )
            raise broken.error if broken and type(error) is PageError else error from None
        finally:
            tab.on_script_error = None  # a replay would only repeat them
            if self.incidents:
                for failure in recording.failure_texts():
                    self.note(Incident.FAILED_REQUEST, failure)
        recording.failures.forget_transport(steady.channels)
        for each in recording.failures.by_key.values():
            if each.ask.url == tab.tripped_over:
                raise PageError(f"{each.error}, which the page did not handle (see HTTPERROR_ALLOWED_CODES)")
        return steady

    async def _restored(self, click_follows: bool) -> Tab:
        if self.tab and self.tab.is_worn and self._is_inherited:
            self.release()  # else a long listing would keep one tab for ever
        self._is_inherited = False
        if self.tab and (not self.trail or self.tab.state == self.trail):
            return self.tab
        moves = await self._store.moves(self.trail)
        keys = [key for key, _ in moves]
        self.tab = tab = self.tab or await self._browsing.pool.take(keys)
        self.owns_session = False
        if self._store.is_second_try:
            tab.state = None  # what it holds is of the old session
        if tab.state != self.trail and moves:
            replayer = Replayer(tab, self._sources, self._browsing.discerning, self._browsing.count)
            await replayer.catch_up(moves, click_follows)
            if self._store.is_second_try:
                await tab.supervise(self._renew_cookies(tab))
        return tab

    async def _renew_cookies(self, tab: Tab) -> None:
        """The recorded replies have set the old ones again."""
        if cookies := self._store.renewed(await tab.cookies()):
            await tab.set_cookies(cookies)
