"""The lock that DDL holds from reading an object to committing its change."""

from threading import RLock, get_ident


class CatalogLock:
    """Reentrant. Take it after a transaction's locks, and before any table's latch."""

    def __init__(self) -> None:
        self._lock = RLock()
        self._holders: list[int] = []
        """The holding thread, once for each time that it has entered."""

    @property
    def is_held_by_this_thread(self) -> bool:
        return get_ident() in self._holders

    def __enter__(self) -> None:
        self._lock.acquire()
        self._holders.append(get_ident())

    def __exit__(self, *exception: object) -> None:
        self._holders.pop()
        self._lock.release()
