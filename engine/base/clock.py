"""The one clock. It never goes back."""

from datetime import UTC, datetime, timedelta
from threading import Lock

from snowpond.engine.base.errors import Condition, invalid

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
END_OF_TIME = datetime(2262, 1, 1, tzinfo=UTC)
"""Versions are nanoseconds in 64 bits."""
MICROSECOND = timedelta(microseconds=1)


class Clock:
    """The wall clock plus a lead, or a frozen instant.

    A frozen clock stands on a whole millisecond and a running one never does: see `storage.versions`.
    """

    def __init__(self, start: datetime, *, frozen: bool, lead: timedelta = timedelta()) -> None:
        self.frozen = frozen
        self.lead = max(lead, start - datetime.now(UTC))
        self._latest = _whole_milliseconds(_in_range(start))
        self._lock = Lock()

    def now(self) -> datetime:
        if self.frozen:
            return self._latest
        with self._lock:
            instant = max(self._latest, datetime.now(UTC) + self.lead)
            self._latest = instant if instant.microsecond % 1000 else instant + MICROSECOND
            return self._latest

    def move_to(self, instant: datetime) -> None:
        """Move forward to `instant`. Use `Engine.move_clock`, which also makes the move durable."""
        with self._lock:
            self._latest = max(self._latest, _whole_milliseconds(_in_range(instant)))
            self.lead = max(self.lead, instant - datetime.now(UTC))


def iso_time(instant: datetime | None) -> str | None:
    """As Snowflake's notifications and status documents write it."""
    return instant.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z") if instant else None


def _whole_milliseconds(instant: datetime) -> datetime:
    return instant.astimezone(UTC).replace(microsecond=instant.microsecond // 1000 * 1000)


def _in_range(instant: datetime) -> datetime:
    if not EPOCH <= instant < END_OF_TIME:
        raise invalid(f"The clock runs from {EPOCH.year} to {END_OF_TIME.year - 1}", Condition.OUT_OF_RANGE)
    return instant
