"""Each bug in `engine/duck/workarounds.py`, on DuckDB alone. A failure there means that its workaround can go."""

import duckdb
import pytest

from snowpond import Error, Snowpond
from snowpond.engine.compiler.binder import joins

TABLE = "CREATE TABLE t (a BIGINT, b BIGINT); INSERT INTO t VALUES (1, 0), (NULL, 2), (3, 1)"
LIMITED = """
    WITH w AS (SELECT a FROM t WHERE a > 9)
    SELECT 1 FROM t LEFT JOIN w ON w.a = t.a LEFT JOIN w AS v ON v.a = t.a LIMIT 1
"""
COALESCED = "SELECT COALESCE({}, 10 / b + 10 / b) FROM t ORDER BY b"
JOINED = """
    SELECT x.a, y.b, z.b FROM t AS x LEFT JOIN t AS y ON x.a = y.a AND x.a IN (SELECT b + 1 FROM t)
    LEFT JOIN t AS z ON z.b < y.b ORDER BY 1
"""


@pytest.fixture
def duck():
    with duckdb.connect() as connection:
        yield connection.execute(f"SET ieee_floating_point_ops = false; {TABLE}")


def test_duckdb_still_drops_a_limit_above_an_outer_join(duck):
    assert len(duck.execute(LIMITED).fetchall()) == 3


def test_duckdb_still_computes_parts_of_a_coalesce_ahead(duck):
    with pytest.raises(duckdb.Error, match="Division by zero"):
        duck.execute(COALESCED.format("a")).fetchall()


def test_duckdb_still_fails_on_a_subquery_in_an_outer_join(duck):
    with pytest.raises(duckdb.InternalException):
        duck.execute(JOINED).fetchall()


@pytest.mark.parametrize(
    "form", ["nullif({}, 0)", "CASE {} WHEN -1 THEN 1 WHEN -2 THEN 2 END", "{} > ALL (SELECT a FROM t)"]
)
def test_duckdb_still_evaluates_an_operand_twice(duck, form):
    drawn = "nextval('s')"
    duck.execute(f"CREATE SEQUENCE s; SELECT {form.format(drawn)} FROM t").fetchall()
    assert duck.execute("SELECT currval('s')").fetchall() == [(6,)]


def test_snowpond_stays_clear_of_them(snowpond):
    snowpond.sql(TABLE)
    assert snowpond.sql(LIMITED) == [(1,)]
    for first in ("a", "a + 0 * UNIFORM(1, 2, RANDOM())"):
        assert snowpond.sql(COALESCED.format(first)) == [(1,), (3,), (10,)]
    assert snowpond.sql(JOINED) == [(1, 0, None), (3, 1, 0), (None, None, None)]
    marked = "SELECT 1 FROM t x, t y, t z WHERE y.a(+) = x.a + (SELECT MIN(b) FROM t) AND z.b(+) < y.b"
    with pytest.raises(Error, match="A subquery in a condition with"):
        snowpond.sql(marked)


@pytest.fixture
def without_workaround(monkeypatch):
    monkeypatch.setattr(joins, "must_end_its_select", lambda join: False)


def test_a_store_in_memory_says_that_it_is_lost_after_a_failed_assertion(snowpond, without_workaround):
    snowpond.sql(TABLE)
    for statement in (JOINED, "SELECT COUNT(*) FROM t", "INSERT INTO t VALUES (4, 4)"):
        with pytest.raises(Error, match="declared this in-memory store unsound"):
            snowpond.sql(statement)


def test_a_store_on_disk_is_reopened_after_a_failed_assertion(tmp_path, without_workaround):
    with Snowpond(data=tmp_path) as pond:
        pond.sql(TABLE)
        with pytest.raises(Error, match="Internal error"):
            pond.sql(JOINED)
        assert pond.sql("SELECT COUNT(*) FROM t") == [(3,)]
