"""A loop in a block or a procedure, against a client that sends the same statements."""

from collections.abc import Iterator

from benchmarks.harness import Figure, ratio, served

ROWS = 1000
BLOCK = f"BEGIN FOR i IN 1 TO {ROWS} DO INSERT INTO t VALUES (:i, 'row'); END FOR; END"
PROCEDURE = f"""
    CREATE PROCEDURE fill() RETURNS STRING LANGUAGE JAVASCRIPT AS $$
        for (let i = 1; i <= {ROWS}; i++) snowflake.execute({{sqlText: "INSERT INTO t VALUES (?, 'row')", binds: [i]}});
    $$
"""


def measure() -> Iterator[Figure]:
    with served() as server:
        server.sql(PROCEDURE)

        def from_client() -> None:
            for number in range(1, ROWS + 1):
                server.sql(f"INSERT INTO t VALUES ({number}, 'row')")

        def against_client(work: str, statement: str, target: float | None) -> Figure:
            return ratio(
                f"{ROWS:,} one-row inserts from {work}, against a client's",
                lambda: server.sql(statement),
                from_client,
                target=target,
                rounds=3,
                prepare=lambda: server.sql("CREATE OR REPLACE TABLE t (n INT, label STRING)"),
            )

        yield against_client("a Scripting loop", BLOCK, 1)
        yield against_client("a JavaScript loop", "CALL fill()", None)
