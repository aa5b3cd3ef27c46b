"""Queries against DuckDB's own time for them, in one process: TPC-H, small new queries, and long VALUES lists."""

import json
import subprocess
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory

import duckdb

from benchmarks.harness import Figure, ratio
from snowpond.engine.engine import Engine
from snowpond.engine.sessions.session import Session
from snowpond.engine.settings import Settings

# TPC-H's data and queries come from DuckDB's extension, which is packaged only for this older release.
_TPCH_PACKAGES = ("duckdb==1.5.5", "duckdb-extensions==1.5.5", "duckdb-extension-tpch==1.5.5")
_GENERATE = """
import duckdb, duckdb_extensions, json, sys
connection = duckdb.connect(config={"extension_directory": "extensions"})
duckdb_extensions.import_extension("tpch", con=connection)
connection.execute("LOAD tpch; SET enable_progress_bar = false")
connection.execute(f"CALL dbgen(sf = {sys.argv[1]}); EXPORT DATABASE 'tables'")
print(json.dumps({
    "tables": connection.execute("SELECT table_name, sql FROM duckdb_tables()").fetchall(),
    "queries": connection.execute("SELECT query_nr, query FROM tpch_queries()").fetchall(),
}))
"""


def measure(scale: float = 1) -> Iterator[Figure]:
    with TemporaryDirectory() as name, Engine(Settings(mapped_urls={"s3://tpch/": Path(name)})) as engine:
        session, bare = engine.connect(), duckdb.connect()
        queries = load_tpch(Path(name), scale, session, bare)
        figures = [_compare(f"Q{number}", text, session, bare) for number, text in queries]
        slowest = max(figures, key=lambda figure: figure.value)
        mean = geometric_mean(figure.value for figure in figures)
        yield Figure(
            f"TPC-H at scale {scale:g}, geometric mean", mean, 1.2, f"slowest: {slowest.work}, {slowest.value:.2f}"
        )
        yield _new_texts(session, bare)
        yield _long_values(session)


def load_tpch(folder: Path, scale: float, session: Session, bare: duckdb.DuckDBPyConnection) -> list[tuple[int, str]]:
    """Load both with the same tables, and return the numbered queries."""
    packages = [f"--with={package}" for package in _TPCH_PACKAGES]
    command = ["uv", "run", "--quiet", "--no-project", *packages, "python", "-c", _GENERATE, str(scale)]
    made = json.loads(subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE).stdout)
    session.execute("CREATE STAGE tpch URL = 's3://tpch/tables/'")
    for table, definition in made["tables"]:
        bare.execute(definition).execute(f"COPY {table} FROM '{folder}/tables/{table}.csv'")
        session.execute(definition.rstrip(";"))
        options = "SKIP_HEADER = 1 FIELD_OPTIONALLY_ENCLOSED_BY = '\"'"
        session.execute(f"COPY INTO {table} FROM @tpch/{table}.csv FILE_FORMAT = ({options})")
    return [(number, text.strip().rstrip(";")) for number, text in made["queries"]]


def _compare(work: str, text: str, session: Session, bare: duckdb.DuckDBPyConnection) -> Figure:
    return ratio(
        work, lambda: list(session.execute(text).rows()), lambda: bare.execute(text).fetchall(), target=None, rounds=3
    )


def _new_texts(session: Session, bare: duckdb.DuckDBPyConnection) -> Figure:
    numbers = count()

    def texts() -> list[str]:
        query = "SELECT n_name, n_regionkey + 1 AS region FROM nation WHERE n_nationkey < {} ORDER BY n_name LIMIT 3"
        return [query.format(next(numbers)) for _ in range(100)]

    return ratio(
        "100 small queries, each with new text",
        lambda: [list(session.execute(text).rows()) for text in texts()],
        lambda: [bare.execute(text).fetchall() for text in texts()],
        target=4,
    )


def _long_values(session: Session) -> Figure:
    session.execute("CREATE TABLE listed (id INT, name VARCHAR, price NUMBER(9, 2), day DATE)")
    long, short = (
        "INSERT INTO listed VALUES " + ", ".join(f"({n}, 'name {n}', {n}.25, '2030-01-07')" for n in range(rows))
        for rows in (20_000, 2_000)
    )
    return ratio(
        "An INSERT of 20,000 rows of VALUES, against ten of 2,000",
        lambda: session.execute(long),
        lambda: [session.execute(short) for _ in range(10)],
        target=1.5,
        rounds=3,
    )
