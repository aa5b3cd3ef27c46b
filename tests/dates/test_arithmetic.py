"""Date arithmetic against Python's `datetime`."""

import calendar
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from snowpond import Snowpond

MONTHS = {"year": 12, "quarter": 3, "month": 1}
LENGTHS = {unit: timedelta(**{f"{unit}s": 1}) for unit in ("week", "day", "hour", "minute", "second", "millisecond")}
MONDAY = datetime(1, 1, 1)

moments = st.datetimes(datetime(1600, 1, 1), datetime(9000, 1, 1))
counts = st.integers(-500, 500)
few = settings(max_examples=12)


def batches(*columns):
    return st.lists(st.tuples(*columns), min_size=20, max_size=20)


@pytest.fixture(scope="module")
def pond():
    with Snowpond() as pond:
        yield pond


def answers(pond, expressions, rows):
    values = ", ".join("(" + ", ".join(f"'{cell}'" for cell in (n, *row)) + ")" for n, row in enumerate(rows))
    names = ", ".join("abc"[: len(rows[0])])
    return pond.sql(f"SELECT {', '.join(expressions)} FROM VALUES {values} AS t (n, {names}) ORDER BY n::INT")


def plus(moment, count, unit):
    if unit in LENGTHS:
        return moment + count * LENGTHS[unit]
    year, month = divmod(moment.year * 12 + moment.month - 1 + count * MONTHS[unit], 12)
    return moment.replace(year, month + 1, min(moment.day, calendar.monthrange(year, month + 1)[1]))


def periods_before(moment, unit):
    if unit in LENGTHS:
        return (moment - MONDAY) // LENGTHS[unit]
    return ((moment.year - 1) * 12 + moment.month - 1) // MONTHS[unit]


@few
@given(batches(moments, counts))
def test_dateadd(pond, rows):
    units = [*MONTHS, *LENGTHS]
    expressions = [f"DATEADD({unit}, b::INT, a::TIMESTAMP)" for unit in units] + ["a::DATE + b::INT"]
    expected = [(*(plus(a, b, unit) for unit in units), a.date() + timedelta(b)) for a, b in rows]
    assert answers(pond, expressions, rows) == expected


@few
@given(batches(moments, moments))
def test_datediff_counts_boundaries_and_date_trunc_finds_them(pond, rows):
    units = [*MONTHS, *LENGTHS]
    expected = [tuple(periods_before(b, unit) - periods_before(a, unit) for unit in units) for a, b in rows]
    assert answers(pond, [f"DATEDIFF({unit}, a::TIMESTAMP, b::TIMESTAMP)" for unit in units], rows) == expected
    expected = [tuple(plus(MONDAY, periods_before(a, unit), unit) for unit in units) for a, _ in rows]
    assert answers(pond, [f"DATE_TRUNC({unit}, a::TIMESTAMP)" for unit in units], rows) == expected


@few
@given(batches(st.dates(date(1600, 1, 1), date(9000, 1, 1)) | st.dates(date(2020, 12, 24), date(2021, 1, 9))))
def test_the_default_weeks_are_iso_weeks(pond, rows):
    functions = ["YEAROFWEEK", "WEEK", "DAYOFWEEKISO", "YEAROFWEEKISO", "WEEKISO", "DAYOFWEEKISO"]
    expected = [tuple(day.isocalendar()) * 2 for (day,) in rows]
    assert answers(pond, [f"{name}(a::DATE)" for name in functions], rows) == expected


@few
@given(
    batches(
        st.datetimes(datetime(1990, 1, 1), datetime(2024, 1, 1))
        | st.datetimes(datetime(2021, 11, 7), datetime(2021, 11, 7, 3))
        | st.datetimes(datetime(2021, 3, 14), datetime(2021, 3, 14, 4)),
        st.sampled_from(["America/New_York", "Asia/Kathmandu", "Europe/London", "Australia/Sydney"]),
    )
)
def test_time_zones(pond, rows):
    def expected(wall, zone):
        to_utc = wall.replace(tzinfo=ZoneInfo(zone), fold=0).astimezone(UTC)
        return to_utc.replace(tzinfo=None), wall.replace(tzinfo=UTC).astimezone(ZoneInfo(zone)).replace(tzinfo=None)

    expressions = ["CONVERT_TIMEZONE(b, 'UTC', a)", "CONVERT_TIMEZONE(b, a)::TIMESTAMP_NTZ"]
    assert answers(pond, expressions, rows) == [expected(*row) for row in rows]
