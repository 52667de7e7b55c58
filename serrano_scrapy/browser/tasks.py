"""Tasks whose result may come to matter to nobody."""

import asyncio
from collections.abc import Coroutine
from typing import Any


def droppable[T](work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
    """If it fails after all have stopped waiting for it, asyncio logs nothing."""
    task = asyncio.ensure_future(work)
    task.add_done_callback(lambda done: done.cancelled() or done.exception())
    return task
