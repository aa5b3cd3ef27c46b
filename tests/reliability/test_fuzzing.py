"""The only outcomes are a result, or an error that speaks of the user's SQL. `make fuzz` runs these for longer."""

from datetime import UTC, datetime

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from reliability.mutating import cases_in, damaged_text, faults_of

from snowpond.engine.base.errors import SqlError
from snowpond.scheduler.schedules import parse_schedule

AREAS = ["tasks/*.sql", "streams/*.sql", "dynamic-tables/*.sql", "loading/*.sql", "dialect/*.sql"]
SCHEDULES = [
    "5 MINUTES",
    "10 S",
    "USING CRON 0 9-17/2 * JAN,JUL MON-FRI America/Los_Angeles",
    "USING CRON */7 2 L 2 * Australia/Lord_Howe",
    "USING CRON 30 1 29 2 5L UTC",
]
CHANCES = st.randoms(use_true_random=False)


@pytest.mark.parametrize("area", AREAS)
@settings(max_examples=5, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
@given(chance=st.randoms(use_true_random=True))
def test_damaged_statements(area, chance):
    assert faults_of(chance.choice(cases_in(area)), chance, copies=6) == []


@settings(max_examples=400)
@given(
    st.sampled_from(SCHEDULES),
    CHANCES,
    st.datetimes(datetime(1970, 1, 1), datetime(2262, 1, 1), timezones=st.just(UTC)),
)
def test_a_damaged_schedule_is_refused_or_is_next_due_later(text, chance, now):
    for _ in range(chance.randint(1, 2)):
        text = damaged_text(text, chance)
    try:
        schedule = parse_schedule(text)
    except SqlError as error:
        assert "schedule" in error.message.lower()
    else:
        due = schedule.next_after(now, now)
        assert due is None or due > now
