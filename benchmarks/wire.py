"""What the protocol costs: fetching many rows, and the round trip of a small query."""

from collections.abc import Iterator
from itertools import count
from pathlib import Path

import duckdb

from benchmarks.harness import Figure, Served, ratio, served

_COLUMNS = "a BIGINT, b BIGINT, s TEXT, d DECIMAL(12, 2), day DATE"
_VALUES = "i, i % 1000, 'name ' || i, i % 100000 * 0.01, DATE '2020-01-01' + CAST(i % 2000 AS INT)"
_SMALL = "SELECT a, s, d FROM small WHERE a = {}"
_REPEATS = 200


def measure() -> Iterator[Figure]:
    with served() as ours, duckdb.connect() as duck:
        for table, size in (("big", 500_000), ("small", 1_000)):
            fill = f"CREATE TABLE {table} ({_COLUMNS}); INSERT INTO {table} SELECT {_VALUES} FROM "
            ours.sql(f"{fill} (SELECT SEQ8() AS i FROM TABLE(GENERATOR(ROWCOUNT => {size})))")
            duck.execute(f"{fill} range({size}) AS r(i)")
        libpq, numbers = ours.connection.pgconn, count()

        def through_libpq(text: str) -> None:
            result = libpq.exec_(text.encode())
            assert not result.error_message, result.error_message

        def in_duckdb(text: str) -> None:
            duck.execute(text).fetchall()

        for work, target, texts in (
            ("fetch 500,000 rows of 5 columns", 0.3, lambda: ["SELECT * FROM big"]),
            ("a small query, repeated", 2.5, lambda: [_SMALL.format(7)] * _REPEATS),
            ("a small query, new text each time", 4, lambda: [_SMALL.format(next(numbers)) for _ in range(_REPEATS)]),
        ):
            yield ratio(
                work,
                lambda texts=texts: list(map(through_libpq, texts())),
                lambda texts=texts: list(map(in_duckdb, texts())),
                target=target,
                rounds=5,
            )
        yield _memory_of_a_long_fetch(ours)


def _memory_of_a_long_fetch(ours: Served) -> Figure:
    """Linux keeps the peak, and starts it afresh when told to."""
    process = Path(f"/proc/{ours.pid}")

    def megabytes(field: str) -> float:
        return int((process / "status").read_text().partition(f"{field}:")[2].split()[0]) / 1024

    ours.sql("CREATE TABLE huge AS SELECT big.* FROM big, TABLE(GENERATOR(ROWCOUNT => 20))")
    (process / "clear_refs").write_text("5")
    before = megabytes("VmRSS")
    rows = ours.connection.pgconn.exec_(b"SELECT * FROM huge").ntuples
    return Figure("megabytes that fetching 10 million rows adds", megabytes("VmHWM") - before, 300, f"{rows:,} rows")
