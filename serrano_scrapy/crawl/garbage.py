"""Python's cycle collector, set for a crawl. Its defaults cost a twentieth of the time."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

YOUNG_OBJECTS = 10_000  # between collections; one page's items and tasks are more than the default


@contextmanager
def fewer_collections() -> Iterator[None]:
    # Modules and settings live as long as the process. Each full collection would look through them again.
    if not gc.get_freeze_count():
        gc.freeze()
    young, *older = gc.get_threshold()
    gc.set_threshold(young and max(young, YOUNG_OBJECTS), *older)
    try:
        yield
    finally:
        gc.set_threshold(young, *older)
