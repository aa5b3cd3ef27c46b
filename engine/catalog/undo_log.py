"""What makes a snapshot of the catalog cost nothing to take: an undo log, as in MVCC.

The indexes hold only the latest state. Before an object changes, its old value is appended to this log. A snapshot is a
position in the log: it reads the latest state, and puts back the old value of whatever has changed after that position.

    log:  start -> [#7 was table A] -> [#8 was table B] -> [#9 did not exist]
            ^      '------ ALTER TABLE a SWAP WITH b -----'  CREATE TABLE c
         snapshot

This snapshot still finds #7 under the name A, and finds no C. Entries point only forwards, so one that no snapshot can
reach any more is garbage.
"""

from snowpond.engine.model.objects import CatalogObject


class UndoEntry:
    def __init__(self, version: int, object_id: int, old: CatalogObject | None) -> None:
        self.version, self.object_id, self.old = version, object_id, old
        self.next: UndoEntry | None = None


class UndoLog:
    """One thread writes at a time, and any may read."""

    def __init__(self) -> None:
        self.last = UndoEntry(0, -1, None)
        self.committed = self.last
        """The end of the last whole commit. A snapshot starts here, so it never sees half of one."""

    def append(self, object_id: int, old: CatalogObject | None) -> None:
        entry = UndoEntry(self.last.version + 1, object_id, old)
        self.last.next = entry
        self.last = entry

    def end_commit(self) -> None:
        self.committed = self.last


class OldValues:
    """The objects that have changed since one position in the log, as they were at that position."""

    def __init__(self, position: UndoEntry) -> None:
        self.version = position.version
        self._read_until = position
        self._by_id: dict[int, CatalogObject | None] = {}

    def by_id(self) -> dict[int, CatalogObject | None]:
        """None stands for an object that did not exist yet. Ask after reading the indexes, to miss no change."""
        while entry := self._read_until.next:
            self._by_id.setdefault(entry.object_id, entry.old)
            self._read_until = entry
        return self._by_id
