"""What SQL must not reach, and what must not be kept. `tests/loading/test_confinement.py` has stages' paths."""

import logging
from contextlib import suppress

import duckdb
import psycopg
import pytest

from snowpond import Error, Snowpond
from snowpond.engine.base.errors import SqlError
from snowpond.engine.base.settings import Settings
from snowpond.engine.runtime.engine import Engine

SECRET = "hush-hush"
KEYS = f"CREDENTIALS = (AWS_KEY_ID = 'id' AWS_SECRET_KEY = '{SECRET}')"
STAGE = f"CREATE OR REPLACE STAGE s URL = 's3://bucket/' {KEYS}"
USER = f"CREATE OR REPLACE USER u PASSWORD = '{SECRET}'"
# Ways to have a query bound: as Snowflake's, as PostgreSQL's, and from stored text.
DOORS = [
    "{}",
    "SELECT 1 FROM pg_catalog.pg_class WHERE EXISTS ({})",
    "SELECT * FROM information_schema.tables, ({})",
    "CREATE VIEW v AS {}",
    "BEGIN {}; END",
]


def doubled(text):
    return text.replace("'", "''")


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    folder = tmp_path_factory.mktemp("confinement")
    with Snowpond(data=folder / "store", allow_paths=[]) as pond, psycopg.connect(pond.url, autocommit=True) as db:
        pond.sql("CREATE TABLE t AS SELECT 1 AS n")
        yield db


def assert_refused(db, query):
    for door in DOORS:
        with pytest.raises(psycopg.Error) as refusal:
            db.execute(door.format(query))
        assert refusal.value.sqlstate[:2] in ("42", "0A", "3D", "3F"), refusal.value


def test_no_table_function_or_view_of_duckdb_s_is_known(db):
    functions = "SELECT DISTINCT function_name FROM duckdb_functions() WHERE function_type LIKE 'table%'"
    shared_with_postgres = {"generate_series", "unnest", "json_each"}
    for name in {name for (name,) in duckdb.sql(functions).fetchall()} - shared_with_postgres:
        for call in (f"{name}()", f"TABLE({name}('documents'))", f"pg_catalog.pg_am, {name}('documents')"):
            with pytest.raises(psycopg.Error) as refusal:
                db.execute(f"SELECT * FROM {call}")
            assert refusal.value.sqlstate[:2] in ("42", "0A"), refusal.value
    for name in ("duckdb_tables", "sqlite_master", "system.main.duckdb_settings", "pg_catalog.duckdb_columns"):
        assert_refused(db, f"SELECT * FROM {name}")


@pytest.mark.parametrize(
    "expression",
    [
        "getenv('HOME')",
        "current_query()",
        "pg_catalog.stats(1)",
        "system.main.list_value(1)",
        "\"error\"('x')",
        "parse_json_text('1', TRUE, TRUE)",
        "('a').upper()",
        "1::HUGEINT[]::UNION(a INT)",
        "COLUMNS('.*')",
        "_row",
        "t._version",
        "c1",
        "rowid",
    ],
)
def test_no_function_or_hidden_column_of_duckdb_s_is_known(db, expression):
    assert_refused(db, f"SELECT {expression} AS x FROM t")


def test_no_table_of_ours_has_a_name_in_sql(db):
    numbered = [f"{kind}{number}" for kind in "th" for number in range(1, 25)]
    for name in ("documents", "main.documents", "snowpond.main.documents", '"store_format"', "staging.s1", *numbered):
        assert_refused(db, f"SELECT * FROM {name}")
    assert_refused(db, "DELETE FROM documents")


def test_a_name_of_the_user_s_does_not_stand_for_a_table_of_ours(db):
    shadows = ", ".join(f'"t{number}" AS (SELECT 99 AS "c1", 0 AS "_row")' for number in range(1, 25))
    assert db.execute(f"WITH {shadows} SELECT n FROM t").fetchall() == [(1,)]
    alias = '"a"" FROM documents --"'
    assert db.execute(f"SELECT n AS {alias}, 'it\\'s'' FROM documents --' FROM t {alias}").fetchall() == [
        (1, "it's' FROM documents --")
    ]


def test_no_statement_of_duckdb_s_reads_or_writes_a_file(db, tmp_path):
    (tmp_path / "in.csv").write_text("1\n")
    for source in (f"'{tmp_path}/in.csv'", f'"{tmp_path}/in.csv"', f"read_csv('{tmp_path}/in.csv')"):
        assert_refused(db, f"SELECT * FROM {source}")
    for statement in (
        f"SELECT pg_catalog.pg_read_file('{tmp_path}/in.csv')",
        f"COPY t FROM '{tmp_path}/in.csv'",
        f"COPY t TO '{tmp_path}/out.csv'",
        f"COPY INTO 'file://{tmp_path}/out' FROM t",
        f"EXECUTE IMMEDIATE FROM 'file://{tmp_path}/in.csv'",
        f"CREATE DBT PROJECT p FROM 'file://{tmp_path}' AUTO_COMPILE = FALSE",
        f"ATTACH '{tmp_path}/out.duckdb'",
        f"EXPORT DATABASE '{tmp_path}/out'",
        "SELECT current_setting('temp_directory')",
        "PRAGMA database_list",
        "CALL checkpoint()",
        "SET enable_external_access TO true",
    ):
        with pytest.raises(psycopg.Error):
            db.execute(statement)
    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]


def test_duckdb_itself_is_locked(tmp_path):
    (tmp_path / "in.csv").write_text("1\n")
    with Engine(Settings()) as engine:
        for statement in (f"FROM '{tmp_path}/in.csv'", "SET enable_external_access = true"):
            with pytest.raises(SqlError, match=r"disabled by configuration|locked"):
                engine.store.run(statement)


def test_no_credential_in_stored_code_reaches_the_log_the_history_or_the_store(tmp_path, caplog):
    caplog.set_level(logging.DEBUG, "snowpond")
    escaped = STAGE.replace("'", "\\'")
    bodies = [
        ("SQL", f"BEGIN {STAGE}; {USER}; END"),
        ("SQL", f"BEGIN EXECUTE IMMEDIATE '{doubled(STAGE)}'; EXECUTE IMMEDIATE '{escaped}'; END"),
        ("SQL", f"BEGIN LET s := '{doubled(USER)}'; EXECUTE IMMEDIATE s; END"),
        ("JAVASCRIPT", f'snowflake.execute({{sqlText: "{STAGE}"}}); snowflake.execute({{sqlText: `{USER}`}})'),
        ("JAVASCRIPT", f"snowflake.execute({{sqlText: '{escaped}'}})"),
    ]
    mistakes = [
        f"CREATE USER u PASSWORD '{SECRET}'",
        f"ALTER USER u SET PASSWORD = ('{SECRET}')",
        f"CREATE STAGE x URL = 's3://b/' CREDENTIALS = (AWS_SECRET_KEY '{SECRET}')",
        f"CREATE STAGE x URL = 's3://b/' CREDENTIALS = (AWS_SECRET_KEY = '{SECRET}",
        f"COPY INTO missing FROM 's3://b/' {KEYS}",
    ]
    with Snowpond(data=tmp_path / "store", map_urls={"s3://bucket": tmp_path / "bucket"}) as pond:
        (tmp_path / "bucket").mkdir(exist_ok=True)
        pond.sql("CREATE TABLE t (n INT)")
        for number, (language, body) in enumerate(bodies):
            pond.sql(
                f"CREATE PROCEDURE p{number}() RETURNS VARCHAR LANGUAGE {language} AS $${body}$$; CALL p{number}()"
            )
        for number, body in enumerate([STAGE, f"COPY INTO t FROM 's3://bucket/' {KEYS}", bodies[0][1], bodies[1][1]]):
            pond.sql(f"CREATE TASK k{number} AS {body}; EXECUTE TASK k{number}")
        for statement in mistakes:
            for text in (
                statement,
                f"CREATE OR REPLACE TASK bad AS EXECUTE IMMEDIATE $${statement}$$; EXECUTE TASK bad",
            ):
                with suppress(Error):
                    pond.sql(text)
        views = ("query_history", "task_history", "copy_history", "procedures")
        shown = [row for view in views for row in pond.sql(f"SELECT * FROM snowflake.account_usage.{view}")]
    assert len(shown) > 30
    assert not [row for row in shown if SECRET in repr(row)]
    assert SECRET not in caplog.text
    with duckdb.connect(tmp_path / "store/snowpond.duckdb") as store:  # its blocks are compressed
        assert store.execute("SELECT body FROM documents WHERE contains(body, $1)", [SECRET]).fetchall() == []


@pytest.mark.parametrize(
    ("language", "body"),
    [
        ("SQL", "BEGIN EXECUTE IMMEDIATE 'CREATE USER u PASSWORD = ''' || key || ''''; RETURN 'done'; END"),
        ("SQL", "BEGIN EXECUTE IMMEDIATE CONCAT('CREATE USER u PASSWORD = ''', key, ''''); RETURN 'done'; END"),
        ("JAVASCRIPT", "snowflake.execute({sqlText: 'CREATE USER u PASSWORD = '+`'${KEY}'`}); return 'done'"),
        ("SQL", "BEGIN RETURN (SELECT api_key FROM (SELECT 'done' AS api_key) WHERE api_key = 'done'); END"),
        ("JAVASCRIPT", """snowflake.execute({sqlText: "CREATE USER u PASSWORD = '" + KEY + "'"}); return 'done'"""),
    ],
)
def test_code_that_only_looks_like_a_credential_is_kept_as_it_is(snowpond, language, body):
    snowpond.sql(f"CREATE PROCEDURE p(key VARCHAR) RETURNS VARCHAR LANGUAGE {language} AS $${body}$$")
    assert snowpond.sql("CALL p('x')") == [("done",)]
    assert snowpond.sql("SELECT procedure_definition FROM information_schema.procedures") == [(body,)]


@pytest.mark.parametrize(
    "body",
    [
        "BEGIN LET s := '{}'; RETURN s; END",
        "BEGIN EXECUTE IMMEDIATE 'SELECT 1'; RETURN '{}'; END",
        "BEGIN EXECUTE IMMEDIATE 'CREATE TABLE t (s TEXT)'; INSERT INTO t VALUES ('{}'); RETURN (SELECT s FROM t); END",
    ],
)
def test_a_string_that_a_procedure_does_not_run_is_kept_as_it_is(snowpond, body):
    text = "ALTER USER u SET PASSWORD = 'example'"
    snowpond.sql(f"CREATE PROCEDURE p() RETURNS VARCHAR AS $${body.format(doubled(text))}$$")
    assert snowpond.sql("CALL p()") == [(text,)]


def test_a_user_s_text_cannot_forge_a_line_of_the_log(snowpond, caplog):
    caplog.set_level(logging.INFO, "snowpond")
    snowpond.sql(r"ALTER SESSION SET LOG_LEVEL = INFO; BEGIN SYSTEM$LOG_INFO('a\nb\x1b[2J %s'); END")
    snowpond.sql('CREATE TASK "c\nd" AS SELECT 1; EXECUTE TASK "c\nd"')
    assert caplog.messages[0] == r"INFO: a\nb\x1b[2J %s"
    assert r"c\nd" in caplog.messages[1]
