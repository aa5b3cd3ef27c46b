"""Tuning for a process that is snowpond's alone. The Python API leaves its host's settings as they are."""

import gc

_ALLOCATIONS_PER_COLLECTION = 20_000  # with the default of 700, every statement's trees are searched as they are built


def load_everything() -> None:
    """Import the server. What that makes lives for good, so the garbage collector need never look at it."""
    gc.disable()
    try:
        from snowpond.service import load_parts

        load_parts()
    finally:
        gc.freeze()
        gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
        gc.enable()
