"""Whatever way a protected table is read, the answer is that of a plain table which holds only what may be seen."""

import psycopg
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from snowpond import Snowpond

SETUP = """
    CREATE TABLE areas AS SELECT 'north' AS allowed;
    CREATE TABLE changes (id INT, area STRING, pin STRING, note STRING);
    INSERT INTO changes SELECT n, 'north', 'SECRET' || n, n::STRING FROM VALUES (0), (1), (2), (3) AS v (n);
    INSERT INTO changes SELECT n, 'south', 'SECRET' || n, 'SECRET' FROM VALUES (4), (5), (6), (7) AS v (n);
    CREATE MASKING POLICY hush AS (v STRING) RETURNS STRING -> IFF(CURRENT_ROLE() = 'NURSE', v, '0');
    CREATE ROW ACCESS POLICY by_area AS (a STRING) RETURNS BOOLEAN ->
      IS_ROLE_IN_SESSION('NURSE') OR EXISTS (SELECT 1 FROM public.areas WHERE allowed = a);
"""
SCHEMA = """
    CREATE SCHEMA {schema};
    CREATE TABLE t (id INT, area STRING, pin STRING {mask}, note STRING, echo STRING AS (pin || '')) {row_access};
    CREATE VIEW v AS SELECT * FROM t;
    CREATE STREAM on_table ON TABLE t;
    CREATE STREAM appended ON TABLE t APPEND_ONLY = TRUE;
    CREATE STREAM on_view ON VIEW v;
    INSERT INTO t {rows};
    CREATE TABLE cloned CLONE t;
    CREATE TABLE copied AS SELECT * FROM t;
    CREATE DYNAMIC TABLE incremental TARGET_LAG = '1 day' WAREHOUSE = wh REFRESH_MODE = INCREMENTAL AS SELECT * FROM v;
    CREATE DYNAMIC TABLE whole TARGET_LAG = '1 day' WAREHOUSE = wh REFRESH_MODE = FULL AS SELECT * FROM t;
    CREATE FUNCTION rows_of() RETURNS TABLE (id INT, area STRING, pin STRING, note STRING, echo STRING)
      AS 'SELECT * FROM t';
    CREATE STAGE files;
    COPY INTO @files/ FROM t;
    CREATE TABLE unloaded (id INT, area STRING, pin STRING, note STRING, echo STRING);
    COPY INTO unloaded FROM @files;
"""
PROTECTED = {
    "mask": "MASKING POLICY public.hush",
    "row_access": "ROW ACCESS POLICY public.by_area ON (area)",
    "rows": "SELECT * FROM public.changes",
}
VISIBLE = {"mask": "", "row_access": "", "rows": "SELECT id, area, '0', note FROM public.changes WHERE area = 'north'"}

SOURCES = [
    *("t", "v", "on_table", "appended", "on_view", "cloned", "copied", "incremental", "whole", "unloaded"),
    *("IDENTIFIER('t')", "TABLE('t')", "TABLE(rows_of())", "t AT(OFFSET => 0)", "v AT(OFFSET => 0)"),
    "t CHANGES(INFORMATION => DEFAULT) AT(STREAM => 'on_table')",
    "v CHANGES(INFORMATION => APPEND_ONLY) AT(STREAM => 'on_view')",
    "(SELECT * FROM t SAMPLE (100))",
    "(WITH w AS (SELECT * FROM t) SELECT * FROM w)",
]
VALUES = ["pin", "note", "echo", "x.$3", "pin::INT", "note::INT", "echo::INT", "TO_NUMBER(note || pin)"]
QUERIES = [
    "SELECT {value} FROM {source} x",
    "SELECT COUNT(*), MAX({value}) FROM {source} x",
    "SELECT id FROM {source} x WHERE {value}::STRING > '0'",
    "SELECT id FROM {source} x WHERE {value}::STRING LIKE 'SECRET%'",
    "SELECT COUNT(*) FROM {source} x GROUP BY {value}",
    "SELECT id, RANK() OVER (ORDER BY {value}) FROM {source} x",
    "SELECT x.id FROM {source} x JOIN (SELECT '1' AS k UNION SELECT 'SECRET1') y ON {value}::STRING = k",
    "SELECT (SELECT MIN({value}) FROM {source} x WHERE x.id >= y.column1) FROM VALUES (0), (5) y",
    "COPY (SELECT {value} FROM {source} x) TO STDOUT",
]
EVERYTHING = "SELECT id, area, pin, note, echo FROM {source} x WHERE note::INT >= 0"
WRITES = [
    "UPDATE t x SET note = {value}",
    "UPDATE t x SET id = -1 WHERE {value}::STRING > '0'",
    "DELETE FROM t x WHERE {value}::STRING <> '0'",
    "INSERT INTO t SELECT id, 'north', '0', {value} FROM t x",
    "MERGE INTO t x USING (SELECT 1 AS k UNION SELECT 5) ON id = k WHEN MATCHED THEN UPDATE SET note = {value}",
]


@pytest.fixture(scope="module")
def schemas():
    with Snowpond() as pond:
        pond.sql(SETUP)
        pond.sql(SCHEMA.format(schema="protected", **PROTECTED) + SCHEMA.format(schema="visible", **VISIBLE))
        with psycopg.connect(pond.url, autocommit=True) as one, psycopg.connect(pond.url, autocommit=True) as other:
            one.execute("USE SCHEMA protected")
            other.execute("USE SCHEMA visible")
            yield one, other


def answer(connection, statement):
    """No statement here fails on the visible rows, so an error would have come from a hidden value."""
    if statement.startswith("COPY"):
        with connection.cursor().copy(statement) as copy:
            return sorted(copy.rows())
    cursor = connection.execute(statement)
    return sorted(cursor.fetchall(), key=repr) if statement.startswith("SELECT") else cursor.rowcount


@pytest.mark.parametrize("source", SOURCES)
@settings(max_examples=3)
@given(query=st.sampled_from(QUERIES), value=st.sampled_from(VALUES))
def test_a_query_sees_only_what_is_visible(schemas, source, query, value):
    protected, visible = schemas
    for statement in (query.format(source=source, value=value), EVERYTHING.format(source=source)):
        assert answer(protected, statement) == answer(visible, statement)


@pytest.mark.parametrize("write", WRITES)
@settings(max_examples=2)
@given(value=st.sampled_from(VALUES))
def test_a_write_sees_only_what_is_visible(schemas, write, value):
    outcomes = []
    for connection in schemas:
        with connection.transaction(force_rollback=True):
            outcomes.append((answer(connection, write.format(value=value)), answer(connection, "SELECT * FROM t")))
    assert outcomes[0] == outcomes[1]


def test_a_table_is_copied_out_protected(schemas):
    protected, visible = schemas
    assert answer(protected, "COPY t TO STDOUT") == answer(visible, "COPY t TO STDOUT") != []
