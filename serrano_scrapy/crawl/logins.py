"""The job's one login. When it has run out, one branch logs in again while the others, on any worker, wait."""

import asyncio
import json
import time
from collections.abc import Awaitable, Callable
from itertools import count
from secrets import token_hex

from serrano_scrapy.errors import SetupError
from serrano_scrapy.jobs.job import Job
from serrano_scrapy.jobs.ledger import Entry
from serrano_scrapy.state.sessions import Login, overlaid
from serrano_scrapy.state.trail import Visitor
from serrano_scrapy.web.http import digest

MAX_USELESS_LOGINS = 2  # in a row; more could lock the account
POLL_SECONDS = 0.2
OTHER_WORKER_PATIENCE = 120  # seconds, after which the worker that logs in is taken for dead
LATEST, HELPFUL = "latest login", "helpful login"  # the job's notes


class Logins:
    def __init__(self, job: Job, saved: Visitor) -> None:
        """`saved` is the user's storage state."""
        self._saved_id = digest(json.dumps(vars(saved)).encode()) if saved.cookies or saved.storage else ""
        self.current = Login(self._saved_id, saved)
        self._job = job
        self._useless_before = 0  # logins in a row before the current one
        self._helpful_id = self._saved_id
        self._one_at_a_time = asyncio.Lock()

    async def open(self) -> None:
        """Takes up the login of an earlier run or another worker, and gives it the benefit of the doubt."""
        await self._catch_up()
        self._helpful_id = self.current.id

    async def renew(self, used: Login, entry: Entry, place: str, log_in: Callable[[], Awaitable[Visitor]]) -> None:
        """Until there is a later login than `used`. `log_in` gives what it has changed."""
        async with self._one_at_a_time:
            for term in count():
                deadline = time.monotonic() + OTHER_WORKER_PATIENCE
                while time.monotonic() < deadline:
                    await self._catch_up()
                    if self.current.id != used.id:
                        return
                    if not self._job.ledger.shared or await self._job.claim(f"login after {used.id} {term}", entry):
                        await self._log_in(place, log_in)
                        return
                    await asyncio.sleep(POLL_SECONDS)

    async def note_helpful(self, login: Login) -> None:
        if login.id == self.current.id != self._helpful_id:
            self._helpful_id = login.id
            await self._job.note(HELPFUL, login.id.encode())

    async def _log_in(self, place: str, log_in: Callable[[], Awaitable[Visitor]]) -> None:
        has_helped = self.current.id in (self._helpful_id, (await self._job.noted(HELPFUL) or b"?").decode())
        useless = 0 if has_helped else self._useless_before + 1
        if useless >= MAX_USELESS_LOGINS:
            raise SetupError(f"{place}: {useless} logins in a row have helped no branch, so no more are tried")
        gained = Visitor()
        try:
            gained = await log_in()
        finally:  # one that failed counts too
            self.current, self._useless_before = Login(token_hex(8), overlaid(self.current.visitor, gained)), useless
            note = {"id": self.current.id, "visitor": vars(self.current.visitor), "useless": useless}
            await self._job.note(LATEST, json.dumps(note | {"saved": self._saved_id}).encode())

    async def _catch_up(self) -> None:
        note = json.loads(await self._job.noted(LATEST) or "{}")
        # A storage state that the user has renewed since comes first.
        if note and note["saved"] == self._saved_id and note["id"] != self.current.id:
            self.current, self._useless_before = Login(note["id"], Visitor(**note["visitor"])), note["useless"]
