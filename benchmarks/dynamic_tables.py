"""An incremental refresh against a full one, after 100 rows are added to 10 million."""

from collections.abc import Iterator
from functools import partial

from benchmarks.harness import Figure, ratio, served

_SALES = """
    SELECT SEQ8() AS id, UNIFORM(0, 99999, RANDOM()) AS customer, UNIFORM(0, 99, RANDOM()) AS shop,
        (UNIFORM(1, 9999, RANDOM()) / 100)::NUMBER(12, 2) AS amount
    FROM TABLE(GENERATOR(ROWCOUNT => {}))
"""
_QUERIES = (
    ("a join", "SELECT s.id, s.amount, c.name FROM sales s JOIN customers c ON c.id = s.customer", 0.1),
    ("SUM and COUNT in 100,000 groups", "SELECT customer, SUM(amount) total, COUNT(*) n FROM sales GROUP BY 1", 0.33),
    ("SUM and COUNT in 100 groups", "SELECT shop, SUM(amount) total, COUNT(*) n FROM sales GROUP BY 1", 0.33),
)


def measure() -> Iterator[Figure]:
    with served() as server:
        server.sql(f"CREATE TABLE sales AS {_SALES.format(10_000_000)}")
        server.sql(
            "CREATE TABLE customers AS SELECT SEQ8() id, 'c' || id name FROM TABLE(GENERATOR(ROWCOUNT => 100000))"
        )
        for work, query, target in _QUERIES:
            for mode in ("INCREMENTAL", "FULL"):
                server.sql(f"""
                    CREATE OR REPLACE DYNAMIC TABLE {mode}_table
                    TARGET_LAG = DOWNSTREAM WAREHOUSE = compute_wh REFRESH_MODE = {mode} AS {query}
                """)
            yield ratio(
                f"Incremental refresh against full: {work}",
                partial(server.sql, "ALTER DYNAMIC TABLE incremental_table REFRESH"),
                partial(server.sql, "ALTER DYNAMIC TABLE full_table REFRESH"),
                target=target,
                rounds=3 if target < 0.2 else 9,
                prepare=partial(server.sql, f"INSERT INTO sales {_SALES.format(100)}"),
            )
