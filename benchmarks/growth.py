"""The cost of a statement must stay flat as the catalog, the history and a script grow."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from itertools import count

from benchmarks.harness import ENVIRONMENT, Figure, Served, ratio, served

_FLAT = 1.5
_REPEATS = 10
_PIPELINE = """
    CREATE STREAM news ON TABLE t0;
    CREATE DYNAMIC TABLE totals TARGET_LAG = '1 hour' WAREHOUSE = compute_wh AS SELECT n, COUNT(*) c FROM t0 GROUP BY n;
    CREATE TASK hourly SCHEDULE = '1 HOUR' AS SELECT 1;
    ALTER TASK hourly RESUME
"""
_STATEMENTS = {
    "A new query": "SELECT n + {n} FROM t1",
    "An INSERT": "INSERT INTO t0 VALUES ({n}, 'row')",
    "A transaction that consumes a stream": "BEGIN; INSERT INTO t2 SELECT n, label FROM news; COMMIT",
    "CREATE and DROP of a table": "CREATE TABLE extra{n} (n INT); DROP TABLE extra{n}",
    "CREATE OR REPLACE of a table": "CREATE OR REPLACE TABLE extra (n INT)",
    "A dynamic table's refresh": "INSERT INTO t0 VALUES ({n}, 'row'); ALTER DYNAMIC TABLE totals REFRESH",
    "SHOW TABLES LIKE one name": "SHOW TABLES LIKE 't1'",
    "SHOW TABLES LIKE a pattern that starts with letters": "SHOW TABLES LIKE 'ext_a%'",
    "One table's INFORMATION_SCHEMA.COLUMNS": "SELECT * FROM information_schema.columns WHERE table_name = 'T1'",
}
_FREQUENT_TASK = """
    CREATE TABLE t (n INT);
    CREATE STREAM quiet ON TABLE t;
    CREATE TASK frequent SCHEDULE = '1 SECOND' WHEN SYSTEM$STREAM_HAS_DATA('quiet') AS SELECT 1;
    CREATE TASK manual AS SELECT 1;
    ALTER TASK frequent RESUME
"""
_AFTER_RUNS = {
    "EXECUTE TASK": "EXECUTE TASK manual",
    "TASK_HISTORY": "SELECT name, state FROM TABLE(INFORMATION_SCHEMA.TASK_HISTORY())",
}


def measure() -> Iterator[Figure]:
    yield from _among_tables()
    yield _after_history()
    yield from _after_task_runs()
    yield _in_a_long_script()


def _among_tables() -> Iterator[Figure]:
    with served() as large, served() as small:
        for server, tables in ((large, 10_000), (small, 1_000)):
            for number in range(tables):
                server.send(f"CREATE TABLE t{number} (n INT, label VARCHAR)")
            server.send(_PIPELINE)
        for work, text in _STATEMENTS.items():
            yield _compare(f"{work}, among 10,000 tables against 1,000", text, large, small)


def _after_history() -> Figure:
    with served("--clock", "2030-01-07") as large, served("--clock", "2030-01-07") as small:
        for server, rows in ((large, 100_000), (small, 10_000)):
            server.send("CREATE TABLE t AS SELECT SEQ8() AS id, 0::INT AS n FROM TABLE(GENERATOR(ROWCOUNT => 1000))")
            for _ in range(rows // 1000):
                server.send("UPDATE t SET n = n + 1")
            server.send("CREATE STREAM news ON TABLE t; CREATE TABLE sink LIKE t")
        text = "UPDATE t SET n = {n} WHERE id = 7; INSERT INTO sink SELECT id, n FROM news"
        work = "An UPDATE and its stream, after 100,000 replaced rows against 10,000"
        return _compare(work, text, large, small)


def _after_task_runs() -> Iterator[Figure]:
    with served("--clock", "2030-01-07") as large, served("--clock", "2030-01-07") as small:
        for server, runs in ((large, 100_000), (small, 10_000)):
            server.send(_FREQUENT_TASK)
            server.send(f"SELECT SYSTEM$ADVANCE_CLOCK('{runs} seconds')")
        for work, text in _AFTER_RUNS.items():
            yield _compare(f"{work}, after 100,000 task runs against 10,000", text, large, small)


def _in_a_long_script() -> Figure:
    def run(statements: int) -> None:
        script = "CREATE TABLE t (n INT);" + "".join(f"INSERT INTO t VALUES ({n});\n" for n in range(statements))
        command = [sys.executable, "-m", "snowpond", "run", "-"]
        subprocess.run(command, input=script, text=True, check=True, stdout=subprocess.DEVNULL, env=ENVIRONMENT)

    work = "`snowpond run` of 10,000 statements, against ten times that of 1,000"
    figure = ratio(work, partial(run, 10_000), partial(run, 1_000), target=None, rounds=1)
    return Figure(work, figure.value / 10, _FLAT, figure.detail)


def _compare(work: str, text: str, large: Served, small: Served) -> Figure:
    numbers = count()

    def send(server: Served) -> None:
        for _ in range(_REPEATS):
            server.send(text.format(n=next(numbers)))

    return ratio(work, partial(send, large), partial(send, small), target=_FLAT, rounds=5)
