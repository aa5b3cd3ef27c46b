"""Python functions against DuckDB's own, which run in its process, and a procedure's CALL against a small query."""

from collections.abc import Callable, Iterator
from typing import Any

import duckdb
from pyarrow import Array, compute

from benchmarks.harness import Figure, Served, ratio, served

ROWS = 1_000_000
CALLS = 50
PYTHON = "LANGUAGE PYTHON RUNTIME_VERSION = '3.12' HANDLER = 'run'"
SETUP = f"""
CREATE TABLE t AS SELECT SEQ8()::FLOAT AS x FROM TABLE(GENERATOR(ROWCOUNT => {ROWS}));
CREATE FUNCTION by_row(x FLOAT) RETURNS FLOAT {PYTHON} AS $$
def run(x):
    return x * 2 + 1
$$;
CREATE FUNCTION by_batch(x FLOAT) RETURNS FLOAT {PYTHON} PACKAGES = ('pandas') AS $$
import pandas
from _snowflake import vectorized
@vectorized(input=pandas.DataFrame)
def run(batch):
    return batch[0] * 2 + 1
$$;
CREATE PROCEDURE ask() RETURNS INT {PYTHON} PACKAGES = ('snowflake-snowpark-python') AS $$
def run(session):
    return session.sql('SELECT 1').collect()[0][0]
$$;
CREATE PROCEDURE idle() RETURNS INT {PYTHON} PACKAGES = ('snowflake-snowpark-python') AS $$
def run(session):
    return 1
$$
"""


def measure() -> Iterator[Figure]:
    with served() as server:
        server.sql(SETUP)
        yield _against_duckdb(server, "a scalar function, against DuckDB's", "by_row", lambda x: x * 2 + 1, "native")
        yield _against_duckdb(
            server,
            "a vectorized function, against DuckDB's Arrow function with the same pandas code",
            "by_batch",
            lambda x: Array.from_pandas(x.to_pandas() * 2 + 1),
            "arrow",
        )
        yield _against_duckdb(
            server,
            "a vectorized function, against DuckDB's Arrow function without pandas",
            "by_batch",
            lambda x: compute.add(compute.multiply(x, 2), 1),
            "arrow",
        )
        yield _against_queries(server, "runs no SQL", "CALL idle()")
        yield _against_queries(server, "runs one query", "CALL ask()")


def _against_duckdb(server: Served, work: str, name: str, function: Callable[[Any], Any], kind: Any) -> Figure:
    query = f"SELECT SUM({name}(x)) FROM t"
    with duckdb.connect() as duck:
        duck.execute(f"CREATE TABLE t AS SELECT range::DOUBLE AS x FROM range({ROWS})")
        duck.create_function(name, function, [duckdb.sqltype("DOUBLE")], duckdb.sqltype("DOUBLE"), type=kind)
        assert server.sql(query) == duck.execute(query).fetchall()
        title = f"{ROWS:,} rows through {work}"
        return ratio(title, lambda: server.sql(query), lambda: duck.execute(query).fetchall(), target=2, rounds=3)


def _against_queries(server: Served, what: str, call: str) -> Figure:
    return ratio(
        f"{CALLS} CALLs of a Python procedure that {what}, against as many small queries",
        lambda: [server.sql(call) for _ in range(CALLS)],
        lambda: [server.sql("SELECT 1") for _ in range(CALLS)],
        target=20,
        rounds=3,
    )
