"""Tokens, retries and expiry."""

from time import monotonic

from support.snowflake import Raw, connect, listening
from support.wire import ENDLESS, until

HOUR = 3600


def test_a_retried_request_runs_once(raw):
    raw.rows("create table t (a int)")
    first, again = (raw.query("insert into t values (1)", request_id="same")["data"] for _ in range(2))
    assert (again["queryId"], again["rowset"]) == (first["queryId"], [["1"]])
    assert raw.rows("select count(*) from t") == [["1"]]


def test_a_retry_does_not_run_again_even_if_its_result_has_gone():
    with listening({"all_inline_bytes": 3000}) as server, Raw(server) as raw:
        raw.sign_in()
        raw.rows("create table t (a int)")
        for request_id in ("first", "b", "c", "d", "e"):
            raw.query("insert into t values (1)", request_id=request_id)
        assert raw.query("insert into t values (1)", request_id="first")["code"] == "000709"
        assert raw.rows("select count(*) from t") == [["5"]]


def test_a_query_is_aborted_by_its_request_id(raw):
    url = raw.query(ENDLESS, request_id="slow", asyncExec=True)["data"]["getResultUrl"]
    assert raw.send("POST", "/queries/v1/abort-request", {"requestId": "slow"}).json["success"]
    assert raw.send("GET", url).json["data"]["sqlState"] == "57014"


def test_another_user_can_neither_read_nor_abort_a_query(server, raw):
    query_id = raw.query("select 'private'")["data"]["queryId"]
    with Raw(server) as stranger:
        stranger.sign_in(LOGIN_NAME="stranger")
        assert stranger.send("GET", f"/queries/{query_id}/result").json["code"] == "000709"
        assert stranger.send("POST", f"/queries/{query_id}/abort-request").json["code"] == "000709"
        assert stranger.send("GET", f"/monitoring/queries/{query_id}").json["data"] == {"queries": []}


def test_the_connector_renews_its_token_and_polls_a_slow_query(monkeypatch):
    with listening({"wait_seconds": 0}) as server, connect(server) as connection:
        cursor, token = connection.cursor().execute("set kept = 7"), connection.rest.token
        for module in ("gateway", "sign_in"):
            monkeypatch.setattr(f"snowpond.proxy.snowflake.{module}.monotonic", lambda: monotonic() + HOUR)
        assert cursor.execute("select $kept").fetchone()[0] == 7
        assert cursor.execute(ENDLESS.replace("1000000000000", "1000000")).fetchone() == (0,)
        assert connection.rest.token != token
        assert connection.is_valid()


def test_only_the_master_token_renews_and_it_runs_no_sql(server):
    with Raw(server) as raw:
        master = raw.sign_in()["data"]["masterToken"]
        assert not raw.send("POST", "/session/token-request").json["success"]
        raw.use(master)
        assert raw.query("select 1")["code"] == "390112"
        raw.use(raw.send("POST", "/session/token-request").json["data"]["sessionToken"])
        assert raw.rows("select 1") == [["1"]]
        raw.send("POST", "/session?delete=true")
        assert raw.query("select 1")["code"] == "390111"


def test_an_idle_session_expires_and_rolls_back_but_a_busy_one_lasts():
    with listening() as server, Raw(server) as idle, Raw(server) as busy, Raw(server) as detached:
        idle.sign_in(), busy.sign_in(), detached.sign_in(SESSION_PARAMETERS={"ABORT_DETACHED_QUERY": True})
        for text in ("create table t as select 1::int a", "begin", "update t set a = 100"):
            idle.rows(text)
        waiting = busy.query("update t set a = a + 1", asyncExec=True)["data"]["getResultUrl"]
        abandoned = detached.query(ENDLESS, asyncExec=True)["data"]["getResultUrl"]
        until(lambda: sum(bool(each.running.id) for each in list(server.engine.sessions.values())) == 2)
        server.gateway._sessions.expire(monotonic() + 4 * HOUR)
        assert idle.query("commit")["code"] == "390111"
        assert busy.send("GET", waiting).json["success"]
        assert busy.rows("select a from t") == [["2"]]
        assert detached.send("GET", abandoned).json["code"] == "000604"
