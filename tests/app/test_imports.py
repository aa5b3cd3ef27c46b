"""What the server imports."""

import subprocess
import sys

import pytest

from support.programs import run_snowpond


def test_nothing_is_imported_from_the_working_directory(tmp_path):
    for module in ("trio", "click", "datetime", "psycopg", "pyarrow", "json"):
        (tmp_path / f"{module}.py").write_text("raise SystemExit('imported')")
    script = """
        CREATE TASK t AS CREATE FUNCTION f() RETURNS FLOAT LANGUAGE JAVASCRIPT AS 'return 1';
        EXECUTE TASK t;
        SELECT f() AS n
    """
    ended = run_snowpond("run", "-", "--format=csv", input=script, cwd=tmp_path)
    assert (ended.stdout.split()[-2:], ended.stderr) == (["N", "1"], "")


def test_tables_and_queries_need_no_feature():
    program = """if True:
        import atexit, sys
        from snowpond.__main__ import main
        deferred = {"trio", "snowpond.engine.features.loading", "snowpond.engine.features.scripting"}
        atexit.register(lambda: print(sorted(deferred & sys.modules.keys())))
        main()
    """
    script = "CREATE TABLE t (n INT); BEGIN; INSERT INTO t VALUES (1), (2); COMMIT; SELECT SUM(n) AS n FROM t"
    command = [sys.executable, "-c", program, "run", "--format=csv", "-"]
    assert subprocess.check_output(command, input=script, text=True) == "N\n3\n[]\n"


@pytest.mark.parametrize(
    ("script", "answer"),
    [
        ("CREATE TABLE t AS SELECT SYSTEM$ADVANCE_CLOCK('1 day')::DATE AS d; SELECT * FROM t", "2030-01-08"),
        ("CREATE TABLE t AS SELECT 1 AS n; INSERT INTO t SELECT * FROM t AT (OFFSET => 0); SELECT SUM(n) FROM t", "2"),
        ("CREATE TABLE t AS SELECT COUNT(bytes) n FROM information_schema.tables WHERE FALSE; SELECT * FROM t", "0"),
        ("CREATE SCHEMA s LOG_LEVEL = INFO; SHOW PARAMETERS LIKE 'LOG_LEVEL' IN SCHEMA s", "LOG_LEVEL,INFO,"),
        ("BEGIN RETURN 7; END", "7"),
    ],
)
def test_the_first_statement_that_needs_a_feature_loads_it(script, answer):
    ended = run_snowpond("run", "-", "--format=csv", "--clock=2030-01-07T00:00:00Z", input=script)
    assert ended.stderr == ""
    assert ended.stdout.splitlines()[-1].startswith(answer)


def test_a_first_statement_that_fails_on_its_data_runs_once():
    script = "SELECT DISTINCT ON (n) 1 / n FROM (SELECT 0 AS n)"
    said = run_snowpond("run", "-", input=script).stderr
    assert (said.count("Division by zero"), said.count("NOTICE")) == (1, 1)
