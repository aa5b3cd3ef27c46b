"""The catalogs follow our objects, and stay out of the way of Snowflake's SQL."""

import psycopg
import pytest

from support.shop import SHOP


@pytest.fixture
def rows(snowpond):
    with psycopg.connect(snowpond.url, autocommit=True) as connection:

        def run(text):
            cursor = connection.execute(text)
            return cursor.fetchall() if cursor.description else None

        yield run


def test_names_are_shown_as_postgres_would_and_found_in_any_case(rows):
    rows('CREATE TABLE orders (a INT); CREATE TABLE "LOUD" (a INT); CREATE TABLE "Mixed" (a INT)')
    assert rows("SELECT tablename FROM pg_tables ORDER BY 1") == [("LOUD",), ("Mixed",), ("orders",)]
    for test in ("= 'ORDERS'", "IN ('Orders')", "LIKE 'ORD%'", "~ '^ORD'", "= ANY('{ORDERS}')", "::text = 'ORDERS'"):
        assert rows(f"SELECT table_name FROM information_schema.tables WHERE table_name {test}") == [("orders",)]


def test_changes_are_followed_even_through_other_objects(rows):
    rows(SHOP)
    columns = "SELECT attname FROM pg_attribute WHERE attrelid = 'changes'::regclass AND attnum = 2"
    reference = "SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE contype = 'f'"
    [(oid,)] = rows("SELECT 'sales.orders'::regclass::oid")
    assert (rows(columns), len(rows(reference))) == ([("name",)], 1)
    rows("ALTER TABLE customers RENAME COLUMN name TO title; ALTER TABLE customers RENAME TO people")
    rows("ALTER SCHEMA sales RENAME TO trade")
    assert rows(columns) == [("title",)]
    assert rows(reference) == [("FOREIGN KEY (customer) REFERENCES people(id)",)]
    assert rows(f"SELECT {oid}::regclass::text") == [("trade.orders",)]
    rows("DROP SCHEMA trade")
    assert rows(f"SELECT relname FROM pg_class WHERE oid = {oid}") == []
    rows("UNDROP SCHEMA trade")
    assert rows(f"SELECT relname FROM pg_class WHERE oid = {oid}") == [("orders",)]


def test_a_session_sees_its_own_database_and_temporary_tables(rows, snowpond):
    snowpond.sql("CREATE TABLE t (lasting INT); CREATE TEMPORARY TABLE theirs (a INT)")
    snowpond.sql("CREATE DATABASE other; CREATE TABLE elsewhere (far INT)")
    rows("CREATE TEMPORARY TABLE t (passing INT)")
    assert rows("SELECT column_name FROM information_schema.columns") == [("passing",)]
    assert rows("SELECT column_name FROM other.information_schema.columns") == [("far",)]


def test_information_schema_has_the_columns_and_views_of_both_systems(rows, snowpond):
    rows("CREATE TABLE t (a NUMBER(5, 2) COMMENT 'c'); CREATE FUNCTION f() RETURNS INT AS '1'")
    assert rows("SELECT udt_name, numeric_scale, comment FROM information_schema.columns") == [("numeric", 2, "c")]
    for count in (1, 2):
        rows("INSERT INTO t VALUES (1)")
        assert rows("SELECT table_name, row_count FROM information_schema.tables") == [("t", count)]
    assert rows("SELECT function_name FROM information_schema.functions") == [("f",)]
    assert snowpond.sql("SELECT table_name, data_type FROM information_schema.columns") == [("T", "NUMBER")]


def test_snowflakes_sql_reads_the_same_rows(rows):
    rows("CREATE TABLE wanted AS SELECT 'WANTED' AS name")
    assert rows("SELECT tablename FROM pg_tables JOIN wanted ON name = tablename") == [("wanted",)]
    assert rows("SELECT LISTAGG(IFF(true, data_type, '')) FROM information_schema.columns") == [("character varying",)]
    rows("CREATE TABLE kept AS SELECT table_name FROM information_schema.tables")
    assert rows("SELECT * FROM kept") == [("wanted",)]
    rows("CREATE VIEW everything AS SELECT * FROM information_schema.tables")
    assert rows("SELECT table_name FROM everything WHERE table_name = 'kept'") == [("KEPT",)]


def test_a_users_own_names_win(rows):
    rows("CREATE TABLE pg_tables AS SELECT 7 AS regclass; CREATE FUNCTION quote_ident(s TEXT) RETURNS INT AS '1'")
    assert rows("SELECT regclass / 2 FROM pg_tables") == [(3.5,)]
    assert rows("SELECT quote_ident('a')") == [(1,)]
    assert rows("SELECT tablename FROM pg_catalog.pg_tables") == [("pg_tables",)]


def test_settings_cursors_and_grants(rows):
    rows("SET application_name = 'mine'; DECLARE c CURSOR WITH HOLD FOR SELECT amname FROM pg_am")
    assert rows("SELECT setting FROM pg_settings WHERE name = 'application_name'") == [("mine",)]
    assert rows("SELECT name, is_holdable FROM pg_cursors") == [("c", True)]
    assert rows("FETCH 1 FROM c") == [("heap",)]
    rows("CREATE TABLE t (a INT); GRANT SELECT ON TABLE t TO ROLE sysadmin")
    granted = "SELECT grantee, privilege_type FROM information_schema.role_table_grants WHERE grantor = current_role"
    assert rows(granted) == [("sysadmin", "SELECT")]


def test_indexes_come_and_go(rows):
    rows("CREATE TABLE t (a INT, b INT)")
    assert rows("SELECT hasindexes FROM pg_tables") == [(False,)]
    rows("CREATE INDEX by_b ON t USING hash (b, a)")
    assert rows("SELECT hasindexes FROM pg_tables") == [(True,)]
    assert rows("SELECT indexdef FROM pg_indexes") == [("CREATE INDEX by_b ON public.t USING hash (b, a)",)]
    listing = "SELECT amname, indkey FROM pg_index JOIN pg_class c ON c.oid = indexrelid JOIN pg_am m ON m.oid = relam"
    assert rows(listing) == [("hash", "2 1")]
    rows("DROP INDEX by_b")
    assert rows(listing) == []
