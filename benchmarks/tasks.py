"""What the scheduler adds to the statements that it runs, and what it costs while nothing is due."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from time import perf_counter, sleep

from benchmarks.harness import Figure, Served, ratio, served

FROZEN = "--clock", "2030-01-07T00:00:00Z"
IDLE_SECONDS = 10


def measure() -> Iterator[Figure]:
    yield graph_against_its_bodies()
    yield day_against_its_bodies()
    yield largest_graph()
    yield history_as_it_grows()
    yield idle_share_of_a_core()


def graph_against_its_bodies() -> Figure:
    with served(*FROZEN) as server:
        bodies = create_tree(server, 300)
        return ratio(
            "a graph of 300 one-row inserts, against its bodies sent one by one",
            lambda: server.sql("EXECUTE TASK t0"),
            lambda: [server.sql(body) for body in bodies],
            target=3,
            rounds=5,
        )


def day_against_its_bodies() -> Figure:
    with served(*FROZEN) as server:
        body = "INSERT INTO log VALUES (1)"
        server.sql("CREATE TABLE log (n INT)")
        server.sql(f"CREATE TASK tick WAREHOUSE = compute_wh SCHEDULE = '1 MINUTE' AS {body}")
        server.sql("ALTER TASK tick RESUME")
        return ratio(
            "advancing a day over a one-minute task, against its 1,440 bodies",
            lambda: server.sql("SELECT SYSTEM$ADVANCE_CLOCK('1 day')"),
            lambda: [server.sql(body) for _ in range(1440)],
            target=3,
            rounds=3,
        )


def largest_graph() -> Figure:
    with served(*FROZEN) as server:
        create_tree(server, 1000)
        start = perf_counter()
        server.sql("EXECUTE TASK t0")
        seconds = perf_counter() - start
        assert server.sql("SELECT COUNT(DISTINCT n) FROM log") == [(1000,)]
        return Figure("seconds for a graph of 1,000 one-row inserts", seconds, None)


def history_as_it_grows() -> Figure:
    query = "SELECT COUNT(*) FROM TABLE(INFORMATION_SCHEMA.TASK_HISTORY(TASK_NAME => 'TICK'))"
    with served(*FROZEN) as large, served(*FROZEN) as small:
        for server, runs in ((large, 100_000), (small, 1000)):
            server.sql("CREATE TASK tick SCHEDULE = '1 SECOND' WHEN FALSE AS SELECT 1")
            server.sql("ALTER TASK tick RESUME")
            server.sql(f"SELECT SYSTEM$ADVANCE_CLOCK('{runs} seconds')")
        return ratio(
            "TASK_HISTORY over 100,000 runs, against 1,000",
            lambda: large.sql(query),
            lambda: small.sql(query),
            target=1.5,
            rounds=21,
        )


def idle_share_of_a_core() -> Figure:
    with served() as server:
        for number in range(1000):
            server.sql(f"CREATE TASK t{number} SCHEDULE = '1 HOUR' AS SELECT 1")
            server.sql(f"ALTER TASK t{number} RESUME")
        before = cpu_seconds(server.process.pid)
        sleep(IDLE_SECONDS)
        percent = 100 * (cpu_seconds(server.process.pid) - before) / IDLE_SECONDS
        return Figure("percent of a core that an idle server with 1,000 resumed tasks uses", percent, 1)


def create_tree(server: Served, size: int) -> list[str]:
    """A graph in which each task has up to ten children. Gives their bodies."""
    server.sql("CREATE TABLE log (n INT)")
    bodies = [f"INSERT INTO log VALUES ({number})" for number in range(size)]
    for number, body in enumerate(bodies):
        after = f"AFTER t{(number - 1) // 10}" if number else ""
        server.sql(f"CREATE TASK t{number} WAREHOUSE = compute_wh {after} AS {body}")
    return bodies


def cpu_seconds(pid: int) -> float:
    with suppress(FileNotFoundError):
        ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")
    minutes, seconds = subprocess.check_output(["ps", "-o", "time=", "-p", str(pid)], text=True).split(":")  # macOS
    return 60 * int(minutes) + float(seconds)
