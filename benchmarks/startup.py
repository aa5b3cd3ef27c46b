"""How long a user waits for a new server."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack

from benchmarks.harness import ENVIRONMENT, Figure, median_seconds, ratio, served
from snowpond import Snowpond

_IMPORTS = "import duckdb, sqlglot, trio; print(flush=True)"


def measure() -> Iterator[Figure]:
    yield _launch("From launch to the first answer, against importing duckdb, sqlglot and trio", "SELECT 1", 2.2)
    script = "CREATE TABLE t (n INT); INSERT INTO t VALUES (1); SELECT SUM(n) FROM t"
    yield _launch("The same, up to the answer from a new table", script, None)
    yield _launch("The same, up to a first task, which loads all features", "CREATE TASK t AS SELECT 1", None)
    [seconds] = median_seconds([_use_new_store], rounds=21)
    yield Figure("Milliseconds for a test's own store: start, one query, stop", seconds * 1000, 100)


def _launch(work: str, script: str, target: float | None) -> Figure:
    """Neither side's exit is timed."""
    with ExitStack() as running:

        def import_libraries() -> None:
            process = subprocess.Popen([sys.executable, "-c", _IMPORTS], stdout=subprocess.PIPE, env=ENVIRONMENT)
            assert process.stdout and running.enter_context(process) and process.stdout.readline()

        return ratio(
            work,
            lambda: running.enter_context(served()).send(script),
            import_libraries,
            target=target,
            rounds=21,
            prepare=running.close,
        )


def _use_new_store() -> None:
    with Snowpond() as pond:
        assert pond.sql("SELECT 1") == [(1,)]
