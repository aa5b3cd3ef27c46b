"""LOG_LEVEL decides which messages reach the server's log."""

import logging

import pytest

CHATTER = "BEGIN SYSTEM$LOG_DEBUG('d'); SYSTEM$LOG_WARN('w'); SYSTEM$LOG_FATAL('f'); END"


@pytest.mark.parametrize(
    ("script", "logged"),
    [
        ("EXECUTE TASK t; CALL p()", []),
        ("ALTER TASK t SET LOG_LEVEL = WARN; EXECUTE TASK t", ["WARN: w", "FATAL: f"]),
        ("ALTER SCHEMA public SET LOG_LEVEL = ERROR; EXECUTE TASK t", ["FATAL: f"]),
        ("ALTER ACCOUNT SET LOG_LEVEL = TRACE; ALTER PROCEDURE p() SET LOG_LEVEL = FATAL; CALL p()", ["FATAL: f"]),
        (
            "ALTER SESSION SET LOG_LEVEL = WARN; ALTER PROCEDURE p() SET LOG_LEVEL = OFF; CALL p()",
            ["WARN: w", "FATAL: f"],
        ),
        ("ALTER PROCEDURE js() SET LOG_LEVEL = INFO; CALL js()", ["INFO: i"]),
    ],
)
def test_the_level_in_effect(snowpond, caplog, script, logged):
    snowpond.sql(f"CREATE TASK t AS {CHATTER}")
    snowpond.sql(f"CREATE PROCEDURE p() RETURNS INT AS {CHATTER}")
    snowpond.sql("""
        CREATE PROCEDURE js() RETURNS FLOAT LANGUAGE JAVASCRIPT
        AS $$ snowflake.log("debug", "d"); snowflake.log("info", "i"); $$
    """)
    with caplog.at_level(logging.INFO, "snowpond.engine.features.telemetry"):
        snowpond.sql(script)
    assert [record.message for record in caplog.records if "telemetry" in record.name] == logged
