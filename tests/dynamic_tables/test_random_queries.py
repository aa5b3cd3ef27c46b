"""After each refresh, an incremental table equals its query. Every query here yields the columns a and b.

A query whose answer depends on the order of rows has several right answers, so less is asked of its table.
"""

from collections import Counter

from hypothesis import example, given, settings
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
# One row for each a, whose b depends on the order in which the rows are read.
ORDER_DEPENDENT = [
    *(
        f"SELECT a, {aggregate} AS b FROM t GROUP BY a"
        for aggregate in (
            "HASH(LISTAGG(b, ','))",
            "HASH(LISTAGG(b, ',') WITHIN GROUP (ORDER BY b % 2))",
            "HASH(ARRAY_AGG(b))",
            "MAX_BY(b, a)",
            "MIN_BY(b, b % 2)",
            "MODE(b)",
            "HASH(SUM(b::FLOAT / 10))",
            "HASH(SUM(DISTINCT b::FLOAT / 10))",
            "HASH(AVG(b::FLOAT / 10), STDDEV(b::FLOAT / 10))",
        )
    ),
    *(
        f"SELECT a, {window} AS b FROM t QUALIFY ROW_NUMBER() OVER (PARTITION BY a ORDER BY a) = 1"
        for window in (
            "b",
            "LEAD(b) OVER (PARTITION BY a ORDER BY a)",
            "FIRST_VALUE(b) OVER (PARTITION BY a ORDER BY a RANGE UNBOUNDED PRECEDING)",
            "HASH(LISTAGG(b) OVER (PARTITION BY a))",
            "HASH(SUM(b::FLOAT / 10) OVER (PARTITION BY a ORDER BY a))",
            "HASH(RATIO_TO_REPORT(b::FLOAT / 10 + 0.1) OVER (PARTITION BY a))",
        )
    ),
    "SELECT a, LENGTH(s) AS b FROM (SELECT DISTINCT a, COLLATE(SPACE(NVL(b, 0)), 'en-trim') AS s FROM t)",
    "SELECT a, LENGTH(s) AS b FROM (SELECT a, COLLATE(SPACE(NVL(b, 0)), 'en-trim') AS s FROM t) GROUP BY a, s",
]
# Whatever b is, each of these gives the number of different values of a as the sum of its own b.
COUNTING = [
    "SELECT b AS a, COUNT(*) AS b FROM ({0}) GROUP BY 1",
    "SELECT a, 1 AS b FROM (SELECT DISTINCT a, b FROM ({0}))",
    "SELECT a, 1 AS b FROM (SELECT * FROM ({0}) UNION SELECT a, b FROM u WHERE FALSE)",
    "SELECT b AS a, COUNT(*) OVER (PARTITION BY b) AS b FROM ({0}) QUALIFY RANK() OVER (PARTITION BY b ORDER BY a) = 1",
    "SELECT x.a, 1 AS b FROM ({0}) x JOIN (VALUES (-1), (0), (1)) v ON NVL(x.b % 2, 0) = v.column1",
    "SELECT x.a, 1 AS b FROM ({0}) x LEFT JOIN (SELECT DISTINCT b FROM u) y ON x.b % 4 = y.b",
    "SELECT x.a, 1 AS b FROM ({0}) x, LATERAL FLATTEN(IFF(x.b % 2 = 0, [0, 1], [1])) f WHERE f.value = 1",
    "WITH w AS ({0}) SELECT a, 1 AS b FROM w WHERE b % 2 = 0 UNION ALL SELECT a, 1 FROM w WHERE NVL(b % 2, 1) <> 0",
    "SELECT l.a, COUNT(DISTINCT NVL(r.b, 0)) AS b FROM t l JOIN ({0}) r ON EQUAL_NULL(l.a, r.a) GROUP BY l.a",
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


@settings(max_examples=15)
@given(
    inner=st.sampled_from(ORDER_DEPENDENT),
    rows=st.lists(st.builds("({}, {})".format, st.sampled_from("01"), VALUES), min_size=4, max_size=9).map(", ".join),
    outers=st.lists(st.sampled_from(COUNTING), min_size=2, max_size=2),
    removed=st.integers(0, 3),
    write=WRITES,
)
@example(inner=ORDER_DEPENDENT[0], rows="(1, 1), (1, 2), (1, 3)", outers=COUNTING, removed=1, write="DELETE FROM u")
def test_no_row_is_lost_or_left_when_a_value_depends_on_the_order_of_rows(inner, rows, outers, removed, write):
    options = "TARGET_LAG = DOWNSTREAM WAREHOUSE = compute_wh REFRESH_MODE = INCREMENTAL"
    counting = {f"d{index}": outer.format(inner) for index, outer in enumerate(outers)}
    queries = counting | {"filtered": f"SELECT * FROM ({inner}) WHERE b % 2 = 0"}
    with Snowpond() as pond:
        pond.sql(f"CREATE TABLE t (a INT, b INT); INSERT INTO t VALUES {rows}; CREATE TABLE u CLONE t")
        for name, query in queries.items():
            pond.sql(f"CREATE DYNAMIC TABLE {name} {options} AS {query}")
        for change in (f"DELETE FROM t WHERE b = {removed}", write, "DELETE FROM t"):
            pond.sql(f"{change}; ALTER DYNAMIC TABLE {', '.join(queries)} REFRESH")
            [(groups,)] = pond.sql("SELECT COUNT(*) FROM (SELECT DISTINCT a FROM t)")
            for name, query in counting.items():
                assert sum(b for _, b in pond.sql(f"SELECT * FROM {name}")) == groups, query
        assert not list(pond.sql("SELECT * FROM filtered"))
