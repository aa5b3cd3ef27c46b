"""TPC-H's 22 queries over the wire, against DuckDB in process. The answers must agree."""

import json
import subprocess
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import partial
from math import isclose
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory
from typing import Any

import duckdb

from benchmarks.harness import Figure, against, median_seconds, served, virtual_environment

SCALE = 1
_WORK = f"TPC-H at scale {SCALE}, all 22 queries"
# The texts come from DuckDB's extension, which is packaged only for this older release.
_PACKAGES = ("tpchgen-cli==4.0.0", "duckdb==1.5.5", "duckdb-extensions==1.5.5", "duckdb-extension-tpch==1.5.5")
_PRINT_TEXTS = """
import duckdb, duckdb_extensions, json

connection = duckdb.connect(config={"extension_directory": "extensions"})
duckdb_extensions.import_extension("tpch", con=connection)
connection.execute("LOAD tpch; CALL dbgen(sf = 0)")
sources = "SELECT table_name, sql FROM duckdb_tables()", "SELECT query_nr, query FROM tpch_queries()"
print(json.dumps([connection.execute(source).fetchall() for source in sources]))
"""


def measure() -> Iterator[Figure]:
    if (programs := virtual_environment("tpch", *_PACKAGES)) is None:
        yield Figure(_WORK, float("nan"), None, "absent: its packages cannot be installed")
        return
    with TemporaryDirectory() as name, served("--allow-path", name) as server, duckdb.connect() as duck:
        run = partial(subprocess.run, cwd=name, check=True, capture_output=True)
        run([programs / "tpchgen-cli", "parquet", "--scale-factor", str(SCALE)])
        tables, queries = json.loads(run([programs / "python", "-c", _PRINT_TEXTS]).stdout)
        server.sql(f"CREATE STAGE tpch URL = 'file://{Path(name).resolve()}/' FILE_FORMAT = (TYPE = PARQUET)")
        for table, definition in tables:
            duck.execute(f"{definition} COPY {table} FROM '{name}/{table}.parquet'")
            server.sql(
                f"{definition} COPY INTO {table} FROM @tpch/{table}.parquet MATCH_BY_COLUMN_NAME = CASE_INSENSITIVE"
            )

        def in_duckdb(text: str) -> list[Any]:
            return duck.execute(text).fetchall()

        times = {}
        for number, text in queries:
            assert _agree(server.sql(text), in_duckdb(text)), f"The answers to query {number} differ"
            times[number] = median_seconds([partial(server.send, text), partial(in_duckdb, text)], rounds=3)
    ours, theirs = map(sum, zip(*times.values(), strict=True))
    ratios = {number: our_time / their_time for number, (our_time, their_time) in times.items()}
    slowest = ", ".join(f"Q{number} {ratios[number]:.2f}" for number in sorted(ratios, key=ratios.get)[:-4:-1])
    remark = f"geometric mean {geometric_mean(ratios.values()):.2f}; highest {slowest}"
    yield Figure(f"{_WORK}, the same answers", ours / theirs, 1.2, f"{against(ours, theirs)}; {remark}")


def _agree(ours: Sequence[Any], theirs: Sequence[Any]) -> bool:
    """Snowflake rounds a quotient to six or more decimal places, where DuckDB gives a float."""
    return len(ours) == len(theirs) and all(
        isclose(one, other, abs_tol=1e-6) if isinstance(one, Decimal) and isinstance(other, float) else one == other
        for our_row, their_row in zip(ours, theirs, strict=True)
        for one, other in zip(our_row, their_row, strict=True)
    )
