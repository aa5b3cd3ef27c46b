"""A plan lists each object that its statement uses, with the privilege that this takes."""

import pytest

from snowpond import Snowpond
from snowpond.engine.runtime.plans import Plan


@pytest.fixture(scope="module")
def pond():
    with Snowpond() as pond:
        pond.sql("""
            CREATE TABLE t (n INT);
            CREATE TABLE u (n INT);
            CREATE FUNCTION f(n INT) RETURNS INT AS 'n + 1';
            CREATE VIEW v AS SELECT f(n) AS n FROM t;
            CREATE STREAM s ON TABLE t""")
        yield pond


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("SELECT * FROM t, t AS again", {"SELECT T"}),
        ("SELECT * FROM v", {"SELECT V", "SELECT T by V", "USAGE F by V"}),
        ("SELECT * FROM v AT(OFFSET => 0)", {"SELECT V", "SELECT T by V", "USAGE F by V"}),
        ("INSERT INTO u SELECT n FROM s", {"INSERT U", "SELECT S", "SELECT T"}),
        ("INSERT INTO u VALUES (1)", {"INSERT U"}),
        ("INSERT OVERWRITE INTO u SELECT 1", {"INSERT U", "DELETE U"}),
        ("UPDATE u SET n = 1 FROM t WHERE t.n = u.n", {"UPDATE U", "SELECT T"}),
        ("DELETE FROM u", {"DELETE U"}),
        ("TRUNCATE u", {"TRUNCATE U"}),
        (
            "MERGE INTO u USING t ON t.n = u.n WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT VALUES (t.n)",
            {"SELECT T", "DELETE U", "INSERT U"},
        ),
    ],
)
def test_each_run_knows_what_it_requires(pond, monkeypatch, statement, expected):
    arguments, seen = Plan.arguments, set()

    def record(plan, *others):
        for each in plan.requirements:
            seen.add(f"{each.privilege} {each.target.name}" + (f" by {each.used_by.name}" if each.used_by else ""))
        return arguments(plan, *others)

    monkeypatch.setattr(Plan, "arguments", record)
    for _ in ("planned", "from the cache"):
        seen.clear()
        pond.sql(statement)
        assert seen == expected
