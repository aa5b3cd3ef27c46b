"""The life of the child process: where it can be started from, and all the ways in which it ends."""

import os
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from snowpond import Error, Snowpond
from support.dbt import write_project
from support.programs import require, run_snowpond

MACROS = """
{% macro say(sql) %}{% do run_query(sql) %}{% endmacro %}
{% macro linger() %}{% do run_query("create table started (a int); call system$wait(120)") %}{% endmacro %}
"""


@pytest.fixture
def create(tmp_path):
    write_project(tmp_path, {"macros/m.sql": MACROS, "models/one.sql": "select 1 as n"})
    return f"CREATE DBT PROJECT p FROM '{tmp_path.as_uri()}' AUTO_COMPILE = FALSE;"


def children_running_dbt():
    command = [require("pgrep"), "-P", str(os.getpid()), "-f", "dbt.cli.main"]
    return subprocess.run(command, capture_output=True, check=False).stdout.split()


def wait_until(condition):
    while not condition():
        time.sleep(0.05)


def test_init_can_run_dbt_under_snowpond_run(tmp_path, create):
    (tmp_path / "init.sql").write_text(f"{create} EXECUTE DBT PROJECT p")
    flags = ["--init", "init.sql", "--format", "csv"]
    assert run_snowpond("run", "-", *flags, input="SELECT n FROM one", cwd=tmp_path).stdout.split() == ["N", "1"]


def test_a_failing_model_fails_the_task_with_dbts_message(snowpond, tmp_path, create):
    write_project(tmp_path, {"models/one.sql": "select nonsense"})
    snowpond.sql(f"{create} CREATE TASK t WAREHOUSE = compute_wh SCHEDULE = '1 hours' AS EXECUTE DBT PROJECT p")
    snowpond.sql("ALTER TASK t RESUME")
    snowpond.advance("1 hour")
    [(state, message)] = snowpond.sql("SELECT state, error_message FROM snowflake.account_usage.task_history")
    assert state == "FAILED"
    assert "Database Error in model one (models/one.sql)" in message
    assert "Invalid identifier 'NONSENSE'" in message


def test_a_project_that_does_not_compile_is_not_created(snowpond, tmp_path):
    write_project(tmp_path, {"models/one.sql": "select * from {{ ref('absent') }}"})
    with pytest.raises(Error, match=r"(?s)dbt compile failed: .*'absent' which was not found"):
        snowpond.sql(f"CREATE DBT PROJECT p FROM '{tmp_path.as_uri()}'")
    assert snowpond.sql("SHOW DBT PROJECTS") == []


def test_a_cancel_ends_dbt(snowpond, create):
    snowpond.sql(create)
    with psycopg.connect(snowpond.url, autocommit=True) as client, ThreadPoolExecutor() as pool:
        run = pool.submit(client.execute, "EXECUTE DBT PROJECT p ARGS = 'run-operation linger'")
        wait_until(lambda: run.done() or snowpond.sql("SHOW TABLES LIKE 'started'"))
        assert len(children_running_dbt()) == 1
        client.cancel_safe()
        assert isinstance(run.exception(), psycopg.errors.QueryCanceled)
    assert children_running_dbt() == []


def test_a_tasks_timeout_ends_dbt(snowpond, create):
    body = "EXECUTE DBT PROJECT p ARGS = 'run-operation linger'"
    snowpond.sql(f"{create} CREATE TASK t USER_TASK_TIMEOUT_MS = 300 AS {body}")
    with pytest.raises(Error, match="timeout"):
        snowpond.sql("EXECUTE TASK t")
    assert children_running_dbt() == []


def test_a_shutdown_ends_dbt(tmp_path, create):
    with Snowpond(clock=None, strict=True, allow_paths=[tmp_path]) as pond:
        pond.sql(f"{create} CREATE TASK t AS EXECUTE DBT PROJECT p ARGS = 'run-operation linger'; EXECUTE TASK t")
        wait_until(children_running_dbt)
    assert children_running_dbt() == []


def test_dbt_does_not_wait_for_a_lock_that_its_caller_holds(snowpond, create):
    snowpond.sql(f"{create} CREATE TABLE t AS SELECT 1 AS a; BEGIN; DELETE FROM t")
    with pytest.raises(Error, match="Deadlock detected"):
        snowpond.sql("""EXECUTE DBT PROJECT p ARGS = 'run-operation say --args "sql: delete from t"' """)
