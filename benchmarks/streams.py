"""What a stream costs must depend on the changes, and not on the table."""

from collections.abc import Iterator

from benchmarks.harness import Figure, ratio, served

_ROWS = (
    "SELECT SEQ8() AS id, 'customer ' || SEQ8() % 1000 AS name, 1.25 AS amount FROM TABLE(GENERATOR(ROWCOUNT => {}))"
)


def measure() -> Iterator[Figure]:
    with served() as server:
        for name, count in (("small", 1_000_000), ("large", 10_000_000)):
            server.sql(f"CREATE TABLE {name} AS {_ROWS.format(count)}; CREATE STREAM {name}_news ON TABLE {name}")
        server.sql("CREATE TABLE sink LIKE small")

        def add_rows() -> None:
            for name in ("small", "large"):
                server.sql(f"INSERT INTO sink SELECT id, name, amount FROM {name}_news")
                server.sql(f"INSERT INTO {name} {_ROWS.format(100)}")

        yield ratio(
            "Consume 100 new rows: table of 10 million against 1 million",
            lambda: server.sql("INSERT INTO sink SELECT id, name, amount FROM large_news"),
            lambda: server.sql("INSERT INTO sink SELECT id, name, amount FROM small_news"),
            target=1.5,
            rounds=25,
            prepare=add_rows,
        )
        yield ratio(
            "SYSTEM$STREAM_HAS_DATA on 10 million rows, against a function that reads no table",
            lambda: server.sql("SELECT SYSTEM$STREAM_HAS_DATA('large_news')"),
            lambda: server.sql("SELECT CURRENT_ROLE()"),
            target=1.5,
            rounds=200,
        )
