"""When each resumed root is next due: by its schedule, or by a commit to a table under one of its streams."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta

from snowpond.engine.base.clock import EPOCH
from snowpond.engine.base.errors import SqlError
from snowpond.engine.catalog.lookup import Lookup
from snowpond.engine.features.time_travel.stream import Stream
from snowpond.engine.model.objects import Database, Schema
from snowpond.scheduler.tasks.conditions import is_triggered, streams_in
from snowpond.scheduler.tasks.root_state import root_state_of
from snowpond.scheduler.tasks.task import TRIGGER_INTERVAL, Task
from snowpond.scheduler.timetable import Scheduled, Timetable, Timing, Triggered

_LONGEST_TIME_BETWEEN_CHECKS = timedelta(hours=12)
"""A trigger's condition is checked at least this often, which keeps its streams from going stale."""


class TaskTimetable(Timetable[Task]):
    KIND = Task
    WATCHES_THROUGH = (Stream, Schema, Database)

    def timing(self, target: Task) -> Timing | None:
        if target.resumed_on is None or not target.is_root:
            return None
        state = root_state_of(self.engine, target)
        if is_triggered(target):
            interval = timedelta(seconds=int(self.engine.catalog.parameter(target, TRIGGER_INTERVAL)))
            earliest = (state.triggered_on or EPOCH) + min(interval, _LONGEST_TIME_BETWEEN_CHECKS)
            return Triggered(not_before=earliest, at_least_every=_LONGEST_TIME_BETWEEN_CHECKS)
        since = max(target.resumed_on, state.executed_on or EPOCH)
        return Scheduled(target.schedule, since) if target.schedule else None

    def watched_tables(self, target: Task) -> Iterator[int]:
        lookup = Lookup.for_definition(self.engine.catalog, target)
        for name in streams_in(target.condition or ""):
            with suppress(SqlError):  # the check will fail, and its row will say why
                yield from lookup.get(Stream, name).tables
