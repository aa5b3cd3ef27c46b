"""Skips a scheduled run without a thread, a session or a query, when its WHEN is known to be false still.

A root's WHEN holds only literals and SYSTEM$STREAM_HAS_DATA. So its value follows from the catalog, which has the
names, privileges and parameters, and from its streams. Neither ever returns to an earlier state. If both are now as
they were before an evaluation, then they were so throughout it, and another would give the same.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Self

from snowpond.engine.base.clock import END_OF_TIME
from snowpond.engine.base.errors import SqlError
from snowpond.engine.features.streams.consumption import has_data, note_found_empty
from snowpond.engine.features.time_travel.stream import Offset, Stream, offset_of, offsets, stale_after
from snowpond.engine.runtime.engine import Engine
from snowpond.engine.runtime.session import Session
from snowpond.scheduler.tasks.conditions import streams_in
from snowpond.scheduler.tasks.runs.plan import GraphPlan
from snowpond.scheduler.tasks.task import Task


@dataclass(frozen=True)
class StreamsRead:
    """The state of the streams that a condition reads."""

    offsets: dict[int, Offset]
    heads: dict[int, int]
    """The version of each table beneath them."""
    empty: Sequence[Stream]
    fresh_until: datetime

    @classmethod
    def by(cls, session: Session, condition: str) -> Self | None:
        """None if one cannot be read, which the evaluation then reports."""
        engine = session.engine
        try:
            streams = [session.lookup.get(Stream, name) for name in streams_in(condition)]
            return cls(
                offsets={each.id: offset_of(engine, each) for each in streams},
                heads={table: engine.store.head(table) for each in streams for table in each.tables},
                empty=[each for each in streams if not has_data(engine, each)],
                fresh_until=min((stale_after(engine, each) for each in streams), default=END_OF_TIME),
            )
        except SqlError:
            return None

    def are_unchanged(self, engine: Engine) -> bool:
        journal = offsets(engine)
        return (
            engine.clock.now() <= self.fresh_until
            and all(journal.get(stream) is offset for stream, offset in self.offsets.items())
            and all(engine.store.head(table) == head for table, head in self.heads.items())
        )


@dataclass(frozen=True)
class FalseCondition:
    """A root's WHEN that was found false, and what that rested on."""

    plan: GraphPlan
    streams: StreamsRead

    def is_still_false(self, engine: Engine, root: Task) -> bool:
        is_same_plan = root is self.plan.root and engine.catalog.version == self.plan.catalog_version
        return is_same_plan and self.streams.are_unchanged(engine)

    def renew_streams(self, engine: Engine) -> None:
        """Keep them from going stale, as an evaluation would."""
        for stream in self.streams.empty:
            note_found_empty(engine, stream)
