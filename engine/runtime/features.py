"""Lets a server answer before it has imported all of its features, which are half of the time of a launch.

The core is tables, views, queries and DML. The features are the rest: stages, streams, Scripting, the scheduler and so
on. While they are deferred, two rules make sure that no answer depends on it:

1. Only a statement whose class sets `IS_CORE` runs without them. For any other they are loaded, and it is parsed again.
2. If a core statement fails before DuckDB runs it, they are loaded and it is tried again. It may have named a feature's
   function or view.

So a feature has nothing to declare. It must not change the answer of a core statement that succeeds without it, unless
one of its own statements has run first. One that does belongs in `definitions.CORE`.
"""

from collections.abc import Callable
from threading import RLock


class Features:
    def __init__(self) -> None:
        self._load: Callable[[], None] | None = None
        self._lock = RLock()

    @property
    def are_deferred(self) -> bool:
        return self._load is not None

    def defer(self, load: Callable[[], None]) -> None:
        self._load = load

    def load(self) -> None:
        """Returns once they are loaded, by this thread or another."""
        with self._lock:
            if self._load:
                self._load()
                self._load = None

    def close(self) -> None:
        """Wait for a load that is under way, and start none after it."""
        with self._lock:
            self._load = None
