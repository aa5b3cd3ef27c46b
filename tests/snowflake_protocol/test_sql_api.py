"""`/api/v2/statements`."""

import json
from base64 import urlsafe_b64encode
from uuid import uuid4

import pytest

from support.snowflake import Raw
from support.wire import ENDLESS, until

URL = "/api/v2/statements"


@pytest.fixture
def api(server):
    with Raw(server) as client:
        client.headers["Authorization"] = "Bearer anything"
        database = f"D{uuid4().hex}".upper()

        def post(statement, query="", **fields):
            return client.send("POST", URL + query, {"statement": statement, "database": database, **fields})

        client.post = post
        yield client


def test_a_result_set(api):
    text = "select ? + 1 n, true, '2020-01-01'::date, '2021-03-19 18:06:59 +01:00'::timestamp_tz, null"
    response = api.post(text, bindings={"1": {"type": "FIXED", "value": "41"}})
    assert (response.status, response.json["code"], response.json["sqlState"]) == (200, "090001", "00000")
    assert response.json["data"] == [["42", "true", "18262", "1616173619.000000000 1500", None]]
    metadata = response.json["resultSetMetaData"]
    assert (metadata["numRows"], metadata["rowType"][0]["name"], metadata["rowType"][0]["type"]) == (1, "N", "fixed")
    assert api.send("GET", response.json["statementStatusUrl"]).json["data"] == response.json["data"]


def test_output_formats_and_nulls_as_text(api):
    text = "select '2020-01-31'::date, '01:00'::time(0), null"
    answer = api.post(text, "?nullable=false", parameters={"date_output_format": "MM/DD/YYYY"}).json
    assert answer["data"] == [["01/31/2020", "3600", "null"]]
    assert answer["resultSetMetaData"]["rowType"][0]["type"] == "date"


def test_partitions(api):
    first = api.post("select seq4() n from table(generator(rowcount => 70000)) order by n")
    url, partitions = first.json["statementStatusUrl"], first.json["resultSetMetaData"]["partitionInfo"]
    parts = [
        first.json["data"],
        *(api.send("GET", f"{url}?partition={n}").json["data"] for n in range(1, len(partitions))),
    ]
    assert [len(part) for part in parts] == [each["rowCount"] for each in partitions]
    assert [n for part in parts for (n,) in part] == [str(n) for n in range(70_000)]
    assert f'<{url}?partition=1>; rel="next"' in first.headers["Link"]
    assert api.send("GET", f"{url}?partition=9").status == 400


def test_several_statements_share_a_session_that_ends_with_them(server, api):
    sessions = set(server.engine.sessions)
    script = "create table t (a int); begin; insert into t values (1); select count(*) from t"
    *_, inserted, counted = api.post(script, parameters={"MULTI_STATEMENT_COUNT": "4"}).json["statementHandles"]
    assert api.send("GET", f"{URL}/{inserted}").json["stats"]["numRowsInserted"] == 1
    assert api.send("GET", f"{URL}/{counted}").json["data"] == [["1"]]
    until(lambda: set(server.engine.sessions) <= sessions)
    assert api.post("select count(*) from t").json["data"] == [["0"]]


def test_async_cancel_and_timeout(api):
    started = api.post(ENDLESS, "?async=true")
    url = started.json["statementStatusUrl"]
    assert (started.status, api.send("GET", url).status, api.send("POST", f"{url}/cancel").status) == (202, 202, 200)
    until(lambda: api.send("GET", url).json["code"] == "000604")
    assert api.post(ENDLESS, timeout=1).status == 408


def test_a_retry_runs_again_only_if_it_had_failed(api):
    retried = f"?requestId={uuid4()}&retry=true"
    assert api.post("insert into t values (1)", retried).status == 422
    api.post("create table t (a int)")
    assert [api.post("insert into t values (1)", retried).status for _ in range(2)] == [200, 200]
    assert api.post("select count(*) from t").json["data"] == [["1"]]


def test_a_key_pair_token_names_the_user(api):
    claims = urlsafe_b64encode(json.dumps({"sub": "ACCOUNT.ADA"}).encode()).decode().rstrip("=")
    api.headers["Authorization"] = f"Bearer header.{claims}.signature"
    assert api.post("select current_user()").json["data"] == [["ADA"]]


def test_refusals(api):
    failed = api.post("select nothing")
    assert (failed.status, failed.json["code"], failed.json["sqlState"]) == (422, "000904", "42000")
    assert "not supported by the SQL API" in api.post("put file://a @~").json["message"]
    assert api.send("POST", URL, b"{").status == 400
    assert api.send("GET", f"{URL}/{uuid4()}").json["code"] == "000709"
    assert "REST API /api/v2/databases is not supported" in api.send("GET", "/api/v2/databases/d").json["message"]
    del api.headers["Authorization"]
    assert api.post("select 1").status == 401
