"""COPY INTO against DuckDB's own COPY, for a million rows. Both sides keep their tables on disk."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from benchmarks.harness import Figure, ratio, served

_ROWS = 1_000_000
_COLUMNS = "id BIGINT, customer VARCHAR, amount DECIMAL(10, 2), ordered DATE, shipped TIMESTAMP"
_SOURCE = f"""
    SELECT i AS id, 'buyer ' || hash(i) % 50000 AS customer, CAST(hash(i) % 100000 / 100 AS DECIMAL(10, 2)) AS amount,
           DATE '2030-01-01' + CAST(i % 365 AS INT) AS ordered, TIMESTAMP '2030-01-01' + to_seconds(i * 31) AS shipped
    FROM range({_ROWS}) AS numbers(i)
"""
_QUOTED = "FILE_FORMAT = (FIELD_OPTIONALLY_ENCLOSED_BY = '\"')"
_BY_NAME = "FILE_FORMAT = (TYPE = PARQUET) MATCH_BY_COLUMN_NAME = CASE_INSENSITIVE"
_BY_PATH = "(SELECT $1:id::INT, $1:customer::STRING, $1:amount::NUMBER(10, 2), $1:ordered::DATE, $1:shipped::TIMESTAMP"


def measure() -> Iterator[Figure]:
    with TemporaryDirectory() as name:
        folder = Path(name).resolve()
        with (
            duckdb.connect(folder / "baseline.duckdb") as baseline,
            served("--data", str(folder / "store"), "--allow-path", str(folder)) as server,
        ):
            _write_files(baseline, folder / "files")
            server.sql(f"CREATE STAGE files URL = 'file://{folder}/files/'")

            def prepare() -> None:
                baseline.execute(f"CREATE OR REPLACE TABLE orders ({_COLUMNS})")
                server.sql(f"CREATE OR REPLACE TABLE orders ({_COLUMNS})")
                for file in (folder / "files").iterdir():
                    file.touch()  # so that its checksum is taken again, as a new file's is

            for work, source, their_file, target in (
                ("CSV", "@files/clean.csv", "clean.csv", 2),
                ("CSV with quotes", f"@files/quoted.csv {_QUOTED}", "quoted.csv", 2),
                ("gzipped CSV", "@files/packed.csv.gz", "packed.csv.gz", 2),
                ("Parquet, by name", f"@files/clean.parquet {_BY_NAME}", "clean.parquet", 2),
                (
                    "Parquet, by path",
                    f"{_BY_PATH} FROM @files/clean.parquet) FILE_FORMAT = (TYPE = PARQUET)",
                    "clean.parquet",
                    2,
                ),
                ("CSV with 1% bad rows, against clean", "@files/dirty.csv ON_ERROR = CONTINUE", "clean.csv", 4),
            ):
                ours = partial(server.sql, f"COPY INTO orders FROM {source}")
                theirs = partial(baseline.execute, f"COPY orders FROM '{folder}/files/{their_file}'")
                yield ratio(f"COPY {_ROWS:,} rows of {work}", ours, theirs, target=target, rounds=7, prepare=prepare)


def _write_files(connection: duckdb.DuckDBPyConnection, folder: Path) -> None:
    folder.mkdir()
    for name, options in {
        "clean.csv": "HEADER false",
        "packed.csv.gz": "HEADER false",
        "quoted.csv": "HEADER false, FORCE_QUOTE (customer)",
        "clean.parquet": "FORMAT parquet",
    }.items():
        connection.execute(f"COPY ({_SOURCE}) TO '{folder / name}' ({options})")
    lines = (folder / "clean.csv").read_text().splitlines(keepends=True)
    lines[50::200] = ["x" + line for line in lines[50::200]]
    lines[150::200] = [line.partition(",")[2] for line in lines[150::200]]
    (folder / "dirty.csv").write_text("".join(lines))
