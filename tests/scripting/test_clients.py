"""Blocks and calls as drivers and psql send them."""

import asyncio
import subprocess

import asyncpg
import psycopg
import pytest

from support.programs import require

ADD = "CREATE PROCEDURE add_up(a INT, b INT) RETURNS INT AS $$ BEGIN RETURN a + b; END $$"


def test_a_driver_s_parameters_reach_a_call_and_a_block(snowpond):
    snowpond.sql(ADD)
    with psycopg.connect(snowpond.url, autocommit=True) as connection:
        assert connection.execute("CALL add_up(%s, %s)", [1, 2]).fetchall() == [(3,)]
        block = "BEGIN LET n INT := %s; RETURN n * (SELECT %s); END"
        assert connection.execute(block, [6, 7]).fetchall() == [(42,)]


def test_a_driver_that_describes_before_it_runs_gets_right_values(snowpond):
    snowpond.sql(ADD)

    async def fetch():
        connection = await asyncpg.connect(snowpond.url)
        try:
            return [
                await connection.fetchval("CALL add_up($1, $2)", 1, 2),
                await connection.fetchval("BEGIN RETURN 'text'; END"),
                await connection.fetchval("BEGIN RETURN 42; END"),
                await connection.fetchval("EXECUTE IMMEDIATE 'SELECT 7'"),
            ]
        finally:
            await connection.close()

    assert asyncio.run(fetch()) == [3, "text", "42", 7]


def test_a_procedure_runs_in_snowflake_style_and_leaves_the_session_s(snowpond):
    snowpond.sql(
        "CREATE PROCEDURE here() RETURNS STRING AS"
        " $$ DECLARE s TEXT; BEGIN SELECT CURRENT_SCHEMA() INTO s; RETURN s; END $$"
    )
    with psycopg.connect(snowpond.url, autocommit=True) as connection:
        connection.execute("ALTER SESSION SET CLIENT_STYLE = 'postgres'")
        cursor = connection.execute("CALL here()")
        assert (cursor.description[0].name, cursor.fetchall()) == ("here", [("PUBLIC",)])
        assert connection.execute("SELECT CURRENT_SCHEMA()").fetchall() == [("public",)]


@pytest.mark.parametrize(
    ("options", "typed"),
    [
        ([], "EXECUTE IMMEDIATE $$ BEGIN LET n := 1; RETURN n; END $$;"),
        ([], r"BEGIN LET n := 1\; RETURN n\; END;"),
        (["-c", "BEGIN LET n := 1; RETURN n; END;"], ""),
    ],
)
def test_the_documented_ways_to_send_a_block_from_psql(snowpond, options, typed):
    require("psql")
    psql = subprocess.run(["psql", "-XAt", snowpond.url, *options], input=typed, capture_output=True, text=True)
    assert (psql.stdout, psql.stderr) == ("1\n", "")
