"""Tuning for a process that is snowpond's alone. The Python API leaves its host's settings as they are."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_ALLOCATIONS_PER_COLLECTION = 20_000  # with the default of 700, every statement's trees are searched as they are built


@contextmanager
def without_garbage_collection() -> Iterator[None]:
    """Speeds up imports. Their objects live as long as the process, so they are frozen and never collected."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
        gc.enable()
