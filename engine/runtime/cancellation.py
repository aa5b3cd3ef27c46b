"""Stopping a session's work from another thread.

    scope = session.cancel_scope()
    with scope:                 # in the session's thread
        session.execute(...)    # raises "SQL execution canceled"
    scope.cancel()              # in any thread, at any time

One call of `cancel` is enough. DuckDB misses an interrupt that comes just before its query starts, so the scope
repeats it until the block has ended. It never reaches work that comes after the block.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, RLock

from snowpond.engine.base.errors import Condition, SqlError
from snowpond.engine.duck.database import Cursor
from snowpond.engine.runtime.timers import Timers
from snowpond.engine.storage.locks import Locks

_REPEAT_SECONDS = 0.02


class Cancellation:
    """One session's open cancel scopes, and all that a cancel must interrupt."""

    def __init__(self, timers: Timers, locks: Locks) -> None:
        self.requested = Event()
        """Set while an open scope is cancelled. Code that waits, waits on this."""
        self._timers, self._locks = timers, locks
        self._scopes: list[CancelScope] = []
        self._cursors: set[Cursor] = set()
        self._mutex = RLock()

    def check(self) -> None:
        if self.requested.is_set():
            raise SqlError("SQL execution canceled", Condition.CANCELLED)

    def cancel_innermost(self) -> None:
        with self._mutex:
            if self._scopes:
                self._scopes[-1].cancel()

    @contextmanager
    def interrupting(self, cursor: Cursor) -> Iterator[None]:
        self._cursors.add(cursor)
        try:
            self.check()
            yield
        finally:
            with self._mutex:  # or the cursor could pass to another session just as it is interrupted
                self._cursors.discard(cursor)

    def _open(self, scope: CancelScope) -> None:
        with self._mutex:
            self._scopes.append(scope)
            if scope.is_cancelled:
                self._interrupt(scope)
            elif scope.timeout is not None:
                self._timers.call_later(scope.timeout, scope.cancel)

    def _close(self, scope: CancelScope) -> None:
        with self._mutex:
            self._scopes.remove(scope)
            if scope.is_cancelled or scope.timeout is not None:
                self._timers.forget(scope.cancel)
            if self.requested.is_set() and not any(outer.is_cancelled for outer in self._scopes):
                self.requested.clear()

    def _interrupt(self, scope: CancelScope) -> None:
        with self._mutex:
            if scope in self._scopes:
                self.requested.set()
                for cursor in list(self._cursors):
                    cursor.interrupt()
                self._locks.wake()
                self._timers.call_later(_REPEAT_SECONDS, scope.cancel)


class CancelScope:
    """A block of a session's work. One that is cancelled before it is entered fails at its first statement."""

    def __init__(self, cancellation: Cancellation, timeout: float | None = None) -> None:
        self.timeout = timeout
        """Seconds after which it cancels itself."""
        self.is_cancelled = False
        self._cancellation = cancellation

    def cancel(self) -> None:
        self.is_cancelled = True
        self._cancellation._interrupt(self)

    def __enter__(self) -> None:
        self._cancellation._open(self)

    def __exit__(self, *exception: object) -> None:
        self._cancellation._close(self)
