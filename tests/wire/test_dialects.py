"""What PostgreSQL's dialect may change, and what it may not."""

from contextlib import contextmanager
from decimal import Decimal
from functools import partial

import psycopg
import pytest

from snowpond.engine.base.dialect import Dialect
from support.wire import listening, url_of

WEEKS = (
    "('2030-01-15'::date - '2030-01-05'::date) / 7"
    " + case when date_part('dow', '2030-01-05'::date) <= 9 then 0 else 1 end"
)
ANSWERS = {Dialect.POSTGRES: 1, Dialect.SNOWFLAKE: Decimal("1.428571")}


@pytest.fixture(scope="module")
def server():
    with listening() as server:
        yield server


@pytest.fixture
def sessions(server):
    with both_dialects(url_of(server)) as opened:
        yield opened


@contextmanager
def both_dialects(url):
    connect = partial(psycopg.connect, url, autocommit=True)
    with connect() as postgres, connect(options="--client-style=snowflake") as snowflake:
        yield {Dialect.POSTGRES: postgres, Dialect.SNOWFLAKE: snowflake}


def one(db, text):
    return db.execute(text).fetchone()[0]


@pytest.mark.parametrize("author", Dialect)
def test_stored_sql_keeps_its_authors_dialect(snowpond, author):
    with both_dialects(snowpond.url) as sessions:
        assert one(sessions[author], f"select {WEEKS}") == ANSWERS[author]
        sessions[author].execute(
            f"""
            create or replace table t as select 1 as n;
            create or replace view v as select {WEEKS} as w;
            create or replace function f() returns number(9, 6) as $$ {WEEKS} $$;
            create dynamic table d target_lag = downstream warehouse = compute_wh as select {WEEKS} as w from t
            """
        )
        for reader in sessions.values():
            reader.execute("create or replace dynamic table c clone d; insert into t values (2)")
            reader.execute("alter dynamic table d refresh; alter dynamic table c refresh")
            query = "select w from v union select f() union select w from d union select w from c"
            assert reader.execute(query).fetchall() == [(ANSWERS[author],)]


def test_only_snowflakes_dialect_remarks_on_postgres_syntax(sessions):
    notices = []
    for dialect, db in sessions.items():
        db.add_notice_handler(lambda notice, dialect=dialect: notices.append((dialect, notice.message_primary[:12])))
        db.execute("select bool_or(true); set jit to off; select 1")
    assert notices == [(Dialect.SNOWFLAKE, "On Snowflake")] * 2


@pytest.mark.parametrize(
    ("setup", "query", "answer"),
    [
        ("set application_name = 'mine'", "select $application_name", "mine"),
        ("set search_path = 'nowhere'", "select current_schema() || $search_path", "PUBLICnowhere"),
        ("set timezone = current_date", "select $timezone is null", False),
        ("set search_path = nowhere", "select current_schema()", None),
        ("create function version() returns int as '7'", "select version()", 7),
        ("alter session set binary_input_format = 'UTF8'", r"select '\\x41'::binary", rb"\x41"),
        ("", "with pg_class as (select 7 as n) select n / 2 from pg_class", Decimal("3.5")),
        ("", "select session_user / 2 from (select 7 as session_user)", Decimal("3.5")),
    ],
)
def test_valid_snowflake_sql_has_snowflakes_answer(sessions, setup, query, answer):
    db = sessions[Dialect.SNOWFLAKE]
    db.execute(setup)
    assert one(db, query) == answer


def test_a_variable_with_a_settings_name_is_pointed_out(sessions):
    db, notices = sessions[Dialect.SNOWFLAKE], []
    db.add_notice_handler(lambda notice: notices.append(notice.message_primary))
    db.execute("set statement_timeout = 100")
    assert notices == [
        "This set the variable $STATEMENT_TIMEOUT. To change the setting, write SET statement_timeout TO ..."
    ]
    assert one(db, "show statement_timeout") == "0"


def test_set_role_is_undone_with_its_transaction(sessions):
    db = sessions[Dialect.POSTGRES]
    db.execute("begin; set role sysadmin; rollback")
    assert one(db, "select current_role()") == "ACCOUNTADMIN"


@pytest.mark.parametrize(("dialect", "rows_left"), [(Dialect.POSTGRES, 1), (Dialect.SNOWFLAKE, 0)])
def test_a_script_of_dbts_is_atomic_only_in_postgres_dialect(server, dialect, rows_left):
    with psycopg.connect(url_of(server), autocommit=True, application_name="dbt") as db:
        db.execute(f"ALTER SESSION SET CLIENT_STYLE = '{dialect}'; CREATE TEMP TABLE model AS SELECT 1 AS n")
        with pytest.raises(psycopg.errors.DivisionByZero):
            db.execute("DELETE FROM model; INSERT INTO model SELECT 1 / 0")
        assert db.execute("SELECT COUNT(*) FROM model").fetchone() == (rows_left,)
