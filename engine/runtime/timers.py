"""Calls back when a real-time deadline passes. One thread serves all, and it starts on first need."""

from collections.abc import Callable
from threading import Condition, Thread
from time import monotonic

Callback = Callable[[], None]
_IDLE_SECONDS = 86_400


class Timers:
    def __init__(self) -> None:
        self._changed = Condition()
        self._deadlines: dict[Callback, float] = {}
        self._next_wake = float("inf")
        self._thread: Thread | None = None
        self._closed = False

    def call_later(self, seconds: float, callback: Callback) -> None:
        """Call it once. This replaces any deadline that it had."""
        with self._changed:
            self._deadlines[callback] = deadline = monotonic() + seconds
            if self._thread is None:
                self._thread = Thread(target=self._run, name="snowpond-timers", daemon=True)
                self._thread.start()
            elif deadline < self._next_wake:
                self._changed.notify()

    def forget(self, callback: Callback) -> None:
        """A callback that was due just then may still be called."""
        with self._changed:
            self._deadlines.pop(callback, None)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()
        if self._thread:
            self._thread.join()

    def _run(self) -> None:
        for callback in iter(self._wait_for_next, None):
            callback()

    def _wait_for_next(self) -> Callback | None:
        with self._changed:
            while not self._closed:
                now = monotonic()
                for callback, deadline in self._deadlines.items():
                    if deadline <= now:
                        del self._deadlines[callback]
                        return callback
                self._next_wake = min(self._deadlines.values(), default=now + _IDLE_SECONDS)
                self._changed.wait(self._next_wake - now)
        return None
