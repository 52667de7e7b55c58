"""Runs the ledger's script on a Redis server, and waits for a server that is restarting."""

import asyncio
import logging
import time
from collections.abc import Sequence
from contextlib import suppress
from importlib.resources import files
from typing import Any

from redis import exceptions
from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff

from serrano_scrapy.errors import SetupError

logger = logging.getLogger(__name__)

_SCRIPT_PARTS = ("entries", "leases", "calls")
_OLDEST_SERVER = (6, 2)
_PASSING = (exceptions.ConnectionError, exceptions.TimeoutError, exceptions.ReadOnlyError, OSError)


class Connection:
    def __init__(self, url: str, job: str) -> None:
        try:
            pool = BlockingConnectionPool.from_url(
                url,
                max_connections=16,
                timeout=None,
                socket_connect_timeout=5,
                socket_timeout=30,
                protocol=2,
                retry=Retry(NoBackoff(), 0),
            )
            options = pool.connection_kwargs
            # An unescaped "/", "?" or "#" would make the start of a password pass for the host or the port.
            if "path" not in options and any(mark in url.partition("://")[2].rpartition("@")[0] for mark in "/?#"):
                raise ValueError
            pool.make_connection()  # rejects unknown options
        except ValueError, TypeError:
            raise SetupError(
                "BODED_REDIS_URL is not valid; it must be like redis://[user:password@]host[:port][/db], "
                "rediss://... or unix:///path, with special characters percent-encoded"
            ) from None
        place = options.get("path") or f"{options.get('host', 'localhost')}:{options.get('port', 6379)}"
        self.server = f"Redis at {place}"
        self._job = job
        self._client = Redis.from_pool(pool)
        folder = files("serrano_scrapy.jobs") / "lua"
        source = "".join((folder / f"{part}.lua").read_text(encoding="utf-8") for part in _SCRIPT_PARTS)
        self._script = self._client.register_script(source)  # loads itself again after a restart
        self._away = False
        self._closed = False

    async def run(self, arguments: Sequence[bytes], patience: float) -> Any:
        """Asks again for `patience` seconds after the first failure, so every call must bear repeating."""
        deadline, pause = None, 0.05
        while not self._closed:
            try:
                reply = await self._script([f"boded:{{{self._job}}}:"], arguments)
            except (exceptions.RedisError, OSError) as error:
                if not _may_pass(error):
                    raise self._explain(error) from None
                deadline = deadline or time.monotonic() + patience
                if time.monotonic() >= deadline:
                    raise SetupError(f"cannot reach {self.server} (BODED_REDIS_URL): {error}") from None
                if not self._away:
                    self._away = True
                    logger.warning("%s does not answer; trying for up to %g seconds", self.server, patience)
                await asyncio.sleep(pause)
                pause = min(pause * 2, 2)
            else:
                if self._away:
                    self._away = False
                    logger.info("%s answers again", self.server)
                return reply
        raise SetupError(f"the connection to {self.server} is closed")

    async def check_server(self) -> None:
        with suppress(exceptions.RedisError, OSError):  # INFO may be forbidden, and run() reports the rest
            info = await self._client.info()
            version = str(info.get("redis_version", ""))
            numbers = tuple(int(part) for part in version.split(".") if part.isdigit())
            if numbers and numbers < _OLDEST_SERVER:
                raise SetupError(f"{self.server} has version {version}; a shared job needs 6.2 or later")
            policy = str(info.get("maxmemory_policy"))
            if info.get("maxmemory") and policy.startswith("allkeys"):
                raise SetupError(
                    f"{self.server} has maxmemory-policy {policy}, which can drop parts of a job; set it to noeviction"
                )

    async def close(self) -> None:
        self._closed = True
        with suppress(exceptions.RedisError, OSError):
            await self._client.aclose()

    def _explain(self, error: Exception) -> SetupError:
        if str(error).startswith("JOBLOST"):
            return SetupError(
                f"{self.server} has lost data of the job {self._job!r}, as after a restart without persistence; "
                "run the command again"
            )
        return SetupError(f"{self.server} refused the job {self._job!r}: {error}")


def _may_pass(error: Exception) -> bool:
    if isinstance(error, exceptions.AuthenticationError):
        return False
    return isinstance(error, _PASSING) or str(error).startswith("BUSY ")
