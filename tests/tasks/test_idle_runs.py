"""Runs that find nothing to do take a short way, which must give the history of the long one."""

import threading
from contextlib import suppress
from datetime import timedelta

import psycopg
import pytest

from snowpond import Snowpond
from support.programs import ServerProcess

START = "2030-01-01T00:00:00Z"
PIPELINE = [
    "CREATE TABLE raw (n INT)",
    "CREATE TABLE copied (n INT)",
    "CREATE STREAM fresh ON TABLE raw",
    "CREATE DYNAMIC TABLE total TARGET_LAG = '1 hour' WAREHOUSE = compute_wh AS SELECT SUM(n) AS n FROM raw",
]
RUNS = "SELECT COUNT(*), MAX(scheduled_time) FROM SNOWFLAKE.ACCOUNT_USAGE.TASK_HISTORY"


def task(schedule, when="SYSTEM$STREAM_HAS_DATA('fresh')"):
    body = "INSERT INTO copied SELECT n FROM fresh"
    return [f"CREATE TASK take SCHEDULE = '{schedule}' WHEN {when} AS {body}", "ALTER TASK take RESUME"]


def advance(span):
    return f"SELECT SYSTEM$ADVANCE_CLOCK('{span}')"


@pytest.fixture
def run():
    with Snowpond(clock=START) as pond:
        yield lambda *statements: [pond.sql(each) for each in statements][-1]


def states(run):
    return [state for (state,) in run("SELECT state FROM SNOWFLAKE.ACCOUNT_USAGE.TASK_HISTORY ORDER BY scheduled_time")]


def test_skipped_runs_keep_a_stream_fresh_and_end_with_the_next_row(run):
    run(*PIPELINE, *task("1440 minutes"), advance("40 days"), "INSERT INTO raw VALUES (7)", advance("3 days"))
    assert states(run) == ["SKIPPED"] * 40 + ["SUCCEEDED", "SKIPPED", "SKIPPED"]
    assert run("SELECT n FROM copied UNION ALL SELECT n FROM total") == [(7,), (7,)]


def test_a_false_condition_does_not_hide_that_an_unread_stream_went_stale(run):
    run(*PIPELINE[:3], "INSERT INTO raw VALUES (7)", *task("1440 minutes", "NOT SYSTEM$STREAM_HAS_DATA('fresh')"))
    run(advance("15 days"))
    assert states(run) == ["SKIPPED"] * 14 + ["FAILED"]


@pytest.mark.parametrize(
    ("change", "state"), [("INSERT INTO copied SELECT n FROM fresh", "SUCCEEDED"), ("DROP STREAM fresh", "FAILED")]
)
def test_a_false_condition_is_evaluated_again_after_a_change(run, change, state):
    run(*PIPELINE[:3], "INSERT INTO raw VALUES (7)", *task("1 minute", "NOT SYSTEM$STREAM_HAS_DATA('fresh')"))
    run(advance("3 minutes"), change, advance("1 minute"))
    assert states(run) == ["SKIPPED"] * 3 + [state]


def test_empty_refreshes_end_with_a_change_of_the_catalog(run):
    run(*PIPELINE, advance("3 hours"), "DROP TABLE raw", advance("1 hour"))
    assert run("SELECT DISTINCT state FROM TABLE(INFORMATION_SCHEMA.DYNAMIC_TABLE_REFRESH_HISTORY()) ORDER BY 1") == [
        ("FAILED",),
        ("SUCCEEDED",),
    ]


def test_a_kill_in_mid_advance_takes_back_no_run_that_was_seen_and_leaves_no_gap(tmp_path):
    def advance_until_killed(url):
        with suppress(psycopg.OperationalError), psycopg.connect(url, autocommit=True) as connection:
            connection.execute(advance("300 days"))

    with ServerProcess("--data", tmp_path, "--clock", START) as server:
        with psycopg.connect(server.url, autocommit=True) as db:
            db.execute("; ".join([*PIPELINE, *task("1 minute")]))
            [(start,)] = db.execute("SELECT CURRENT_TIMESTAMP")
            advancing = threading.Thread(target=advance_until_killed, args=[server.url])
            advancing.start()
            seen = 0
            while seen < 100:
                [(seen, _)] = db.execute(RUNS)
            server.restart(kill=True)
            advancing.join()
        with psycopg.connect(server.url, autocommit=True) as db:
            [(kept, last)], [(now,)] = db.execute(RUNS), db.execute("SELECT CURRENT_TIMESTAMP")
    assert kept >= seen
    assert last == start + timedelta(minutes=kept)
    assert now - last <= timedelta(minutes=1)
