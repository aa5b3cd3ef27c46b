"""sqlglot and DuckDB recurse in C, as deep as the SQL is nested. So a thread that runs SQL needs a large stack."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

_STACK_BYTES = 64 * 2**20
_SETTING = threading.Lock()


@contextmanager
def large_stacks() -> Iterator[None]:
    """For the threads that are started in the block."""
    with _SETTING:
        usual = threading.stack_size(_STACK_BYTES)
        try:
            yield
        finally:
            threading.stack_size(usual)
