"""Which names in a pipe's location may be new, so that one new file does not cost a walk through all the old ones."""

from collections.abc import Iterable
from threading import Lock


class PendingNames:
    """By the pipe's id. Until its first walk, and after `reset`, any name may be new to a pipe."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._names: dict[int, set[str]] = {}

    def add(self, pipe_id: int, names: Iterable[str]) -> None:
        with self._lock:
            if pipe_id in self._names:
                self._names[pipe_id].update(names)

    def take(self, pipe_id: int) -> set[str] | None:
        """The names that were added since the last call, or None if the whole location must be walked."""
        with self._lock:
            names, self._names[pipe_id] = self._names.get(pipe_id), set()
            return names

    def reset(self) -> None:
        with self._lock:
            self._names.clear()
