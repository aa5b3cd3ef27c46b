"""Tuning for a process that is snowpond's alone. The Python API leaves its host's settings as they are."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_ALLOCATIONS_PER_COLLECTION = 20_000  # with the default of 700, every statement's trees are searched as they are built


@contextmanager
def loading_for_good() -> Iterator[None]:
    """For imports. What they make lives as long as the process, so the garbage collector need never look at it."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
        gc.enable()
