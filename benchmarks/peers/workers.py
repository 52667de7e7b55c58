"""Runs a plan on a fixed set of tabs."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from typing import Any

from benchmarks.peers.plans import PLANS
from benchmarks.peers.tab import Tab, Visit

type Loader = Callable[[Visit], Awaitable[Tab]]


async def items_of(plan: str, loaders: Iterable[Loader]) -> list[Any]:
    items: list[Any] = []
    queue: asyncio.Queue[Visit] = asyncio.Queue()
    queue.put_nowait(PLANS[plan])

    async def work(load: Loader) -> None:
        while visit := await queue.get():
            async for result in visit.callback(await load(visit)):
                (queue.put_nowait if isinstance(result, Visit) else items.append)(result)
            queue.task_done()

    async with asyncio.TaskGroup() as tasks:
        workers = [tasks.create_task(work(load)) for load in loaders]
        await queue.join()
        for worker in workers:
            worker.cancel()
    return items
