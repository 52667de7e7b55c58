"""One branch's page. It stays on plain HTTP while nothing in it can run, and moves into a tab when something can."""

from collections import defaultdict, deque
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import replace
from typing import Any, NamedTuple, Self
from uuid import uuid4

from serrano_scrapy.boded.replica import AfterRound, Blame, Impression
from serrano_scrapy.browser.messages import News, SnapshotOrder
from serrano_scrapy.dom.locator import Locator
from serrano_scrapy.dom.page import Element, Page
from serrano_scrapy.dom.snapshot import Snapshot
from serrano_scrapy.errors import PageError
from serrano_scrapy.replay.sent import Sent, exchange_of
from serrano_scrapy.replay.sources import Sources
from serrano_scrapy.replicas import anew, loops
from serrano_scrapy.replicas.browsing import Browsing
from serrano_scrapy.replicas.doubts import Doubts
from serrano_scrapy.replicas.events import Pinning
from serrano_scrapy.replicas.live_sessions import SessionGuard
from serrano_scrapy.replicas.plain import Departure, PlainLoader, Unrendered
from serrano_scrapy.replicas.rendering import Moved, Rendering
from serrano_scrapy.state.branch import BLANK
from serrano_scrapy.state.event import Event
from serrano_scrapy.state.trail import JsonReply, Move, Position, Store, Visitor
from serrano_scrapy.web import documents
from serrano_scrapy.web.channels import is_transport
from serrano_scrapy.web.documents import DocumentKind, Download, kind_of
from serrano_scrapy.web.http import (
    STAMP,
    Ask,
    HttpStatusError,
    Network,
    Purpose,
    Reply,
    new_stamp,
    without_fragment,
)
from serrano_scrapy.web.policies import referrer_policy

KEPT_SNAPSHOTS = 8  # as in page/tree/snapshots.js


class Needs(NamedTuple):
    """What the steps need of their page."""

    render: str = "auto"  # or "always", "if-needed" or "never"
    layout: bool = False  # snapshots say what is hidden
    optional: bool = False  # a 404 or 410 is final, whatever its page would do
    step: str = ""  # the place of the step that made the branch, if siblings start from the same page


class Replica:
    """Use it in a `with` block, at whose end its tab goes back to the pool unless it was handed over."""

    def __init__(
        self,
        browsing: Browsing,
        needs: Needs,
        store: Store | None = None,
        lineage: str = "",
        network: Network | None = None,
    ) -> None:
        network = network or browsing.network
        self.store, self.sent = store or Store(), Sent(lineage)
        self.rendering = Rendering(browsing, Sources(network, browsing.assets, self.store), self.sent)
        self.render, self.layout, self._optional, step = needs
        self.guard = SessionGuard(browsing.live_steps, step)
        self.sent.renewals = browsing.renewals
        self.sent.before_write = lambda: self.guard.before_write(self.rendering.owns_session)
        self.page_before: Page | None = None
        self.frames: list[Locator] = []
        self.download: Download | None = None
        self.stayed = False  # the last event led to a URL that gave no page
        self.was_cut_short = False  # the last repeating event reached its limit, and could have gone on
        self._result: Any = None  # of the last code
        self.doubts = Doubts(browsing.lessons, self.guard, self._wait_on_the_off_chance)
        self.first_document: Unrendered | None = None  # as it was sent, for a trace
        self.browsing, self._network = browsing, network
        self._plain = PlainLoader(network, self.sent, browsing.options.max_redirects)
        self._unrendered: Unrendered | None = None
        self._snapshots: defaultdict[int, deque[Snapshot]] = defaultdict(
            lambda: deque(maxlen=KEPT_SNAPSHOTS)
        )  # by frame depth
        self._keys: dict[str, str | None] = {}  # of the present trail and visitor, once they are in the store
        self._failed_frames: dict[str, str] = {}
        self._document = Reply("", 200, [], b"")  # of the window
        self._visiting: Visitor | None = None
        self._has_had_its_event = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        """If it is used again, it takes another tab."""
        self.guard.close()
        self.rendering.release()

    def hand_over(self, heir: Replica) -> None:
        self.rendering.hand_over(heir.rendering)

    @property
    def live_trail(self) -> str | None:
        """The trail that its tab stands at the end of. An heir can go on from there without a replay."""
        tab = self.rendering.tab
        return tab.state if tab and not tab.is_tried else None

    @property
    def snapshot(self) -> Snapshot:
        return self._snapshots[len(self.frames)][-1]

    @property
    def page(self) -> Page:
        return self.snapshot.page

    @property
    def lineage(self) -> str:
        return self.sent.lineage

    @property
    def has_page(self) -> bool:
        return bool(self._snapshots[len(self.frames)])

    @property
    def is_rendered(self) -> bool:
        return self._unrendered is None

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
            await self._take_snapshot()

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
            await anew.load_anew(self, trail)
            self.frames = position.frames
        elif not (is_heir or any(move.event and move.event.is_wait for move in trail)):
            return event
        self.doubts.channels = self.doubts.channels or last.channels
        await self._take_snapshot()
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

    async def _visit(
        self, url: str, departure: Departure, visitor: Visitor, reply: Reply | None = None
    ) -> Visitor | None:
        """Gives the visitor if no page came, but a download or nothing."""
        document = await self._plain.load(url, departure, visitor, reply)
        kind = kind_of(document.reply)
        if self._optional and document.reply.status in (404, 410) and self._network.is_failure(document.reply):
            raise HttpStatusError(document.reply, is_page=True)
        self.download = None if kind is DocumentKind.HTML else Download.of(document.reply)
        self.stayed = kind is DocumentKind.DOWNLOAD or document.reply.status == 204
        if self.stayed:
            return self._after(document)
        await self._read(document)
        return None

    def _stay(self, visitor: Visitor) -> None:
        """The window keeps its document, with the cookies that a request has brought."""
        if self._unrendered:
            reply, referer, _ = self._unrendered
            headers = [pair for pair in reply.headers if pair[0].lower() != "set-cookie"]
            self._unrendered, self._keys = Unrendered(replace(reply, headers=headers), referer, visitor), {}

    def _after(self, document: Unrendered) -> Visitor:
        return replace(document.visitor, cookies=self._network.cookies_after(document.visitor.cookies, document.reply))

    async def _read(self, document: Unrendered, may_render: bool = True) -> None:
        self.first_document = self.first_document or document
        self.rendering.trail, self.frames = None, []
        self._unrendered, self._keys, self._document = document, {}, document.reply
        self.doubts.forget()
        is_html = may_render and bool(document.reply.body) and kind_of(document.reply) is DocumentKind.HTML
        page = None if is_html and self.render == "always" else documents.read(document.reply)
        if page is None or (is_html and self.render == "auto" and self._wants_browser(page)):
            order = self._snapshot_order()
            await self._take(await self.rendering.load(*document, order), order)
        else:
            self._snapshots[0].append(Snapshot(page))

    def _wants_browser(self, page: Page) -> bool:
        return page.can_run or (self.layout and page.is_styled)

    @property
    def is_provisional(self) -> bool:
        """It shows the document as it was served, and waits for `decide` to say whether that will do."""
        return self.render == "if-needed" and self._unrendered is not None and self._wants_browser(self.page)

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

    @property
    def _shows_error(self) -> bool:
        return self._network.is_failure(self._document)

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
        read_from = None if event.element is None else self.snapshot_of(event.element)
        pinned = await self._pinning().event(event, read_from, here)
        if pinned.secret:
            self.browsing.secrets.typed_as_password(str(event.value))
        return (
            replace(pinned, sight=anew.sight_of(self.snapshot))
            if self.doubts.channels and not pinned.visits
            else pinned
        )

    def _pinning(self) -> Pinning:
        rendering = self.rendering if self.is_rendered else None
        may_try = not self.doubts.channels  # what a handler tells a socket or a worker cannot be held back
        return Pinning(self.snapshot, self.frames, rendering, self.render != "never", self._sent_document, may_try)

    @property
    def _sent_document(self) -> Reply:
        return self.rendering.tab.requests.document if self.is_rendered and self.rendering.tab else self._document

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
        await self._take_snapshot()

    async def leave_frame(self, depth: int) -> None:
        """Back to the document that is `depth` frames down."""
        untouched = len(self.frames) == depth + 1 and self._keys.get("outside") == self.rendering.trail
        self.frames = self.frames[:depth]
        if not untouched and self.is_rendered:
            await self._take_snapshot()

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
        order = self._snapshot_order(unless_unchanged=event.type == "PASS", lazily=lazily)
        moved = await self.rendering.perform(event, order, as_sent=self.render in ("never", "if-needed"))
        await self._take(moved, order, event)
        if event.code:
            self._result = await loops.code_result(self)
        return moved

    async def _into_browser(self) -> None:
        if self._unrendered and self._unrendered.reply.url == BLANK:
            raise PageError("the page is still blank: give INIT a url, or load one with DO")
        if self._unrendered:
            snapshot, order = self.snapshot, self._snapshot_order()
            await self._take(await self.rendering.load(*self._unrendered, order), order)
            if len(snapshot.page.elements) == len(self.page.elements):
                # It is the same tree, and steps that are under way hold its elements.
                snapshot.serial = self._snapshots[0].pop().serial

    async def _take(self, moved: Moved, order: SnapshotOrder, event: Event | None = None) -> None:
        self._unrendered, self._keys, self.frames = None, {}, moved.steady.frames
        self._failed_frames |= moved.recording.failed_frames
        self.download = moved.download or self.download
        if moved.recording.checkpoint:
            self._document = await self.store.reply(moved.recording.exchanges[0])
        self.stayed = moved.recording.stayed
        self.doubts.note(moved, event)
        self._keep(moved.steady.news, order)
        if order["lazily"] and self.doubts and "snapshot" not in moved.steady.news:
            await self._take_snapshot()
        for failed in () if self._shows_error else moved.recording.failures.by_key.values():
            if failed.is_breakdown and failed.is_own and not failed.may_be_prefetch(self.page):
                raise failed.error
        if (link := moved.steady.download) and "body" not in link:
            departure = Departure(self.page.url, referrer_policy(self._sent_document, self.page, None))
            file = await self._plain.load(link["url"], departure, await self.visitor())
            if self._network.is_failure(file.reply):
                raise HttpStatusError(file.reply, is_page=True)
            self.download = Download.of(file.reply, link["name"])
        elif reply := moved.recording.unrendered:
            self.download = None if kind_of(reply) is DocumentKind.HTML else Download.of(reply)
            await self._read(Unrendered(reply, "", await self.visitor()))

    # Reading

    def _snapshot_order(self, unless_unchanged: bool = False, lazily: bool = False) -> SnapshotOrder:
        return {
            "serial": uuid4().hex[:12],
            "layout": self.layout,
            "known": self.snapshot.version if unless_unchanged else None,
            "lazily": lazily,
        }

    async def _take_snapshot(self) -> None:
        order = self._snapshot_order()
        self._keep(await self.rendering.ask(self.frames, "snapshot", order), order)

    def _keep(self, news: News | None, order: SnapshotOrder) -> None:
        if news and (taken := news.get("snapshot")):
            page = Page.from_dump(taken["dump"], news["url"])
            snapshot = Snapshot(page, taken["volatile"], order["serial"], news["version"], taken["rotating"])
            self._snapshots[len(self.frames)].append(snapshot)
        elif not self.has_page:
            raise PageError("the browser shows no document that can be read")

    def snapshot_of(self, element: Element) -> Snapshot | None:
        return next(
            (snapshot for snapshot in reversed(self._snapshots[len(self.frames)]) if snapshot.holds(element)), None
        )

    def locator(self, element: Element) -> Locator | None:
        return self.snapshot.locator(element) if self.snapshot.holds(element) else None

    def find(self, locator: Locator) -> Element:
        element = self.snapshot.locators.find(locator)
        if element is None:
            raise PageError(f"the replica has no <{locator['tag']}> like the one that was read")
        return element

    async def current(self, element: Element) -> Element:
        """The same node in the newest snapshot, or the element itself if it is gone."""
        earlier, snapshot = self.snapshot_of(element), self.snapshot
        if not earlier or earlier is snapshot:
            return element
        # What is still followed is still needed, so it is the last to be let go.
        kept = self._snapshots[len(self.frames)]
        kept.remove(earlier)
        kept.insert(-1, earlier)
        if earlier.serial and self.is_rendered:
            position = await self.rendering.ask(
                self.frames, "follow", earlier.serial, earlier.page.index(element), snapshot.serial
            )
            if position >= 0:
                return snapshot.page.elements[position]
        same_document = without_fragment(earlier.page.url) == without_fragment(snapshot.page.url)
        successor = snapshot.successor(element, earlier) if same_document else None
        return element if successor is None else successor

    async def screenshot(self) -> bytes:
        if not self.is_rendered and (self.render == "never" or self.page.is_xml):
            raise PageError('screenshot() needs a browser, and the page is XML or the service has render="never"')
        await self._into_browser()
        return await self.rendering.screenshot()

    def json_replies(self, matches: Callable[[str], object]) -> AsyncIterator[JsonReply]:
        return self.store.json_replies(self.rendering.trail, matches)

    # Forking

    async def visitor(self) -> Visitor:
        return self._after(self._unrendered) if self._unrendered else await self.rendering.visitor()

    async def position(self, event: Event | None, with_page: bool = False) -> Position:
        """Where a replica for `event` starts. A page load needs no more than the visitor, unless `with_page`."""
        position = Position(self.page.url, frames=self.frames)
        if visits := event is not None and event.visits:
            if "visitor" not in self._keys:
                self._keys["visitor"] = self.store.put_visitor(await self.visitor())
            position.visitor = self._keys["visitor"]
        if with_page or not visits:
            if not visits and self.render != "never" and self.snapshot.has_frames:
                await self._into_browser()  # else each replica would ask the server for the frames
            position.trail = self.rendering.trail if not self._unrendered else self._checkpoint(self._unrendered)
        return position

    def _checkpoint(self, document: Unrendered) -> str | None:
        if "trail" not in self._keys:
            exchange = exchange_of(Ask(document.reply.url, Purpose.PAGE), document.reply, self.store)
            visitor = self.store.put_visitor(document.visitor)
            move = Move([exchange], visitor=visitor, referer=document.referer, rendered=False)
            self._keys["trail"] = self.store.put_move(move)
        return self._keys["trail"]
