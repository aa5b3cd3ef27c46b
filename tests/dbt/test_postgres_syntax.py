"""What dbt-postgres writes that Snowflake does not have."""

from datetime import date, datetime

import psycopg
import pytest

from support.dbt import dbt, write_project

START, END = "cast('2030-01-05 23:59:58.25' as timestamp)", "cast('2030-01-15 00:00:01.5' as timestamp)"
MACROS = {
    "dateadd('month', 'n', \"'2030-01-31'::date\")": date(2030, 2, 28),
    "dateadd('hour', -24, start)": datetime(2030, 1, 4, 23, 59, 58, 250_000),
    "datediff(start, end, 'day')": 10,
    "datediff(start, end, 'week')": 2,
    "datediff(end, start, 'week')": -2,
    "datediff(start, end, 'second')": 777_603,
    "datediff(start, end, 'millisecond')": 777_603_250,
    "datediff(start, end, 'microsecond')": 777_603_250_000,
    "last_day(start, 'quarter')": date(2030, 3, 31),
    "listagg('word', \"'-'\", 'order by word desc')": "c-b-a",
    "listagg('word', \"'-'\", 'order by word desc', 2)": "c-b",
    "bool_or(\"word = 'b'\")": True,
    "split_part(\"'a|b|c'\", \"'|'\", -1)": "c",
    "array_append(dbt.array_construct([]), 1)": [1],
}


@pytest.fixture
def client(snowpond):
    with psycopg.connect(snowpond.url, autocommit=True) as opened:
        opened.execute("CREATE TABLE t (a INT, b TEXT); INSERT INTO t VALUES (1, 'x'), (1, 'x'), (2, NULL)")
        yield opened


def test_cross_database_macros_also_in_a_view_that_a_script_reads(snowpond, tmp_path):
    columns = ", ".join(f"{{{{ dbt.{call} }}}} as c{number}" for number, call in enumerate(MACROS))
    model = f"select {columns} from (values (1, 'a'), (1, 'b'), (1, 'c')) as v (n, word) group by n"
    write_project(tmp_path, {"models/m.sql": f'{{% set start, end = "{START}", "{END}" %}} {model}'})
    dbt(snowpond, tmp_path, "run")
    [row] = snowpond.sql("SELECT * FROM m")
    assert dict(zip(MACROS, row, strict=True)) == MACROS


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ("SELECT STRING_AGG(DISTINCT b, ','), BOOL_AND(a = 1) FROM t GROUP BY a ORDER BY a", [("x", 1), (None, 0)]),
        ("SELECT BOOL_OR(a = 3), STRING_AGG(b, ',') FROM t", [(False, "x,x")]),
        ("SELECT '2030-01-10'::DATE - 2.0::FLOAT * INTERVAL '3 days'", [(date(2030, 1, 4),)]),
        ("SELECT ARRAY['1', '2']::INT[], [1, 2, 3][2:9], [1, 2, 3][1]", [([1, 2], [2, 3], 2)]),
        ("SELECT '10:00'::TIME WITHOUT TIME ZONE::TEXT", [("10:00:00",)]),
    ],
)
def test_expressions(client, query, rows):
    assert client.execute(query).fetchall() == rows


@pytest.mark.parametrize(
    ("statement", "state"),
    [
        ("SELECT CURRENT_DATE + INTERVAL '1 day' * 1.5", "0A000"),
        ("CREATE INDEX i ON t (lower(b))", "0A000"),
        ("CREATE INDEX i ON t (a) WHERE a > 1", "0A000"),
        ("CREATE INDEX i ON t (c)", "42703"),
        ("CREATE INDEX i ON t (a); CREATE INDEX i ON t (b)", "42710"),
        ("CREATE INDEX i ON t (a); DROP INDEX public.i; DROP INDEX i", "42704"),
        ("CREATE VIEW v AS SELECT 1 AS a; CREATE INDEX i ON v (a)", "42809"),
        ("CREATE VIEW v AS SELECT 1 AS a; REFRESH MATERIALIZED VIEW v", "42809"),
    ],
)
def test_refusals(client, statement, state):
    with pytest.raises(psycopg.Error) as caught:
        client.execute(statement)
    assert caught.value.sqlstate == state


def test_an_index_goes_with_its_table(client):
    client.execute("CREATE INDEX i ON t (a); CREATE OR REPLACE TABLE t (a INT); CREATE INDEX i ON t USING hash (a)")
    assert client.execute("SELECT indexname FROM pg_indexes").fetchall() == [("i",)]


def test_one_statement_adds_and_drops_columns(client):
    client.execute("ALTER TABLE t ADD COLUMN c INT, ADD COLUMN d INT, DROP COLUMN a CASCADE, DROP COLUMN c")
    assert [column.name for column in client.execute("SELECT * FROM t").description] == ["b", "d"]
