"""Run with `pytest examples/testing`. Each test gets a new store, set up as pytest.ini says."""

from datetime import date

import pytest

from snowpond import Error


def runs_of(snowpond, task):
    return snowpond.sql(f"""
        SELECT DAYNAME(scheduled_time), state, scheduled_from
        FROM TABLE(INFORMATION_SCHEMA.TASK_HISTORY(TASK_NAME => '{task}'))
        WHERE state <> 'SCHEDULED'
        ORDER BY scheduled_time, attempt_number
    """)


def test_a_week(snowpond):
    for day in range(7):
        snowpond.sql("INSERT INTO rates VALUES (CURRENT_DATE(), 2)")
        if day != 2:  # nobody pays on Wednesday
            snowpond.sql(f"INSERT INTO payments VALUES ('p{day}', '10.50')")
        snowpond.advance("1 day")

    assert [run[:2] for run in runs_of(snowpond, "book_payments")] == [
        ("Mon", "SUCCEEDED"),
        ("Tue", "SUCCEEDED"),
        ("Wed", "SKIPPED"),
        ("Thu", "SUCCEEDED"),
        ("Fri", "SUCCEEDED"),
    ]
    assert snowpond.sql("SELECT COUNT(*), SUM(total) FROM daily_totals") == [(4, 84)]
    assert snowpond.sql("SELECT reference FROM new_payments ORDER BY 1") == [("p5",), ("p6",)]


def test_a_late_rate_fails_the_run_and_a_retry_loses_nothing(snowpond):
    snowpond.sql("INSERT INTO payments VALUES ('p1', '10')")
    snowpond.advance("8 hours")
    assert runs_of(snowpond, "book_payments") == [("Mon", "FAILED", "SCHEDULE"), ("Mon", "FAILED", "AUTOMATIC RETRY")]
    assert snowpond.sql("SELECT COUNT(*) FROM ledger") == [(0,)]

    snowpond.sql("INSERT INTO rates VALUES (CURRENT_DATE(), 1.5); EXECUTE TASK book_payments RETRY LAST")
    snowpond.advance("0 seconds")
    assert runs_of(snowpond, "book_payments")[-1] == ("Mon", "SUCCEEDED", "MANUAL RETRY")
    assert snowpond.sql("SELECT * FROM daily_totals") == [(date(2030, 1, 7), 15)]


def test_snowflake_would_not_let_the_running_graph_be_changed(snowpond):
    with pytest.raises(Error, match="not suspended"):
        snowpond.sql("CREATE TASK report WAREHOUSE = compute_wh AFTER total_days AS SELECT 1")
