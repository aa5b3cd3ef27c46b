"""Python's `datetime` and `time` end at microseconds. A value that has more digits is of a subclass that keeps them."""

from datetime import datetime, time
from typing import Any


class _FineDatetime(datetime):
    nanos = 0


class _FineTime(time):
    nanos = 0


def nanos_of(moment: object) -> int:
    """The nanoseconds past its microsecond. A value that Python has computed from another has none."""
    return moment.nanos if isinstance(moment, _FineDatetime | _FineTime) else 0


def with_nanos(moment: Any, nanos: int) -> Any:
    """A `datetime` or `time`, with this many nanoseconds past its microsecond."""
    if not nanos:
        return moment
    fine: _FineDatetime | _FineTime
    if isinstance(moment, datetime):
        fine = _FineDatetime.combine(moment.date(), moment.timetz())
    else:
        fine = _FineTime(moment.hour, moment.minute, moment.second, moment.microsecond)
    fine.nanos = nanos
    return fine
