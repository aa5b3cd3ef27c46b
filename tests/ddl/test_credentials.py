import pytest

from snowpond import Snowpond

STATEMENTS = [
    "CREATE USER a PASSWORD = 'hush-hush' RSA_PUBLIC_KEY = 'hush-hush'",
    "ALTER USER a SET PASSWORD = $$hush-hush$$",
    "BEGIN CREATE OR REPLACE USER b PASSWORD = 'hush-hush'; END",
    "EXECUTE IMMEDIATE 'CREATE USER c PASSWORD = ''hush-hush'''",
    "EXECUTE IMMEDIATE $$ CREATE USER d PASSWORD = 'hush-hush' $$",
    "CREATE API INTEGRATION e API_PROVIDER = aws_api_gateway API_KEY = 'hush-hush' ENABLED = TRUE",
    "CREATE NOTIFICATION INTEGRATION f TYPE = WEBHOOK WEBHOOK_URL = 'https://example.com/hush-hush' "
    "WEBHOOK_HEADERS = ('Accept' = 'text/plain', 'Authorization' = 'hush-hush')",
    "CREATE SECRET h TYPE = GENERIC_STRING SECRET_STRING = 'hush-hush'",
    "CREATE SECRET i TYPE = OAUTH2 OAUTH_REFRESH_TOKEN = 'hush-hush'; ALTER SECRET i SET PASSWORD = 'hush-hush'",
    "CREATE API INTEGRATION j API_USER_AUTHENTICATION = (TYPE = OAUTH2 OAUTH_CLIENT_SECRET = 'hush-hush')",
]
REFUSED = [
    "CREATE ROLE g WITH LOGIN PASSWORD 'hush-hush'",
]
HISTORY = "SELECT query_text, error_message FROM snowflake.account_usage.query_history"


def test_no_credential_reaches_the_history_or_the_store(tmp_path):
    with Snowpond(data=tmp_path) as server:
        for statement in STATEMENTS:
            server.sql(statement)
        for statement in REFUSED:
            with pytest.raises(Exception, match=r"not supported|Syntax"):
                server.sql(statement)
        shown = [server.sql(question) for question in (HISTORY, "SHOW USERS", "DESC USER a", "DESC INTEGRATION f")]
    assert len(shown[0]) >= len(STATEMENTS) + len(REFUSED)
    assert "hush" not in repr(shown)
    assert not any(b"hush-hush" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())


def test_a_column_called_password_is_left_alone(snowpond):
    statement = "CREATE TABLE t AS SELECT * FROM (SELECT 'a' AS password) WHERE password = 'a'"
    snowpond.sql(statement)
    assert (statement, None) in snowpond.sql(HISTORY)
