"""The fixture's members for Snowflake's connector."""

import os

import pytest

from snowpond import Snowpond
from support.snowflake import NO_OUTWARD_CALLS

# isort: split
from snowflake.connector import connect

CONTEXT = "SELECT CURRENT_USER(), CURRENT_ROLE(), CURRENT_DATABASE(), CURRENT_SCHEMA()"
# Were these to get past redirect(), they would reach a closed port on this machine.
ELSEWHERE = {"account": "acme-prod", "host": "127.0.0.1", "port": 1, "protocol": "https", "login_timeout": 5}


@pytest.fixture(scope="module")
def pond():
    with Snowpond() as pond:
        pond.sql("CREATE TABLE t AS SELECT 'first' AS a; CREATE DATABASE shop; CREATE SCHEMA shop.raw")
        yield pond


def first_row(query, values=None, **arguments):
    with connect(**arguments) as connection:
        return connection.cursor().execute(query, values).fetchone()


def test_the_parameters_reach_the_same_store_with_cloud_detection_off(pond, monkeypatch):
    monkeypatch.delenv("SNOWFLAKE_DISABLE_PLATFORM_DETECTION")
    parameters = pond.connection_parameters
    assert NO_OUTWARD_CALLS.items() <= os.environ.items()
    [word, client] = first_row("SELECT a, CURRENT_CLIENT() FROM t", **parameters)
    assert (word, client.split()[0]) == ("first", "PythonConnector")


def test_a_redirected_job_keeps_its_context_and_loses_its_credentials(pond):
    job = {**ELSEWHERE, "user": "etl", "role": "public", "paramstyle": "qmark"}
    job |= {"authenticator": "snowflake_jwt", "private_key_file": "/no/such/key", "proxy_host": "127.0.0.1"}
    with pond.redirect():
        assert first_row("SELECT CURRENT_USER(), CURRENT_ROLE(), ?", [7], **job) == ("ETL", "PUBLIC", 7)
        assert first_row("SELECT a FROM t", **ELSEWHERE) == ("first",)


def test_a_saved_connection_is_redirected(pond, tmp_path):
    (saved := tmp_path / "connections.toml").write_text(
        '[prod]\nhost = "127.0.0.1"\nport = 1\nuser = "etl"\ndatabase = "shop"\ntoken_file_path = "/no/such/token"'
    )
    with pond.redirect():
        context = first_row(CONTEXT, connection_name="prod", connections_file_path=saved, schema="raw")
    assert context == ("ETL", "ACCOUNTADMIN", "SHOP", "RAW")


def test_the_innermost_redirect_wins_until_it_ends(pond, snowpond):
    snowpond.sql("CREATE TABLE t AS SELECT 'second' AS a")
    with pond.redirect():
        with snowpond.redirect():
            assert first_row("SELECT a FROM t", **ELSEWHERE) == ("second",)
        assert first_row("SELECT a FROM t", **ELSEWHERE) == ("first",)
    assert first_row("SELECT a FROM t", **snowpond.connection_parameters) == ("second",)


def test_a_connection_that_was_left_open_is_closed_with_its_server(pond):
    with connect(**pond.connection_parameters) as other:
        with Snowpond() as passing:
            forgotten = connect(**passing.connection_parameters)
        assert (forgotten.is_closed(), other.is_closed()) == (True, False)
