"""Gives a branch its replicas, and says when it is worth starting over with a new one."""

from secrets import token_hex

from serrano_scrapy.crawl.plan import Arrival
from serrano_scrapy.crawl.shared import Crawl
from serrano_scrapy.errors import PageError
from serrano_scrapy.jobs.ledger import Entry
from serrano_scrapy.replicas.live_sessions import NeedsOwnSession
from serrano_scrapy.replicas.replica import Replica
from serrano_scrapy.state.branch import Branch
from serrano_scrapy.state.incidents import Incident
from serrano_scrapy.state.sessions import Login, SessionStore, changes
from serrano_scrapy.state.trail import Visitor
from serrano_scrapy.web.http import HttpStatusError, Network, Purpose

MAX_LOGINS = 10  # that one branch may need, while other branches use them up
REFUSALS = (401, 403)


class Tries:
    def __init__(self, crawl: Crawl, entry: Entry, branch: Branch, network: Network, login: Login) -> None:
        self._crawl, self._entry, self._branch, self._network = crawl, entry, branch, network
        self._logouts = 0
        self._has_tried_cookies = False
        self._open(login)
        self.replica.sent.earlier_posts += branch.posts
        self.replica.sent.presents |= branch.presents
        self.replica.sent.attempt = f" run {branch.failed_runs}" if branch.failed_runs else ""

    def _open(self, login: Login) -> None:
        crawl, branch = self._crawl, self._branch
        self.store = SessionStore(crawl.job.blobs, crawl.job.vault, login, crawl.browsing.renewals)
        step = "" if branch.visits or branch.is_seed else crawl.plan.place(branch)
        needs = crawl.plan.needs(branch)._replace(step=step)
        self.replica = Replica(crawl.browsing, needs, self.store, branch.lineage, self._network)

    def close(self) -> None:
        self.replica.close()

    async def start_over(self, arrival: Arrival, error: BaseException | None) -> bool:
        """Whether another try could do better. If so, `replica` is a new one."""
        if isinstance(error, NeedsOwnSession):
            self._replace_replica(self.store.is_second_try)
            return True
        if error and not isinstance(error, PageError):
            return False
        if self.replica.has_page and self._crawl.plan.is_logged_out(self.replica.page):
            await self._renew_login(arrival)
            return True
        if self._logouts:
            await self._crawl.logins.note_helpful(self.store.login)
        if self._came_to_nothing(arrival, error) and await self._has_newer_cookies():
            self._has_tried_cookies = True
            self._crawl.browsing.count("cookies_renewed")
            self.replica.rendering.note(Incident.SECOND_TRY, "it came to nothing, and the server has renewed a cookie")
            self._replace_replica(is_second_try=True)
            return True
        return False

    async def _renew_login(self, arrival: Arrival) -> None:
        crawl, replica, store = self._crawl, self.replica, self.store
        arrival.harvest.clear()
        if (logouts := self._logouts + 1) > MAX_LOGINS:
            raise PageError(f"the page still shows the sign of LOGIN after {MAX_LOGINS} logins")
        self._logouts, posts = logouts, list(replica.sent.posts)
        # A form that was answered with the login page has not been taken.
        if posts and (posts[-1].purpose == Purpose.PAGE.value or posts[-1].status >= 300):
            posts.pop()

        async def log_in() -> Visitor:
            crawl.browsing.count("logins")
            replica.rendering.note(Incident.LOGIN, f"{replica.page.url} showed the sign of LOGIN")
            before = await self._first_visitor()
            replica.overlook_status()
            replica.render = "auto"
            await replica.decide(needs_browser=not replica.is_rendered and replica.page.can_run)
            replica.sent.attempt = f" login after {store.login.id} {token_hex(4)}"
            await crawl.plan.log_in(arrival)
            return changes(before, await replica.visitor())

        replica.close()  # the branch that logs in may need its tab
        try:
            # A kept tab may have had an older login than the branch.
            if store.was_logged_out or self._branch.visits or not store.login.id:
                await crawl.logins.renew(store.login, self._entry, crawl.plan.login_place, log_in)
        finally:
            replica.sent.posts = posts
        replica.rendering.note(Incident.SECOND_TRY, "it met the sign of LOGIN, and started over with a newer login")
        self._replace_replica(is_second_try=True)
        self.store.was_logged_out = True

    def _came_to_nothing(self, arrival: Arrival, error: BaseException | None) -> bool:
        harvest = arrival.harvest
        if self._has_tried_cookies or self.replica.sent.has_doubtful_write or harvest.items:
            return False
        if isinstance(error, HttpStatusError):
            return error.status in REFUSALS
        return bool(error or harvest.failures or harvest.lacks_values)

    async def _first_visitor(self) -> Visitor:
        position = self._branch.position
        moves = [] if self._branch.visits else await self.store.moves(position.trail)
        return await self.store.visitor(moves[0][1].visitor if moves else position.visitor)

    async def _has_newer_cookies(self) -> bool:
        first = await self._first_visitor()
        self.store.is_second_try = True
        if await self._first_visitor() != first:
            return True
        tab = self.replica.rendering.tab
        cookies = (await self.replica.visitor()).cookies if tab and not tab.lost.done() else []
        return not self._branch.visits and self.store.renewed(cookies) != cookies

    def _replace_replica(self, is_second_try: bool) -> None:
        old, old_store = self.replica, self.store
        old.close()
        self._open(self._crawl.logins.current)
        self.store.made |= old_store.made
        self.store.is_second_try = is_second_try
        self.replica.rendering.incidents = old.rendering.incidents
        sent = self.replica.sent
        sent.earlier_posts += (*old.sent.posts, *old.sent.earlier_posts)
        sent.presents |= old.sent.presents
        sent.attempt = f"{old.sent.attempt} again {self.store.login.id}"
