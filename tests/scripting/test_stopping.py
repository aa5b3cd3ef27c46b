"""An endless loop ends with its statement, whatever handlers it has."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from time import sleep

import psycopg
import pytest

from snowpond.errors import Error
from support.programs import ServerProcess

SETUP = """
    CREATE TABLE started (n INT);
    CREATE PROCEDURE in_sql() RETURNS STRING AS $$
        BEGIN
            INSERT INTO started VALUES (1);
            BEGIN TRANSACTION;
            DELETE FROM started;
            LOOP BEGIN LOOP NULL; END LOOP; EXCEPTION WHEN OTHER THEN NULL; END; END LOOP;
        END $$;
    CREATE PROCEDURE in_javascript() RETURNS STRING LANGUAGE JAVASCRIPT AS $$
        for (const sqlText of ["INSERT INTO started VALUES (1)", "BEGIN", "DELETE FROM started"])
            snowflake.execute({sqlText});
        for (;;) try { for (;;); } catch {} $$;
    CREATE FUNCTION spin() RETURNS FLOAT LANGUAGE JAVASCRIPT AS 'for (;;);';
    CREATE FUNCTION one() RETURNS FLOAT LANGUAGE JAVASCRIPT AS 'return 1;';
"""
IN_PYTHON = """
    CREATE PROCEDURE in_python() RETURNS STRING LANGUAGE PYTHON RUNTIME_VERSION = '3.12' HANDLER = 'go' AS $$
        import time
        def go(session):
            for text in "INSERT INTO started VALUES (1)", "BEGIN", "DELETE FROM started":
                session.sql(text).collect()
            while True:
                try: time.sleep(300)
                except BaseException: pass
    $$;
"""


def wait_until(condition):
    while not condition():
        sleep(0.01)


def has_started(connection):
    return connection.execute("SELECT COUNT(*) FROM started").fetchone() == (1,)


@pytest.mark.parametrize("procedure", ["in_sql", "in_javascript", "in_python"])
def test_a_cancel_stops_a_procedure_and_rolls_back_its_transaction(snowpond, procedure):
    snowpond.sql(SETUP + IN_PYTHON)
    with (
        psycopg.connect(snowpond.url, autocommit=True) as looping,
        psycopg.connect(snowpond.url, autocommit=True) as watching,
        ThreadPoolExecutor() as pool,
    ):
        call = pool.submit(looping.execute, f"CALL {procedure}()")
        wait_until(lambda: has_started(watching))
        looping.cancel_safe()
        with pytest.raises(psycopg.errors.QueryCanceled):
            call.result()
        assert looping.execute("SELECT COUNT(*), one() FROM started").fetchone() == (1, 1)


def test_a_timeout_stops_a_function(snowpond):
    snowpond.sql(SETUP)
    with psycopg.connect(snowpond.url, autocommit=True) as connection:
        connection.execute("SELECT one(); ALTER SESSION SET STATEMENT_TIMEOUT_IN_SECONDS = 1")
        with pytest.raises(psycopg.errors.QueryCanceled, match="timeout of 1 second"):
            connection.execute("SELECT spin()")


@pytest.mark.parametrize("procedure", ["in_sql", "in_javascript"])
def test_a_task_s_timeout_stops_its_procedure(snowpond, procedure):
    snowpond.sql(f"{SETUP} CREATE TASK endless USER_TASK_TIMEOUT_MS = 200 AS CALL {procedure}()")
    with pytest.raises(Error, match=r"(?i)timeout"):
        snowpond.sql("EXECUTE TASK endless")


@pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="it finds child processes in /proc")
@pytest.mark.parametrize("kill", [False, True])
def test_looping_javascript_does_not_outlive_the_server(kill):
    with ServerProcess() as server, ThreadPoolExecutor() as pool:
        with psycopg.connect(server.url, autocommit=True) as watching:
            watching.execute(SETUP)
            looping = psycopg.connect(server.url, autocommit=True)
            call = pool.submit(looping.execute, "CALL in_javascript()")
            wait_until(lambda: has_started(watching))
        [fork_server] = children(server.process.pid)
        [worker] = children(fork_server)
        server.stop(kill=kill)
        assert isinstance(call.exception(), psycopg.OperationalError)
        looping.close()
        wait_until(lambda: not is_running(worker) and not is_running(fork_server))


def children(pid):
    return [child for listed in Path(f"/proc/{pid}/task").glob("*/children") for child in listed.read_text().split()]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
    except OSError:
        return False
