"""The document that a replica shows. It moves from plain HTTP into a tab when something in it can run."""

from dataclasses import replace
from typing import NamedTuple

from serrano_scrapy.browser.messages import SnapshotOrder
from serrano_scrapy.dom.locator import Locator
from serrano_scrapy.dom.page import Page
from serrano_scrapy.dom.snapshot import Snapshot
from serrano_scrapy.errors import PageError
from serrano_scrapy.replay.sent import Sent, exchange_of
from serrano_scrapy.replay.sources import Sources
from serrano_scrapy.replicas.browsing import Browsing
from serrano_scrapy.replicas.doubts import Doubts
from serrano_scrapy.replicas.plain import Departure, PlainLoader, Unrendered
from serrano_scrapy.replicas.rendering import Moved, Rendering
from serrano_scrapy.replicas.snapshots import Snapshots
from serrano_scrapy.state.branch import BLANK
from serrano_scrapy.state.event import Event
from serrano_scrapy.state.trail import Move, Position, Store, Visitor
from serrano_scrapy.web import documents
from serrano_scrapy.web.documents import DocumentKind, Download, kind_of
from serrano_scrapy.web.http import (
    Ask,
    HttpStatusError,
    Network,
    Purpose,
    Reply,
)
from serrano_scrapy.web.policies import referrer_policy


class Needs(NamedTuple):
    """What the steps need of their page."""

    render: str = "auto"  # or "always", "if-needed" or "never"
    layout: bool = False  # snapshots say what is hidden
    optional: bool = False  # a 404 or 410 is final, whatever its page would do
    step: str = ""  # the place of the step that made the branch, if siblings start from the same page


class Viewer:
    """Reads what comes, and says where a fork would start. `Replica` adds the ways to act."""

    doubts: Doubts

    def __init__(self, browsing: Browsing, needs: Needs, store: Store, sent: Sent, network: Network) -> None:
        self.browsing, self.store, self.sent, self._network = browsing, store, sent, network
        self.render, self.layout, self._optional = needs.render, needs.layout, needs.optional
        self.rendering = Rendering(browsing, Sources(network, browsing.assets, store), sent)
        self.download: Download | None = None
        self.stayed = False  # the last event led to a URL that gave no page
        self.first_document: Unrendered | None = None  # as it was sent, for a trace
        self._snapshots = Snapshots(needs.layout)
        self._plain = PlainLoader(network, sent, browsing.options.max_redirects)
        self._unrendered: Unrendered | None = None
        self._document = Reply("", 200, [], b"")  # of the window
        self._overlooked: bytes | None = None
        self._keys: dict[str, str | None] = {}  # of the present trail and visitor, once they are in the store
        self._failed_frames: dict[str, str] = {}

    @property
    def frames(self) -> list[Locator]:
        return self._snapshots.frames

    @frames.setter
    def frames(self, frames: list[Locator]) -> None:
        self._snapshots.frames = frames

    @property
    def snapshot(self) -> Snapshot:
        return self._snapshots.kept[-1]

    @property
    def page(self) -> Page:
        return self.snapshot.page

    @property
    def has_page(self) -> bool:
        return bool(self._snapshots.kept)

    @property
    def is_rendered(self) -> bool:
        return self._unrendered is None

    @property
    def is_provisional(self) -> bool:
        """It shows the document as it was served, and waits for `decide` to say whether that will do."""
        return self.render == "if-needed" and self._unrendered is not None and self._wants_browser(self.page)

    @property
    def _shows_error(self) -> bool:
        return self._network.is_failure(self._document) and self._document.body != self._overlooked

    def overlook_status(self) -> None:
        """Of the present document, such as a login form that comes with a 403."""
        self._overlooked = self._document.body

    @property
    def _sent_document(self) -> Reply:
        return self.rendering.tab.requests.document if self.is_rendered and self.rendering.tab else self._document

    async def visitor(self) -> Visitor:
        return self._after(self._unrendered) if self._unrendered else await self.rendering.visitor()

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
            order = self._snapshots.order()
            await self._take(await self.rendering.load(*document, order), order)
        else:
            self._snapshots.kept.append(Snapshot(page))

    def _wants_browser(self, page: Page) -> bool:
        return page.can_run or (self.layout and page.is_styled)

    async def _into_browser(self) -> None:
        if self._unrendered and self._unrendered.reply.url == BLANK:
            raise PageError("the page is still blank: give INIT a url, or load one with DO")
        if self._unrendered:
            snapshot, order = self.snapshot, self._snapshots.order()
            await self._take(await self.rendering.load(*self._unrendered, order), order)
            if len(snapshot.page.elements) == len(self.page.elements):
                # It is the same tree, and steps that are under way hold its elements.
                snapshot.serial = self._snapshots.kept.pop().serial

    async def _take(self, moved: Moved, order: SnapshotOrder, event: Event | None = None) -> None:
        self._unrendered, self._keys, self.frames = None, {}, moved.steady.frames
        self._failed_frames |= moved.recording.failed_frames
        self.download = moved.download or self.download
        if moved.recording.checkpoint:
            self._document = await self.store.reply(moved.recording.exchanges[0])
        self.stayed = moved.recording.stayed
        self.doubts.note(moved, event)
        self._snapshots.keep(moved.steady.news, order)
        if order["lazily"] and self.doubts and "snapshot" not in moved.steady.news:
            await self._snapshots.take(self.rendering)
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
