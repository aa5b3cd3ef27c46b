"""After each refresh, an incremental table equals its query. Every query here yields the columns a and b."""

from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from snowpond import Snowpond

TABLES = st.sampled_from(["t", "u"])
VALUES = st.sampled_from(["NULL", "0", "1", "2", "3"])
CONDITIONS = st.sampled_from(["a > 0", "b IS NULL", "a = b", "a IS DISTINCT FROM 1", "b < 2 OR a IS NULL"])

UNARY = [
    "SELECT b AS a, a AS b FROM ({0})",
    "SELECT a % 2 AS a, COALESCE(b, a) AS b FROM ({0})",
    "SELECT a, b FROM ({0}) WHERE {condition}",
    "SELECT DISTINCT a, b FROM ({0})",
    "SELECT a, SUM(b) AS b FROM ({0}) GROUP BY a",
    "SELECT a, COUNT(*) AS b FROM ({0}) GROUP BY ALL HAVING COUNT(b) > 0",
    "SELECT MIN(b) AS a, COUNT(DISTINCT b) AS b FROM ({0}) GROUP BY a % 2",
    "SELECT MAX(b) AS a, MIN(b) AS b FROM ({0}) GROUP BY a",
    "SELECT MAX(a) AS a, COUNT(b) AS b FROM ({0})",
    "SELECT a, RANK() OVER (PARTITION BY a ORDER BY b) AS b FROM ({0})",
    "SELECT LAG(b) OVER (PARTITION BY a ORDER BY b) AS a, b FROM ({0})",
    "SELECT COUNT(*) OVER (PARTITION BY b) AS a, SUM(b) OVER (PARTITION BY a) AS b FROM ({0})",
    "SELECT a, SUM(COUNT(*)) OVER () AS b FROM ({0}) GROUP BY a",
    "SELECT a, b FROM ({0}) QUALIFY ROW_NUMBER() OVER (PARTITION BY a ORDER BY b DESC) = 1",
    "SELECT a, 0 AS b FROM ({0}) QUALIFY ROW_NUMBER() OVER (PARTITION BY a ORDER BY a) <= 2",
    "SELECT x.a, f.value::INT AS b FROM ({0}) x, LATERAL FLATTEN(ARRAY_CONSTRUCT_COMPACT(x.a, x.b, x.b)) f",
    "SELECT x.a, f.index AS b FROM ({0}) x, LATERAL FLATTEN(ARRAY_CONSTRUCT_COMPACT(x.b), OUTER => TRUE) f",
    "SELECT x.a, f.index AS b FROM ({0}) x JOIN LATERAL FLATTEN([x.a, x.b]) f ON f.index < x.a",
    "WITH w AS ({0}) SELECT l.a, r.a AS b FROM w l JOIN w r ON l.b = r.b",
]
BINARY = [
    "SELECT * FROM ({0}) UNION ALL SELECT * FROM ({1})",
    "SELECT * FROM ({0}) UNION SELECT * FROM ({1})",
    "SELECT l.a, r.b FROM ({0}) l, ({1}) r WHERE l.b < r.a",
    *(
        f"SELECT l.b AS a, r.b FROM ({{0}}) l {kind} JOIN ({{1}}) r ON l.a = r.a"
        for kind in ("", "LEFT", "RIGHT", "FULL")
    ),
    "SELECT u.a, r.b FROM ({0}) l FULL JOIN ({1}) r USING (a) LEFT JOIN u ON u.b = l.b AND u.a > 0",
]


@st.composite
def queries(draw, depth):
    if depth == 0:
        return f"SELECT a, b FROM {draw(TABLES)}"
    shape = draw(st.sampled_from(UNARY + BINARY * 2))
    inputs = draw(queries(depth - 1)), draw(queries(draw(st.integers(0, depth - 1))))
    return shape.format(*inputs, condition=draw(CONDITIONS))


ROWS = st.lists(st.builds("({}, {})".format, VALUES, VALUES), min_size=1, max_size=4).map(", ".join)
ADDITIONS = st.builds("INSERT INTO {} VALUES {}".format, TABLES, ROWS)
WRITES = st.one_of(
    ADDITIONS,
    st.builds("UPDATE {} SET {} = {} WHERE {}".format, TABLES, st.sampled_from("ab"), VALUES, CONDITIONS),
    st.builds("DELETE FROM {} WHERE {}".format, TABLES, CONDITIONS),
    st.builds("INSERT OVERWRITE INTO {} VALUES {}".format, TABLES, ROWS),
)


@settings(max_examples=50)
@given(
    query=st.integers(1, 3).flatmap(queries),
    first_rows=st.tuples(ROWS, ROWS),
    rounds=st.lists(st.lists(WRITES, min_size=1, max_size=3) | st.tuples(ADDITIONS), min_size=3, max_size=5),
)
def test_a_table_equals_its_query_after_each_refresh(query, first_rows, rounds):
    with Snowpond() as pond:
        for table, rows in zip("tu", first_rows, strict=True):
            pond.sql(f"CREATE TABLE {table} (a INT, b INT); INSERT INTO {table} VALUES {rows}")
        pond.sql(f"""
            CREATE DYNAMIC TABLE d TARGET_LAG = DOWNSTREAM WAREHOUSE = compute_wh REFRESH_MODE = INCREMENTAL AS {query}
        """)
        for writes in rounds:
            pond.sql("; ".join([*writes, "ALTER DYNAMIC TABLE d REFRESH"]))
            assert Counter(pond.sql("SELECT * FROM d")) == Counter(pond.sql(query))
        actions = pond.sql("SELECT refresh_action FROM TABLE(INFORMATION_SCHEMA.DYNAMIC_TABLE_REFRESH_HISTORY())")
        assert set(actions) <= {("INCREMENTAL",), ("NO_DATA",)}
