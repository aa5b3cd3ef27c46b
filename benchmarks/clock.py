"""What it costs to advance the clock over ten one-minute tasks and five dynamic tables.

When idle, every WHEN is false. When busy, one task adds ten rows a minute, and nine consume them.
"""

from collections.abc import Iterator
from tempfile import TemporaryDirectory

import duckdb

from benchmarks.harness import Figure, Served, ratio, served

TASKS = 10


def measure() -> Iterator[Figure]:
    yield due_run("idle", on_disk=False, target=0.1)
    yield due_run("idle", on_disk=True, target=0.15)
    yield due_run("busy", on_disk=False, target=3)
    yield due_run("busy", on_disk=True, target=4)


def due_run(load: str, *, on_disk: bool, target: float) -> Figure:
    minutes = 60 if load == "busy" else 240
    with (
        TemporaryDirectory() as folder,
        served("--clock", "2030-01-01T00:00:00Z", *(("--data", folder) if on_disk else ())) as server,
        duckdb.connect() as bare,
    ):
        create_pipeline(server, is_busy=load == "busy")
        bare.execute("CREATE TABLE a AS SELECT range AS id, range % 3 AS k FROM range(10); CREATE TABLE b AS FROM a")
        return ratio(
            f"each task run of an advance, {load}, {'on disk' if on_disk else 'in memory'}, against a ten-row INSERT",
            lambda: server.sql(f"SELECT SYSTEM$ADVANCE_CLOCK('{minutes} minutes')"),
            lambda: [bare.execute("INSERT INTO b SELECT id, k FROM a").fetchall() for _ in range(TASKS * minutes)],
            target=target,
            rounds=3,
        )


def create_pipeline(server: Served, *, is_busy: bool) -> None:
    server.sql("CREATE TABLE raw (id INT, k INT)")
    for n in range(TASKS):
        server.sql(f"CREATE STREAM s{n} ON TABLE raw")
        server.sql(f"CREATE TABLE o{n} (id INT, k INT)")
        work = f"WHEN SYSTEM$STREAM_HAS_DATA('s{n}') AS INSERT INTO o{n} SELECT id, k FROM s{n}"
        if is_busy and n == 0:
            work = "AS INSERT INTO raw SELECT SEQ4(), MOD(SEQ4(), 3) FROM TABLE(GENERATOR(ROWCOUNT => 10))"
        server.sql(f"CREATE TASK t{n} SCHEDULE = '1 MINUTE' {work}")
        server.sql(f"ALTER TASK t{n} RESUME")
    for n in range(1, 6):
        query = f"SELECT k, COUNT(*) AS n FROM o{n} GROUP BY k"
        server.sql(f"CREATE DYNAMIC TABLE d{n} TARGET_LAG = '5 minutes' WAREHOUSE = compute_wh AS {query}")
