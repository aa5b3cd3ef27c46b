"""PostgreSQL's SQL on the catalogs. Where PostgreSQL 15 can run a query, the rows are those that it gives."""

import psycopg
import pytest

from snowpond import Snowpond
from snowpond.engine.features.postgres.pg_catalog.schema.relations import all_relations
from snowpond.engine.features.postgres.pg_catalog.translation.calls import overloads
from support.shop import SHOP

KEY = "FROM pg_index WHERE indexrelid = 'sales.orders_pkey'::regclass"
COLUMNS = "FROM pg_attribute WHERE attrelid = 'customers'::regclass AND attnum > 0"
LANGUAGE = [
    ("SELECT EXISTS (SELECT FROM information_schema.tables WHERE table_name = 'orders')", [(True,)]),
    ("SELECT 7/2, -7/2, 'a' || 1, true::pg_catalog.text", [(3, -3, "a1", "true")]),
    (
        "SELECT relname FROM pg_class WHERE relname OPERATOR(pg_catalog.~) 'mers$' COLLATE pg_catalog.default",
        [("customers",)],
    ),
    (
        r"SELECT 'a_' LIKE E'a\\_', 'ab' LIKE E'a\\_', 'ab' !~ 'B', 'ab' ~* 'B' FROM pg_am LIMIT 1",
        [(True, False, True, True)],
    ),
    (
        f"SELECT indkey[0], indkey::text, array_lower(indkey, 1), 2 = ANY(indkey), 1 < ALL(indkey) {KEY}",
        [(1, "1 2", 0, True, False)],
    ),
    (f"SELECT unnest(indkey), generate_subscripts(indkey, 1) {KEY}", [(1, 0), (2, 1)]),
    (f"SELECT (information_schema._pg_expandarray(indkey)).n {KEY}", [(1,), (2,)]),
    (f"SELECT 3 = ANY(ARRAY[1, NULL]), 3 <> ALL('{{1,2}}'), (ARRAY[5, 6])[1] {KEY}", [(None, True, 5)]),
    (f"""SELECT ARRAY['a b', '', NULL, 'x"y', 'null'] {KEY}""", [(["a b", "", None, 'x"y', "null"],)]),
    (f"SELECT ARRAY(SELECT attnum {COLUMNS} ORDER BY 1 DESC)", [([4, 3, 2, 1],)]),
    (
        f"SELECT string_agg(attname, '/' ORDER BY -attnum), min(attnum), count(*) FILTER (WHERE attnotnull) {COLUMNS}",
        [("balance/Mixed Case/name/id", 1, 2)],
    ),
    ("SELECT k, n FROM pg_catalog.unnest(ARRAY[7, 8]) WITH ORDINALITY AS u(k, n) ORDER BY n DESC", [(8, 2), (7, 1)]),
    (
        "SELECT 'sales.ORDERS'::regclass::text, 'int8'::regtype::text, to_regclass('orders')",
        [("sales.orders", "bigint", None)],
    ),
    ("SELECT pg_catalog.format('%I.%I %L', 'a B', 'select', 'it''s')", [("\"a B\".\"select\" 'it''s'",)]),
    (
        "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 2) SELECT pg_catalog.max(n) FROM r",
        [(2,)],
    ),
    ("SELECT * FROM (VALUES ('heap', 1)) v(amname, n) JOIN (SELECT amname FROM pg_am) a USING (amname)", [("heap", 1)]),
    (
        "SELECT amname FROM pg_am UNION SELECT 'x' ORDER BY 1 DESC FETCH FIRST 1 ROW ONLY",
        [("x",)],
    ),
]
TOOLS = {
    "DBeaver's session": ("SELECT current_schema(), session_user", [("public", "snowpond")]),
    "DBeaver's keywords": (
        "SELECT string_agg(word, ',') FROM pg_get_keywords() WHERE word <> ALL ('{a}'::text[]) AND word ~ '^sel'",
        [("select",)],
    ),
    "DBeaver's tables": (
        """SELECT relname, description, partition_key FROM (
            SELECT c.*, d.description, pg_catalog.pg_get_partkeydef(c.oid) AS partition_key FROM pg_catalog.pg_class c
            LEFT OUTER JOIN pg_catalog.pg_description d
                ON d.objoid = c.oid AND d.objsubid = 0 AND d.classoid = 'pg_class'::regclass
            WHERE c.relnamespace = 'public'::regnamespace AND c.relkind = 'r') t ORDER BY 1""",
        [("customers", "People", None), ("totals", None, None)],
    ),
    "Grafana's tables": (
        """SELECT quote_ident(table_name) AS "table" FROM information_schema.tables
        WHERE table_type = 'VIEW' AND quote_ident(table_schema) IN (
            SELECT CASE WHEN trim(s[i]) = '"$user"' THEN user ELSE trim(s[i]) END
            FROM string_to_array(current_setting('search_path'), ',') s,
                generate_series(array_lower(s, 1), array_upper(s, 1)) AS i) ORDER BY 1""",
        [("changes",), ("names",)],
    ),
    "Metabase's fields": (
        """SELECT udt_name,
            col_description(CAST(format('%I.%I', table_schema, table_name) AS regclass), ordinal_position)
        FROM information_schema.columns
        WHERE table_name = 'customers' AND is_nullable = 'NO' ORDER BY ordinal_position""",
        [("int8", None), ("varchar", "In full")],
    ),
    "Npgsql's types": (
        """SELECT t.typname, CASE WHEN p.proname = 'array_recv' THEN 'a' ELSE t.typtype END FROM pg_type t
        JOIN pg_proc p ON p.oid = t.typreceive LEFT JOIN pg_range ON rngtypid = t.oid
        WHERE t.oid IN (16, 1000) ORDER BY 1""",
        [("_bool", "a"), ("bool", "b")],
    ),
    "Power BI's relationships": (
        """SELECT child.column_name, parent.table_name, parent.column_name
        FROM information_schema.referential_constraints r
        JOIN information_schema.key_column_usage child USING (constraint_schema, constraint_name)
        JOIN information_schema.key_column_usage parent ON parent.constraint_name = r.unique_constraint_name""",
        [("customer", "customers", "id")],
    ),
}


@pytest.fixture(scope="module")
def db():
    with Snowpond() as server, psycopg.connect(server.url, autocommit=True) as connection:
        server.sql(SHOP)
        yield connection


@pytest.mark.parametrize(("query", "rows"), LANGUAGE)
def test_the_language_in_text_and_binary(db, query, rows):
    assert db.execute(query).fetchall() == db.execute(query, binary=True).fetchall() == rows


@pytest.mark.parametrize("tool", TOOLS)
def test_queries_like_those_of_tools(db, tool):
    query, rows = TOOLS[tool]
    assert db.execute(query).fetchall() == rows


def test_results_have_postgres_names_and_types(db):
    cursor = db.execute("SELECT oid, relname, relkind, relnatts, reltuples, reloptions, oid::regclass, 1 FROM pg_class")
    assert [each.type_code for each in cursor.description] == [26, 19, 18, 21, 700, 1009, 2205, 23]
    assert [each.name for each in cursor.description[-2:]] == ["oid", "?column?"]


def test_every_relation_can_be_read_whole(db):
    for relation in all_relations().values():
        cursor = db.execute(f"SELECT * FROM {relation.schema}.{relation.name}")
        assert [each.name for each in cursor.description][: len(relation.columns)] == list(relation.columns)


def test_every_function_can_be_called(db):
    samples = {"text": "'i'::text", "bool": "true", "anyarray": "ARRAY[1]", "regclass": "'pg_class'"}
    for name, forms in overloads().items():
        for form in forms:
            arguments = ", ".join(samples.get(each.rstrip("?"), "1") for each in form.parameters)
            call = f"pg_catalog.{name}({arguments}){' OVER ()' * (form.section == 'aggregates')}"
            call = call.replace("current_setting('i'", "current_setting('jit'")
            assert db.execute(f"SELECT {call}").description[0].name in (name, "btrim")


@pytest.mark.parametrize(
    ("query", "state", "words"),
    [
        ("SELECT pg_catalog.typeof(1)", "0A000", "function typeof"),
        ("SELECT * FROM pg_class, duckdb_tables()", "0A000", "function duckdb_tables"),
        ("SELECT * FROM pg_class, staging.mirror_pg_class", "3F000", "STAGING"),
        ("SELECT _object FROM pg_class", "42703", "_object"),
        ("SELECT * FROM pg_catalog.pg_locks", "0A000", "pg_locks"),
        ("SELECT * FROM pg_class FOR UPDATE", "0A000", "LOCKS"),
        ("SELECT * FROM pg_class NATURAL JOIN pg_am", "0A000", "JOIN"),
        ("SELECT 'nothing'::regclass", "42P01", "nothing"),
        ("SELECT oid FROM pg_class, pg_am", "42702", "oid"),
        ("SELECT relname, count(*) FROM pg_class", "42803", "relname"),
        ("SELECT 1 FROM pg_class WHERE relname = 1", "42804", "name and integer"),
        ("SELECT format_type(1)", "42883", "format_type(integer)"),
    ],
)
def test_what_is_refused(db, query, state, words):
    with pytest.raises(psycopg.Error) as failure:
        db.execute(query)
    assert (failure.value.sqlstate, words in str(failure.value)) == (state, True), failure.value
