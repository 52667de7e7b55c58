import asyncio
import inspect
from uuid import uuid4

import pytest

from serrano_scrapy.jobs.redis import RedisLedger
from serrano_scrapy.jobs.sqlite import SqliteLedger
from tests.redis_server import RedisServer


class Job:
    """Opens ledgers of one kind on one job, and closes them after the test."""

    def __init__(self, kind, directory, server):
        self.kind, self.directory, self.server = kind, directory, server
        self.name = uuid4().hex
        self.ledgers = []

    async def open(self, seeds=(), identity=None, lease=60, url=None, **options):
        if self.kind == "redis":
            ledger = RedisLedger(url or self.server.url, self.name, lease, **options)
        else:
            ledger = SqliteLedger(self.directory if self.kind == "directory" else None)
        self.ledgers.append(ledger)
        await ledger.open(identity or {}, seeds)
        return ledger

    async def again(self, **options):
        await self.close()
        return await self.open(**options)

    async def close(self):
        while self.ledgers:
            await self.ledgers.pop().close()


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    """Runs async tests, and closes their jobs in the same event loop."""
    if not inspect.iscoroutinefunction(pyfuncitem.obj):
        return None

    async def run():
        arguments = {name: pyfuncitem.funcargs[name] for name in inspect.signature(pyfuncitem.obj).parameters}
        try:
            async with asyncio.timeout(120):
                await pyfuncitem.obj(**arguments)
        finally:
            for job in pyfuncitem.funcargs.get("jobs", {}).values():
                await job.close()

    asyncio.run(run())
    return True


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    with RedisServer(tmp_path_factory.mktemp("redis")) as server:
        yield server


@pytest.fixture
def jobs(tmp_path, server):
    return {kind: Job(kind, tmp_path / "job", server) for kind in ("memory", "directory", "redis")}


@pytest.fixture(params=["memory", "directory", "redis"])
def job(request, jobs):
    return jobs[request.param]


@pytest.fixture(params=["directory", "redis"])
def durable(request, jobs):
    return jobs[request.param]


@pytest.fixture
def local(jobs):
    return jobs["directory"]


@pytest.fixture
def shared(jobs):
    return jobs["redis"]


@pytest.fixture
def fragile(shared, tmp_path):
    """A shared job on a server of its own."""
    with RedisServer(tmp_path) as shared.server:
        yield shared
