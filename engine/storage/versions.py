"""Versions: multi-version concurrency control (MVCC) of our own, on which Time Travel, streams and refreshes stand.

Each commit has a version. A row carries the version that wrote it, and a row that is updated or deleted moves to the
table's history with the version that ended it (`layout` has the SQL):

    version 10   INSERT (1, 'a'), (2, 'b')       present: _row _version      history: _row _version _ended
    version 20   UPDATE row 1 to 'A'                       1      20    'A'            1      10      20    'a'
    version 30   DELETE row 2                                                          2      10      30    'b'

A row is visible at version v if `_version <= v < _ended`. So the table at 25 is 'A' and 'b', and its changes from 10 to
30 are the rows that ended in between ('a', 'b') and those that were written in between and still stood ('A').
An ordinary query reads only the present rows, and DuckDB's own snapshot keeps that consistent.

A real version is the time of the commit in nanoseconds, made unique by counting up. So AT(TIMESTAMP => ...) needs no
commit log. A frozen clock stands on a whole millisecond, which leaves room for a million commits at each instant.
"""

from collections.abc import Mapping
from datetime import datetime, timedelta

from msgspec import Struct, field

from snowpond.engine.base.clock import EPOCH, MICROSECOND


def first_version_at(instant: datetime) -> int:
    return (instant - EPOCH) // MICROSECOND * 1000


def last_version_at(instant: datetime) -> int:
    return first_version_at(instant) + (999 if instant.microsecond % 1000 else 999_999)


def time_of(version: int) -> datetime:
    return EPOCH + timedelta(microseconds=version // 1000)


class Snapshot(Struct, frozen=True):
    """What had been committed at one moment. Commits end in order only within a table, so each has its own version."""

    heads: Mapping[int, int]
    """The version of each table's last commit, by its id."""
    floor: int
    """The version of a table that has not been written since the store was opened."""

    def __getitem__(self, table_id: int) -> int:
        return self.heads.get(table_id, self.floor)


class VersionRange(Struct, frozen=True):
    """The versions of each table, by its id, between which a stream is read."""

    after: Mapping[int, int]
    until: Mapping[int, int]
    consumed: bool = False


class ReadView(Struct):
    """The versions that a transaction or a lone statement has read at, so that its later reads agree."""

    snapshot: Snapshot | None = None
    streams: dict[int, VersionRange] = field(default_factory=dict)

    def copy(self) -> "ReadView":
        return ReadView(self.snapshot, dict(self.streams))


class Horizon(Struct, frozen=True):
    """A stored upper bound on the versions in use, so that neither they nor the clock go back after a crash.

    It is leased ahead. A commit at 12:00:00.0 stores 12:00:01.0, and commits until then store nothing. After a crash,
    versions start above 12:00:01.0, whatever the system's clock says.
    """

    version: int = 0
    clock_lead: timedelta = timedelta()
