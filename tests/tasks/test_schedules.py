from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from snowpond.scheduler.schedules import parse_schedule


def due_times(schedule, start, end):
    times, instant = [], start
    while (instant := parse_schedule(schedule).next_after(instant, start)) <= end:
        times.append(instant)
    return times


@pytest.mark.parametrize(
    ("zone", "day"),
    [
        ("America/New_York", "2030-03-10"),
        ("America/New_York", "2030-11-03"),
        ("Australia/Lord_Howe", "2030-04-07"),  # its clocks move by half an hour
        ("Australia/Lord_Howe", "2030-10-06"),
        ("America/Havana", "2030-03-10"),  # its clocks move at midnight
        ("America/Havana", "2030-11-03"),
    ],
)
@pytest.mark.parametrize(
    ("fields", "matches"),
    [
        ("*/15 * * * *", lambda local: local.minute % 15 == 0),
        ("30,45 0-2 * * *", lambda local: local.minute in (30, 45) and local.hour <= 2),
        ("0 0,2 * * SUN", lambda local: local.minute == 0 and local.hour in (0, 2) and local.weekday() == 6),
    ],
)
def test_cron_is_due_at_just_the_instants_whose_local_time_matches(zone, day, fields, matches):
    start = datetime.fromisoformat(day).replace(tzinfo=UTC) - timedelta(days=2)
    instants = [start + timedelta(minutes=15 * step) for step in range(1, 4 * 96)]
    expected = [instant for instant in instants if matches(instant.astimezone(ZoneInfo(zone)))]
    assert due_times(f"USING CRON {fields} {zone}", start, instants[-1]) == expected


@pytest.mark.parametrize(
    ("days", "expected"),
    [
        ("* * 1/2", [2, 4, 7, 9, 11, 14]),
        ("* * L", [5, 12]),
        ("*/5 * MON", [1, 6, 7, 11, 14]),
        ("*/5 jan *", [1, 6, 11]),
        ("10 * */3", [2, 5, 6, 9, 10, 12, 13]),
    ],
)
def test_cron_days(days, expected):
    start = datetime(2030, 1, 1, tzinfo=UTC)  # a Tuesday
    assert [due.day for due in due_times(f"using cron 0 12 {days} utc", start, start + timedelta(days=14))] == expected
