"""One branch's own copy of the browser: gets to its page, and acts on it."""

from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import replace
from typing import Any, Self

from serrano_scrapy.boded.replica import AfterRound, Blame, Impression
from serrano_scrapy.dom.locator import Locator
from serrano_scrapy.dom.page import Element, Page
from serrano_scrapy.errors import PageError
from serrano_scrapy.replay.sent import Sent
from serrano_scrapy.replicas import anew, loops
from serrano_scrapy.replicas.browsing import Browsing
from serrano_scrapy.replicas.doubts import Doubts
from serrano_scrapy.replicas.events import Pinning
from serrano_scrapy.replicas.live_sessions import SessionGuard
from serrano_scrapy.replicas.plain import Departure, Unrendered
from serrano_scrapy.replicas.rendering import Moved
from serrano_scrapy.replicas.viewer import Needs, Viewer
from serrano_scrapy.state.branch import BLANK
from serrano_scrapy.state.event import Event
from serrano_scrapy.state.incidents import Incident
from serrano_scrapy.state.trail import JsonReply, Move, Position, Store, Visitor
from serrano_scrapy.web import documents
from serrano_scrapy.web.channels import is_transport
from serrano_scrapy.web.http import (
    STAMP,
    Ask,
    HttpStatusError,
    Network,
    Reply,
    new_stamp,
    without_fragment,
)


class Replica(Viewer):
    """Use it in a `with` block, at whose end its tab goes back to the pool unless it was handed over."""

    def __init__(
        self,
        browsing: Browsing,
        needs: Needs,
        store: Store | None = None,
        lineage: str = "",
        network: Network | None = None,
    ) -> None:
        self.guard = SessionGuard(browsing.live_steps, needs.step)
        super().__init__(browsing, needs, store or Store(), Sent(lineage), network or browsing.network)
        self.sent.renewals = browsing.renewals
        self.sent.before_write = lambda: self.guard.before_write(self.rendering.owns_session)
        self.doubts = Doubts(browsing.lessons, self.guard, self._wait_on_the_off_chance)
        self.page_before: Page | None = None
        self.was_cut_short = False  # the last repeating event reached its limit, and could have gone on
        self._result: Any = None  # of the last code
        self._visiting: Visitor | None = None
        self._has_had_its_event = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        """If it is used again, it takes another tab."""
        self.guard.close()
        if self.rendering.tab:
            self.sent.abandon()
        self.rendering.release()

    def hand_over(self, heir: Replica) -> None:
        heir.sent.readings = self.sent.readings
        self.rendering.hand_over(heir.rendering)

    @property
    def live_trail(self) -> str | None:
        """The trail that its tab stands at the end of. An heir can go on from there without a replay."""
        tab = self.rendering.tab
        return tab.state if tab and not tab.is_tried else None

    @property
    def lineage(self) -> str:
        return self.sent.lineage

    # Getting there

    async def first_request(self, position: Position, event: Event) -> Ask:
        """For a branch that starts with a page load. Its reply goes to `start`."""
        self._visiting = await self.store.visitor(position.visitor)
        return self._plain.ask(str(event.visits), Departure(position.url, event.referrer_policy), self._visiting)

    async def start(self, position: Position, event: Event | None, reply: Reply | None = None) -> None:
        if event and (url := event.visits):
            visitor = self._visiting or await self.store.visitor(position.visitor)
            if left := await self._visit(url, Departure(position.url, event.referrer_policy), visitor, reply):
                nothing = Unrendered(Reply(url, 200, [], b""), "", left)
                await (self.start(position, None) if position.trail else self._read(nothing))
                self._stay(left)
            await self.come_to_rest()
            return
        if not position.trail:  # a script without a first URL
            blank = Reply(BLANK, 200, [("Content-Type", "text/html")], b"")
            await self._read(Unrendered(blank, "", await self.store.visitor(position.visitor)))
            return
        move = await self.store.move(position.trail)
        self.frames = position.frames
        if move.rendered:
            event = await self._resume(position, move, event)
        else:
            document = replace(await self.store.reply(move.exchanges[0]), url=position.url)
            await self._read(
                Unrendered(document, move.referer, await self.store.visitor(move.visitor)), may_render=False
            )
        if event:
            await self.perform(event)
            self._has_had_its_event = True
        elif self.is_rendered:
            await self._snapshots.take(self.rendering)

    async def _resume(self, position: Position, last: Move, event: Event | None) -> Event | None:
        """Stands where the parent's tab stood: in that tab, in a replay, or in a live session of its own."""
        rendering = self.rendering
        rendering.trail = position.trail
        if not (last.channels or self.guard.is_live):
            return event
        if self.guard.would_wait:
            rendering.release()  # the branch on trial may need the tab
        trail = [move for _, move in await self.store.moves(position.trail)]
        is_heir = rendering.owns_session and rendering.tab is not None
        if await self.guard.needs_new_session(trail, is_heir):
            rendering.note(Incident.OWN_SESSION, "the page's content may come over a connection that cannot be shared")
            await anew.load_anew(self, trail)
            self.frames = position.frames
        elif not (is_heir or any(move.event and move.event.is_wait for move in trail)):
            return event
        self.doubts.channels = self.doubts.channels or last.channels
        await self._snapshots.take(self.rendering)
        if event:
            event = event if is_heir else await anew.when_ready(self, event)
            self.page_before = self.page
        return event

    def verify_session(self) -> None:
        """Raises NeedsOwnSession or PageError if the replica may have shared a live session with another."""
        posts = [post for post in self.sent.posts if not is_transport(post.url, self.doubts.channels)]
        self.guard.verify(self.rendering.owns_session, has_written=bool(posts))

    async def show(self, reply: Reply, referer: str, visitor: Visitor) -> None:
        """Starts from a document that has been fetched already."""
        if not reply.header(STAMP):
            reply = replace(reply, headers=[*reply.headers, (STAMP, new_stamp())])
        await self._read(Unrendered(reply, referer, visitor))
        await self.come_to_rest()

    async def decide(self, needs_browser: bool) -> None:
        if needs_browser and self._unrendered:
            self.render = "auto"
            await self._read(self._unrendered)
            await self.come_to_rest()
        elif not self.is_provisional and self.render == "if-needed":
            self.render = "auto"  # for what its steps go on to

    async def come_to_rest(self) -> None:
        """An error page may move on by itself, so it is judged by where it ends."""

        async def has_moved_on() -> Impression:
            return Impression(self._shows_error)

        await self.follow_refresh(self.browsing.options.horizon if self._shows_error else 0)
        if self._shows_error:
            await self.doubts.look_twice(has_moved_on, Blame.NONE)
        if self._shows_error:
            raise HttpStatusError(self._document, is_page=True)

    async def follow_refresh(self, waited: float = 0) -> bool:
        """A refresh to the same URL is endless work: only a WAIT lets it happen."""
        followed = False
        for _ in range(self.browsing.options.max_redirects + 1):
            header = "" if self.frames else self._document.header("Refresh")
            refresh = self.page.refresh or documents.refresh(header, self.page.url)
            if not refresh:
                return followed
            seconds, url = refresh
            if without_fragment(url) == without_fragment(self.page.url):
                if followed or waited < max(seconds, 1):
                    return followed
            elif seconds > max(self.browsing.options.horizon, waited):
                return followed
            await self.move(self._pinning().url(url, reload=True))
            followed, waited = True, 0
            if self.download:
                return True
        raise PageError("the page refreshes from one URL to another without end")

    # Acting

    async def pin(self, event: Event, here: bool = False) -> Event:
        """As plain data: for this replica if `here`, else for any."""
        read_from = None if event.element is None else self._snapshots.holding(event.element)
        pinned = await self._pinning().event(event, read_from, here)
        if pinned.secret:
            self.browsing.secrets.typed_as_password(str(event.value))
        if self.doubts.channels and not pinned.visits:
            return replace(pinned, sight=anew.sight_of(self.snapshot))
        return pinned

    def _pinning(self) -> Pinning:
        rendering = self.rendering if self.is_rendered else None
        may_try = not self.doubts.channels  # what a handler tells a socket or a worker cannot be held back
        return Pinning(self.snapshot, self.frames, rendering, self.render != "never", self._sent_document, may_try)

    async def act(self, event: Event) -> None:
        await self.perform(await self.pin(event, here=True))

    async def evaluate(self, code: Event) -> Any:
        await self.act(code)
        return self._result

    async def perform(self, event: Event) -> None:
        await self.move(event)
        await self.come_to_rest()

    def repeat(
        self,
        next_event: Callable[[], Awaitable[Event | None]],
        limit: int | None,
        stepwise: bool,
        after_round: AfterRound,
    ) -> AsyncIterator[None]:
        return loops.repeat(self, next_event, limit, stepwise, after_round)

    async def wait(self, is_met: Callable[[], Awaitable[bool]], seconds: float | None) -> bool:
        return await loops.wait(self, is_met, seconds)

    async def _wait_on_the_off_chance(self, is_met: Callable[[], Awaitable[bool]], seconds: float) -> bool:
        trail, self._keys = self.rendering.trail, {}
        if not (helped := await self.wait(is_met, seconds)):
            await self.rendering.forget_waits(trail)
        outcome = "more came" if helped else f"nothing more came in {seconds:g} s"
        self.rendering.note(Incident.SECOND_LOOK, f"the page seemed unfinished, and {outcome}")
        return helped

    @property
    def is_in_doubt(self) -> bool:
        return bool(self.doubts)

    async def look_twice(self, look: Callable[[], Awaitable[Impression]], blame: Blame) -> None:
        await self.doubts.look_twice(look, blame)

    async def enter_frame(self, element: Element) -> None:
        if element.tag not in ("iframe", "frame"):
            raise PageError(f"FRAME matched a <{element.tag}>, which is no frame")
        if not self.is_rendered and self.render == "never":
            raise PageError('FRAME needs a browser, and the service has render="never"')
        await self._into_browser()
        if failure := self._failed_frames.get(without_fragment(self.page.absolute(element.get("src", "")))):
            raise PageError(failure)
        self.frames = [*self.frames, self.snapshot.locator(element)]
        self._keys["outside"] = self.rendering.trail
        await self._snapshots.take(self.rendering)

    async def leave_frame(self, depth: int) -> None:
        """Back to the document that is `depth` frames down."""
        untouched = len(self.frames) == depth + 1 and self._keys.get("outside") == self.rendering.trail
        self.frames = self.frames[:depth]
        if not untouched and self.is_rendered:
            await self._snapshots.take(self.rendering)

    async def move(self, event: Event, lazily: bool = False) -> Moved | None:
        if url := event.visits:
            if left := await self._visit(url, Departure(self.page.url, event.referrer_policy), await self.visitor()):
                self._stay(left)
            return None
        if event.type == "URL" and self._unrendered:
            document = self._unrendered._replace(reply=replace(self._unrendered.reply, url=str(event.value)))
            await self._read(document, may_render=False)
            return None
        await self._into_browser()
        if not (event.is_wait or self.sent.may_post_to):
            if self._has_had_its_event:
                self.guard.close()  # its trial is over
            self.guard.note_event()
        order = self._snapshots.order(unless_unchanged=event.type == "PASS", lazily=lazily)
        moved = await self.rendering.perform(event, order, as_sent=self.render in ("never", "if-needed"))
        await self._take(moved, order, event)
        if self.guard.is_live and self.rendering.owns_session:
            self.guard.close()  # the trial has its verdict, and no sibling can disturb this session
        if event.code:
            self._result = await loops.code_result(self)
        return moved

    # Reading

    def locator(self, element: Element) -> Locator | None:
        return self.snapshot.locator(element) if self.snapshot.holds(element) else None

    def find(self, locator: Locator) -> Element:
        element = self.snapshot.locators.find(locator)
        if element is None:
            raise PageError(f"the replica has no <{locator['tag']}> like the one that was read")
        return element

    async def current(self, element: Element) -> Element:
        return await self._snapshots.current(element, self.rendering if self.is_rendered else None)

    async def screenshot(self) -> bytes:
        if not self.is_rendered and (self.render == "never" or self.page.is_xml):
            raise PageError('screenshot() needs a browser, and the page is XML or the service has render="never"')
        await self._into_browser()
        return await self.rendering.screenshot()

    def json_replies(self, matches: Callable[[str], object]) -> AsyncIterator[JsonReply]:
        return self.store.json_replies(self.rendering.trail, matches)
