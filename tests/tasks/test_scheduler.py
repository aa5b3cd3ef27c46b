import logging
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import psycopg
import pytest
import trio

from snowpond import Error, Snowpond
from snowpond.scheduler.scheduler import Scheduler

HISTORY = "TABLE(INFORMATION_SCHEMA.TASK_HISTORY(RESULT_LIMIT => 10000))"


def until_executing(pond):
    while not pond.sql(f"SELECT 1 FROM {HISTORY} WHERE state = 'EXECUTING'"):
        pond.sql("CALL SYSTEM$WAIT(20, 'MILLISECONDS')")


@pytest.mark.parametrize("statement", ["EXECUTE TASK sleeper", "SELECT SYSTEM$ADVANCE_CLOCK('1 day')"])
def test_cancelling_a_statement_ends_its_wait_and_not_the_run(snowpond, statement):
    snowpond.sql("CREATE TASK sleeper SCHEDULE = '1 HOUR' AS CALL SYSTEM$WAIT(600); ALTER TASK sleeper RESUME")
    with psycopg.connect(snowpond.url, autocommit=True) as connection, ThreadPoolExecutor() as pool:
        waiting = pool.submit(connection.execute, statement)
        until_executing(snowpond)
        connection.cancel_safe()
        with pytest.raises(psycopg.errors.QueryCanceled):
            waiting.result()
    assert snowpond.sql("SELECT SYSTEM$USER_TASK_CANCEL_ONGOING_EXECUTIONS('sleeper')") == [
        ("Marked 1 task run(s) for cancellation.",)
    ]
    assert snowpond.advance("0 seconds") <= datetime(2030, 1, 7, 1, tzinfo=UTC)
    assert snowpond.sql(f"SELECT state FROM {HISTORY}") == [("SCHEDULED",), ("CANCELLED",)]


def test_an_advance_does_not_wait_for_one_that_has_yet_to_begin(snowpond, monkeypatch):
    advance, is_spawned, may_begin = Scheduler._advance, threading.Event(), threading.Event()

    async def first_is_late(scheduler, span):
        if not is_spawned.is_set():
            is_spawned.set()
            while not may_begin.is_set():
                await trio.sleep(0.01)
        return await advance(scheduler, span)

    monkeypatch.setattr(Scheduler, "_advance", first_is_late)
    snowpond.sql("ALTER SESSION SET STATEMENT_TIMEOUT_IN_SECONDS = 10")
    with psycopg.connect(snowpond.url, autocommit=True) as connection, ThreadPoolExecutor() as pool:
        late = pool.submit(connection.execute, "SELECT SYSTEM$ADVANCE_CLOCK('1 minute')")
        is_spawned.wait()
        try:
            assert snowpond.advance("1 second") == datetime(2030, 1, 7, 0, 0, 1, tzinfo=UTC)
        finally:
            may_begin.set()
        assert late.result().fetchall() == [(datetime(2030, 1, 7, 0, 1, 1, tzinfo=UTC),)]


def test_stopping_interrupts_a_query_and_leaves_no_run_executing(tmp_path):
    threads_before = set(threading.enumerate())
    with Snowpond(strict=True, data=tmp_path) as pond:
        pond.sql("""
            CREATE TABLE numbers AS SELECT SEQ4() AS n FROM TABLE(GENERATOR(ROWCOUNT => 20000));
            CREATE TASK endless AS SELECT SUM(a.n * b.n - c.n) FROM numbers a, numbers b, numbers c;
            EXECUTE TASK endless""")
        until_executing(pond)
    assert set(threading.enumerate()) <= threads_before
    with Snowpond(data=tmp_path) as pond:
        assert pond.sql(f"SELECT state FROM {HISTORY}") in ([("FAILED",)], [("CANCELLED",)])
        assert pond.sql("SELECT * FROM TABLE(INFORMATION_SCHEMA.CURRENT_TASK_GRAPHS())") == []


def test_times_missed_while_the_server_was_down_are_not_made_up(tmp_path):
    with Snowpond(data=tmp_path) as pond:
        pond.sql("CREATE TASK tick SCHEDULE = '25 MINUTES' AS SELECT 1; ALTER TASK tick RESUME")
        pond.advance("25 minutes")
    with Snowpond(data=tmp_path, clock="2030-01-07T02:00:00Z") as pond:
        pond.advance("10 minutes")
        runs = pond.sql(f"SELECT scheduled_time FROM {HISTORY} WHERE state = 'SUCCEEDED'")
    assert [f"{due:%H:%M}" for (due,) in runs] == ["02:05", "00:25"]


def test_clients_that_execute_one_task_each_get_a_run_of_their_own(snowpond):
    snowpond.sql("CREATE TABLE laps (n INT); CREATE TASK lap AS INSERT INTO laps SELECT COUNT(*) FROM laps")

    def execute(_):
        with psycopg.connect(snowpond.url, autocommit=True) as connection:
            return connection.execute("EXECUTE TASK lap").fetchone()

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(execute, range(16))) == {("Task lap executed, 1 task(s) in the graph.",)}
    assert snowpond.sql("SELECT n FROM laps ORDER BY n") == [(n,) for n in range(16)]


def test_a_graph_keeps_to_its_limits_and_the_largest_one_runs(snowpond):
    snowpond.sql("CREATE TASK t0 AS SELECT 1")
    for number in range(1, 1000):
        snowpond.sql(f"CREATE TASK t{number} AFTER t{max(number - 100, 0)} AS SELECT 1")
    with pytest.raises(Error, match="more than 1000 tasks"):
        snowpond.sql("CREATE TASK extra AFTER t999 AS SELECT 1")
    with pytest.raises(Error, match="more than 100 child tasks"):
        snowpond.sql("ALTER TASK t999 ADD AFTER t0")
    with pytest.raises(Error, match="more than 100 predecessors"):
        snowpond.sql(f"ALTER TASK t999 ADD AFTER {', '.join(f't{number}' for number in range(1, 101))}")
    assert snowpond.sql("EXECUTE TASK t0") == [("Task t0 executed, 1000 task(s) in the graph.",)]


def test_each_run_is_one_line_of_the_log(snowpond, caplog):
    snowpond.sql("CREATE TASK opener AS SELECT 1; CREATE TASK needy AFTER opener AS SELECT * FROM nowhere")
    with caplog.at_level(logging.INFO, "snowpond.scheduler"), pytest.raises(Error):
        snowpond.sql("EXECUTE TASK opener")
    first, second = caplog.messages
    assert first == "Task SNOWPOND.PUBLIC.OPENER SUCCEEDED (execute task)"
    assert second.startswith("Task SNOWPOND.PUBLIC.NEEDY FAILED (execute task): ")
    assert "NOWHERE" in second


def test_credentials_in_a_body_are_not_kept_but_columns_named_like_them_are(snowpond):
    lookup = "SELECT 1 FROM clients WHERE api_key = 'abc'"
    snowpond.sql(f"""
        CREATE TASK plain AS {lookup};
        CREATE TASK secret AS CREATE STAGE s URL = 's3://b/' CREDENTIALS = (AWS_KEY_ID = 'k' AWS_SECRET_KEY = 'hush');
        SHOW TASKS""")
    (plain,), (secret,) = snowpond.sql('SELECT "definition" FROM TABLE(RESULT_SCAN(LAST_QUERY_ID()))')
    assert plain == lookup
    assert "hush" not in secret


def test_get_ddl_makes_the_same_tasks_again(snowpond):
    snowpond.sql("""
        CREATE TASK opener WAREHOUSE = compute_wh SCHEDULE = '5 MINUTES' CONFIG = '{"a": "it''s"}' COMMENT = 'first'
            OVERLAP_POLICY = ALLOW_ALL_OVERLAP TIMEZONE = 'Asia/Tokyo' USER_TASK_TIMEOUT_MS = 5000 AS SELECT 1;
        CREATE TASK "kid" TARGET_COMPLETION_INTERVAL = '1 MINUTE' AFTER opener WHEN 1 = 1 AS BEGIN SELECT 2; END;
        CREATE TASK wrap_up FINALIZE = opener EXECUTE AS USER snowpond AS SELECT 3""")

    def definitions():
        shown = snowpond.sql('SHOW TASKS; SELECT * EXCLUDE "id" FROM TABLE(RESULT_SCAN(LAST_QUERY_ID()))')
        return shown, snowpond.sql("SHOW PARAMETERS IN TASK opener")

    before = definitions()
    [script] = snowpond.sql(
        """SELECT GET_DDL('TASK', 'opener'), GET_DDL('TASK', '"kid"'), GET_DDL('TASK', 'wrap_up')"""
    )
    snowpond.sql("\n".join(script))
    assert definitions() == before
