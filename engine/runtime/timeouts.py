"""Calls back when a real-time deadline passes. One thread serves all, and it starts on first need."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Condition, Thread
from time import monotonic

_REPEAT_SECONDS = 0.05


class Timeouts:
    def __init__(self) -> None:
        self._changed = Condition()
        self._deadlines: dict[Callable[[], None], float] = {}
        self._next_look = float("inf")
        self._thread: Thread | None = None
        self._closed = False

    @contextmanager
    def after(self, seconds: float, callback: Callable[[], None]) -> Iterator[None]:
        """Past the deadline, call back again and again until the block ends: DuckDB can miss an interrupt."""
        with self._changed:
            self._deadlines[callback] = deadline = monotonic() + seconds
            if self._thread is None:
                self._thread = Thread(target=self._watch, name="snowpond-timeouts", daemon=True)
                self._thread.start()
            elif deadline < self._next_look:
                self._changed.notify()
        try:
            yield
        finally:
            with self._changed:
                del self._deadlines[callback]

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()
        if self._thread:
            self._thread.join()

    def _watch(self) -> None:
        with self._changed:
            while not self._closed:
                now = monotonic()
                for callback, deadline in self._deadlines.items():
                    if deadline <= now:
                        callback()
                self._next_look = max(min(self._deadlines.values(), default=now + 86_400), now + _REPEAT_SECONDS)
                self._changed.wait(self._next_look - now)
