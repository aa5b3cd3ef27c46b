"""Locks on tables and streams, held until a transaction ends. A wait that could never end fails at once."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from threading import Event
from time import monotonic
from typing import NamedTuple

from snowpond.engine.base.errors import Condition, SqlError


class Holder(NamedTuple):
    session_id: int
    """A `Session.branch_id`, as is every session's id here."""
    transaction_id: int


class Locks:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._holders: dict[int, Holder] = {}
        self._waits: dict[int, Callable[[], Iterable[int]]] = {}

    def acquire(self, object_id: int, label: str, holder: Holder, *, timeout: float, cancelled: Event) -> None:
        def blockers() -> list[int]:
            other = self._holders.get(object_id)
            return [other.session_id] if other else []

        deadline = monotonic() + timeout
        with self._changed:
            if self._holders.setdefault(object_id, holder) == holder:
                return
            with self.waiting(holder.session_id, blockers):
                while self._holders.setdefault(object_id, holder) != holder:
                    if cancelled.is_set():
                        raise SqlError("SQL execution canceled", Condition.CANCELLED)
                    if (remaining := deadline - monotonic()) <= 0:
                        raise SqlError(
                            f"{label} is locked by transaction {self._holders[object_id].transaction_id}, "
                            f"and the LOCK_TIMEOUT of {timeout:g} seconds has passed",
                            Condition.LOCK_TIMEOUT,
                        )
                    if self._waits_for_itself(holder.session_id):
                        raise SqlError(f"Deadlock detected while waiting for the lock on {label}", Condition.DEADLOCK)
                    self._changed.wait(remaining)

    def release(self, object_ids: Iterable[int]) -> None:
        with self._changed:
            for object_id in object_ids:
                del self._holders[object_id]
            self._changed.notify_all()

    def transfer(self, object_ids: Iterable[int], holder: Holder) -> None:
        with self._changed:
            self._holders.update(dict.fromkeys(object_ids, holder))

    @contextmanager
    def waiting(self, session_id: int, on_sessions: Callable[[], Iterable[int]]) -> Iterator[None]:
        """Declare that a session waits for others, as EXECUTE TASK does, so that deadlocks through it are found."""
        with self._changed:
            self._waits[session_id] = on_sessions
        try:
            yield
        finally:
            with self._changed:
                self._waits.pop(session_id, None)

    def wake(self) -> None:
        """Have every waiter look again at whether it was cancelled or is in a deadlock."""
        with self._changed:
            self._changed.notify_all()

    def holders(self) -> dict[int, Holder]:
        with self._changed:
            return dict(self._holders)

    def _waits_for_itself(self, session_id: int) -> bool:
        seen: set[int] = set()
        frontier = [session_id]
        while frontier:
            blockers = set(self._waits.get(frontier.pop(), tuple)()) - seen
            if session_id in blockers:
                return True
            seen |= blockers
            frontier += blockers
        return False
