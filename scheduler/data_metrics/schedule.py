"""DATA_METRIC_SCHEDULE, and when each association is due by it."""

from collections.abc import Iterable
from datetime import timedelta
from itertools import pairwise

from snowpond.engine.base.clock import EPOCH
from snowpond.engine.base.errors import SqlError
from snowpond.engine.features.data_metrics.association import ON_CHANGES, SCHEDULE, Association
from snowpond.engine.model.parameters import define_parameter
from snowpond.scheduler.schedules import Cron, parse_schedule, parse_span
from snowpond.scheduler.timetable import Scheduled, Timetable, Timing, Triggered

_INTERVALS = {
    timedelta(minutes=minutes): f"USING CRON {fields} * * * UTC"
    for minutes, fields in {5: "*/5 *", 15: "*/15 *", 30: "*/30 *", 60: "0 *", 720: "0 */12", 1440: "0 0"}.items()
}
"""An interval keeps to the clock: it does not count from when it was set."""


class AssociationTimetable(Timetable[Association]):
    KIND = Association

    def timing(self, target: Association) -> Timing | None:
        catalog = self.engine.catalog
        if target.suspended or not (schedule := target.schedule(catalog)):
            return None
        if schedule == ON_CHANGES:
            return Triggered()
        since = max(each.altered_on or each.created_on for each in (target, target.relation(catalog)))
        return Scheduled(_INTERVALS[span] if (span := parse_span(schedule)) else schedule, since)

    def watched_tables(self, target: Association) -> Iterable[int]:
        return [target.parent]


def _checked(text: str) -> str | None:
    if text.upper() in ("", ON_CHANGES):
        return text.upper()
    try:
        schedule = parse_schedule(text)
    except SqlError:
        return None
    return text if (_is_spaced(schedule) if isinstance(schedule, Cron) else schedule.span in _INTERVALS) else None


def _is_spaced(cron: Cron) -> bool:
    """Whether its runs are five minutes apart. More than an hour's worth of them shows that."""
    times = [cron.next_after(EPOCH, EPOCH)]
    while times[-1] and len(times) < 15:
        times.append(cron.next_after(times[-1], EPOCH))
    return all(later - earlier >= min(_INTERVALS) for earlier, later in pairwise(filter(None, times)))


define_parameter(
    SCHEDULE,
    "60 MINUTE",
    "An interval of 5, 15, 30, 60, 720 or 1440 minutes, a cron expression with at least 5, or TRIGGER_ON_CHANGES",
    on=("TABLE", "VIEW", "DYNAMIC TABLE"),
    normalize=_checked,
)
