"""The cycle collector, set for bulk work. Its defaults cost a twentieth of a crawl, and a fifth of a long table."""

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


@contextmanager
def no_collections() -> Iterator[None]:
    """For work that keeps nearly all that it makes."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
