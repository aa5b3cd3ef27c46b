"""Generated SQL is often long. Length is fine, and absurd depth is refused."""

from datetime import date
from decimal import Decimal

import pytest

TERMS = range(1200)


@pytest.fixture
def one_row(snowpond):
    snowpond.sql("CREATE TABLE t AS SELECT 1100 AS n, 'ab' AS s")
    return snowpond


@pytest.mark.parametrize(
    ("expression", "answer"),
    [
        (" OR ".join(f"n = {term}" for term in TERMS), True),
        ("LENGTH(" + " || ".join("s" for _ in TERMS) + ")", 2400),
        (" + ".join("n" for _ in TERMS), 1_320_000),
        ("CASE " + " ".join(f"WHEN n = {term} THEN {-term}" for term in TERMS) + " END", -1100),
        ("(SELECT COUNT(*) FROM (" + " UNION ALL ".join(f"SELECT {term}" for term in TERMS) + "))", 1200),
        ("(" * 150 + "n" + ")" * 150, 1100),
    ],
    ids=["or", "concatenation", "sum", "case", "union all", "parentheses"],
)
def test_a_long_chain_works(one_row, expression, answer):
    assert one_row.sql(f"SELECT {expression} FROM t") == [(answer,)]


@pytest.mark.parametrize(
    "expression", ["(" * 10_000 + "1" + ")" * 10_000, "NOT " * 10_000 + "TRUE"], ids=["parentheses", "not"]
)
def test_absurd_depth_is_refused(snowpond, expression):
    with pytest.raises(Exception, match="nested too deeply"):
        snowpond.sql(f"SELECT {expression}")


def test_aliases_that_each_double_the_last_do_not_double_the_work(one_row):
    doublings = ", ".join(f"x{step} + x{step} AS x{step + 1}" for step in range(40))
    assert one_row.sql(f"SELECT x40 FROM (SELECT n AS x0, {doublings} FROM t)") == [(1100 * 2**40,)]


def test_many_rows_of_values_keep_their_values(snowpond):
    snowpond.sql("CREATE TABLE t (n INT, s VARCHAR, price NUMBER(9, 2), day DATE, flag BOOLEAN, f FLOAT, nothing INT)")
    rows = [f"({-n}, 'it''s \"{n}\"\\0', {n}.255, '2030-01-07', {n % 2 == 0}, 1e{n % 9 + 50}, NULL)" for n in TERMS]
    snowpond.sql("INSERT INTO t VALUES " + ", ".join(rows))
    assert snowpond.sql("SELECT *, COUNT(*) OVER () FROM t QUALIFY n = -10") == [
        (-10, 'it\'s "10"\0', Decimal("10.26"), date(2030, 1, 7), True, 1e51, None, 1200)
    ]


@pytest.mark.parametrize("last", ["(0, 'z')", "(NULL, 'a')", "(1.5, NULL)"])
def test_a_long_list_of_rows_answers_as_a_short_one(snowpond, last):
    snowpond.sql(
        "CREATE TABLE t AS SELECT * FROM (VALUES (1, 'a'), (2, 'a'), (NULL, 'a'), (1, NULL), (3, 'c')) v(n, s)"
    )
    query = "SELECT (n, s) IN ({}), (n, s) NOT IN ({}) FROM t ORDER BY n, s"
    short, long = (", ".join(["(1, 'a')"] * copies + [last]) for copies in (1, 200))
    assert snowpond.sql(query.format(long, long)) == snowpond.sql(query.format(short, short))
