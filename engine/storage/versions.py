"""A version is the time of a commit in nanoseconds, made unique by counting up. So there is no commit log to write.

A frozen clock stands on a whole millisecond, which leaves room for a million commits at each instant.
"""

from collections.abc import Mapping
from datetime import datetime, timedelta

from msgspec import Struct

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
    floor: int
    """The version of a table that has not been written since the store was opened."""

    def __getitem__(self, table_id: int) -> int:
        return self.heads.get(table_id, self.floor)


class Horizon(Struct, frozen=True):
    """Written ahead of need, so that neither versions nor the clock go back after a crash."""

    version: int = 0
    clock_lead: timedelta = timedelta()
