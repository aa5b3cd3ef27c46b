"""A fault of DuckDB's own ends one statement, and not the store."""

from contextlib import suppress

from snowpond import Error

FAILS_AN_ASSERTION = """
    SELECT y.b, z.b FROM nothing AS x FULL JOIN t AS y ON x.a = y.a AND x.a NOT IN (SELECT a FROM t)
    LEFT JOIN t AS z ON z.b < y.a WHERE NULLIF(x.b, z.b) = NULLIF(y.a, y.a)
"""


def test_a_store_in_memory_outlives_a_failed_assertion(snowpond):
    snowpond.sql("CREATE TABLE nothing (a INT, b INT); CREATE TABLE t LIKE nothing")
    snowpond.sql("INSERT INTO t VALUES (1, 1), (2, NULL), (3, 2)")
    with suppress(Error):
        snowpond.sql(FAILS_AN_ASSERTION)
    snowpond.sql("INSERT INTO t VALUES (4, 4)")
    assert snowpond.sql("SELECT COUNT(*) FROM t") == [(4,)]
