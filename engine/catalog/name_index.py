"""Objects in the order of their names, so that finding a few does not take longer among many."""

from bisect import bisect_left, insort
from threading import Lock

from snowpond.engine.model.objects import CatalogObject

_AFTER_ALL = "\U0010ffff"


class NameIndex:
    def __init__(self) -> None:
        self._entries: list[tuple[str, int]] = []
        self._lock = Lock()

    def change(self, old: CatalogObject | None, new: CatalogObject | None) -> None:
        with self._lock:
            if old:
                del self._entries[bisect_left(self._entries, (old.name.upper(), old.id))]
            if new:
                insort(self._entries, (new.name.upper(), new.id))

    def ids(self, name: str, *, or_longer: bool) -> list[int]:
        """Of the objects with this name in any letter case, or with one that starts so."""
        first = name.upper()
        end = first + (_AFTER_ALL if or_longer else "\0")
        with self._lock:
            entries = self._entries[bisect_left(self._entries, (first,)) : bisect_left(self._entries, (end,))]
        return [object_id for _, object_id in entries]
