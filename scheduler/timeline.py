"""Durable records in time order, for history functions: the newest few cost the same however many there are."""

from bisect import bisect_left, bisect_right, insort
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from datetime import datetime, timedelta
from itertools import count, islice
from operator import itemgetter
from threading import Lock
from typing import Generic, TypeVar

from snowpond.engine.base.clock import END_OF_TIME, EPOCH
from snowpond.engine.base.data import replace
from snowpond.engine.storage.journal import Edit
from snowpond.engine.storage.store import Store

T = TypeVar("T")

_MOST_KEPT = 500_000
_TIME = itemgetter(0)


class Timeline(Generic[T]):
    """A record can also be found under each of its labels. Records of one instant keep the order of their adding."""

    def __init__(
        self,
        store: Store,
        collection: str,
        record_type: type[T],
        time_of: Callable[[T], datetime],
        labels_of: Callable[[T], Iterable[Hashable]],
    ) -> None:
        self._store = store
        self._journal = store.journal(collection, record_type)
        self._time_of = time_of
        self._labels_of = labels_of
        self._entries: defaultdict[Hashable, list[tuple[datetime, int, T]]] = defaultdict(list)
        self._lock = Lock()
        stored = {int(key): record for key, record in self._journal.items()}
        for serial, record in stored.items():
            self._index(serial, record)
        self._serials = count(max(stored, default=0) + 1)

    def add(self, record: T) -> Edit:
        serial = next(self._serials)
        edit = self._journal.put(serial, record)

        def publish() -> None:
            edit.publish()
            self._index(serial, record)

        return replace(edit, publish=publish)

    def newest_first(self, label: Hashable = None, start: datetime = EPOCH, end: datetime = END_OF_TIME) -> Iterator[T]:
        """The records from `start` to `end`, both included."""
        with self._lock:
            entries = self._entries.get(label, [])
            span = entries[bisect_left(entries, start, key=_TIME) : bisect_right(entries, end, key=_TIME)]
        return (record for _, _, record in reversed(span))

    def latest(self, label: Hashable, most: int) -> list[T]:
        """Newest first."""
        with self._lock:
            return [record for _, _, record in islice(reversed(self._entries.get(label, [])), max(most, 0))]

    def sample(self, label: Hashable, start: datetime, step: timedelta) -> list[T]:
        """The newest record of each `step` of time since `start`, newest first. The others cost nothing."""
        records = []
        with self._lock:
            entries = self._entries.get(label, [])
            end = len(entries)
            while end and (entry := entries[end - 1])[0] >= start:
                records.append(entry[2])
                end = bisect_left(entries, entry[0] - (entry[0] - EPOCH) % step, key=_TIME)
        return records

    def forget_before(self, instant: datetime, keep_last_of: Iterable[Hashable] = ()) -> None:
        """Also forgets the oldest of too many. The newest record under each of the given labels stays."""
        with self._lock:
            entries = self._entries[None]
            old = entries[: max(bisect_left(entries, instant, key=_TIME), len(entries) - _MOST_KEPT)]
            kept = {labelled[-1][1] for label in keep_last_of if old and (labelled := self._entries.get(label))}
        old = [entry for entry in old if entry[1] not in kept]
        if not old:
            return
        self._store.save(*(self._journal.remove(serial) for _, serial, _ in old))
        gone = {serial for _, serial, _ in old}
        with self._lock:
            for label in {None, *(label for _, _, record in old for label in self._labels_of(record))}:
                self._entries[label] = [entry for entry in self._entries[label] if entry[1] not in gone]

    def _index(self, serial: int, record: T) -> None:
        entry = self._time_of(record), serial, record
        with self._lock:
            for label in (None, *self._labels_of(record)):
                entries = self._entries[label]
                if entries and entry < entries[-1]:
                    insort(entries, entry)
                else:
                    entries.append(entry)
